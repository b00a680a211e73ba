#include "capture/kernel/mapped_modules.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "capture/kernel/proc_text.h"
#include "os/files.h"

namespace hangsight {
namespace {

bool sees_our_files(const std::string& proc_folder) {
  return read_link(proc_folder + "/ns/mnt") == read_link("/proc/self/ns/mnt") &&
         read_link(proc_folder + "/root") == "/";
}

// Only root may follow map_files. Others still reach the program itself, and any file that has a path.
Descriptor open_handle(const std::string& proc_folder, const Mapping& mapping) {
  std::string link = fmt::format("{}/map_files/{:x}-{:x}", proc_folder, mapping.start, mapping.end);
  if (read_link(proc_folder + "/exe") == mapping.path) {
    link = proc_folder + "/exe";
  } else if (geteuid() != 0) {
    link = proc_folder + "/root" + mapping.path;
  }
  return Descriptor(open(link.c_str(), O_PATH | O_CLOEXEC));
}

// The mappings of one file that follow one another, with any anonymous ones between them.
std::span<const Mapping> first_file_in(std::span<const Mapping> mappings) {
  std::size_t length = 1;
  for (std::size_t i = 1; mappings[0].inode != 0 && i < mappings.size(); ++i) {
    if (mappings[i].path.empty()) continue;
    if (mappings[i].path != mappings[0].path) break;
    length = i + 1;
  }
  return mappings.first(length);
}

}  // namespace

std::shared_ptr<const Descriptor> ModuleHandles::handle_on(const std::string& proc_folder,
                                                           const Mapping& mapping) {
  // Before the lock is taken, since this can block.
  auto handle = std::make_shared<const Descriptor>(open_handle(proc_folder, mapping));
  if (!*handle) return nullptr;
  const std::scoped_lock lock(mutex_);
  return by_path_and_inode_.try_emplace({mapping.path, mapping.inode}, std::move(handle)).first->second;
}

std::vector<MappedModule> mapped_modules(const std::string& proc_folder, const ProcessMemory& memory,
                                         ModuleHandles& handles) {
  const bool same_files = sees_our_files(proc_folder);
  std::vector<MappedModule> modules;
  for (std::span<const Mapping> rest = memory.mappings(); !rest.empty();) {
    const auto parts = first_file_in(rest);
    rest = rest.subspan(parts.size());
    const Mapping& first = parts.front();
    const bool is_file = first.inode != 0;
    if ((!is_file && first.path != vdso_path) || std::ranges::none_of(parts, &Mapping::executable)) continue;
    MappedModule module{.path = std::string(without_deleted_mark(first.path)),
                        .start = first.start,
                        .end = parts.back().end,
                        .inode = first.inode};
    module.deleted = module.path != first.path;
    if (is_file && (module.deleted || !same_files)) module.handle = handles.handle_on(proc_folder, first);
    modules.push_back(std::move(module));
  }
  return modules;
}

}  // namespace hangsight
