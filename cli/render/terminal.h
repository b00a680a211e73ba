#pragma once

#include <string>
#include <string_view>

namespace hangsight {

// One line that a terminal only shows: control characters and bytes that are not UTF-8 become escapes such as
// \x1b.
std::string tame(std::string_view text);

}  // namespace hangsight
