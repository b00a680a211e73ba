// The programs and libraries that a process has loaded.
#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "capture/kernel/process_memory.h"

namespace hangsight {

inline constexpr std::string_view vdso_path = "[vdso]";

struct MappedModule {
  std::string path;
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  std::uint64_t inode = 0;
  std::optional<std::uint64_t> bias;  // where it is not known, it follows from `start` and the file
  bool deleted = false;
  // For a file that its path does not lead us to. It is an O_PATH descriptor, which cannot be read from:
  // whoever opens the file through it needs the file's own permission.
  std::shared_ptr<const Descriptor> handle;
};

// One handle for each file, however many ranks have it loaded. Threads may share this.
class ModuleHandles {
 public:
  // None if the file is out of reach.
  std::shared_ptr<const Descriptor> handle_on(const std::string& proc_folder, const Mapping& mapping);

 private:
  std::mutex mutex_;
  std::map<std::pair<std::string, std::uint64_t>, std::shared_ptr<const Descriptor>> by_path_and_inode_;
};

// By address.
std::vector<MappedModule> mapped_modules(const std::string& proc_folder, const ProcessMemory& memory,
                                         ModuleHandles& handles);

}  // namespace hangsight
