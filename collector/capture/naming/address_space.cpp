#include "capture/naming/address_space.h"

#include <algorithm>

namespace hangsight {

AddressSpace::AddressSpace(std::vector<MappedModule> modules, ModuleLibrary& library) : library_(&library) {
  std::ranges::sort(modules, {}, &MappedModule::end);
  for (MappedModule& module : modules) placements_.push_back({.mapped = std::move(module)});
}

Location AddressSpace::locate(std::uint64_t address) {
  const auto found = std::ranges::upper_bound(placements_, address, {},
                                              [](const Placement& each) { return each.mapped.end; });
  if (found == placements_.end() || address < found->mapped.start) return {};
  auto& [mapped, module] = *found;
  if (module == nullptr) module = &library_->open(mapped);
  if (!mapped.bias) mapped.bias = mapped.start - (module->file ? module->file->first_page() : 0);
  return {.module = module, .offset = address - *mapped.bias};
}

std::string_view AddressSpace::bytes_at(std::uint64_t address) {
  const Location location = locate(address);
  if (location.module == nullptr || !location.module->file) return {};
  return location.module->file->bytes_at(location.offset);
}

std::string AddressSpace::build_id_of(const std::string& path) {
  const auto found =
      std::ranges::find_if(placements_, [&](const Placement& each) { return each.mapped.path == path; });
  if (found == placements_.end()) return "";
  const Module& module = library_->open(found->mapped);
  return module.file ? module.file->build_id() : "";
}

}  // namespace hangsight
