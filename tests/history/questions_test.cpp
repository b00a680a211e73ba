#include "store/questions.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "codec/codec.h"
#include "core/host_list.h"
#include "generated_year.h"
#include "store/connection.h"
#include "store/samples.h"

namespace hangsight {
namespace {

using namespace samples;
using Ids = std::vector<IncidentId>;
using Factors = std::vector<Factor>;

constexpr Viewer admin{0, true};

class History : public testing::Test {
 protected:
  template <class Answer, class Question>
  Result<Answer> ask(const char* topic, const Question& question, Viewer viewer = admin) {
    return answer(store, viewer, topic, encode(question)).and_then(decode<Answer>);
  }

  // The next job runs, and has an incident as `change` makes it.
  IncidentId add(const std::function<void(Incident&)>& change = [](Incident&) {}) {
    Incident next = incident(++jobs);
    change(next);
    must(store.add_runs({run_of(next)}));
    return must(store.save(next, &evidence));
  }
  IncidentId blame(Kind kind, Rank rank, const std::string& node, const std::string& nodes,
                   std::uint32_t uid = ada) {
    return add([&](Incident& next) {
      next.finding = {
          .kind = kind, .culprits = {rank}, .culprit_nodes = {node}, .signature = std::string(name_of(kind))};
      next.size = 4;
      next.nodes = nodes;
      next.job.uid = uid;
    });
  }
  void run_well(int times, const std::string& nodes, const std::string& mpi = "Open MPI 4.1.4") {
    for (; times > 0; --times) {
      hangsight::Run run = run_of(incident(++jobs));
      run.nodes = nodes;
      run.program.mpi = mpi;
      must(store.add_runs({run}));
    }
  }

  Ids listed(const ListQuestion& question, Viewer viewer = admin) {
    Ids ids;
    for (const Incident& found : must(ask<IncidentList>("list", question, viewer)).incidents)
      ids.push_back(found.id);
    return ids;
  }
  std::vector<NodeRecord> nodes(NodesQuestion question = {}) {
    return must(ask<NodeRanking>("nodes", question)).nodes;
  }
  Fault fault(std::string_view signature) {
    return must(ask<FaultList>("signatures", SignaturesQuestion{{std::string(signature)}})).faults.at(0);
  }
  Result<SqlAnswer> sql(const std::string& query) { return ask<SqlAnswer>("sql", SqlQuestion{query}); }

  Store store = must(Store::in_memory());
  Snapshot evidence = snapshot();
  std::uint32_t jobs = 0;
};

void make_bens(Incident& incident) {
  incident.job.uid = ben;
  incident.job.user = "ben";
}

TEST_F(History, EachFilterFindsItsIncidentAloneAndWithAnother) {
  add();
  evidence.stacks[0].frames[0].function = "rare";
  add([](Incident& strange) {
    strange.job = {
        .key = {77}, .label = "77", .name = "x", .uid = ben, .user = "ben", .account = "a", .partition = "p"};
    strange.nodes = "n[07-08]";
    strange.program.executable = "/bin/qbox";
    strange.finding = {.kind = Kind::idle, .signature = "5"};
    strange.trigger = Trigger::silence;
    strange.state = IncidentState::open;
    strange.action = Action::none;
  });
  evidence = snapshot();
  add();
  const std::vector<ListQuestion> questions{
      {.jobs = {"77"}},        {.signatures = {"5"}},     {.names = {"x"}},
      {.functions = {"rare"}}, {.nodes = {"n08", "n07"}}, {.users = {"ben"}},
      {.users = {"1002"}},     {.programs = {"qbox"}},    {.accounts = {"a"}},
      {.partitions = {"p"}},   {.kinds = {"idle"}},       {.triggers = {"silence"}},
      {.states = {"open"}},    {.actions = {"none"}},     {.certainties = {"suspected"}}};
  for (ListQuestion question : questions) {
    EXPECT_EQ(listed(question), Ids{2}) << encode(question);
    if (question.jobs.empty()) question.jobs = {"1", "77", "3"};
    EXPECT_EQ(listed(question), Ids{2}) << encode(question);
  }
  EXPECT_EQ(listed({.functions = {"main"}, .nodes = expand_hosts("n[02-5000]").value(), .users = {"ada"}}),
            (Ids{3, 1}));
  EXPECT_EQ(listed({.names = {"x' OR 1 --"}}), Ids{});
}

TEST_F(History, AJobNumberFindsItsArrayTasksAndComponents) {
  for (const char* label : {"8123", "8123_4", "8123+1", "81234", "812"}) {
    add([&](Incident& next) { next.job.label = label; });
  }
  EXPECT_EQ(listed({.jobs = {"8123"}}), (Ids{3, 2, 1}));
  EXPECT_EQ(listed({.jobs = {"8123_4"}}), Ids{2});
  EXPECT_EQ(must(ask<Report>("show", ShowQuestion{.job = "8123"})).incident.id, 3);
}

TEST_F(History, APeriodHoldsWhatWasOpenDuringIt) {
  add([](Incident& lasting) { lasting.state = IncidentState::open; });
  add([](Incident& long_one) { long_one.ended = new_year + 4h; });
  for (int i = 0; i < 3; ++i) add();
  EXPECT_EQ(listed({.since = new_year + 4h, .until = new_year + 4h}), (Ids{4, 2, 1}));
  EXPECT_EQ(listed({.since = new_year + 5h}), (Ids{5, 1}));
  EXPECT_TRUE(must(ask<IncidentList>("list", ListQuestion{.limit = 4})).cut);
  EXPECT_FALSE(must(ask<IncidentList>("list", ListQuestion{.limit = 5})).cut);
}

TEST_F(History, AUserSeesNothingOfAnothersInAnyTopic) {
  add();
  add();
  add(make_bens);
  const Viewer viewer{ben, false};
  EXPECT_EQ(listed({}, viewer), Ids{3});
  EXPECT_EQ(listed({.users = {"ada"}}, viewer), Ids{});
  EXPECT_EQ(listed({.jobs = {"1"}}, viewer), Ids{});
  EXPECT_EQ(listed({.own = true}, {ada, true}), (Ids{2, 1}));
  EXPECT_HAS(error_of(ask<Report>("show", ShowQuestion{.id = 1}, viewer)), "no such incident");
  EXPECT_FALSE(ask<Report>("show", ShowQuestion{.job = "1"}, viewer));
  EXPECT_EQ(must(ask<Report>("show", ShowQuestion{.id = 3}, viewer)).recurrence, "");
  EXPECT_HAS(must(ask<Report>("show", ShowQuestion{.id = 3})).recurrence, "Seen 2 times before");
  EXPECT_EQ(must(ask<FaultList>("signatures", SignaturesQuestion{}, viewer)).faults.at(0).incidents, 1);
  EXPECT_EQ(must(ask<Summary>("summary", SummaryQuestion{}, viewer)).all.incidents, 1);
  EXPECT_HAS(error_of(ask<NodeRanking>("nodes", NodesQuestion{}, viewer)), "for admins");
  EXPECT_HAS(error_of(ask<Metrics>("metrics", NodesQuestion{}, viewer)), "for admins");
  EXPECT_HAS(error_of(ask<SqlAnswer>("sql", SqlQuestion{"SELECT 1"}, viewer)), "for admins");
}

TEST_F(History, AnUnknownOrGarbledQuestionIsAnError) {
  EXPECT_HAS(error_of(answer(store, admin, "horoscope", "{}")), "horoscope");
  EXPECT_HAS(error_of(answer(store, admin, "list", R"({"jobs": 5})")), "cannot be read");
}

TEST_F(History, SnapshotsAndRecoveredStallsAreNobodysFault) {
  add([](Incident& next) { next.trigger = Trigger::manual; });
  Incident stall = incident(9);
  must(store.save(stall, nullptr));
  EXPECT_EQ(nodes().size(), 2U);
  stall.state = IncidentState::recovered;
  must(store.save(stall, nullptr));
  EXPECT_TRUE(nodes().empty());
  EXPECT_TRUE(must(ask<FaultList>("signatures", SignaturesQuestion{})).faults.empty());
}

TEST_F(History, AFaultFollowsItsRankAcrossNodes) {
  blame(Kind::mpi_error, 2, "n1", "n1");
  EXPECT_EQ(fault("mpi-error").factors, Factors{});
  for (const char* node : {"n2", "n3", "n4"}) blame(Kind::mpi_error, 2, node, node);
  EXPECT_EQ(fault("mpi-error").factors, (Factors{Factor::rank, Factor::program}));
  run_well(9, "n1", "MPICH 4.0");
  EXPECT_EQ(fault("mpi-error").factors, (Factors{Factor::rank, Factor::mpi}));
  EXPECT_EQ(fault("mpi-error").evidence,
            "always rank 2, on 4 different nodes; 4 of 4 runs on Open MPI 4.1.4, 0 of 9 on MPICH 4.0");
}

TEST_F(History, TheLibraryThatRunsNearlyEverythingIsNotBlamed) {
  for (Rank rank = 0; rank < 4; ++rank) blame(Kind::deadlock, rank, "n1", "n1");
  run_well(40, "n1");
  run_well(2, "n1", "MPICH 4.0");
  EXPECT_EQ(fault("deadlock").factors, Factors{Factor::program});
}

TEST_F(History, TheSameCrashInTheSamePlaceSettlesNothing) {
  run_well(20, "n[3-4]");
  for (int i = 0; i < 5; ++i) blame(Kind::crash, 0, "n1", "n[1-2]");
  EXPECT_EQ(fault("crash").factors, Factors{});
  EXPECT_HAS(fault("crash").evidence, "try it on other nodes");
  EXPECT_EQ(nodes().at(0).standing, Standing::thin);
}

TEST_F(History, FiveFreezesPutASmallClustersBadNodeAboveItsFirstNode) {
  run_well(15, "n[1-2]");
  for (int i = 0; i < 20; ++i) blame(Kind::deadlock, 0, "n1", "n1");
  for (const Kind kind : {Kind::frozen, Kind::node_lost, Kind::stuck_in_mpi, Kind::crash, Kind::straggler}) {
    blame(kind, 0, "n1", "n[1-2]");
  }
  for (const char* node : {"n1", "n2", "n3", "n4"}) blame(Kind::mpi_error, 2, node, node);
  for (const char* pair : {"n[1,3]", "n[3-4]"}) blame(Kind::frozen, 2, "n3", pair);
  for (const char* pair : {"n[2-3]", "n[1,3]", "n[3-4]"}) blame(Kind::frozen, 1, "n3", pair, ben);
  EXPECT_EQ(nodes().at(0).node, "n3");
  EXPECT_EQ(nodes().at(0).blamed, 6);
  EXPECT_EQ(fault("frozen").factors, Factors{Factor::node});
  EXPECT_TRUE(nodes({.since = new_year + 30 * 24h}).empty());
}

TEST_F(History, AYearNamesItsThreeCausesAndNotTheBusyNode) {
  year::generate(store, {});
  const auto ranking = nodes();
  EXPECT_EQ(ranking.at(0).node, year::bad_node);
  EXPECT_EQ(ranking.at(0).standing, Standing::suspect);
  EXPECT_EQ(std::ranges::count(ranking, Standing::suspect, &NodeRecord::standing), 1);
  const auto busy = std::ranges::find(ranking, year::busy_node, &NodeRecord::node);
  EXPECT_EQ(busy->standing, Standing::normal);
  EXPECT_GT(busy->blamed, ranking.at(0).blamed) << "a bare count should have misled";
  EXPECT_EQ(fault(year::program_bug).factors, Factors{Factor::program});
  EXPECT_EQ(fault(year::mpi_bug).factors, Factors{Factor::mpi});
  EXPECT_HAS(fault(year::mpi_bug).evidence, "runs on " + std::string(year::new_mpi) + ", 0 of");
  for (const Fault& found : must(ask<FaultList>("signatures", SignaturesQuestion{.limit = 1000})).faults) {
    EXPECT_LACKS(found.evidence, year::busy_node);
  }
}

TEST_F(History, AYearWithNoBadNodeHasNoSuspect) {
  for (std::uint32_t seed = 1; seed <= 3; ++seed) {
    store = must(Store::in_memory());
    year::generate(store, {.seed = seed, .runs = 2000, .with_bad_node = false});
    EXPECT_NE(nodes().at(0).standing, Standing::suspect) << seed;
  }
}

TEST_F(History, SummariesAgreeWithTheIncidentsForAnyPeriodAndAfterPruning) {
  year::generate(store, {.runs = 600, .mishaps = 0.5});
  must(store.prune(new_year + 1000h, std::nullopt));
  for (const auto& [from, to] : {std::pair(0h, 9000h), std::pair(1507h, 5003h), std::pair(2401h, 2423h)}) {
    Rows row = store.connection().query(
        "SELECT count(*), total(core_hours_saved) FROM incident WHERE detected BETWEEN ? AND ?",
        new_year + from, new_year + to);
    ASSERT_TRUE(row.next());
    Total expected;
    row.take_into(expected.incidents, expected.core_hours_saved);
    EXPECT_FALSE(row.next());
    for (const std::string_view by : names(Grouping{})) {
      const auto summary = must(
          ask<Summary>("summary", SummaryQuestion{*named<Grouping>(by), new_year + from, new_year + to}));
      EXPECT_EQ(summary.all.incidents, expected.incidents) << by;
      EXPECT_EQ(summary.all.core_hours_saved, expected.core_hours_saved) << by;
    }
  }
}

TEST_F(History, AWeekBeginsOnMonday) {
  for (const auto time : {new_year + 4 * 24h - 1s, new_year + 4 * 24h}) {
    add([&](Incident& next) { next.detected = time; });
  }
  const auto weeks = must(ask<Summary>("summary", SummaryQuestion{})).groups;
  ASSERT_EQ(weeks.size(), 2U);
  EXPECT_EQ(weeks[0].group, "2025-12-29");
  EXPECT_EQ(weeks[1].group, "2026-01-05");
}

TEST_F(History, TheViewsJoinAnIncidentToItsFramesAndCommunicators) {
  add();
  const SqlAnswer found = must(sql(R"(
      SELECT i.detected, r.call, f.line, c.communicator, c.parent, i.core_hours_lost, NULL
      FROM incidents i JOIN ranks r ON r.incident = i.id JOIN threads t USING (incident, rank)
      JOIN frames f USING (stack) JOIN communicators c USING (incident, rank)
      WHERE r.node = 'n02' AND f.function = 'solve' AND c.made_by = 'MPI_Comm_dup'; -- one row)"));
  const std::vector<SqlValue> row{
      "2026-01-01 01:00:00", "MPI_Recv", std::int64_t{21}, "fedcba9876543210", "1", 0.5, {}};
  EXPECT_TRUE(found.rows == std::vector<std::vector<SqlValue>>{row}) << encode(found);
}

TEST_F(History, SqlOnlyReads) {
  add();
  for (const char* query :
       {"DELETE FROM incident", "DROP VIEW runs", "ATTACH ':memory:' AS other", "COMMIT",
        "PRAGMA user_version = 9", "CREATE TEMP TABLE t (a)", "VACUUM", "", "SELECT 1; DELETE FROM incident",
        "SELECT 1; SELECT 2", "SELECT load_extension('')"}) {
    EXPECT_FALSE(sql(query)) << query;
  }
  EXPECT_HAS(error_of(sql("SELECT nothing_such FROM incidents")), "no such column");
  EXPECT_EQ(add(), 2);
  EXPECT_EQ(listed({}), (Ids{2, 1}));
}

TEST_F(History, SqlIsBoundedInTimeAndSize) {
  const std::string endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) ";
  EXPECT_HAS(error_of(ask<SqlAnswer>("sql", SqlQuestion{endless + "SELECT max(i) FROM n", 10ms})),
             "was stopped");
  EXPECT_TRUE(must(sql(endless + "SELECT printf('%3000000d', i) FROM n")).cut);
  EXPECT_HAS(error_of(sql("SELECT randomblob(100000000)")), "too big");
  EXPECT_EQ(add(), 1);
}

}  // namespace
}  // namespace hangsight
