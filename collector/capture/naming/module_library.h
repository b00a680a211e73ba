// The programs and libraries that the stacks pass through. Each is opened and searched once for all
// processes.
#pragma once

#include <map>
#include <set>

#include "capture/naming/elf_file.h"
#include "capture/naming/symbols.h"
#include "core/clock.h"

namespace hangsight {

struct Module {
  std::string path;
  std::shared_ptr<const ElfFile> file;  // none if it cannot be read
  std::set<std::uint64_t> wanted;       // the addresses that need names
  FramesByAddress names;
};

class ModuleLibrary {
 public:
  explicit ModuleLibrary(Instant deadline) : deadline_(deadline) {}

  Module& open(const MappedModule& mapped);

  // Fills the `names` of every module that answers before the deadline.
  void name_wanted_addresses();

  const std::vector<std::string>& gaps() const { return gaps_; }

 private:
  using Key = std::pair<std::string, std::uint64_t>;  // a path and an inode

  Module& load(const MappedModule& mapped);

  Instant deadline_;
  std::map<Key, Module*> opened_;
  std::map<std::pair<std::string, std::string>, Module> modules_;  // by real path and build id
  std::vector<std::string> gaps_;
};

}  // namespace hangsight
