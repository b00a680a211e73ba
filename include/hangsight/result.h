#pragma once

#include <string>
#include <tl/expected.hpp>
#include <utility>

namespace hangsight {

// A value, or one line that gives the object, the cause and, where there is one, the next step.
template <class T = void>
using Result = tl::expected<T, std::string>;

inline tl::unexpected<std::string> failure(std::string message) {
  return tl::unexpected<std::string>(std::move(message));
}

}  // namespace hangsight
