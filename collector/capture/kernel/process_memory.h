#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hangsight/result.h"
#include "os/descriptor.h"

namespace hangsight {

// One line of /proc/PID/maps.
struct Mapping {
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  bool executable = false;
  bool shared = false;
  std::uint64_t inode = 0;  // 0 for anonymous memory
  std::string path;
};

// The value whose bytes stand at `offset`, if they are all there.
template <class T>
std::optional<T> value_in(std::string_view bytes, std::uint64_t offset) {
  if (offset > bytes.size() || bytes.size() - offset < sizeof(T)) return std::nullopt;
  T value;
  std::memcpy(&value, bytes.data() + offset, sizeof(T));
  return value;
}

// Read-only access to one address space. It never comes to mean another, even if the pid is reused or the
// process runs another program. One that is not opened holds nothing.
class ProcessMemory {
 public:
  static Result<ProcessMemory> open(const std::string& proc_folder);

  const std::vector<Mapping>& mappings() const { return mappings_; }
  const Mapping* mapping_at(std::uint64_t address) const;

  // As many of the bytes as can be read.
  std::string read(std::uint64_t address, std::size_t size) const;

  template <class T>
  std::optional<T> value_at(std::uint64_t address) const {
    return value_in<T>(read(address, sizeof(T)), 0);
  }

 private:
  Descriptor file_;
  std::vector<Mapping> mappings_;  // by address
};

}  // namespace hangsight
