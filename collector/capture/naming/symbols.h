#pragma once

#include <map>
#include <set>
#include <vector>

#include "capture/naming/elf_file.h"
#include "core/stack.h"

namespace hangsight {

// For each address, its function and then those inlined into it there. Only function, file, line and
// inlined are filled.
using FramesByAddress = std::map<std::uint64_t, std::vector<Frame>>;

// Reads the file's symbols and debug information, and a separate debug file if this machine has one.
FramesByAddress name_addresses(const ElfFile& file, const std::set<std::uint64_t>& addresses);

}  // namespace hangsight
