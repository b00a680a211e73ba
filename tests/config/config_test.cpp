#include "config/config.h"

#include <gmock/gmock.h>

#include <csignal>

#include "config/keys.h"
#include "core/text.h"
#include "hangsight/abi/duration.h"
#include "os/files.h"
#include "os/scratch_folder.h"

namespace hangsight {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

Settings parsed(std::string_view text) {
  const auto settings = parse_settings(text, "site.conf");
  EXPECT_TRUE(settings) << settings.error();
  return settings.value_or(Settings{});
}

std::string error_of(std::string_view text) {
  const auto settings = parse_settings(text, "site.conf");
  return settings ? "accepted" : settings.error();
}

std::string project_file(const std::string& name) { return read_file(SOURCE_DIR "/../../" + name).value(); }

TEST(Duration, HasSlurmsFormsAndUnits) {
  const std::vector<std::pair<const char*, Duration>> cases{
      {"15", 15min},       {"2:03", 123s},  {"90:00", 90min}, {"1:02:03", 3723s},   {"2-3", 51h},
      {"1-0:30", 1470min}, {"0-0:0:1", 1s}, {"90s", 90s},     {"15m", 15min},       {"2H", 2h},
      {"3d", 72h},         {"0", 0s},       {"007", 7min},    {"10000d", 240'000h},
  };
  for (const auto& [text, duration] : cases) EXPECT_EQ(abi::parse_duration(text), duration) << text;
}

TEST(Duration, RefusesAllElse) {
  for (const char* text : {"",      "s",     "-5",  "+5", "5 ",     " 5",        "1.5h",
                           "1h30m", "5ms",   "1:",  ":1", "1-",     "1-2-3",     "1:2:3:4",
                           "1:2-3", "1:30s", "off", "N",  "10001d", "9999-99:0", "18446744073709551617"}) {
    EXPECT_EQ(abi::parse_duration(text), std::nullopt) << text;
  }
}

TEST(Duration, ASilenceLimitMayBeOff) {
  EXPECT_EQ(abi::parse_silence_limit("Off"), 0s);
  EXPECT_EQ(abi::parse_silence_limit("2h"), 2h);
  EXPECT_EQ(abi::parse_silence_limit("offf"), std::nullopt);
}

TEST(Config, EveryKeyReachesItsSetting) {
  const Settings expected{.server_host = "ctl",
                          .server_port = 7000,
                          .database = "/d/i.db",
                          .spool_dir = "/s/%n",
                          .run_dir = "/r",
                          .munge_socket = "/m",
                          .server_uid = 64030,
                          .admin_gid = 0,
                          .timeout = 3s,
                          .silence_limit = 2h,
                          .mode = Mode::requeue,
                          .max_requeues = 0,
                          .rules = {{{"a", "b"}, {"q"}, {"acct"}, {"ada"}, {Mode::off, 5min, 0s}, 2}},
                          .min_timeout = 2s,
                          .max_timeout = 24h,
                          .user_modes = {Mode::report, Mode::cancel},
                          .brake = Brake{20, 10min},
                          .warning_signal = SIGUSR1,
                          .warning_wait = 90s,
                          .hook = "/my hook#1",
                          .hook_timeout = 5s,
                          .keep_for = 48h,
                          .keep_bytes = std::uint64_t{10} << 30};
  EXPECT_EQ(parsed(R"(
      Partition=a,b QOS=q Account=acct User=ada Action=off Timeout=5 SilenceLimit=off
      Server=ctl:7000 ServerUser=64030 AdminGroup=root
      Database=/d/i.db SpoolDir=/s/%n RunDir=/r MungeSocket=/m
      Timeout=3s SilenceLimit=2h Action=requeue MaxRequeues=0
      MinTimeout=2s MaxTimeout=1-0 AllowActions=report,cancel MaxActions=20/10m
      WarningSignal=SIGUSR1 WarningWait=1:30 NotifyProgram="/my hook#1" NotifyTimeout=5s
      PurgeAfter=2d MaxDatabaseSize=10G)"),
            expected);
}

TEST(Config, ReadsTheSameHoweverItWasSaved) {
  const Settings clean = parsed("Server=ctl\nPartition=a,b Action=report\n");
  ASSERT_EQ(clean.rules.size(), 1);
  for (const char* text : {
           "Server=ctl\r\nPartition=a,b Action=report\r\n",
           "Server=ctl\rPartition=a,b Action=report\r",
           "\uFEFFServer=ctl\nPartition=a,b Action=report",
           "\tServer\t=\tctl \n  Partition = a , b\tAction = report  \n\n",
           "Server=\"ctl\"\nPartition='a, b' Action= \"report\"\n",
           "SERVER=ctl\naction=REPORT partition=a,b\n",
           "Server=ctl# it's here\nPartition=a,b Action=report # \u201Cfor now\u201D\u00A0caf\xe9\n",
       }) {
    EXPECT_EQ(parsed(text), clean) << text;
  }
}

TEST(Config, ReadsEachFormOfAddress) {
  EXPECT_EQ(parsed("Server=ctl.example"), Settings{.server_host = "ctl.example"});
  EXPECT_EQ(parsed("Server=[::1]"), Settings{.server_host = "::1"});
  EXPECT_EQ(parsed("Server=[fd00::1]:1"), (Settings{.server_host = "fd00::1", .server_port = 1}));
}

TEST(Config, AMistakeNamesTheFileTheLineAndTheCause) {
  const std::vector<std::pair<const char*, const char*>> cases{
      {"Timout=5", "unknown key \"Timout\"; did you mean Timeout?"},
      {"PartitionName=a Timeout=5", "did you mean Partition?"},
      {"Colour=red", "the keys are Server, "},
      {"Action=kill", "Action cannot be \"kill\"; expected report, auto, requeue or cancel"},
      {"Action=off", "expected report, auto"},
      {"Timeout=soon", "M:S"},
      {"Timeout=", "M:S"},
      {"Timeout=0", "at least 1s"},
      {"Timeout=15 minutes", "\"minutes\" follows the value of Timeout"},
      {"Timeout 15", "expected Key=Value"},
      {"[server]", "expected Key=Value"},
      {"=5", "expected Key=Value"},
      {"Timeout=\u00A05", "non-breaking space"},
      {"Action=\u201Cauto\u201D", "typographic quote"},
      {"Database=/a\x1b", "control character 0x1b"},
      {"Database=\"/a", "closing \" is missing"},
      {"Database=/my folder/i.db", "needs quotes"},
      {"Database=~/i.db", "starts with /"},
      {"maxrequeues=2", "MaxRequeues is already set on line 1"},
      {"Server=ctl:0", "1 to 65535"},
      {"Server=ctl:65536", "1 to 65535"},
      {"Server=::1", "in brackets"},
      {"Server=:6830", "HOST:PORT"},
      {"ServerUser=no-such-user", "a user that this host knows"},
      {"AdminGroup=no-such-group", "a group that this host knows"},
      {"AllowActions=report,kill", "none, or some of"},
      {"MaxActions=20", "off, or COUNT/TIME"},
      {"MaxActions=0/1h", "above zero"},
      {"WarningSignal=0", "USR1"},
      {"MaxDatabaseSize=500", "K, M, G or T"},
      {"MaxDatabaseSize=16777216T", "K, M, G or T"},
      {"MinTimeout=10 MaxTimeout=5", "MaxTimeout is shorter than MinTimeout"},
      {"Partition=debug", "the rule sets nothing"},
      {"Partition=\"\" Action=cancel", "one or more names"},
      {"Partition= User=ada Action=cancel", "one or more names"},
      {"User=* Action=cancel", "one or more names"},
      {"User=ada User=bob Action=cancel", "User twice"},
      {"User=ada MaxRequeues=1", "a rule cannot set MaxRequeues"},
  };
  for (const auto& [line, cause] : cases) {
    EXPECT_THAT(error_of("MaxRequeues=1\r\n\n" + std::string(line)),
                AllOf(StartsWith("site.conf:3: "), HasSubstr(cause)));
  }
}

TEST(Config, Utf16IsNamed) {
  EXPECT_THAT(error_of({"\xff\xfeT\0i\0", 6}), AllOf(StartsWith("site.conf: "), HasSubstr("UTF-16")));
}

TEST(Config, AHugeWordGivesAShortMessage) {
  EXPECT_LT(error_of(std::string(1'000'000, 'k') + "=1").size(), 500);
}

TEST(Config, TheFlagComesBeforeTheVariableAndOnlyTheInstalledFileMayBeMissing) {
  const ScratchFolder folder;
  ASSERT_TRUE(replace_file(folder / "flag", "MaxRequeues=7") &&
              replace_file(folder / "variable", "MaxRequeues=8"));
  setenv("HANGSIGHT_CONF", (folder / "variable").c_str(), 1);
  EXPECT_EQ(load_settings(folder / "flag").value().max_requeues, 7);
  EXPECT_EQ(load_settings("").value().max_requeues, 8);
  EXPECT_THAT(load_settings(folder / "none").error(), HasSubstr(folder / "none: No such file"));
  setenv("HANGSIGHT_CONF", (folder / "none").c_str(), 1);
  EXPECT_FALSE(load_settings(""));
  unsetenv("HANGSIGHT_CONF");
  EXPECT_EQ(load_settings("").value(), Settings{});
}

TEST(Config, TheInstalledFileFollowsThePrefix) {
  EXPECT_EQ(installed_settings_file("/usr"), "/etc/hangsight/hangsight.conf");
  EXPECT_EQ(installed_settings_file("/usr/local"), "/usr/local/etc/hangsight/hangsight.conf");
}

TEST(Config, EachPercentNBecomesTheNode) { EXPECT_EQ(for_node("/%n/a%b/%n", "n%n"), "/n%n/a%b/n%n"); }

TEST(Manual, HasEveryKey) {
  const std::string sample = project_file("etc/hangsight.conf");
  const std::string reference = project_file("docs/configuration.md");
  const std::string man_page = project_file("etc/man/hangsight.conf.5.scd");
  for (const config::Key& key : config::all_keys()) {
    const std::string name(key.name);
    EXPECT_THAT(sample, testing::ContainsRegex("[# ]" + name + "="));
    EXPECT_THAT(reference, HasSubstr("| `" + name + "` |"));
    EXPECT_THAT(man_page, HasSubstr("*" + name + "*="));
  }
}

TEST(Manual, TheSampleChangesNothingAndShowsTheTrueDefaults) {
  const std::string sample = project_file("etc/hangsight.conf");
  EXPECT_EQ(parsed(sample), Settings{});
  std::string uncommented;
  for (const std::string_view line : split(sample, '\n')) {
    if (line.size() > 1 && line[1] != ' ') uncommented.append(line.substr(1)).append("\n");
  }
  Settings shown = parsed(uncommented);
  EXPECT_FALSE(shown.rules.empty());
  shown.rules.clear();
  EXPECT_EQ(shown, Settings{});
}

}  // namespace
}  // namespace hangsight
