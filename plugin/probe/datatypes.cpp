#include "datatypes.h"

#include <initializer_list>

#include "mpi_library.h"

namespace hangsight::probe {
namespace {

void remember(Word type, std::int64_t size) {
  const TableLock lock;
  auto& sizes = tables->type_sizes;
  Slot slot = sizes.find(type);
  if (slot == 0) slot = sizes.insert(type);
  if (slot != 0) sizes[slot] = size;
}

// Open MPI numbers them for Fortran, from 1 up; 0 is MPI_DATATYPE_NULL.
void learn_open_mpi_types() {
  constexpr int predefined = 68;
  const Word null = from_fortran("PMPI_Type_f2c", 0);
  for (int index = 1; index < predefined; ++index) {
    const Word type = from_fortran("PMPI_Type_f2c", index);
    if (type != 0 && type != null) learn_type(type);
  }
}

// A built-in handle is 0x4c00, a byte for the size, and a byte for the type's number.
void learn_mpich_types() {
  for (const Word size : {1, 2, 4, 8, 16, 32}) {
    for (Word number = 1; number < 0x50; ++number) {
      remember(0x4c000000 | size << 8 | number, static_cast<std::int64_t>(size));
    }
  }
}

// The commonest of C. Any other is learnt from the first call that succeeds with it.
void learn_standard_types() {
  for (const Word type : {0x209, 0x20a, 0x20b, 0x20d, 0x20e, 0x210, 0x214, 0x243, 0x247}) learn_type(type);
}

}  // namespace

void learn_type(Word type) {
  {
    const TableLock lock;
    if (tables->type_sizes.find(type) != 0) return;
  }
  std::int64_t size = 0;
  if (ask("PMPI_Type_size_x", type, &size)) remember(type, size > 0 ? size : 0);
}

void learn_predefined_types() {
  switch (mpi.family) {
    case Family::open_mpi: return learn_open_mpi_types();
    case Family::mpich: return learn_mpich_types();
    case Family::standard: return learn_standard_types();
    case Family::none: return;
  }
}

void forget_type(Word type) {
  const TableLock lock;
  if (const Slot slot = tables->type_sizes.find(type)) tables->type_sizes.erase(slot);
  ++repeat_era;
}

}  // namespace hangsight::probe
