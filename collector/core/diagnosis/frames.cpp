#include "core/diagnosis/frames.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <span>

#include "core/diagnosis/describe.h"
#include "core/names.h"
#include "core/text.h"

namespace hangsight {
namespace {

constexpr auto mpi_modules = spelt("libmpi.", "libmpi_", "libmpich", "libmpifort", "libmpicxx", "libopen-pal",
                                   "libopen-rte", "libmca_", "mca_", "libpmi", "libucp.", "libuct", "libucs.",
                                   "libucm.", "libfabric", "libpsm", "MPI.cpython");
constexpr auto mpi_functions = spelt("MPI_", "PMPI_", "MPIR_", "MPID_", "MPIDI_", "MPIDU_", "MPIC_", "MPII_",
                                     "MPIOI_", "ADIOI_", "ompi_", "opal_", "mca_", "pmpi_");
constexpr auto runtime_modules =
    spelt("libc.so", "libc-", "libm.so", "libm-", "libpthread", "libdl.", "librt.", "ld-", "libgcc_s",
          "libstdc++", "libc++", "libgfortran", "libifcore", "libgomp", "libomp", "libiomp", "libasan",
          "libtsan", "libpython", "python2", "python3", "libffi", "linux-vdso", "[vdso]");
// In a static program only its name gives the runtime away, as it does for inlined library code.
constexpr auto runtime_functions =
    spelt("_start", "__libc_", "__GI_", "__lll_", "__futex", "__pthread", "___pthread", "__clone",
          "__restore_rt", "__vdso_", "start_thread", "pthread_", "_gfortran_", "GOMP_", "gomp_", "__kmp",
          "_IO_", "std::", "__gnu_cxx::", "__gthread_");

bool starts_with_any(std::string_view text, std::span<const std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return text.starts_with(prefix); });
}

bool is_mpi(Owner owner) { return owner == Owner::mpi || owner == Owner::probe; }

// The C name for "PMPI_Bcast", "pmpi_bcast_", "ompi_bcast_f" or "ompi_mpi_finalize"; else nothing.
std::string call_named_by(std::string_view function) {
  if (function.starts_with("ompi_") && function.ends_with("_f"))
    function.remove_suffix(2);
  else if (!starts_with_any(function, spelt("MPI_", "PMPI_", "mpi_", "pmpi_", "ompi_mpi_")))
    return {};
  function.remove_prefix(function.starts_with("ompi_mpi_") ? 9 : function.find('_') + 1);
  function = function.substr(0, std::min(function.find("_f08"), function.find_last_not_of('_') + 1));
  if (function.empty()) return {};
  std::string name(function);
  std::ranges::transform(name, name.begin(), [](unsigned char letter) { return std::tolower(letter); });
  name[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(name[0])));
  return "MPI_" + name;
}

const Frame* last_user_frame(const Stack& stack, std::span<const Owner> owners) {
  for (std::size_t i = owners.size(); i-- > 0;) {
    if (owners[i] == Owner::user) return &stack.frames[i];
  }
  return nullptr;
}

}  // namespace

Owner owner_of(const Frame& frame) {
  const std::string_view module = base_name(frame.module);
  if (module.starts_with("libhangsight_probe")) return Owner::probe;
  if (starts_with_any(module, mpi_modules)) return Owner::mpi;
  if (frame.signal || starts_with_any(module, runtime_modules)) return Owner::runtime;
  if (starts_with_any(frame.function, mpi_functions)) return Owner::mpi;
  if (module.empty() && frame.function.empty()) return Owner::runtime;
  return starts_with_any(frame.function, runtime_functions) ? Owner::runtime : Owner::user;
}

std::vector<Owner> owners_of(const Stack& stack) {
  std::vector<Owner> owners;
  owners.reserve(stack.frames.size());
  std::vector<std::string_view> user_modules;
  bool inside = false;
  bool linked_in = false;  // the MPI frame above is in one of the program's own modules
  for (const Frame& frame : stack.frames) {
    Owner owner = owner_of(frame);
    const bool known = std::ranges::find(user_modules, frame.module) != user_modules.end();
    if (frame.signal) inside = false;
    if (is_mpi(owner)) {
      inside = true;
      linked_in = known;
    } else if (inside) {
      inside = owner != Owner::user || !known || linked_in;
      if (inside) owner = Owner::mpi;
    } else if (owner == Owner::user && !known) {
      user_modules.emplace_back(frame.module);
    }
    owners.push_back(owner);
  }
  return owners;
}

const Frame* innermost_user_frame(const Stack& stack) { return last_user_frame(stack, owners_of(stack)); }

const Frame* calling_frame(const Stack& stack) {
  const std::vector<Owner> owners = owners_of(stack);
  return last_user_frame(stack, {owners.begin(), std::ranges::find_if(owners, is_mpi)});
}

std::string mpi_call_in(const Stack& stack) {
  bool inside = false;
  for (const Frame& frame : stack.frames) {
    if (!is_mpi(owner_of(frame))) continue;
    inside = true;
    if (std::string call = call_named_by(frame.function); !call.empty()) return call;
  }
  return inside ? "MPI" : "";
}

std::string frame_text(const Frame& frame) {
  std::string name = frame.function.empty()
                         ? fmt::format("{}+{:#x}", shortened(base_name(frame.module)), frame.offset)
                         : shortened(frame.function);
  if (frame.file.empty()) return name;
  return fmt::format("{} at {}:{}", name, shortened(base_name(frame.file)), frame.line);
}

std::string where_in(const Stack& stack) {
  const Frame* frame = innermost_user_frame(stack);
  return frame != nullptr ? frame_text(*frame) : std::string();
}

}  // namespace hangsight
