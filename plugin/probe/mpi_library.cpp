#include "mpi_library.h"

#include <string_view>

namespace hangsight::probe {
namespace {

constexpr MpiLibrary open_mpi{
    .family = Family::open_mpi,
    .handle_mask = ~Word{0},
    .constants = {.any_source = -1, .any_tag = -1, .proc_null = -2},
    .status_size = 24,
    .lock_exclusive = 1,
};

constexpr MpiLibrary mpich{
    .family = Family::mpich,
    .narrow_handles = true,
    .handle_mask = 0xffffffff,
    .constants = {.any_source = -2, .any_tag = -1, .proc_null = -1, .request_null = 0x2c000000},
    .in_place = ~Word{0},
    .status_ignore = 1,
    .status_size = 20,
    .status_source = 2,
    .lock_exclusive = 234,
    .world = 0x44000000,
    .self = 0x44000001,
    .communicator_null = 0x04000000,
};

constexpr MpiLibrary standard{
    .family = Family::standard,
    .handle_mask = ~Word{0},
    .constants = {.any_source = -1, .any_tag = -2, .proc_null = -3, .request_null = 0x180},
    .status_size = 32,
    .lock_exclusive = 301,
    .world = 0x101,
    .self = 0x102,
    .communicator_null = 0x100,
};

const MpiLibrary* family_of(const LoadedObject& object) {
  if (object.definition("PMPI_Init") == nullptr) return nullptr;
  if (std::string_view(object.soname()).starts_with("libmpi_abi.so")) return &standard;
  if (object.definition("ompi_mpi_comm_world") != nullptr) return &open_mpi;
  if (object.definition("MPIR_Dup_fn") != nullptr) return &mpich;
  return nullptr;
}

}  // namespace

bool adopt_library(const LoadedObject& object) {
  const MpiLibrary* family = family_of(object);
  if (family == nullptr) return false;
  mpi = *family;
  mpi.object = object;
  mpi.code = object.range();
  return true;
}

Word from_fortran(const char* converter, int index) {
  const Word entry = mpi.object.address_of(converter);
  return entry != 0 ? call_entry<Word>(entry, index) : 0;
}

void learn_handles() {
  if (mpi.family != Family::open_mpi) return;
  // The library's own symbols would not do: an executable may hold the copies that are in use.
  mpi.world = from_fortran("PMPI_Comm_f2c", 0);
  mpi.self = from_fortran("PMPI_Comm_f2c", 1);
  mpi.communicator_null = from_fortran("PMPI_Comm_f2c", 2);
  mpi.constants.request_null = from_fortran("PMPI_Request_f2c", 0);
}

}  // namespace hangsight::probe
