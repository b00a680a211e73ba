#include <algorithm>

#include "fuzzer.h"
#include "wire/frame.h"

int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace hangsight;
  constexpr std::size_t limit = 1000;
  const std::string_view stream(data, size);
  const std::size_t piece = size % 7 + 1;
  FrameReader reader;
  std::string rewritten;
  for (std::string_view rest = stream; !rest.empty();) {
    require(reader.wanted() > 0 && reader.wanted() <= limit, "the reader wants some bytes, within the limit");
    const std::string_view bytes = rest.substr(0, std::min(piece, reader.wanted()));
    rest.remove_prefix(bytes.size());
    const auto message = reader.take(bytes, limit);
    if (!message) break;
    if (*message) rewritten += framed(**message, limit).value();
  }
  require(stream.starts_with(rewritten), "the messages are the bytes that were read");
  return 0;
}
