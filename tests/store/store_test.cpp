#include "store/store.h"

#include <gtest/gtest.h>
#include <sqlite3.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "codec/codec.h"
#include "os/files.h"
#include "os/scratch_folder.h"
#include "samples.h"
#include "store/answers/answers.h"
#include "store/copies.h"
#include "store/schema.h"

namespace hangsight {
namespace {

using namespace samples;

Result<Report> report_in(Store& store, IncidentId id) {
  return reading(store.connection(), [&] { return find_report(store.connection(), {0, true}, {.id = id}); })
      .and_then([](Result<Report> report) { return report; });
}

void run_sql_on(const std::string& path, const std::string& script) {
  Db(path, path, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE).run_script(script);
}

// The wait status of a process that does `work`.
int status_of_child(const std::function<bool()>& work) {
  const pid_t child = fork();
  if (child == 0) _exit(work() ? 0 : 1);
  int status = 0;
  waitpid(child, &status, 0);
  return status;
}

class StoreFile : public testing::Test {
 protected:
  Store open() { return must(Store::open_to_write(path)); }
  void fill() { must(open().save(incident(1), &evidence)); }

  ScratchFolder folder;
  const std::string path = folder / "incidents.db";
  const Snapshot evidence = snapshot();
};

class OpenStore : public StoreFile {
 protected:
  std::int64_t rows_in(const std::string& table) {
    return store.connection().first<std::int64_t>("SELECT count(*) FROM " + table).value();
  }
  Store store = open();
};

TEST_F(OpenStore, ReadsBackWhatWasSaved) {
  Incident saved = incident(1);
  saved.job.name = std::string("a\0\xff'|", 5);
  saved.id = must(store.save(saved, &evidence));
  const Report report = must(report_in(store, saved.id));
  EXPECT_TRUE(report.incident == saved) << encode(report.incident);
  EXPECT_TRUE(report.snapshot == evidence) << encode(report.snapshot);
}

TEST_F(OpenStore, SavingAKeyAgainUpdatesTheIncidentAndKeepsItsEvidence) {
  Incident stall = incident(1);
  stall.state = IncidentState::open;
  const IncidentId id = must(store.save(stall, &evidence));
  EXPECT_EQ(must(store.open_incidents()).size(), 1U);
  stall.state = IncidentState::closed;
  stall.finding.culprits = {0};
  stall.detected += 1min;
  EXPECT_EQ(must(store.save(stall, nullptr)), id);
  EXPECT_TRUE(must(store.open_incidents()).empty());
  EXPECT_TRUE(must(report_in(store, id)).snapshot == evidence);
  EXPECT_EQ(rows_in("ranks WHERE culprit"), 1);
  EXPECT_EQ(rows_in("incident_function"), 3);

  const Snapshot later{.size = 2};
  must(store.save(stall, &later));
  EXPECT_TRUE(must(report_in(store, id)).snapshot == later);
  EXPECT_EQ(rows_in("frame") + rows_in("incident_function"), 0);
}

TEST_F(OpenStore, StoresEqualStacksAndFramesOnce) {
  must(store.save(incident(1), &evidence));
  const IncidentId second = must(store.save(incident(2), &evidence));
  EXPECT_EQ(rows_in("stack"), 3);
  EXPECT_EQ(rows_in("frame"), 4);
  EXPECT_EQ(must(store.prune(incident(2).detected, std::nullopt)), 1U);
  EXPECT_TRUE(must(report_in(store, second)).snapshot == evidence);
}

TEST_F(OpenStore, KeepsWhatTheServerNeedsAfterARestart) {
  Incident again = incident(1);
  again.key = "after the requeue";
  again.detected += 1h;
  again.action = Action::none;
  for (const Incident& one : {again, incident(1), incident(5)}) must(store.save(one, nullptr));
  must(store.remember("paused", "no"));
  must(store.remember("paused", "yes"));
  store = open();
  const auto of_job = must(store.incidents_of(1));
  ASSERT_EQ(of_job.size(), 2U);
  EXPECT_EQ(of_job[1].key, again.key);
  EXPECT_EQ(must(store.actions_since(new_year)), (std::vector{*incident(1).ended, *incident(5).ended}));
  EXPECT_EQ(must(store.actions_since(new_year + 2h)).size(), 1U);
  EXPECT_EQ(must(store.recall("paused")), "yes");
  EXPECT_EQ(must(store.recall("other")), std::nullopt);
}

TEST_F(OpenStore, ARunCountsOnceButAReusedJobNumberCountsAgain) {
  hangsight::Run run = run_of(incident(1));
  must(store.add_runs({run, run}));
  run.ended += 1min;
  must(store.add_runs({run}));
  EXPECT_EQ(rows_in("runs"), 1);
  run.ended += 30 * 24h;
  must(store.add_runs({run}));
  EXPECT_EQ(rows_in("runs"), 2);
}

TEST_F(OpenStore, PruningEverythingEmptiesEveryTableAndNeverReusesAnId) {
  for (std::uint32_t job = 1; job <= 3; ++job) {
    Incident one = incident(job);
    must(store.save(one, &evidence));
    one.finding.kind = Kind::frozen;
    must(store.save(one, nullptr));
    must(store.add_runs({run_of(one)}));
  }
  EXPECT_EQ(must(store.prune(std::nullopt, std::nullopt)), 0U);
  EXPECT_EQ(must(store.prune(new_year + 24h, std::nullopt)), 3U);
  for (const std::string& table : store.connection().all<std::string>(
           "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'")) {
    EXPECT_EQ(rows_in(table), 0) << table;
  }
  EXPECT_EQ(must(store.save(incident(9), nullptr)), 4);
}

TEST_F(OpenStore, PruningBySizeShrinksTheFileAndSparesOpenAndNewIncidents) {
  const Snapshot large{.output_tail = std::string(100'000, 'x')};
  for (std::uint32_t job = 1; job <= 20; ++job) {
    Incident one = incident(job);
    if (job == 1) one.state = IncidentState::open;
    must(store.save(one, &large));
  }
  constexpr std::uint64_t limit = 1'000'000;
  EXPECT_GT(must(store.prune(std::nullopt, limit)), 10U);
  EXPECT_LE(must(read_file(path)).size(), limit);
  EXPECT_TRUE(report_in(store, 1) && report_in(store, 20));
  EXPECT_FALSE(report_in(store, 2));
}

TEST_F(OpenStore, ALockedDatabaseRefusesWritesSaysWhyAndStillAnswers) {
  must(store.save(incident(1), nullptr));
  Store other = open();
  other.connection().run_script("BEGIN IMMEDIATE");
  EXPECT_HAS(error_of(store.save(incident(2), &evidence)), "is locked");
  EXPECT_TRUE(report_in(store, 1));
  other.connection().run_script("ROLLBACK");
  EXPECT_EQ(must(store.save(incident(2), &evidence)), 2);
}

TEST_F(OpenStore, AFullDiskLeavesNoHalfOfAnIncident) {
  const Snapshot large{.stacks = evidence.stacks, .output_tail = std::string(2'000'000, 'x')};
  store.connection().run_script("PRAGMA max_page_count = 200");
  EXPECT_HAS(error_of(store.save(incident(1), &large)), "disk is full");
  EXPECT_EQ(rows_in("incident") + rows_in("frame"), 0);
  EXPECT_TRUE(store.save(incident(1), &evidence));
}

TEST_F(OpenStore, ABackupIsWholeWhileAWriteIsUnderWay) {
  must(store.save(incident(1), &evidence));
  store.connection().run_script("BEGIN IMMEDIATE; DELETE FROM incident");
  Store reader = must(Store::open_to_read(path));
  must(back_up(reader, folder / "copy.db"));
  Store copy = must(Store::open_to_read(folder / "copy.db"));
  EXPECT_TRUE(must(report_in(copy, 1)).snapshot == evidence);
  EXPECT_HAS(error_of(back_up(reader, folder / "copy.db")), "exists");
}

TEST_F(OpenStore, MigratesForwardAllOrNothing) {
  must(store.save(incident(1), nullptr));
  std::vector<std::string_view> scripts(migrations().begin(), migrations().end());
  scripts.insert(scripts.end(), {"CREATE TABLE added (a)", "not SQL"});
  EXPECT_FALSE(migrate(store.connection(), scripts));
  EXPECT_TRUE(check_schema(store.connection()));
  scripts.pop_back();
  must(migrate(store.connection(), scripts));
  EXPECT_EQ(rows_in("added") + rows_in("incident"), 1);
  EXPECT_HAS(error_of(Store::open_to_write(path)), "use a newer Hangsight");
  EXPECT_HAS(error_of(Store::open_to_read(path)), "use a newer Hangsight");
}

TEST_F(OpenStore, EvidenceThatDoesNotAddUpIsDamage) {
  must(store.save(incident(1), &evidence));
  store.connection().run_script("DELETE FROM snapshot_stack WHERE position = 2");
  EXPECT_HAS(error_of(report_in(store, 1)), "is damaged");
}

TEST_F(StoreFile, OpensADumpOfVersionOne) {
  run_sql_on(path, must(read_file(SOURCE_DIR "/version_1.sql")));
  Store store = open();
  const Report report = must(report_in(store, 1));
  EXPECT_EQ(report.incident.finding, incident(1).finding);
  EXPECT_TRUE(report.snapshot == evidence);
  EXPECT_EQ(must(store.save(incident(2), &evidence)), 2);
}

TEST_F(StoreFile, MakesItsFolderAndFilesForTheOwnerAlone) {
  const std::string nested = folder / "a/b?c#%41/incidents.db";
  const Store store = must(Store::open_to_write(nested));
  for (const std::string& made : {folder / "a", nested, nested + "-wal", nested + "-shm"}) {
    struct stat status{};
    ASSERT_EQ(stat(made.c_str(), &status), 0) << made;
    EXPECT_EQ(status.st_mode & (S_IRWXG | S_IRWXO), 0U) << made;
  }
}

TEST_F(StoreFile, LeavesAloneWhatIsNotOurs) {
  run_sql_on(path, "CREATE TABLE theirs (a)");
  must(replace_file(folder / "notes", "not a database, but long enough to be taken for one"));
  for (const std::string& file : {path, folder / "notes"}) {
    const std::string before = must(read_file(file));
    EXPECT_HAS(error_of(Store::open_to_write(file)), "not a Hangsight database");
    EXPECT_HAS(error_of(Store::open_to_read(file)), "not a Hangsight database");
    EXPECT_TRUE(must(read_file(file)) == before);
  }
  EXPECT_EQ(list_folder(folder.path()).size(), 2U);
}

TEST_F(StoreFile, ReadingMakesNoFileAndLeavesNone) {
  EXPECT_HAS(error_of(Store::open_to_read(path)), "No such file");
  EXPECT_HAS(error_of(Store::open_to_read(folder.path())), "not a file");
  fill();
  {
    Store reader = must(Store::open_to_read(path));
    EXPECT_TRUE(report_in(reader, 1));
    EXPECT_FALSE(reader.save(incident(2), nullptr));
  }
  EXPECT_EQ(list_folder(folder.path()), std::vector<std::string>{"incidents.db"});
}

TEST_F(StoreFile, SaysThatAFileIsDamaged) {
  fill();
  must(replace_file(path, must(read_file(path)).substr(0, 20'000)));
  EXPECT_HAS(error_of(Store::open_to_write(path)), "is damaged");
  EXPECT_HAS(error_of(Store::open_to_read(path)), "is damaged");
}

TEST_F(StoreFile, WhatAKilledWriterSavedCanBeRead) {
  const int status = status_of_child([&] {
    auto store = Store::open_to_write(path);
    return store && store->save(incident(1), &evidence) && raise(SIGKILL) == 0;
  });
  ASSERT_TRUE(WIFSIGNALED(status));
  Store reader = must(Store::open_to_read(path));
  EXPECT_TRUE(must(report_in(reader, 1)).snapshot == evidence);
}

TEST_F(StoreFile, OtherUsersReadWithoutLockingTheOwnerOut) {
  if (geteuid() != 0) GTEST_SKIP() << "only root can act as other users";
  fill();
  ASSERT_TRUE(chown(path.c_str(), ada, ada) == 0 && chmod(folder.path().c_str(), 0777) == 0);
  const auto reads = [&] {
    auto reader = Store::open_to_read(path);
    return reader && report_in(*reader, 1) && list_folder(folder.path()).size() == 1;
  };
  EXPECT_NE(status_of_child([&] { return setuid(ben) == 0 && reads(); }), 0);
  ASSERT_EQ(chmod(path.c_str(), 0644), 0);
  EXPECT_EQ(status_of_child([&] { return setuid(ben) == 0 && reads(); }), 0);
  // Root dies as it reads, so its side files stay.
  EXPECT_TRUE(WIFSIGNALED(status_of_child([&] { return Store::open_to_read(path) && raise(SIGKILL) == 0; })));
  const auto writes = [&] {
    auto store = Store::open_to_write(path);
    return store && store->save(incident(2), nullptr);
  };
  EXPECT_EQ(status_of_child([&] { return setuid(ada) == 0 && writes(); }), 0);
}

}  // namespace
}  // namespace hangsight
