// One MPI call on its way through a wrapper. Where the wrapper knows the call at compile time, every
// question to `spec` folds away; that is why the common paths are inline.
#pragma once

#include "mpi_library.h"

namespace hangsight::probe {

using abi::Role;

struct Call {
  using Arguments = std::array<Word, abi::most_arguments>;

  const abi::CallSpec& spec;
  abi::CallId id;
  bool large;  // its counts are 64 bits wide
  Arguments& arguments;

  bool has(Role role) const { return spec.has(role); }
  Word& word(Role role) const { return arguments[spec.position(role)]; }
  // The upper half of a register that holds an int is undefined.
  std::int32_t integer(Role role) const { return static_cast<std::int32_t>(word(role)); }
  std::int64_t count(Role role) const {
    return large ? static_cast<std::int64_t>(word(role)) : integer(role);
  }
  Word handle(Role role) const { return word(role) & mpi.handle_mask; }
  // The int that an argument points to.
  std::int32_t result(Role role, std::size_t index = 0) const {
    return reinterpret_cast<const std::int32_t*>(word(role))[index];
  }

  // The handle that an argument points to. A null pointer is for MPI to complain of.
  Word handle_behind(Role role) const {
    if (word(role) == 0) return 0;
    const bool file = role == Role::old_file || role == Role::new_file;
    return file ? *reinterpret_cast<const Word*>(word(role)) : handle_at(word(role));
  }

  // The communicator, window or file that the call is on, or 0.
  Word object_handle() const {
    if (has(Role::communicator)) return handle(Role::communicator);
    if (has(Role::window)) return handle(Role::window);
    if (has(Role::file)) return word(Role::file);
    if (has(Role::old_communicator)) return handle_behind(Role::old_communicator);
    if (has(Role::old_window)) return handle_behind(Role::old_window);
    return has(Role::old_file) ? handle_behind(Role::old_file) : 0;
  }

  // Makes the real call. The calling convention lets a function be given more than it takes.
  int forward() const {
    const Word entry = real_entries[2 * id + (large ? 1 : 0)];
    const Arguments& a = arguments;
    if (spec.arity <= 3) return call_entry(entry, a[0], a[1], a[2]);
    if (spec.arity <= 6) return call_entry(entry, a[0], a[1], a[2], a[3], a[4], a[5]);
    if (spec.arity == 7) return call_entry(entry, a[0], a[1], a[2], a[3], a[4], a[5], a[6]);
    return call_entry(entry, a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11], a[12]);
  }
};

}  // namespace hangsight::probe
