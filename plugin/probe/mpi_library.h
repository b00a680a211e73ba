// The MPI library of this process: what differs between the families, and the few questions that the
// probe asks of it. None of them sends a message.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "hangsight/abi/page.h"
#include "loaded_object.h"

namespace hangsight::probe {

enum class Family : std::uint8_t { none, open_mpi, mpich, standard };

// Room for any family's MPI_Status.
using StatusSpace = std::array<std::int32_t, 8>;

struct MpiLibrary {
  Family family = Family::none;
  bool narrow_handles = false;  // 32 bits wide, but for a file's
  Word handle_mask = 0;
  abi::Constants constants{};
  Word in_place = 1;
  Word status_ignore = 0;
  std::size_t status_size = 0;
  std::size_t status_source = 0;  // where MPI_SOURCE is among its ints; MPI_TAG is next
  std::int32_t lock_exclusive = 0;
  Word world = 0;
  Word self = 0;
  Word communicator_null = 0;
  LoadedObject object;
  AddressRange code;
};

inline constinit MpiLibrary mpi;

// The library's own entry points: two for each row of abi::calls, the second for the large-count form.
inline constinit std::array<Word, 2 * abi::calls.size()> real_entries{};

// Sets `mpi` if the object is an MPI of a known family.
bool adopt_library(const LoadedObject& object);

// Open MPI's predefined handles are addresses, which it tells only once it is initialised.
void learn_handles();

template <class Result = int, class... Arguments>
Result call_entry(Word entry, Arguments... arguments) {
  return reinterpret_cast<Result (*)(Arguments...)>(entry)(arguments...);
}

// Calls a function that has no row in abi::calls. A missing one fails.
template <class... Arguments>
bool ask(const char* function, Arguments... arguments) {
  const Word entry = mpi.object.address_of(function);
  return entry != 0 && call_entry(entry, arguments...) == 0;
}

// Calls a function that has a row, past its wrapper.
template <abi::CallId Id, class... Arguments>
bool ask(Arguments... arguments) {
  static_assert(Id < abi::calls.size());
  return real_entries[2 * Id] != 0 && call_entry(real_entries[2 * Id], arguments...) == 0;
}

// Open MPI's handle for a Fortran index, or 0.
Word from_fortran(const char* converter, int index);

// Element `index` of an array of handles.
inline Word handle_at(Word array, std::size_t index = 0) {
  return mpi.narrow_handles ? reinterpret_cast<const std::uint32_t*>(array)[index]
                            : reinterpret_cast<const Word*>(array)[index];
}

}  // namespace hangsight::probe
