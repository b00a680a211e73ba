// How one MPI call is described. Every argument of an MPI call is an integer or a pointer, so a call is
// known well enough by a signature with one letter for each argument.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string_view>

namespace hangsight::abi {

// The letters of a signature. A dot is an argument of no interest.
enum class Role : char {
  count = 'n',
  type = 't',
  root_count = 'N',  // what the root of a gather or scatter passes for each member
  root_type = 'T',
  counts = 'a',  // one for each member
  counts_type = 'z',
  own_count = 'y',  // what this member gives to or takes from a call that has `counts`
  own_type = 'Y',
  send_counts = 'B',
  send_buffer = 'b',
  to = 'd',
  to_tag = 'g',
  from = 's',
  from_tag = 'h',
  root = 'r',
  communicator = 'C',
  window = 'W',
  file = 'F',
  old_communicator = 'c',  // these three point to a handle that the call frees
  old_window = 'w',
  old_file = 'f',
  new_communicator = 'o',
  new_window = 'v',
  new_file = 'e',
  request = 'q',  // points to one, or to `requests` of them
  request_value = 'Q',
  requests = 'k',
  flag = 'x',
  index = 'i',  // of the completed request, or of `completed` of them
  completed = 'u',
  status = 'S',
  message = 'm',
  group = 'G',
  group_tag = 'j',
  text = 'p',
  lock_type = 'l',
  handle = 'H',  // points to a datatype, a group or a session
};

// What the probe does around the call.
enum class Shape : std::uint8_t {
  blocking,
  starting,
  persistent,
  partitioned,
  start,
  wait,
  test,
  peek,  // a test that leaves the request alone
  probe,
  cancel,
  free_request,
  construct,
  duplicate,  // a constructor whose result has its parent's members
  destroy,
  lock,
  unlock,
  open_access,
  close_access,
  open_exposure,
  close_exposure,
  init,
  finalize,
  // The rest only keep the probe's own tables right, and are not shown as calls.
  set_name,
  add_type,
  drop_type,
  add_group,
  drop_group,
};

// As hangsight::Pattern.
enum class Pattern : std::uint8_t {
  local,
  message,
  probe,
  collective,
  neighbours,
  constructor,
  subgroup,
  all_of,
  any_of,
  lock,
  epoch,
  one_sided,
  file,
  outside,
  init,
  finalize,
  abort,
};

inline constexpr std::size_t most_arguments = 13;

// Holds no pointer, so that a table of these costs a starting process no relocation.
struct CallSpec {
  std::array<char, 40> name{};  // without "MPI_"
  Shape shape = Shape::blocking;
  Pattern pattern = Pattern::local;
  std::uint8_t arity = 0;
  std::array<std::uint8_t, 'z' - 'A' + 1> positions{};  // by letter, from 1

  constexpr CallSpec() = default;
  constexpr CallSpec(std::initializer_list<std::string_view> name_parts,
                     std::initializer_list<std::string_view> signature_parts, Shape how, Pattern whom)
      : shape(how), pattern(whom) {
    std::size_t length = 0;
    for (const std::string_view part : name_parts) {
      for (const char letter : part) name[length++] = letter;
    }
    for (const std::string_view part : signature_parts) {
      for (const char letter : part) {
        ++arity;
        if (letter != '.') positions[letter - 'A'] = arity;
      }
    }
  }

  constexpr bool has(Role role) const { return positions[static_cast<char>(role) - 'A'] != 0; }
  constexpr std::size_t position(Role role) const { return positions[static_cast<char>(role) - 'A'] - 1U; }

  constexpr bool numbered() const {
    return pattern == Pattern::collective || pattern == Pattern::neighbours ||
           pattern == Pattern::constructor;
  }
  constexpr bool sends() const { return has(Role::to_tag); }
  constexpr bool receives() const { return has(Role::from_tag); }
  constexpr bool on_file() const {
    return has(Role::file) || has(Role::old_file) || has(Role::new_file) || pattern == Pattern::file;
  }

  // Whether a thread inside the call counts as waiting.
  constexpr bool blocks() const {
    switch (shape) {
      case Shape::persistent: return numbered();
      case Shape::duplicate: return !has(Role::request);
      case Shape::probe:
      case Shape::close_exposure: return !has(Role::flag);
      case Shape::blocking:
      case Shape::wait:
      case Shape::construct:
      case Shape::destroy:
      case Shape::lock:
      case Shape::unlock:
      case Shape::open_access:
      case Shape::close_access:
      case Shape::init:
      case Shape::finalize: return true;
      default: return false;
    }
  }
};

}  // namespace hangsight::abi
