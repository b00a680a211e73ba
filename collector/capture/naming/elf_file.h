#pragma once

#include <memory>
#include <string>
#include <vector>

#include "capture/kernel/mapped_modules.h"

struct Elf;

namespace hangsight {

// The sorted table by which libunwind finds a function's unwinding rules: pairs of 32-bit offsets from
// `base`, to the function and to its rules.
struct UnwindIndex {
  std::uint64_t base = 0;
  std::string entries;
};

// A program or a library. Addresses are those that it was linked for.
class ElfFile {
 public:
  static Result<std::shared_ptr<const ElfFile>> open(const MappedModule& module);
  static Result<std::shared_ptr<const ElfFile>> read(Descriptor file, std::string path);

  const std::string& path() const { return path_; }  // with symbolic links resolved
  const std::string& build_id() const { return build_id_; }
  const Descriptor& descriptor() const { return file_; }
  const UnwindIndex& unwind_index() const { return unwind_index_; }
  std::uint64_t first_page() const;

  // From the address to the end of its segment.
  std::string_view bytes_at(std::uint64_t address) const;

 private:
  struct Segment {
    std::uint64_t address = 0;
    std::string_view bytes;
  };
  struct Close {
    void operator()(Elf* elf) const;
  };

  std::string path_;
  std::string build_id_;
  Descriptor file_;
  std::unique_ptr<Elf, Close> elf_;
  std::vector<Segment> segments_;
  UnwindIndex unwind_index_;
};

}  // namespace hangsight
