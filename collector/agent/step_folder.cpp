#include "agent/step_folder.h"

#include <sys/inotify.h>

#include <array>
#include <set>
#include <utility>

#include "node/step_files.h"
#include "os/files.h"
#include "os/log.h"

namespace hangsight {

Result<std::unique_ptr<StepFolder>> StepFolder::open(Loop& loop, const std::string& run_dir, Update update) {
  const std::string folder = steps_folder(run_dir);
  const auto made = make_folder(run_dir, 0755).and_then([&] { return make_folder(folder, 0700); });
  if (!made) return failure(made.error());
  Descriptor changes(inotify_init1(IN_NONBLOCK | IN_CLOEXEC));
  if (inotify_add_watch(changes.get(), folder.c_str(), IN_MOVED_TO) < 0)
    return failure(system_error_text(folder));
  return std::make_unique<StepFolder>(loop, folder, std::move(changes), std::move(update));
}

StepFolder::StepFolder(Loop& loop, std::string folder, Descriptor changes, Update update)
    : folder_(std::move(folder)),
      changes_(std::move(changes)),
      update_(std::move(update)),
      watch_(loop.on_readable(changes_.get(), [this] { refresh(); })) {}

void StepFolder::refresh() {
  std::set<std::string> names;
  alignas(inotify_event) std::array<char, 16384> events;
  for (ssize_t got = 0; (got = read(changes_.get(), events.data(), events.size())) > 0;) {
    for (const char* next = events.data(); next < events.data() + got;) {
      const auto* event = reinterpret_cast<const inotify_event*>(next);
      read_all_ |= (event->mask & IN_Q_OVERFLOW) != 0;
      if (event->len > 0) names.emplace(event->name);
      next += sizeof(inotify_event) + event->len;
    }
  }
  if (std::exchange(read_all_, false)) {
    for (std::string& name : list_folder(folder_)) names.insert(std::move(name));
  }
  for (const std::string& name : names) {
    const auto contents = name.starts_with('.') ? failure("a draft") : read_file(folder_ + '/' += name);
    if (!contents) continue;
    if (auto step = parse_step_file(*contents)) {
      update_(name, *std::move(step));
    } else {
      log_warning("{}/{}: that step is not watched: {}", folder_, name, step.error());
    }
  }
}

void StepFolder::remove(const std::string& name) const { unlink((folder_ + '/' += name).c_str()); }

}  // namespace hangsight
