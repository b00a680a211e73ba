// The CLI's questions about history. The server answers them, or the CLI itself when it is given a file.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "store/store.h"

namespace hangsight {

// Who asks, as MUNGE or the file's permissions have established.
struct Viewer {
  std::uint32_t uid = 0;
  bool admin = false;
};

// `body` and the answer are encoded values, whose types follow from the topic.
Result<std::string> answer(Store& store, const Viewer& viewer, std::string_view topic, std::string_view body);

}  // namespace hangsight
