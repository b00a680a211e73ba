#include "page/library.h"

#include <algorithm>

#include "core/text.h"

namespace hangsight::page {

std::string library_name(std::string_view version_text) {
  std::string line(version_text.substr(0, version_text.find_first_of(",\n")));
  std::replace(line.begin(), line.end(), '\t', ' ');
  std::string name;
  for (std::string_view word : split(line, ' ')) {
    if (word == "for") break;
    if (word == "Version:" || word == "Version" || word == ":") continue;
    if (word.size() > 1 && word[0] == 'v' && word[1] >= '0' && word[1] <= '9') word.remove_prefix(1);
    if (!name.empty()) name += ' ';
    name += word;
  }
  return name;
}

std::optional<std::uint64_t> communicator_limit(std::string_view name, std::uint64_t peak) {
  std::optional<std::uint64_t> limit;
  if (name.starts_with("Open MPI")) limit = 65'532;
  if (name.starts_with("MPICH") || name.starts_with("MVAPICH")) limit = 2'046;
  constexpr std::uint64_t slack = 4;  // builds differ in how many they keep for themselves
  return limit && peak <= *limit + slack ? limit : std::nullopt;
}

}  // namespace hangsight::page
