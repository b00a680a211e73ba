// The few x86-64 instructions that unwinding has to recognise.
#pragma once

#include "capture/naming/address_space.h"

namespace hangsight {

// Whether the code is the trampoline to which a signal handler returns.
bool is_signal_return(std::string_view code);

// How far below rbp the prologue of a function leaves rsp. None unless it is the plain, unoptimised kind.
std::optional<std::uint64_t> fixed_frame_size(std::string_view function);

// Whether the instruction before the return address calls the function, directly or through the PLT.
bool returns_from(std::uint64_t function, std::uint64_t return_address, AddressSpace& space,
                  const ProcessMemory& memory);

}  // namespace hangsight
