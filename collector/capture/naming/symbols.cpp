#include "capture/naming/symbols.h"

#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <fmt/core.h>

#include <tuple>

#include "capture/naming/function_name.h"
#include "capture/naming/job_files.h"
#include "capture/naming/source_lines.h"

namespace hangsight {
namespace {

int duplicate(const Descriptor& file) { return fcntl(file.get(), F_DUPFD_CLOEXEC, 0); }

// In place of libdw's standard search, which would go on to ask a debuginfod server.
int find_debug_file(Dwfl_Module* module, void** context, const char* name, Dwarf_Addr base,
                    const char* file_name, const char* link, GElf_Word checksum, char** found_name) {
  const int by_id =
      dwfl_build_id_find_debuginfo(module, context, name, base, file_name, link, checksum, found_name);
  if (by_id >= 0 || link == nullptr) return by_id;
  const ElfFile& stripped = *static_cast<const ElfFile*>(*context);
  const std::string folder = stripped.path().substr(0, stripped.path().rfind('/'));
  for (const std::string& place : {folder, folder + "/.debug", "/usr/lib/debug" + folder}) {
    const std::string path = fmt::format("{}/{}", place, link);
    if (path == stripped.path()) continue;
    const auto debug = open_regular_file(path).and_then(
        [&](Descriptor file) { return ElfFile::read(std::move(file), path); });
    if (debug && (*debug)->build_id() == stripped.build_id()) return duplicate((*debug)->descriptor());
  }
  return -1;
}

struct Symbol {
  std::string_view name;
  bool local = true;

  // Of the aliases of one function, this picks read before __libc_read, and MPI_Recv before PMPI_Recv.
  auto obscurity() const {
    const std::string_view unversioned = name.substr(0, name.find('@'));
    return std::tuple(name.empty(), local, name.find_first_not_of('_'), unversioned.size(), unversioned);
  }
};

// One pass for all addresses: libdw's own look-up reads the whole table for each.
std::map<std::uint64_t, Symbol> symbols_at(Dwfl_Module* module, const std::set<std::uint64_t>& addresses) {
  std::map<std::uint64_t, Symbol> symbols;
  const int count = dwfl_module_getsymtab(module);
  for (int i = 1; i < count; ++i) {
    GElf_Sym entry{};
    GElf_Addr start = 0;
    const char* name = dwfl_module_getsym_info(module, i, &entry, &start, nullptr, nullptr, nullptr);
    if (name == nullptr || GELF_ST_TYPE(entry.st_info) != STT_FUNC || entry.st_shndx == SHN_UNDEF) continue;
    const Symbol symbol{name, GELF_ST_BIND(entry.st_info) == STB_LOCAL};
    const std::uint64_t end = start + std::max<std::uint64_t>(entry.st_size, 1);
    for (auto address = addresses.lower_bound(start); address != addresses.end() && *address < end;
         ++address) {
      Symbol& best = symbols[*address];
      if (symbol.obscurity() < best.obscurity()) best = symbol;
    }
  }
  return symbols;
}

}  // namespace

FramesByAddress name_addresses(const ElfFile& file, const std::set<std::uint64_t>& addresses) {
  static constexpr Dwfl_Callbacks callbacks{.find_debuginfo = find_debug_file};
  const auto end_session = [](Dwfl* open_session) { dwfl_end(open_session); };
  const std::unique_ptr<Dwfl, decltype(end_session)> session(dwfl_begin(&callbacks));
  const char* path = file.path().c_str();
  Dwfl_Module* module = dwfl_report_elf(session.get(), path, path, duplicate(file.descriptor()), 0, true);
  if (module == nullptr) return {};
  dwfl_report_end(session.get(), nullptr, nullptr);
  void** context = nullptr;
  dwfl_module_info(module, &context, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr);
  *context = const_cast<ElfFile*>(&file);

  auto symbols = symbols_at(module, addresses);
  Dwarf_Addr bias = 0;
  Dwarf* debug = dwfl_module_getdwarf(module, &bias);
  FramesByAddress names;
  for (const std::uint64_t address : addresses) {
    std::vector<Frame>& frames = names[address] = source_frames(debug, address - bias);
    // The symbol has the C++ scope or the Fortran module. A Fortran program's own name is only in DWARF.
    const std::string_view symbol = symbols[address].name;
    if (frames.front().function.empty() || (!symbol.empty() && symbol != "MAIN__")) {
      frames.front().function = function_name(symbol);
    }
  }
  return names;
}

}  // namespace hangsight
