#include "reminder.h"

#include <fcntl.h>
#include <unistd.h>

#include <tuple>

#include "hangsight/abi/reminder.h"

namespace hangsight::spank {

void print_reminder(const Text& run_dir, std::uint32_t job, std::uint32_t restart) {
  if (restart == 0 || run_dir.empty()) return;
  Text path;
  path.add("%s/%s/%u-%u", run_dir.c_str(), abi::reminders_folder_name, job, restart);
  const int file = open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  if (file < 0) return;
  std::array<char, abi::longest_reminder> line{};
  const ssize_t length = read(file, line.data(), line.size());
  close(file);
  if (length > 0) std::ignore = ::write(STDERR_FILENO, line.data(), static_cast<std::size_t>(length));
}

}  // namespace hangsight::spank
