// The installed program, on a database file.
#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/ioctl.h>
#include <sys/wait.h>

#include <array>

#include "codec/json.h"
#include "os/command.h"
#include "os/descriptor.h"
#include "os/files.h"
#include "os/scratch_folder.h"
#include "os/spawn.h"
#include "report/scenes.h"
#include "store/store.h"

namespace hangsight {
namespace {

using testing::HasSubstr;
using testing::Not;
using Words = std::vector<std::string>;

class Show : public testing::Test {
 protected:
  void SetUp() override {
    Result<Store> store = Store::open_to_write(folder / "incidents.db");
    ASSERT_TRUE(store) << store.error();
    Report report = scenes::deadlock();
    report.incident.id = 0;
    report.incident.job.uid = getuid();
    report.snapshot.output_tail += "\xff\x1b[2J\n";
    ASSERT_EQ(store->save(report.incident, &report.snapshot).value_or(0), 1);
  }

  Words command_line(const Words& arguments) const {
    Words words{STAGE_DIR "/bin/hangsight", "show", "--database", folder / "incidents.db"};
    words.insert(words.end(), arguments.begin(), arguments.end());
    return words;
  }

  CommandResult show(const Words& arguments) const {
    return run_command({.arguments = command_line(arguments), .deadline = 1min}).value();
  }

  pid_t start(int output, const Words& environment) const {
    const Descriptor nothing(open("/dev/null", O_RDWR | O_CLOEXEC));
    return spawn(command_line({"1"}), environment, Streams{nothing.get(), output, nothing.get()}).value();
  }

  std::string on_terminal(unsigned short rows, const Words& environment) const {
    const Descriptor master(posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC));
    const winsize size{.ws_row = rows, .ws_col = 100};
    EXPECT_TRUE(master && unlockpt(master.get()) == 0 && ioctl(master.get(), TIOCSWINSZ, &size) == 0);
    const pid_t pid =
        start(Descriptor(open(ptsname(master.get()), O_RDWR | O_NOCTTY | O_CLOEXEC)).get(), environment);
    std::string text;
    std::array<char, 4096> block{};
    for (ssize_t count = 0; (count = read(master.get(), block.data(), block.size())) > 0;) {
      text.append(block.data(), static_cast<std::size_t>(count));
    }
    EXPECT_EQ(exit_status_of(pid), 0);
    return text;
  }

  static int exit_status_of(pid_t pid) {
    int status = 0;
    return waitpid(pid, &status, 0) == pid && WIFEXITED(status) ? WEXITSTATUS(status) : -1;
  }

  ScratchFolder folder;
};

TEST_F(Show, FindsAnIncidentByIdOrByJob) {
  const std::string text = show({"1"}).output;
  EXPECT_THAT(text, AllOf(HasSubstr("DEADLOCK, confirmed."), HasSubstr("find_pivot (lu.c:412)"),
                          Not(HasSubstr("\x1b"))));
  EXPECT_EQ(show({"-j", "8123"}).output, text);
}

TEST_F(Show, RanksAloneBringTheirStacks) {
  EXPECT_THAT(show({"1", "-r", "17"}).output, AllOf(HasSubstr("pid 1017"), HasSubstr("[17] _start")));
  EXPECT_THAT(show({"1", "-r", "17", "--calls"}).output,
              AllOf(HasSubstr("now: MPI_Recv"), Not(HasSubstr("_start"))));
  EXPECT_THAT(show({"1", "--all"}).output,
              AllOf(HasSubstr("pid 1063"), HasSubstr("_start"), HasSubstr("ledger")));
}

TEST_F(Show, JsonHasTheIncidentAndItsEvidence) {
  const Json json = parse_json(show({"1", "--json"}).output).value();
  EXPECT_EQ(json.at("schema"), 1);
  EXPECT_EQ(json.at("kind"), "deadlock");
  EXPECT_EQ(json.at("culprit_ranks"), "0-1");
  EXPECT_EQ(json.at("parties").at(2).at("ranks"), "2-63");
  EXPECT_EQ(json.at("stack_tree").at(0).at("name"), "main");
  EXPECT_TRUE(json.at("stack_tree").at(0).at("parent").is_null());
  EXPECT_EQ(json.at("stack_tree").at(1).at("parent"), 0);
  EXPECT_EQ(json.at("evidence").at("processes").size(), 64);
}

TEST_F(Show, WritesTheOtherFormats) {
  ASSERT_TRUE(show({"1", "--html", folder / "page.html"}).succeeded());
  EXPECT_THAT(read_file(folder / "page.html").value(),
              AllOf(testing::StartsWith("<!doctype html>"), HasSubstr("find_pivot")));
  EXPECT_THAT(show({"1", "--dot"}).output, HasSubstr("party0 -> party1"));
  EXPECT_THAT(show({"1", "--folded"}).output, HasSubstr("main;factorise;swap_rows;MPI_Recv"));
}

TEST_F(Show, BadInputGetsAClearError) {
  struct Mistake {
    Words arguments;
    int status;
    std::string message;
  };
  for (const auto& [arguments, status, message] : std::vector<Mistake>{
           {{"77"}, 1, "77"},
           {{"-j", "999"}, 1, "999"},
           {{"1", "-r", "64"}, 1, "has ranks 0-63"},
           {{"1", "--html", folder / "missing/page.html"}, 1, "missing/page.html"},
           {{}, 2, "-j JOB"},
           {{"1", "-r", "3-"}, 2, "0-3,7"},
           {{"1", "--json", "--dot"}, 2, "only one"},
       }) {
    const CommandResult result = show(arguments);
    EXPECT_EQ(WEXITSTATUS(result.status), status) << message;
    EXPECT_THAT(result.errors, HasSubstr(message));
    EXPECT_EQ(result.output, "");
  }
}

TEST_F(Show, ColoursATerminalUnlessToldNotTo) {
  EXPECT_THAT(on_terminal(100, {"TERM=xterm", "NO_COLOR"}), HasSubstr("\x1b[1;31mDEADLOCK"));
  EXPECT_THAT(on_terminal(100, {"TERM=xterm", "NO_COLOR=1"}),
              AllOf(HasSubstr("DEADLOCK"), Not(HasSubstr("\x1b"))));
}

TEST_F(Show, PagesOnlyWhatDoesNotFit) {
  const Words environment{"TERM=xterm", "NO_COLOR=1", "PAGER=sed s/^/paged:/"};
  EXPECT_THAT(on_terminal(10, environment), HasSubstr("paged:DEADLOCK"));
  EXPECT_THAT(on_terminal(100, environment), AllOf(HasSubstr("DEADLOCK"), Not(HasSubstr("paged:"))));
  EXPECT_THAT(on_terminal(10, {"TERM=xterm", "PAGER=/missing/pager"}), HasSubstr("DEADLOCK"));
}

TEST_F(Show, AClosedPipeIsNoErrorButAFullDiskIs) {
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe2(ends.data(), O_CLOEXEC), 0);
  close(ends[0]);
  EXPECT_EQ(exit_status_of(start(Descriptor(ends[1]).get(), {})), 0);
  EXPECT_EQ(exit_status_of(start(Descriptor(open("/dev/full", O_WRONLY | O_CLOEXEC)).get(), {})), 1);
}

}  // namespace
}  // namespace hangsight
