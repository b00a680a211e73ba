#include "processes.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>

namespace hangsight::spank {
namespace {

// Numbered as in proc(5).
constexpr int parent_field = 4;
constexpr int start_field = 22;

std::uint64_t stat_field(pid_t pid, int field) {
  const int file = open(Text().add("/proc/%d/stat", pid).c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return 0;
  std::array<char, 1024> line;
  const ssize_t length = read(file, line.data(), line.size());
  close(file);
  std::string_view rest(line.data(), static_cast<std::size_t>(std::max<ssize_t>(length, 0)));
  const std::size_t name_end = rest.rfind(')');  // of field 2, which may hold anything
  if (name_end == std::string_view::npos) return 0;
  rest.remove_prefix(name_end);
  for (int passed = 2; passed < field; ++passed) take_field(rest, " ");
  return number_in<std::uint64_t>(take_field(rest, " ")).value_or(0);
}

Text variable_of(pid_t pid, std::string_view name) {
  Text found;
  FILE* environment = fopen(Text().add("/proc/%d/environ", pid).c_str(), "re");
  if (environment == nullptr) return found;
  char* entry = nullptr;
  std::size_t room = 0;
  while (found.empty() && getdelim(&entry, &room, '\0', environment) > 0) {
    if (const auto value = value_of(name, entry)) found.append(*value);
  }
  free(entry);
  fclose(environment);
  return found;
}

}  // namespace

std::uint64_t start_ticks(pid_t pid) { return stat_field(pid, start_field); }

Text ancestors_variable(std::string_view name) {
  constexpr int most_generations = 16;
  Text found;
  pid_t pid = getppid();
  for (int generation = 0; generation < most_generations && pid > 1 && found.empty(); ++generation) {
    found = variable_of(pid, name);
    pid = static_cast<pid_t>(stat_field(pid, parent_field));
  }
  return found;
}

Descriptors open_descriptors() {
  Descriptors descriptors;
  for (std::size_t i = 0; i < descriptors.size(); ++i)
    descriptors[i] = fcntl(static_cast<int>(i), F_GETFD) >= 0;
  return descriptors;
}

Text first_file_opened_since(const Descriptors& before) {
  for (std::size_t i = 0; i < before.size(); ++i) {
    const int mode = fcntl(static_cast<int>(i), F_GETFL);
    if (before[i] || mode < 0 || (mode & O_ACCMODE) != O_WRONLY) continue;
    std::array<char, PATH_MAX> path;
    const ssize_t length = readlink(Text().add("/proc/self/fd/%zu", i).c_str(), path.data(), path.size());
    if (length > 0 && path[0] == '/') return Text().append({path.data(), static_cast<std::size_t>(length)});
  }
  return {};
}

}  // namespace hangsight::spank
