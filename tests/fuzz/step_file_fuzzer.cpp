#include "fuzzer.h"
#include "node/step_files.h"

int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace hangsight;
  const auto step = parse_step_file({data, size});
  if (!step) return 0;
  for (const std::string& name : {step->label, step->id}) {
    require(!name.empty() && name.front() != '-' && name.find_first_of(" ,\n") == std::string::npos,
            "scancel takes a name for one job, and never for an option");
  }
  for (const Task& task : step->tasks) {
    require(task.number >= 0 && task.number < step->size, "a task belongs to its step");
    require(task.process.pid > 0, "a task is one process");
  }
  return 0;
}
