#include "capture/naming/module_library.h"

#include "capture/errand.h"
#include "os/clocks.h"

namespace hangsight {

Module& ModuleLibrary::open(const MappedModule& mapped) {
  Module*& module = opened_[{mapped.path, mapped.inode}];
  if (module == nullptr) module = &load(mapped);
  return *module;
}

Module& ModuleLibrary::load(const MappedModule& mapped) {
  // A share of what is left, so that there is time for the rest however many files hang.
  const Instant now = monotonic_now();
  Errand<Result<std::shared_ptr<const ElfFile>>> errand([mapped] { return ElfFile::open(mapped); });
  const auto file = errand.result_by(now + (deadline_ - now) / 4)
                        .value_or(failure(mapped.path + ": it did not open in time; its mount may hang"));
  if (!file) {
    gaps_.push_back("cannot name frames in " + file.error());
    return modules_.try_emplace({mapped.path, "unread"}, Module{.path = mapped.path}).first->second;
  }
  const ElfFile& elf = **file;
  return modules_.try_emplace({elf.path(), elf.build_id()}, Module{.path = elf.path(), .file = *file})
      .first->second;
}

void ModuleLibrary::name_wanted_addresses() {
  std::vector<std::pair<Module*, Errand<FramesByAddress>>> errands;
  for (auto& [key, module] : modules_) {
    if (!module.file || module.wanted.empty()) continue;
    errands.emplace_back(
        &module, [file = module.file, wanted = module.wanted] { return name_addresses(*file, wanted); });
  }
  for (auto& [module, errand] : errands) {
    if (auto names = errand.result_by(deadline_)) {
      module->names = *std::move(names);
    } else {
      gaps_.push_back("cannot name frames in " + module->path + ": its symbols were not read in time");
    }
  }
}

}  // namespace hangsight
