#pragma once

#include "capture/naming/module_library.h"

namespace hangsight {

// An address in terms that are the same in every process.
struct Location {
  Module* module = nullptr;  // none outside all modules
  std::uint64_t offset = 0;
  bool signal = false;  // it is the kernel's return from a signal handler
  auto operator<=>(const Location&) const = default;
};

// Where one process had its modules. They are opened as they are needed.
class AddressSpace {
 public:
  AddressSpace(std::vector<MappedModule> modules, ModuleLibrary& library);

  Location locate(std::uint64_t address);

  // The module's file from that address on.
  std::string_view bytes_at(std::uint64_t address);

  // Empty if the module is not loaded, cannot be read or has none.
  std::string build_id_of(const std::string& path);

 private:
  struct Placement {
    MappedModule mapped;
    Module* module = nullptr;
  };

  std::vector<Placement> placements_;  // by address
  ModuleLibrary* library_;
};

}  // namespace hangsight
