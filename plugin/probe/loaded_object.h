// An executable or library as ld.so has laid it out in memory.
#pragma once

#include <link.h>

#include <cstdint>
#include <initializer_list>
#include <span>

namespace hangsight::probe {

using Word = std::uint64_t;

struct AddressRange {
  Word start = 0;
  Word end = 0;
  bool contains(Word address) const { return address >= start && address < end; }
};

class LoadedObject {
 public:
  LoadedObject() = default;
  explicit LoadedObject(const dl_phdr_info& info);

  Word bias() const { return bias_; }
  AddressRange range() const;
  const char* soname() const { return strings_ != nullptr ? strings_ + soname_ : ""; }

  // The entry of a symbol that this object defines, or null.
  Elf64_Sym* definition(const char* name) const;
  // Its address, or 0.
  Word address_of(const char* name) const;

  // Calls `visit(slot, name)` for each word that ld.so fills with a symbol's address.
  template <class Visit>
  void each_import(Visit visit) const {
    for (const auto relocations : {data_relocations_, call_relocations_}) {
      for (const Elf64_Rela& relocation : relocations) {
        const auto type = ELF64_R_TYPE(relocation.r_info);
        if (type != R_X86_64_JUMP_SLOT && type != R_X86_64_GLOB_DAT && type != R_X86_64_64) continue;
        visit(reinterpret_cast<Word*>(bias_ + relocation.r_offset),
              strings_ + symbols_[ELF64_R_SYM(relocation.r_info)].st_name);
      }
    }
  }

  // As PROT_ flags.
  int protection_at(Word address) const;

 private:
  void read_dynamic_section(const Elf64_Dyn* entry);
  bool defines(std::uint32_t index, const char* name) const;
  Elf64_Sym* find_by_gnu_hash(const char* name) const;
  Elf64_Sym* find_by_sysv_hash(const char* name) const;

  Word bias_ = 0;
  std::span<const Elf64_Phdr> segments_;
  Elf64_Sym* symbols_ = nullptr;
  const char* strings_ = nullptr;
  Word soname_ = 0;
  const std::uint32_t* gnu_hash_ = nullptr;
  const std::uint32_t* sysv_hash_ = nullptr;
  std::span<const Elf64_Rela> data_relocations_;
  std::span<const Elf64_Rela> call_relocations_;
};

// Writes words of an object, even read-only ones. A page stays writable until the next is needed.
class Patcher {
 public:
  explicit Patcher(const LoadedObject& object) : object_(object) {}
  Patcher(const Patcher&) = delete;
  Patcher& operator=(const Patcher&) = delete;
  ~Patcher() { close_page(); }

  bool write(Word* slot, Word value);

 private:
  void close_page();

  const LoadedObject& object_;
  Word open_page_ = 0;
  int protection_ = 0;
};

// Calls `visit(info)` for each loaded object, the executable first, until it returns false.
template <class Visit>
void each_loaded_object(Visit visit) {
  dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t, void* data) { return (*static_cast<Visit*>(data))(*info) ? 0 : 1; },
      &visit);
}

inline constexpr Word memory_page_size = 4096;

constexpr Word page_start(Word address) { return address & ~(memory_page_size - 1); }

}  // namespace hangsight::probe
