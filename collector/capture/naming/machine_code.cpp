#include "capture/naming/machine_code.h"

#include "core/names.h"

namespace hangsight {
namespace {

using namespace std::string_view_literals;

constexpr auto call_rt_sigreturn = "\x48\xc7\xc0\x0f\x00\x00\x00\x0f\x05"sv;
constexpr auto endbr64 = "\xf3\x0f\x1e\xfa"sv;
constexpr auto push_rbp_and_point_it_there = "\x55\x48\x89\xe5"sv;
constexpr auto pushes_of_saved_registers =
    spelt("\x41\x57", "\x41\x56", "\x41\x55", "\x41\x54", "S");  // r15-r12, rbx
constexpr auto subtract_byte_from_rsp = "\x48\x83\xec"sv;
constexpr auto subtract_word_from_rsp = "\x48\x81\xec"sv;
constexpr auto add_minus_128_to_rsp = "\x48\x83\xc4\x80"sv;
constexpr auto call_relative = "\xe8"sv;
constexpr auto jump_through_slot = "\xff\x25"sv;

bool skip(std::string_view& code, std::string_view instruction) {
  if (!code.starts_with(instruction)) return false;
  code.remove_prefix(instruction.size());
  return true;
}

// The address that the instruction at `address` refers to, if it is this one. Its operand counts from its
// end.
std::optional<std::uint64_t> operand_of(std::string_view instruction, AddressSpace& space,
                                        std::uint64_t address) {
  std::string_view code = space.bytes_at(address);
  const auto distance = skip(code, instruction) ? value_in<std::int32_t>(code, 0) : std::nullopt;
  if (!distance) return std::nullopt;
  return address + instruction.size() + sizeof(*distance) + *distance;
}

}  // namespace

bool is_signal_return(std::string_view code) { return code.starts_with(call_rt_sigreturn); }

std::optional<std::uint64_t> fixed_frame_size(std::string_view function) {
  skip(function, endbr64);
  if (!skip(function, push_rbp_and_point_it_there)) return std::nullopt;
  std::uint64_t size = 0;
  for (const std::string_view push : pushes_of_saved_registers) {
    if (skip(function, push)) size += sizeof(std::uint64_t);
  }
  if (skip(function, subtract_byte_from_rsp)) return size + value_in<std::uint8_t>(function, 0).value_or(0);
  if (skip(function, subtract_word_from_rsp)) return size + value_in<std::uint32_t>(function, 0).value_or(0);
  return skip(function, add_minus_128_to_rsp) ? size + 128 : size;
}

bool returns_from(std::uint64_t function, std::uint64_t return_address, AddressSpace& space,
                  const ProcessMemory& memory) {
  const auto callee =
      operand_of(call_relative, space, return_address - call_relative.size() - sizeof(std::int32_t));
  if (!callee || callee == function) return callee.has_value();
  // Linkers differ in what they put before the jump of a PLT entry.
  constexpr std::uint64_t longest_preamble = 10;
  for (std::uint64_t address = *callee; address <= *callee + longest_preamble; ++address) {
    const auto slot = operand_of(jump_through_slot, space, address);
    if (slot) return memory.value_at<std::uint64_t>(*slot) == function;
  }
  return false;
}

}  // namespace hangsight
