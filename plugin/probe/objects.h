// Communicators, windows and files. Everything here needs the TableLock.
#pragma once

#include <string_view>

#include "tables.h"

namespace hangsight::probe {

// Row 0 if the table is full. `handle` is 0 for an object that the program cannot name.
Slot add_object(Word handle, const abi::Object& object, Slot parent);

// An object with its parent's members, and the next id that they all derive from the parent.
abi::Object copy_of(Slot parent, abi::CallId made_by);

// Keeps the end of a long name, which is the telling part of a path.
void name_object(Slot object, std::string_view name);

// Its row stays for a while, and for as long as its descendants need it.
void free_object(Slot object);

// No derived id is that of MPI_COMM_WORLD, or 0.
constexpr std::uint64_t as_object_id(std::uint64_t hash) { return hash | 2; }

}  // namespace hangsight::probe
