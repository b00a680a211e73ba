// The file behind a blocked system call. Only /proc is read, since the file's own mount may be what hangs.
#pragma once

#include "capture/kernel/process_memory.h"
#include "capture/kernel/thread_look.h"

namespace hangsight {

// `descriptor` is a system call's argument as it stands in its register.
std::optional<std::string> descriptor_path(Tid id, std::uint64_t descriptor);

// None if the call names no file, or more than one.
std::optional<BlockedFile> blocked_file(Pid pid, Tid id, const SystemCall& call, const ProcessMemory& memory);

}  // namespace hangsight
