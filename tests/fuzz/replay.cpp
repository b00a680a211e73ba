// Runs a fuzzer on each file of a folder, without libFuzzer.
#include "fuzzer.h"
#include "os/files.h"

int main(int argc, char** argv) {
  using namespace hangsight;
  require(argc == 2, "the one argument is a folder of inputs");
  const std::string folder = std::string(argv[1]) + "/";
  const auto names = list_folder(folder);
  require(!names.empty(), "the folder holds inputs");
  for (const std::string& name : names) {
    std::fprintf(stderr, "%s\n", name.c_str());
    const std::string input = read_file(folder + name).value();
    LLVMFuzzerTestOneInput(input.data(), input.size());
  }
}
