// Unwinding and naming.
#include <gmock/gmock.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "capture/bounds.h"
#include "capture/launch.h"
#include "capture/naming/function_name.h"
#include "core/text.h"
#include "os/command.h"
#include "os/files.h"
#include "victim.h"

namespace hangsight {
namespace {

using testing::Contains;
using testing::EndsWith;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr const char* plain_functions = "main > mesh::exchange<int> > mesh::rest > ";

// The line of shapes.cpp that has the comment.
std::uint32_t line_of(const std::string& comment) {
  const std::string source = read_file(SOURCE_DIR "/victims/shapes.cpp").value();
  const std::string before = source.substr(0, source.find("// the line of " + comment));
  return static_cast<std::uint32_t>(std::ranges::count(before, '\n') + 1);
}

Frame frame_in(const Stack& stack, const std::string& function) {
  for (const Frame& frame : stack.frames) {
    if (frame.function.ends_with(function)) return frame;
  }
  throw std::runtime_error(function + " is not in " + functions_of(stack));
}

Capture paused(const std::vector<std::string>& command, long call = SYS_pause) {
  const Victim victim(command);
  EXPECT_TRUE(victim.blocks_in(call));
  return capture_of(victim);
}

TEST(Frames, HaveNamesLinesAndModules) {
  const Folder folder;
  const std::string program = folder.copy(built("shapes"));
  const Capture result = paused({program, "plain"});
  const Stack& stack = main_stack(result);
  EXPECT_THAT(functions_of(stack),
              testing::AllOf(testing::StartsWith("_start > "), HasSubstr(plain_functions)));
  EXPECT_FALSE(stack.cut_short);

  const Frame caller = frame_in(stack, "exchange<int>");
  EXPECT_THAT(caller.file, EndsWith("victims/shapes.cpp"));
  EXPECT_EQ(caller.line, line_of("exchange"));
  EXPECT_FALSE(caller.inlined);
  EXPECT_EQ(caller.module, program);
  EXPECT_EQ(frame_in(stack, "rest").line, line_of("rest"));
  EXPECT_TRUE(frame_in(stack, "rest").inlined);

  const Process& process = result.processes[0].process;
  EXPECT_EQ(process.executable, program);
  EXPECT_EQ(process.build_id, caller.build_id);
  EXPECT_THAT(output_of({{"readelf", "-n", program}}).value(),
              HasSubstr("Build ID: " + process.build_id + "\n"));
}

TEST(Stacks, ThatAreEqualStandOnce) {
  const Victim one({built("shapes"), "plain"});
  const Victim same({built("shapes"), "plain"});
  const Victim other({built("shapes"), "large"});
  ASSERT_TRUE(one.blocks_in(SYS_pause) && same.blocks_in(SYS_pause) && other.blocks_in(SYS_pause));
  const Capture result = capture(helper_path, order_for({one.target(), same.target(), other.target()}));
  EXPECT_EQ(result.stacks.size(), 2U);
  EXPECT_EQ(result.processes[1].process.threads.at(0).samples, main_thread(result).samples);
}

TEST(Stacks, CrossASignalHandlerOnItsOwnStack) {
  const Stack stack = main_stack(paused({built("shapes"), "handler"}));
  const auto trampoline = std::ranges::find_if(stack.frames, &Frame::signal);
  ASSERT_NE(trampoline, stack.frames.end());
  ASSERT_FALSE(stack.cut_short);
  EXPECT_EQ(trampoline[-1].line, line_of("the fault"));
  EXPECT_THAT(trampoline[1].function, EndsWith("rest_in_handler"));
}

TEST(Stacks, ReachPastWhatWasCopied) {
  EXPECT_THAT(functions_of(main_stack(paused({built("shapes"), "large"}))),
              HasSubstr("main > (anonymous namespace)::hold_large_array"));
}

// One program calls the function through the PLT, and the other directly.
TEST(Stacks, ReachPastAVariableArrayWithoutAStop) {
  for (const char* program : {"shapes", "shapes_static"}) {
    const Stack stack = main_stack(paused({built(program), "variable"}, SYS_epoll_wait));
    EXPECT_THAT(functions_of(stack), HasSubstr("main > wait_past_variable_array"));
    EXPECT_FALSE(stack.cut_short);
  }
}

TEST(Stacks, AreCutAtTheFrameLimit) {
  const Capture result = paused({built("shapes"), "deep"});
  EXPECT_TRUE(main_stack(result).cut_short);
  EXPECT_EQ(std::ranges::count(main_stack(result).frames, false, &Frame::inlined), capture_limits::frames);
  EXPECT_THAT(result.processes[0].gaps, Contains(HasSubstr("limit of 256 frames")));
}

TEST(Stacks, LeaveTheVdso) {
  const Victim victim({built("runner"), "clock"});
  ASSERT_TRUE(eventually([&] { return victim.name() == "ready"; }));
  const auto leaves_vdso = [](const Stack& stack) {
    return !stack.cut_short && stack.frames.back().module == "[vdso]" &&
           functions_of(stack).find("main > (anonymous namespace)::read_clock") != std::string::npos;
  };
  EXPECT_TRUE(eventually([&] { return std::ranges::any_of(capture_of(victim, 5).stacks, leaves_vdso); }));
}

TEST(Programs, MayBeStatic) {
  const Stack stack = main_stack(paused({built("shapes_static"), "plain"}));
  EXPECT_THAT(functions_of(stack), HasSubstr(plain_functions));
  EXPECT_FALSE(stack.cut_short);
}

TEST(Programs, MayBeStrippedOrHaveADebugFile) {
  const Folder folder;
  const std::string program = folder.copy(built("shapes"));
  const Frame named = frame_in(main_stack(paused({program, "plain"})), "exchange<int>");
  output_of({{"objcopy", "--only-keep-debug", program, program + ".debug"}}).value();
  output_of({{"objcopy", "--strip-all", "--add-gnu-debuglink=" + program + ".debug", program}}).value();
  EXPECT_THAT(main_stack(paused({program, "plain"})).frames, Contains(named));

  folder.write("shapes.debug", read_file(built("sleeper")).value());
  const Stack stripped = main_stack(paused({program, "plain"}));
  EXPECT_THAT(stripped.frames,
              Contains(Frame{.module = program, .offset = named.offset, .build_id = named.build_id}));
  EXPECT_FALSE(stripped.cut_short);
}

TEST(Programs, MayHaveBeenReplaced) {
  const Folder folder;
  const std::string program = folder.copy(built("shapes"));
  const Victim victim({program, "plain"});
  ASSERT_TRUE(victim.blocks_in(SYS_pause));
  folder.write("shapes", read_file(built("sleeper")).value());
  const Capture result = capture_of(victim);
  EXPECT_THAT(functions_of(main_stack(result)), HasSubstr(plain_functions));
  EXPECT_EQ(result.processes[0].process.executable, program);
}

TEST(Programs, MayBeInAnotherMountNamespace) {
  if (!output_of({{"unshare", "--mount", "true"}})) GTEST_SKIP() << "we may not make a mount namespace";
  const Folder folder;
  const std::string script = R"(mount -t tmpfs none "$1" && cp "$2" "$1/hidden" && exec "$1/hidden" plain)";
  const Capture result =
      paused({"unshare", "--mount", "sh", "-c", script, "sh", folder.path(), built("shapes")});
  EXPECT_THAT(functions_of(main_stack(result)), HasSubstr(plain_functions));
}

TEST(Programs, MayBeFortran) {
  if (access(built("solver").c_str(), X_OK) != 0) GTEST_SKIP() << "gfortran was not installed at the build";
  const Victim victim({built("solver")});
  ASSERT_TRUE(victim.blocks_in(SYS_clock_nanosleep, 1, "solver"));
  const Stack stack = main_stack(capture_of(victim));
  EXPECT_THAT(functions_of(stack), HasSubstr("main > solver > one_step > grid::relax"));
  EXPECT_EQ(frame_in(stack, "one_step").line, 13U);
}

TEST(Programs, MayBePython) {
  if (!output_of({{"py-spy", "--version"}})) GTEST_SKIP() << "py-spy is not in PATH";
  if (access("/usr/bin/python3", X_OK) != 0) GTEST_SKIP() << "/usr/bin/python3 is not installed";
  const Folder folder;
  const std::string script =
      folder.write("job.py", "import signal\ndef await_data():\n  signal.pause()\nawait_data()\n");
  const Victim victim({"/usr/bin/python3", script});
  ASSERT_TRUE(victim.blocks_in(SYS_pause, 1, "python3"));
  const Capture result = capture_of(victim);
  ASSERT_THAT(result.processes[0].gaps, IsEmpty());
  const Stack& stack = result.stacks.at(main_thread(result).python.value());
  EXPECT_EQ(functions_of(stack), "<module> > await_data");
  EXPECT_EQ(stack.frames.back(),
            (Frame{.function = "await_data", .file = script, .line = 3, .module = "python"}));
}

// Two stacks: return addresses, and the registers and memory at a crash.
CaptureTarget dead_after(const std::string& mode) {
  Remains remains{.executable = built("shapes"), .stacks = {{}, {}}};
  SavedStack& crash = remains.stacks[1];
  const std::string printed = output_of({.arguments = {built("shapes"), mode}, .deadline = 60s}).value();
  for (const std::string_view line : split(printed, '\n')) {
    const auto words = split(line, ' ');
    const auto number = [&](std::size_t i) { return number_in<std::uint64_t>(words.at(i)).value(); };
    if (words[0] == "module")
      remains.modules.push_back(
          {std::string(words.size() > 3 ? words[3] : ""), number(1), number(1), number(2)});
    if (words[0] == "return") remains.stacks[0].returns.push_back(number(1));
    if (words[0] == "word") crash.memory.push_back(number(1));
    if (words[0] != "registers") continue;
    crash.registers[6] = number(1);
    crash.registers[7] = crash.memory_start = number(2);
    crash.registers[16] = number(3);
  }
  return {.id = {.pid = 1}, .alive = false, .remains = remains};
}

TEST(Remains, OfADeadProcessAreNamed) {
  const Capture result = capture(helper_path, order_for({dead_after("fault")}));
  const CapturedProcess& dead = result.processes.at(0);
  EXPECT_THAT(dead.gaps, IsEmpty());
  EXPECT_THAT(dead.process.threads, IsEmpty());
  EXPECT_EQ(dead.process.executable, built("shapes"));
  EXPECT_THAT(dead.process.build_id, testing::Not(IsEmpty()));
  EXPECT_EQ(frame_in(result.stacks.at(dead.remains.at(0)), "leave_remains").line, line_of("leave_remains"));

  const Stack& crash = result.stacks.at(dead.remains.at(1));
  EXPECT_THAT(functions_of(crash),
              EndsWith("main > (anonymous namespace)::leave_remains > (anonymous namespace)::fault"));
  EXPECT_EQ(crash.frames.back().line, line_of("the fault"));
  EXPECT_FALSE(crash.cut_short);
}

TEST(Remains, AreCutShortUnlessTheyReachTheThreadsStart) {
  CaptureTarget partial = dead_after("fault");
  partial.remains.stacks[0].returns.pop_back();
  const Capture result = capture(helper_path, order_for({dead_after("fault"), partial}));
  EXPECT_FALSE(result.stacks.at(result.processes[0].remains.at(0)).cut_short);
  EXPECT_TRUE(result.stacks.at(result.processes[1].remains.at(0)).cut_short);
}

TEST(Remains, ShowWhoCalledANullPointer) {
  const Capture result = capture(helper_path, order_for({dead_after("bad_call")}));
  EXPECT_THAT(functions_of(result.stacks.at(result.processes[0].remains.at(1))),
              EndsWith("leave_remains > (anonymous namespace)::call_nowhere"));
}

TEST(Remains, ThatAreScribbledOnSpoilOnlyThemselves) {
  CaptureTarget spoilt = dead_after("fault");
  std::uint64_t noise = 1;
  for (std::uint64_t& word : spoilt.remains.stacks[1].memory) word = noise = stable_hash("noise", noise);
  spoilt.remains.modules.push_back({.path = SOURCE_DIR "/CMakeLists.txt", .start = 16, .end = 32});
  spoilt.remains.stacks[0].returns = {20, 0, UINT64_MAX};
  const Capture result = capture(helper_path, order_for({spoilt, dead_after("fault")}));
  EXPECT_TRUE(result.stacks.at(result.processes[0].remains.at(1)).cut_short);
  EXPECT_FALSE(result.stacks.at(result.processes[1].remains.at(1)).cut_short);
  EXPECT_THAT(result.gaps, testing::ElementsAre(EndsWith("CMakeLists.txt: not a 64-bit ELF file")));
}

TEST(FunctionName, IsWhatTheProgrammerWrote) {
  const auto cases = std::to_array<std::pair<const char*, const char*>>({
      {"MPI_Recv", "MPI_Recv"},
      {"pcamax_", "pcamax_"},
      {"memcpy@@GLIBC_2.14", "memcpy"},
      {"solve.constprop.0.cold", "solve"},
      {"__grid_MOD_relax", "grid::relax"},
      {"grid_mp_relax_", "grid::relax"},
      {"__kmp_mp_barrier", "__kmp_mp_barrier"},
      {"_ZN4mesh8exchangeERSt6vectorIdSaIdEEi", "mesh::exchange"},
      {"_ZNK4Grid4sizeEv.isra.0", "Grid::size"},
      {"_Z4nameB5cxx11v", "name"},
      {"_Z3sumIjET_PFS0_iE", "sum<unsigned int>"},
      {"_ZN4GridclEi", "Grid::operator()"},
      {"_ZlsI4GridERSoS1_RKT_", "operator<< <Grid>"},
      {"_ZZ4mainENKUliE_clEi", "main::{lambda(int)#1}::operator()"},
      {"_Znot", "_Znot"},
      {"", ""},
  });
  for (const auto& [symbol, name] : cases) EXPECT_EQ(function_name(symbol), name);
}

}  // namespace
}  // namespace hangsight
