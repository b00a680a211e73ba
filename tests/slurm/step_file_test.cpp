#include "hangsight/abi/step_file.h"

#include <gtest/gtest.h>

#include <random>

#include "node/step_files.h"

namespace hangsight {
namespace {

struct File {
  abi::StepHeader header{.task_bytes = sizeof(abi::TaskRecord),
                         .job = 8127,
                         .restart = 1,
                         .uid = 1000,
                         .size = 8,
                         .first_task = 4,
                         .choices = {.mode = 3, .silence_seconds = 0},
                         .label = {"8123_4"},
                         .id = {"8123_4.0"}};
  std::vector<abi::TaskRecord> tasks{{.number = 0, .pid = 71, .start_ticks = 900},
                                     {.number = 1, .pid = 72, .ended_at = 5'000'000, .status = 9}};
  std::string output = "/home/ada/slurm-8123_4.out";
  std::string later_fields;  // what a newer plugin adds to each struct

  template <class Record>
  std::string bytes_of(const Record& record) const {
    return std::string(reinterpret_cast<const char*>(&record), sizeof record) + later_fields;
  }

  std::string bytes() const {
    abi::StepHeader sized = header;
    sized.header_bytes += static_cast<std::uint32_t>(later_fields.size());
    sized.task_bytes += static_cast<std::uint32_t>(later_fields.size());
    sized.task_count = static_cast<std::uint32_t>(tasks.size());
    sized.output_bytes = static_cast<std::uint32_t>(output.size());
    std::string all = bytes_of(sized);
    for (const abi::TaskRecord& task : tasks) all += bytes_of(task);
    return all + output;
  }
};

TEST(StepFile, IsReadWithOrWithoutFieldsFromALaterRelease) {
  for (const char* later_fields : {"", "12345678"}) {
    const auto step = parse_step_file(File{.later_fields = later_fields}.bytes());
    ASSERT_TRUE(step) << step.error();
    EXPECT_EQ(step->job, (JobKey{8127, 1}));
    EXPECT_EQ(step->id, "8123_4.0");
    EXPECT_EQ(step->choices, (Choices{.mode = Mode::requeue, .silence = 0s}));
    EXPECT_EQ(step->output, "/home/ada/slurm-8123_4.out");
    ASSERT_EQ(step->tasks.size(), 2U);
    EXPECT_EQ(step->tasks[0].process, (ProcessId{71, 900}));
    EXPECT_FALSE(step->tasks[0].death);
    EXPECT_EQ(step->tasks[1].number, 5);
    EXPECT_EQ(step->tasks[1].death, (Death{.at = WallTime(5s), .status = 9}));
  }
}

TEST(StepFile, AnyCutIsRefused) {
  const std::string whole = File().bytes();
  for (std::size_t length = 0; length < whole.size(); ++length) {
    EXPECT_FALSE(parse_step_file(whole.substr(0, length))) << length;
  }
}

TEST(StepFile, AnotherVersionSaysWhatToDo) {
  File file;
  file.header.version = 2;
  const auto step = parse_step_file(file.bytes());
  ASSERT_FALSE(step);
  EXPECT_NE(step.error().find("same release"), std::string::npos);
}

TEST(StepFile, ANameThatIsNoStepIsRefused) {
  for (const abi::StepName& id : {abi::StepName{"--user=ada"}, abi::StepName{"1.0,2"}, abi::StepName{}}) {
    File file;
    file.header.id = id;
    EXPECT_FALSE(parse_step_file(file.bytes())) << id.data();
  }
}

TEST(StepFile, DamageNeverGivesATaskOutsideItsStep) {
  std::mt19937 random(7);
  int accepted = 0;
  for (int round = 0; round < 20'000; ++round) {
    std::string bytes = File().bytes();
    for (int i = 0; i < 3; ++i) bytes[random() % bytes.size()] = static_cast<char>(random());
    const auto step = parse_step_file(bytes);
    if (!step) continue;
    ++accepted;
    for (const Task& task : step->tasks) {
      ASSERT_TRUE(task.number >= 0 && task.number < step->size && task.process.pid > 0) << round;
    }
  }
  EXPECT_GT(accepted, 0);
}

}  // namespace
}  // namespace hangsight
