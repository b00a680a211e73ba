#include "config/config.h"
#include "core/policy.h"
#include "fuzzer.h"

int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace hangsight;
  const std::string text(data, size);
  const auto settings = parse_settings(text, "file");
  if (!settings) {
    const std::string& error = settings.error();
    require(error.starts_with("file:") && error.size() < 1000, "an error is short and names the file");
    require(error.find_first_of("\r\n\x1b") == std::string::npos, "an error is one plain line");
    return 0;
  }
  require(policy_for(*settings, {.user = "ada"}, {}).timeout >= 1s, "a timeout is at least a second");
  require(parse_settings(text + "\r\n# more", "file") == settings, "a comment changes nothing");
  return 0;
}
