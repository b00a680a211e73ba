#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <csignal>

#include "os/command.h"
#include "os/descriptor.h"
#include "os/files.h"
#include "os/installation.h"
#include "os/scratch_folder.h"

namespace hangsight {
namespace {

using testing::HasSubstr;

Command shell(const std::string& script) { return {.arguments = {"sh", "-c", script}, .deadline = 5min}; }

TEST(Files, AReplacedFileHasTheNewBytesForItsOwnerAlone) {
  const ScratchFolder folder;
  const std::string bytes = std::string(100'000, '\0') + "end";
  ASSERT_TRUE(replace_file(folder / "file", "old and longer" + bytes));
  ASSERT_TRUE(replace_file(folder / "file", bytes));
  EXPECT_TRUE(read_file(folder / "file") == bytes);
  EXPECT_THAT(list_folder(folder.path()), testing::ElementsAre("file"));
  struct stat status = {};
  ASSERT_EQ(stat((folder / "file").c_str(), &status), 0);
  EXPECT_EQ(status.st_mode & 077, 0);
}

TEST(Files, ReplacingNeverWritesThroughALink) {
  const ScratchFolder folder;
  ASSERT_TRUE(replace_file(folder / "other", "kept"));
  ASSERT_EQ(symlink("other", (folder / "file.new").c_str()), 0);
  replace_file(folder / "file", "new");
  EXPECT_EQ(read_file(folder / "other").value(), "kept");
}

TEST(Files, AFailedReplacementLeavesNoDraft) {
  const ScratchFolder folder;
  ASSERT_EQ(mkdir((folder / "taken").c_str(), 0700), 0);
  EXPECT_THAT(replace_file(folder / "taken", "new").error(), HasSubstr(folder / "taken"));
  EXPECT_THAT(list_folder(folder.path()), testing::ElementsAre("taken"));
}

TEST(Files, ReadingStopsAtTheLimit) {
  const ScratchFolder folder;
  ASSERT_TRUE(replace_file(folder / "file", "12345"));
  EXPECT_EQ(read_file(folder / "file", 5).value(), "12345");
  EXPECT_THAT(read_file(folder / "file", 4).error(), HasSubstr("limit of 4 bytes"));
  EXPECT_FALSE(read_file("/dev/zero", 1000));
}

TEST(Files, WhatIsMissingIsNamed) {
  const ScratchFolder folder;
  EXPECT_EQ(read_file(folder / "none").error(), folder / "none: No such file or directory");
  EXPECT_EQ(read_link(folder / "none"), std::nullopt);
  EXPECT_THAT(list_folder(folder / "none"), testing::IsEmpty());
}

TEST(Files, ALinkIsReadWithoutBeingFollowed) {
  const ScratchFolder folder;
  ASSERT_EQ(symlink("nowhere at all", (folder / "link").c_str()), 0);
  EXPECT_EQ(read_link(folder / "link"), "nowhere at all");
}

TEST(Descriptor, IsClosedByItsLastOwner) {
  const int number = open("/dev/null", O_RDONLY);
  {
    Descriptor last;
    {
      Descriptor first(number);
      last = std::move(first);
    }
    EXPECT_NE(fcntl(number, F_GETFD), -1);
  }
  EXPECT_EQ(fcntl(number, F_GETFD), -1);
}

TEST(RunCommand, KeepsOutputErrorsAndStatusApart) {
  const CommandResult result = run_command(shell("echo out; echo err >&2; exit 3")).value();
  EXPECT_EQ(result.output, "out\n");
  EXPECT_EQ(result.errors, "err\n");
  EXPECT_EQ(WEXITSTATUS(result.status), 3);
  EXPECT_FALSE(result.cut_off);
}

TEST(RunCommand, ArgumentsStayText) {
  EXPECT_EQ(output_of({.arguments = {"printf", "%s", "$HOME; `id` *"}}).value(), "$HOME; `id` *");
}

TEST(RunCommand, LargeInputBlocksNobodyWhetherOrNotItIsRead) {
  const std::string input(5'000'000, 'x');
  EXPECT_EQ(output_of({.arguments = {"cat"}, .input = input}).value().size(), input.size());
  EXPECT_TRUE(output_of({.arguments = {"true"}, .input = input}));
}

TEST(RunCommand, ChangesTheEnvironment) {
  for (const char* name : {"KEPT", "CHANGED", "REMOVED"}) setenv(name, "old", 1);
  Command command = shell("echo $KEPT $CHANGED ${REMOVED-unset}");
  command.environment = {"CHANGED=new", "REMOVED"};
  EXPECT_EQ(output_of(command).value(), "old new unset\n");
}

TEST(RunCommand, PassesOnNoOtherDescriptor) {
  const Descriptor inheritable(fcntl(STDERR_FILENO, F_DUPFD, 100));
  const std::string listed = output_of({.arguments = {"ls", "/proc/self/fd"}}).value();
  EXPECT_THAT(listed, testing::Not(HasSubstr(std::to_string(inheritable.get()))));
}

TEST(RunCommand, RestoresSignalsThatWeIgnore) {
  const auto before = std::signal(SIGTERM, SIG_IGN);
  const CommandResult result = run_command(shell("kill -TERM $$")).value();
  std::signal(SIGTERM, before);
  EXPECT_EQ(WTERMSIG(result.status), SIGTERM);
}

TEST(RunCommand, EndsAtItsDeadlineEvenWithItsOutputClosed) {
  for (const char* script : {"sleep 600", "exec >&- 2>&-; sleep 600"}) {
    Command command = shell(script);
    command.deadline = 50ms;
    EXPECT_THAT(output_of(command).error(), HasSubstr("sh did not finish within"));
  }
}

TEST(RunCommand, EndlessOutputIsCutOff) {
  const auto result = run_command({.arguments = {"yes"}, .deadline = 5min, .most_output = 1000}).value();
  EXPECT_TRUE(result.cut_off);
  EXPECT_LT(result.output.size(), 1'000'000);
}

TEST(RunCommand, AFailureIsOneLine) {
  EXPECT_EQ(output_of(shell("echo first >&2; echo last >&2; false")).error(), "sh failed: last");
  EXPECT_EQ(run_command({.arguments = {"/no/such"}}).error(),
            "cannot run /no/such: No such file or directory");
}

TEST(Installation, IsFoundFromTheRunningProgram) {
  EXPECT_TRUE(std::filesystem::equivalent(install_prefix(), BINARY_DIR "/.."));
  EXPECT_EQ(private_file("name"), install_prefix() + "/lib/hangsight/name");
}

}  // namespace
}  // namespace hangsight
