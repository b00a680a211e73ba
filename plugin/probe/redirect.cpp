// The way in. The probe exports no MPI symbol, which would mislead programs that look for one. It finds
// the MPI library once that is loaded, and points the library's own symbols at the wrappers.
#include <cerrno>
#include <cstring>

#include "page_file.h"
#include "wrappers.h"

namespace hangsight::probe {
namespace {

constinit unsigned long long objects_seen = 0;

Elf64_Sym* find_form(const char* prefix, std::size_t entry) {
  std::array<char, 64> name{};
  char* end = stpcpy(stpcpy(name.data(), prefix), abi::calls[entry / 2].name.data());
  if (entry % 2 != 0) stpcpy(end, "_c");
  Elf64_Sym* symbol = mpi.object.definition(name.data());
  return symbol != nullptr && ELF64_ST_TYPE(symbol->st_info) == STT_FUNC ? symbol : nullptr;
}

// The symbols of one entry point. Both are redirected, since Fortran bindings and users' tools call PMPI_.
struct Symbols {
  Elf64_Sym* profiled = nullptr;
  Elf64_Sym* plain = nullptr;
};

Symbols symbols_of(std::size_t entry) {
  if (Elf64_Sym* profiled = find_form("PMPI_", entry)) return {profiled, find_form("MPI_", entry)};
  if (Elf64_Sym* profiled = find_form("PMPIX_", entry)) return {profiled, find_form("MPIX_", entry)};
  return {};
}

// Covers every later binding, and dlsym. `plain_entries` gets where the MPI_ names led before.
bool redirect_symbols(const Entries& wrappers, Entries& plain_entries) {
  Patcher patcher(mpi.object);
  const Word bias = mpi.object.bias();
  for (std::size_t entry = 0; entry < wrappers.size(); ++entry) {
    const auto [profiled, plain] = symbols_of(entry);
    if (profiled == nullptr) continue;
    real_entries[entry] = bias + profiled->st_value;
    if (!patcher.write(&profiled->st_value, wrappers[entry] - bias)) return false;
    if (plain == nullptr) continue;
    plain_entries[entry] = bias + plain->st_value;
    if (!patcher.write(&plain->st_value, wrappers[entry] - bias)) return false;
  }
  return true;
}

// Covers what ld.so has bound already.
bool redirect_imports(const LoadedObject& object, const Entries& wrappers, const Entries& plain_entries) {
  Patcher patcher(object);
  bool complete = true;
  object.each_import([&](Word* slot, const char* name) {
    Word target = 0;
    std::memcpy(&target, slot, sizeof target);
    if (!mpi.code.contains(target) || std::strncmp(name + (*name == 'P' ? 1 : 0), "MPI", 3) != 0) return;
    for (std::size_t entry = 0; entry < wrappers.size(); ++entry) {
      if (target != real_entries[entry] && target != plain_entries[entry]) continue;
      complete = patcher.write(slot, wrappers[entry]) && complete;
      return;
    }
  });
  return complete;
}

[[gnu::noinline]] void redirect_library() {
  const int saved_errno = errno;
  Entries wrappers;
  list_wrappers(wrappers);
  Entries plain_entries{};
  real_entries = {};
  bool complete = redirect_symbols(wrappers, plain_entries);
  each_loaded_object([&](const dl_phdr_info& info) {
    complete = complete && redirect_imports(LoadedObject(info), wrappers, plain_entries);
    return complete;
  });
  // To see only some calls would give wrong counts, and so wrong blame.
  if (!complete) stop_watching();
  errno = saved_errno;
}

// A library that was unloaded, and perhaps loaded again at the same address, has lost its redirection.
bool still_redirected() {
  bool found = false;
  each_loaded_object([&](const dl_phdr_info& info) {
    if (info.dlpi_addr != mpi.object.bias()) return true;
    const Word init = LoadedObject(info).address_of("PMPI_Init");
    found = init != 0 && !mpi.code.contains(init);
    return false;
  });
  return found;
}

bool anything_loaded() {
  const auto before = objects_seen;
  each_loaded_object([](const dl_phdr_info& info) {
    objects_seen = info.dlpi_adds;
    return false;
  });
  return objects_seen != before;
}

[[gnu::constructor]] void look_for_mpi() {
  if (!anything_loaded()) return;
  if (mpi.family != Family::none && still_redirected()) return;
  if (page != nullptr) stop_watching();
  bool found = false;
  each_loaded_object([&](const dl_phdr_info& info) {
    // An MPI that is linked into the executable is called directly, past any redirection.
    found = *info.dlpi_name != 0 && adopt_library(LoadedObject(info));
    return !found;
  });
  if (found) redirect_library();
}

}  // namespace
}  // namespace hangsight::probe

// Every library's _init calls this if it exists, so it runs inside each dlopen, after relocation.
extern "C" [[gnu::visibility("default")]] void __gmon_start__() { hangsight::probe::look_for_mpi(); }

// AddressSanitizer otherwise refuses to start behind any preloaded library.
extern "C" [[gnu::visibility("default")]] const char* __asan_default_options() {
  return "verify_asan_link_order=0";
}
