#include "agent/reminders.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include "hangsight/abi/reminder.h"
#include "os/clocks.h"
#include "os/files.h"

namespace hangsight {
namespace {

constexpr Duration longest_wait_in_queue = 7 * 24h;

void sweep_reminders(const std::string& folder) {
  for (const std::string& name : list_folder(folder)) {
    const std::string path = folder + '/' += name;
    struct stat file{};
    const bool found = lstat(path.c_str(), &file) == 0;
    if (found && wall_now() - WallTime(std::chrono::seconds(file.st_mtime)) > longest_wait_in_queue)
      unlink(path.c_str());
  }
}

}  // namespace

Result<> leave_reminder(const std::string& run_dir, const Reminder& reminder) {
  const std::string folder = run_dir + '/' + abi::reminders_folder_name;
  const std::string path = fmt::format("{}/{}-{}", folder, reminder.job.number, reminder.job.restart);
  sweep_reminders(folder);
  return make_folder(folder, 0711)
      .and_then([&] { return replace_file(path, reminder.line.substr(0, abi::longest_reminder - 1) + '\n'); })
      .and_then([&]() -> Result<> {
        if (chown(path.c_str(), reminder.job.uid, static_cast<gid_t>(-1)) == 0) return {};
        return failure(system_error_text(path));
      });
}

}  // namespace hangsight
