#include "capture/kernel/process_memory.h"

#include <fcntl.h>

#include <algorithm>

#include "core/text.h"
#include "os/files.h"

namespace hangsight {
namespace {

// "7f00-7f80 r-xp 00001000 fe:00 1234     /a path/with blanks"
std::optional<Mapping> parse_mapping(std::string_view line) {
  const auto words = split(line, ' ');
  if (words.size() < 5 || words[1].size() < 4) return std::nullopt;
  const std::size_t dash = words[0].find('-');
  return Mapping{.start = number_in<std::uint64_t>(words[0].substr(0, dash), 16).value_or(0),
                 .end = number_in<std::uint64_t>(words[0].substr(dash + 1), 16).value_or(0),
                 .executable = words[1][2] == 'x',
                 .shared = words[1][3] == 's',
                 .inode = number_in<std::uint64_t>(words[4]).value_or(0),
                 .path = words.size() > 5 ? std::string(words[5].begin(), line.end()) : ""};
}

}  // namespace

Result<ProcessMemory> ProcessMemory::open(const std::string& proc_folder) {
  ProcessMemory memory;
  const std::string path = proc_folder + "/mem";
  memory.file_ = Descriptor(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!memory.file_) return failure(system_error_text(path));
  const auto maps = read_file(proc_folder + "/maps");
  if (!maps) return failure(maps.error());
  for (const std::string_view line : split(*maps, '\n')) {
    if (auto mapping = parse_mapping(line)) memory.mappings_.push_back(*std::move(mapping));
  }
  return memory;
}

const Mapping* ProcessMemory::mapping_at(std::uint64_t address) const {
  const auto found = std::ranges::upper_bound(mappings_, address, {}, &Mapping::end);
  return found != mappings_.end() && found->start <= address ? &*found : nullptr;
}

std::string ProcessMemory::read(std::uint64_t address, std::size_t size) const {
  std::string bytes(size, '\0');
  const ssize_t got = pread(file_.get(), bytes.data(), size, static_cast<off_t>(address));
  bytes.resize(got > 0 ? static_cast<std::size_t>(got) : 0);
  return bytes;
}

}  // namespace hangsight
