#include "capture/naming/unwinder.h"

#include <libunwind.h>

#include "capture/bounds.h"
#include "capture/naming/machine_code.h"

// libunwind exports this for the likes of its own ptrace library, but has it in no public header.
extern "C" int UNW_OBJ(dwarf_search_unwind_table)(unw_addr_space_t, unw_word_t, unw_dyn_info_t*,
                                                  unw_proc_info_t*, int, void*);

namespace hangsight {
namespace {

// libunwind reads an unwind index as if from the process. No process has memory at this address.
constexpr std::uint64_t index_address = 0xffff'8000'0000'0000;

// What libunwind's callbacks read, and what they note.
struct Walk {
  AddressSpace& space;
  const ProcessMemory& memory;
  const StackCopy& copy;
  Registers registers;
  std::string_view index;
  bool missed_frame_pointer = false;

  std::optional<std::uint64_t> word_at(std::uint64_t address) const {
    if (address >= index_address) return value_in<std::uint64_t>(index, address - index_address);
    if (const auto word = value_in<std::uint64_t>(copy.bytes, address - copy.start)) return word;
    if (const std::string_view bytes = space.bytes_at(address); !bytes.empty()) {
      std::uint64_t word = 0;  // A segment can end within a word.
      std::memcpy(&word, bytes.data(), std::min(bytes.size(), sizeof(word)));
      return word;
    }
    // Memory that has a file or a device behind it could block us.
    const Mapping* mapping = memory.mapping_at(address);
    return mapping != nullptr && mapping->inode == 0 ? memory.value_at<std::uint64_t>(address) : std::nullopt;
  }
};

int find_rules(unw_addr_space_t cache, unw_word_t address, unw_proc_info_t* info, int need_rules,
               void* context) {
  Walk& walk = *static_cast<Walk*>(context);
  const Location location = walk.space.locate(address);
  if (location.module == nullptr || !location.module->file) return -UNW_ENOINFO;
  const UnwindIndex& index = location.module->file->unwind_index();
  if (index.entries.empty()) return -UNW_ENOINFO;
  walk.index = index.entries;
  unw_dyn_info_t table{};
  table.start_ip = address;
  table.end_ip = address + 1;
  table.format = UNW_INFO_FORMAT_REMOTE_TABLE;
  table.u.rti.segbase = address - location.offset + index.base;
  table.u.rti.table_data = index_address;
  table.u.rti.table_len = index.entries.size() / sizeof(unw_word_t);
  return UNW_OBJ(dwarf_search_unwind_table)(cache, address, &table, info, need_rules, context);
}

int read_word(unw_addr_space_t, unw_word_t address, unw_word_t* value, int write, void* context) {
  const auto word = static_cast<Walk*>(context)->word_at(address);
  if (write != 0 || !word) return -UNW_EINVAL;
  *value = *word;
  return 0;
}

int read_register(unw_addr_space_t, unw_regnum_t number, unw_word_t* value, int write, void* context) {
  Walk& walk = *static_cast<Walk*>(context);
  const auto index = static_cast<std::size_t>(number);
  if (write == 0 && index < walk.registers.size() && walk.registers[index]) {
    *value = *walk.registers[index];
    return 0;
  }
  if (index == frame_pointer_register) walk.missed_frame_pointer = true;
  return -UNW_EBADREG;
}

unw_addr_space_t new_cache() {
  unw_accessors_t accessors{
      .find_proc_info = find_rules,
      .put_unwind_info = [](unw_addr_space_t, unw_proc_info_t*, void*) {},
      .get_dyn_info_list_addr = [](unw_addr_space_t, unw_word_t*, void*) -> int { return -UNW_ENOINFO; },
      .access_mem = read_word,
      .access_reg = read_register,
      .access_fpreg = [](unw_addr_space_t, unw_regnum_t, unw_fpreg_t*, int, void*) -> int {
        return -UNW_EBADREG;
      }};
  unw_addr_space_t cache = unw_create_addr_space(&accessors, 0);
  unw_set_caching_policy(cache, UNW_CACHE_GLOBAL);
  return cache;
}

// A return address can lie in the next line, or even the next function, so the call is found one byte before.
Location frame_location(AddressSpace& space, std::uint64_t address, bool is_return_address) {
  const bool signal = is_signal_return(space.bytes_at(address));
  Location location = space.locate(is_return_address && !signal ? address - 1 : address);
  location.signal = signal;
  return location;
}

bool follows_call(const Trace& so_far) {
  return !so_far.locations.empty() && !so_far.locations.back().signal;
}

struct Unwound {
  Trace trace{.cut_short = true};
  // Of the outermost frame that was reached.
  std::uint64_t stack_pointer = 0;
  std::optional<std::uint64_t> function;
};

Unwound follow_frames(unw_addr_space_t cache, Walk& walk) {
  Unwound result;
  Trace& trace = result.trace;
  unw_cursor_t cursor;
  if (unw_init_remote(&cursor, cache, &walk) != 0) return result;
  std::uint64_t inside_frame = 0;
  int stepped = 1;
  while (stepped > 0 && trace.locations.size() < capture_limits::frames) {
    unw_word_t address = 0;
    unw_get_reg(&cursor, UNW_REG_IP, &address);
    const Location location = frame_location(walk.space, address, follows_call(trace));
    // Where there are no rules libunwind guesses, and a wrong guess seldom lands in code.
    const Mapping* mapping = walk.memory.mapping_at(address);
    const bool is_code = mapping != nullptr ? mapping->executable : location.module != nullptr;
    if (!is_code) return result;
    inside_frame = follows_call(trace) ? address - 1 : address;
    trace.locations.push_back(location);
    unw_get_reg(&cursor, UNW_REG_SP, &result.stack_pointer);
    stepped = unw_step(&cursor);
  }
  if (unw_proc_info_t info{}; unw_get_proc_info_by_ip(cache, inside_frame, &info, &walk) == 0) {
    result.function = info.start_ip;
  }
  // libunwind also ends without complaint where it has no rules.
  trace.cut_short = stepped != 0 || !result.function;
  return result;
}

// A thread that could not be stopped has no known rbp. If a frame needs it, that frame's function has saved
// the caller's rbp just below its own return address, and points rbp there. So look for that return address:
// where the prologue puts it, or else, past arrays of variable size, where one follows a call of this very
// function.
std::optional<Trace> with_recovered_frame_pointer(unw_addr_space_t cache, Walk& walk, const Unwound& stuck) {
  constexpr std::uint64_t word = sizeof(std::uint64_t);
  const auto locals = fixed_frame_size(walk.space.bytes_at(*stuck.function));
  const std::uint64_t first = stuck.stack_pointer + locals.value_or(0);
  for (std::uint64_t slot = first; slot - first < capture_limits::stack_bytes; slot += word) {
    const auto returns_to = walk.word_at(slot + word);
    if (!returns_to) break;
    // libunwind 1.8 would take it for the end of a whole stack.
    if (*returns_to == 0) continue;
    const bool predicted = locals && slot == first;
    if (!predicted && !returns_from(*stuck.function, *returns_to, walk.space, walk.memory)) continue;
    walk.registers[frame_pointer_register] = slot;
    Trace trace = follow_frames(cache, walk).trace;
    if (!trace.cut_short || trace.locations.size() == capture_limits::frames) return trace;
  }
  return std::nullopt;
}

// After a call through a bad pointer there is no code to unwind from, but the return address is on top.
void step_out_of_bad_call(Walk& walk) {
  auto& instruction = walk.registers[instruction_register];
  auto& stack_pointer = walk.registers[stack_pointer_register];
  if (!instruction || !stack_pointer) return;
  if (walk.space.locate(*instruction).module != nullptr || walk.memory.mapping_at(*instruction) != nullptr)
    return;
  instruction = walk.word_at(*stack_pointer).value_or(0) - 1;
  *stack_pointer += sizeof(std::uint64_t);
}

}  // namespace

void Unwinder::Destroy::operator()(unw_addr_space* cache) const { unw_destroy_addr_space(cache); }

Unwinder::Unwinder(AddressSpace& space, const ProcessMemory& memory)
    : space_(&space), memory_(&memory), cache_(new_cache()) {}

Trace Unwinder::unwind(const StackCopy& copy) {
  Walk walk{.space = *space_, .memory = *memory_, .copy = copy, .registers = copy.registers};
  step_out_of_bad_call(walk);
  const Unwound unwound = follow_frames(cache_.get(), walk);
  if (!walk.missed_frame_pointer || !unwound.function) return unwound.trace;
  return with_recovered_frame_pointer(cache_.get(), walk, unwound).value_or(unwound.trace);
}

// The rules of a thread's first function say that it has no caller, so it alone unwinds with no stack at all.
bool Unwinder::starts_thread(std::uint64_t return_address) {
  StackCopy bare;
  bare.registers[stack_pointer_register] = 0;
  bare.registers[instruction_register] = return_address - 1;
  return !unwind(bare).cut_short;
}

Trace Unwinder::trace_of(const std::vector<std::uint64_t>& return_addresses) {
  Trace trace{.cut_short = true};
  for (const std::uint64_t address : return_addresses) {
    if (trace.locations.size() == capture_limits::frames) return trace;
    if (address == 0) continue;  // The C++ runtime's unwinder ends its list so.
    trace.locations.push_back(
        frame_location(*space_, address, trace.locations.empty() || follows_call(trace)));
    if (starts_thread(address)) return {.locations = std::move(trace.locations)};
  }
  return trace;
}

}  // namespace hangsight
