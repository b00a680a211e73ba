#include "core/clock.h"
#include "fuzzer.h"
#include "hangsight/abi/duration.h"

int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace hangsight;
  const auto duration = abi::parse_silence_limit({data, size});
  if (!duration) return 0;
  require(*duration >= 0s && *duration <= abi::longest_duration, "a duration is within its bounds");
  require(abi::parse_duration(clock_text(*duration)) == duration, "what is printed can be read back");
  return 0;
}
