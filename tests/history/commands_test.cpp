// The history commands as a user runs them.
#include <gtest/gtest.h>
#include <sys/wait.h>

#include <cstdlib>

#include "codec/json.h"
#include "commands/period.h"
#include "generated_year.h"
#include "os/command.h"
#include "os/files.h"
#include "os/scratch_folder.h"
#include "report/browser.h"
#include "store/questions.h"
#include "store/samples.h"

namespace hangsight {
namespace {

using namespace samples;
using Words = std::vector<std::string>;

const std::string odd = "a|b\"\\<i>\x1b[2J\n\xff";

class Commands : public testing::Test {
 protected:
  CommandResult run(Words words) {
    words.insert(words.begin(), {STAGE_DIR "/bin/hangsight", "--database", database});
    return must(run_command({.arguments = words, .environment = {"TZ=UTC"}, .deadline = 2min}));
  }
  std::string output(const Words& words) {
    const CommandResult result = run(words);
    EXPECT_TRUE(result.succeeded()) << result.errors;
    return result.output;
  }
  Json json(Words words) {
    words.emplace_back("--json");
    return must(parse_json(output(words)));
  }
  std::string refusal(const Words& words) {
    const CommandResult result = run(words);
    EXPECT_EQ(WEXITSTATUS(result.status), 1);
    EXPECT_EQ(std::ranges::count(result.errors, '\n'), 1) << result.errors;
    return result.errors;
  }
  void save(const Incident& incident) { must(store.save(incident, &evidence)); }
  void save_odd_text() {
    for (std::uint32_t job = 1; job <= 3; ++job) {
      Incident one = incident(job);
      one.job.name = one.job.user = one.job.account = one.program.executable = one.program.mpi = odd;
      one.finding.culprit_nodes = {odd};
      one.finding.summary = one.finding.signature = odd;
      save(one);
    }
  }

  ScratchFolder folder;
  std::string database = folder / "incidents.db";
  Store store = must(Store::open_to_write(database));
  Snapshot evidence = snapshot();
};

TEST_F(Commands, ListPrintsThePromisedJson) {
  save(incident(8123));
  const Json listed = json({"list", "-a", "-j", "8123"});
  EXPECT_EQ(listed["schema"], 1);
  const Json promised = must(parse_json(R"({
      "id": 1, "job": "8123", "restart": 0, "user": "ada", "trigger": "stall", "kind": "deadlock",
      "certainty": "confirmed", "culprit_ranks": "0-1", "culprit_nodes": "n[01-02]", "action": "cancel",
      "state": "closed", "signature": "9f2c41d0", "detected": "2026-12-05T11:00:00Z"})"));
  for (const auto& field : promised.items()) EXPECT_EQ(listed["incidents"][0][field.key()], field.value());
  EXPECT_EQ(json({"list", "-j", "1"})["incidents"], Json::array());
}

TEST_F(Commands, ListFollowsSacctsFormats) {
  save(incident(9));
  save(incident(10));
  EXPECT_EQ(output({"list", "-o", "ID,job,name%5,ranks"}),
            "id job name  ranks\n 2 10  lu...     2\n 1 9   lu...     2\n");
  EXPECT_EQ(output({"list", "-nP", "--format=id,detected", "-N", "n[02,05]", "--kind", "Deadlock,crash"}),
            "2|2026-01-01T10:00:00\n1|2026-01-01T09:00:00\n");
  EXPECT_EQ(output({"list", "-nP", "-o", "id", "-E", "2026-01-01T09:00"}), "1\n");
  EXPECT_HAS(output({"list", "--limit", "1"}), "the newest 1");
  EXPECT_HAS(run({"list", "-P", "--limit", "1"}).errors, "the newest 1");
  EXPECT_EQ(json({"list", "--limit", "1"})["truncated"], true);
  EXPECT_EQ(output({"list", "-u", "ben", "-S", "2026-03-01"}),
            "No incidents match: user ben; from 2026-03-01T00:00:00.\n");
}

TEST_F(Commands, BadInputGetsOneLineWithTheNearestSpelling) {
  EXPECT_HAS(refusal({"list", "--kind", "dedlock"}), "did you mean 'deadlock'");
  EXPECT_HAS(refusal({"list", "--format", "id,usr"}), "did you mean 'user'");
  EXPECT_HAS(refusal({"list", "--format", "id%x"}), "no width");
  EXPECT_HAS(refusal({"list", "-S", "now-2dys"}), "did you mean 'now-2days'");
  EXPECT_HAS(refusal({"list", "-S", "2026-02-01", "-E", "2026-01-01"}), "ends before it starts");
  EXPECT_HAS(refusal({"list", "-N", "n[3-"}), "has no ']'");
  EXPECT_HAS(refusal({"summary", "--by", "acount"}), "did you mean 'account'");
  EXPECT_HAS(refusal({"export", "7"}), "no such incident");
  EXPECT_HAS(refusal({"sql", "DELETE FROM incident"}), "may only read");
  database = folder / "missing.db";
  EXPECT_HAS(refusal({"nodes"}), "missing.db: No such file");
}

TEST_F(Commands, OddBytesStayText) {
  save_odd_text();
  const std::vector<Words> commands{{"list", "-o", "all"},
                                    {"nodes"},
                                    {"signatures"},
                                    {"summary", "--by", "user"},
                                    {"sql", "SELECT name, name FROM incidents"}};
  for (Words words : commands) {
    const std::string text = output(words);
    EXPECT_HAS(text, "<i>\\x1b[2J");
    EXPECT_EQ(text.find_first_of("\x1b\xff"), std::string::npos) << text;
    EXPECT_HAS(json(words).dump(), R"(<i>\u001b[2J\n)");
    words.emplace_back("-P");
    EXPECT_HAS(output(words), "a\\x7cb");
  }
  output({"summary", "--html", folder / "page.html"});
  const std::string page = must(read_file(folder / "page.html"));
  EXPECT_HAS(page, "&lt;i&gt;");
  EXPECT_LACKS(page, "<i>");
}

TEST_F(Commands, PromtoolAcceptsTheMetrics) {
  save_odd_text();
  const std::string metrics = output({"metrics"});
  EXPECT_HAS(metrics, "hangsight_incidents{kind=\"deadlock\"} 3\n");
  EXPECT_HAS(metrics, "hangsight_saved_core_seconds{kind=\"deadlock\"} 108000");
  const auto checked =
      run_command({.arguments = {"promtool", "check", "metrics"}, .input = metrics, .deadline = 2min});
  if (!checked) GTEST_SKIP() << "promtool is not installed: " << checked.error();
  EXPECT_TRUE(checked->succeeded()) << checked->errors;
}

TEST_F(Commands, TheYearsCausesReachTheUser) {
  year::generate(store, {.runs = 2500});
  EXPECT_EQ(json({"nodes"})["nodes"][0]["node"], year::bad_node);
  const std::string nodes = output({"nodes"});
  EXPECT_HAS(nodes, "scontrol update NodeName=" + std::string(year::bad_node) + " State=DRAIN");
  EXPECT_LACKS(nodes, "NodeName=" + std::string(year::busy_node));
  EXPECT_EQ(json({"signatures", std::string(year::mpi_bug)})["signatures"][0]["follows"], "mpi");
  EXPECT_HAS(output({"signatures"}), "follows program: always in buggy");
  EXPECT_HAS(output({"summary"}), "2026-06-01");
  output({"summary", "--html", folder / "page.html"});
  EXPECT_HAS(must(read_file(folder / "page.html")),
             "<tr class=\"suspect\"><td>" + std::string(year::bad_node));
}

TEST_F(Commands, ABrowserShowsTheSummaryWithAJobsTextAsText) {
  save_odd_text();
  output({"summary", "--html", folder / "page.html"});
  const auto shown = run_command(browser(folder));
  if (!shown) GTEST_SKIP() << shown.error();
  EXPECT_HAS(shown->output, "Incidents by week");
  EXPECT_HAS(shown->output, "&lt;i&gt;");
  EXPECT_LACKS(shown->output, "<i>");
}

TEST_F(Commands, AnExportHoldsOneIncidentUnderItsId) {
  save(incident(1));
  save(incident(2));
  const std::string exported = folder / "hang.db";
  output({"export", "2", "-o", exported});
  EXPECT_HAS(refusal({"export", "1", "-o", exported}), "exists");
  const Json original = json({"list", "-j", "2"});
  database = exported;
  EXPECT_EQ(json({"list"}), original);
  EXPECT_HAS(must(read_file(exported)), "secret result");
}

TEST_F(Commands, AnAnonymousExportKeepsTheStacksAndNoNames) {
  save(incident(1));
  const std::string exported = folder / "hang.db";
  output({"export", "1", "--anonymous", "-o", exported});
  const std::string bytes = must(read_file(exported));
  for (const char* secret : {"ada/", "ada@", "physics", "lu-solve", "secret", "/home", "scratch", "my data",
                             "fs1", "n01", "n02", "n[01"}) {
    EXPECT_FALSE(has(bytes, secret)) << secret;
  }
  database = exported;
  EXPECT_EQ(output({"list", "-nP", "--function", "pivot", "-o", "user,uid,nodes,summary"}),
            "|0|node[1-2]|Ranks 0 and 1 on node[1-2] wait for each other.\n");
}

TEST_F(Commands, ABackupAnswersAsTheOriginalDoes) {
  save(incident(1));
  output({"backup", folder / "copy.db"});
  const Json original = json({"list"});
  database = folder / "copy.db";
  EXPECT_EQ(json({"list"}), original);
}

TEST(Times, AreSpeltAsForSacctInTheLocalZone) {
  setenv("TZ", "CET-1", 1);
  const WallTime midnight = new_year + 9 * 24h - 1h;  // of 10 January
  const WallTime now = midnight + 10h;
  const std::initializer_list<std::pair<const char*, WallTime>> spellings{
      {"now", now},
      {"now-2days", now - 48h},
      {"NOW-1week", now - 168h},
      {"now+90", now + 90s},
      {"now-5min", now - 5min},
      {"today", midnight},
      {"yesterday", midnight - 24h},
      {"noon", midnight + 12h},
      {"2026-01-10", midnight},
      {"2026-01-10T08:30", midnight + 8h + 30min},
      {"2026-01-01T00:00:00Z", new_year},
      {"08:30:15", midnight + 8h + 30min + 15s},
      {"8:00 PM", midnight + 20h},
      {"01/11", midnight + 24h},
      {"01/10/26-01:00", midnight + 1h},
      {"0110", midnight},
      {"011026", midnight},
      {"01.10.26", midnight}};
  for (const auto& [text, time] : spellings) EXPECT_TRUE(parse_time(text, now) == time) << text;
  for (const char* text :
       {"", "now-", "now-99999999999weeks", "now-99999weeks", "2026-02-30", "25:00", "7"}) {
    EXPECT_FALSE(parse_time(text, now)) << text;
  }
  EXPECT_HAS(error_of(parse_time("todya", now)), "'today'");
  EXPECT_HAS(error_of(parse_time("2days", now)), "'now-2days'");
  unsetenv("TZ");
}

}  // namespace
}  // namespace hangsight
