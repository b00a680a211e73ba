#include "loaded_object.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>

namespace hangsight::probe {

LoadedObject::LoadedObject(const dl_phdr_info& info)
    : bias_(info.dlpi_addr), segments_(info.dlpi_phdr, info.dlpi_phnum) {
  for (const Elf64_Phdr& segment : segments_) {
    if (segment.p_type == PT_DYNAMIC) {
      read_dynamic_section(reinterpret_cast<const Elf64_Dyn*>(bias_ + segment.p_vaddr));
    }
  }
}

void LoadedObject::read_dynamic_section(const Elf64_Dyn* entry) {
  const Elf64_Rela* data = nullptr;
  const Elf64_Rela* calls = nullptr;
  Word data_bytes = 0;
  Word call_bytes = 0;
  const AddressRange whole = range();
  for (; entry->d_tag != DT_NULL; ++entry) {
    const Word value = entry->d_un.d_val;
    // ld.so adds the bias to these in place, unless the section is read-only, as the vdso's is.
    const Word address = whole.contains(value) ? value : value + bias_;
    switch (entry->d_tag) {
      case DT_SYMTAB: symbols_ = reinterpret_cast<Elf64_Sym*>(address); break;
      case DT_STRTAB: strings_ = reinterpret_cast<const char*>(address); break;
      case DT_GNU_HASH: gnu_hash_ = reinterpret_cast<const std::uint32_t*>(address); break;
      case DT_HASH: sysv_hash_ = reinterpret_cast<const std::uint32_t*>(address); break;
      case DT_RELA: data = reinterpret_cast<const Elf64_Rela*>(address); break;
      case DT_JMPREL: calls = reinterpret_cast<const Elf64_Rela*>(address); break;
      case DT_RELASZ: data_bytes = value; break;
      case DT_PLTRELSZ: call_bytes = value; break;
      case DT_SONAME: soname_ = value; break;
      default: break;
    }
  }
  if (data != nullptr) data_relocations_ = {data, data_bytes / sizeof(Elf64_Rela)};
  if (calls != nullptr) call_relocations_ = {calls, call_bytes / sizeof(Elf64_Rela)};
}

AddressRange LoadedObject::range() const {
  AddressRange whole{.start = ~Word{0}};
  for (const Elf64_Phdr& segment : segments_) {
    if (segment.p_type != PT_LOAD) continue;
    whole.start = std::min(whole.start, bias_ + segment.p_vaddr);
    whole.end = std::max(whole.end, bias_ + segment.p_vaddr + segment.p_memsz);
  }
  return whole;
}

bool LoadedObject::defines(std::uint32_t index, const char* name) const {
  return symbols_[index].st_shndx != SHN_UNDEF && std::strcmp(strings_ + symbols_[index].st_name, name) == 0;
}

Elf64_Sym* LoadedObject::find_by_gnu_hash(const char* name) const {
  std::uint32_t hash = 5381;
  for (const char* letter = name; *letter != 0; ++letter)
    hash = hash * 33 + static_cast<std::uint8_t>(*letter);
  const std::uint32_t bucket_count = gnu_hash_[0];
  const std::uint32_t first_hashed = gnu_hash_[1];
  if (bucket_count == 0) return nullptr;
  const std::uint32_t* buckets = gnu_hash_ + 4 + 2 * gnu_hash_[2];
  const std::uint32_t* hashes = buckets + bucket_count;
  std::uint32_t index = buckets[hash % bucket_count];
  if (index == 0) return nullptr;
  for (;; ++index) {
    const std::uint32_t stored = hashes[index - first_hashed];
    if ((stored | 1) == (hash | 1) && defines(index, name)) return symbols_ + index;
    if ((stored & 1) != 0) return nullptr;
  }
}

Elf64_Sym* LoadedObject::find_by_sysv_hash(const char* name) const {
  std::uint32_t hash = 0;
  for (const char* letter = name; *letter != 0; ++letter) {
    hash = (hash << 4) + static_cast<std::uint8_t>(*letter);
    hash = (hash ^ ((hash >> 24) & 0xf0)) & 0x0fffffff;
  }
  const std::uint32_t bucket_count = sysv_hash_[0];
  if (bucket_count == 0) return nullptr;
  const std::uint32_t* buckets = sysv_hash_ + 2;
  const std::uint32_t* chain = buckets + bucket_count;
  for (std::uint32_t index = buckets[hash % bucket_count]; index != 0; index = chain[index]) {
    if (defines(index, name)) return symbols_ + index;
  }
  return nullptr;
}

Elf64_Sym* LoadedObject::definition(const char* name) const {
  if (symbols_ == nullptr || strings_ == nullptr) return nullptr;
  if (gnu_hash_ != nullptr) return find_by_gnu_hash(name);
  return sysv_hash_ != nullptr ? find_by_sysv_hash(name) : nullptr;
}

Word LoadedObject::address_of(const char* name) const {
  const Elf64_Sym* symbol = definition(name);
  return symbol != nullptr ? bias_ + symbol->st_value : 0;
}

int LoadedObject::protection_at(Word address) const {
  int protection = PROT_NONE;
  for (const Elf64_Phdr& segment : segments_) {
    const Word start = bias_ + segment.p_vaddr;
    const Word end = start + segment.p_memsz;
    if (segment.p_type == PT_GNU_RELRO &&
        AddressRange{page_start(start), page_start(end)}.contains(address)) {
      return PROT_READ;
    }
    if (segment.p_type == PT_LOAD && AddressRange{start, end}.contains(address)) {
      protection = PROT_READ | ((segment.p_flags & PF_W) != 0 ? PROT_WRITE : 0) |
                   ((segment.p_flags & PF_X) != 0 ? PROT_EXEC : 0);
    }
  }
  return protection;
}

bool Patcher::write(Word* slot, Word value) {
  const auto address = reinterpret_cast<Word>(slot);
  const Word first = page_start(address);
  if (first != page_start(address + sizeof value - 1)) return false;
  const int protection = object_.protection_at(address);
  if ((protection & PROT_WRITE) == 0 && first != open_page_) {
    close_page();
    if (mprotect(reinterpret_cast<void*>(first), memory_page_size, protection | PROT_WRITE) != 0)
      return false;
    open_page_ = first;
    protection_ = protection;
  }
  std::memcpy(slot, &value, sizeof value);
  return true;
}

void Patcher::close_page() {
  if (open_page_ != 0) mprotect(reinterpret_cast<void*>(open_page_), memory_page_size, protection_);
  open_page_ = 0;
}

}  // namespace hangsight::probe
