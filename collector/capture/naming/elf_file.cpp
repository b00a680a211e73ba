#include "capture/naming/elf_file.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <fmt/core.h>
#include <gelf.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <span>

#include "capture/naming/job_files.h"
#include "os/files.h"

namespace hangsight {
namespace {

// One kernel gives every 64-bit process the same vdso, so ours stands in for that of a dead process too.
Result<Descriptor> our_vdso() {
  const auto* header = reinterpret_cast<const Elf64_Ehdr*>(getauxval(AT_SYSINFO_EHDR));
  Descriptor file(memfd_create("vdso", MFD_CLOEXEC));
  if (header == nullptr ||
      write(file.get(), header, header->e_shoff + header->e_shnum * sizeof(Elf64_Shdr)) < 0) {
    return failure(system_error_text(vdso_path));
  }
  return file;
}

std::string build_id_of(Elf* elf) {
  constexpr ssize_t longest = 64;
  const void* bytes = nullptr;
  const ssize_t size = std::clamp<ssize_t>(dwelf_elf_gnu_build_id(elf, &bytes), 0, longest);
  std::string text;
  for (const unsigned char byte : std::span(static_cast<const unsigned char*>(bytes), size)) {
    text += fmt::format("{:02x}", byte);
  }
  return text;
}

// .eh_frame_hdr, in the one encoding that linkers write.
UnwindIndex linked_index(std::uint64_t address, std::string_view bytes) {
  struct Header {
    std::array<std::uint8_t, 4> format;
    std::int32_t rules;
    std::uint32_t count;
  };
  constexpr std::array<std::uint8_t, 4> usual{1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
                                              DW_EH_PE_datarel | DW_EH_PE_sdata4};
  const auto header = value_in<Header>(bytes, 0);
  if (!header || header->format != usual) return {};
  return {address, std::string(bytes.substr(sizeof(Header), header->count * sizeof(std::uint64_t)))};
}

std::optional<GElf_Shdr> section_named(Elf* elf, std::string_view wanted) {
  std::size_t names = 0;
  if (elf_getshdrstrndx(elf, &names) != 0) return std::nullopt;
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf, section)) != nullptr;) {
    GElf_Shdr header{};
    const char* name =
        gelf_getshdr(section, &header) != nullptr ? elf_strptr(elf, names, header.sh_name) : nullptr;
    if (name != nullptr && name == wanted) return header;
  }
  return std::nullopt;
}

// A program that was linked with -static has the rules in .eh_frame, but no index to them.
UnwindIndex computed_index(std::uint64_t address, std::string_view rules) {
  struct Record {
    std::uint32_t length;
    std::uint32_t common_part;  // 0 in a record that is itself a common part
    std::int32_t function;      // from the address of this field
  };
  std::vector<std::array<std::int32_t, 2>> entries;
  std::uint64_t offset = 0;
  for (std::optional<Record> record; (record = value_in<Record>(rules, offset)) && record->length > 0;) {
    const std::uint64_t function = offset + offsetof(Record, function) + record->function;
    if (record->common_part != 0) {
      entries.push_back({static_cast<std::int32_t>(function), static_cast<std::int32_t>(offset)});
    }
    offset += sizeof(record->length) + record->length;
  }
  if (entries.empty()) return {};
  std::ranges::sort(entries);
  return {address,
          std::string(reinterpret_cast<const char*>(entries.data()), entries.size() * sizeof(entries[0]))};
}

}  // namespace

void ElfFile::Close::operator()(Elf* elf) const { elf_end(elf); }

Result<std::shared_ptr<const ElfFile>> ElfFile::open(const MappedModule& module) {
  if (module.path == vdso_path) {
    return our_vdso().and_then([&](Descriptor file) { return read(std::move(file), module.path); });
  }
  // Another file may have taken its path.
  if (module.deleted && !module.handle) return failure(module.path + ": it has been deleted");
  auto file = open_regular_file(module.handle ? path_through(*module.handle) : module.path);
  if (!file) return failure(module.handle ? module.path + ": its user may not read it" : file.error());
  std::string path = module.handle ? module.path : read_link(path_through(*file)).value_or(module.path);
  return read(*std::move(file), std::move(path));
}

Result<std::shared_ptr<const ElfFile>> ElfFile::read(Descriptor file, std::string path) {
  [[maybe_unused]] static const unsigned int initialised = elf_version(EV_CURRENT);
  auto result = std::make_shared<ElfFile>();
  result->elf_.reset(elf_begin(file.get(), ELF_C_READ_MMAP, nullptr));
  result->file_ = std::move(file);
  result->path_ = std::move(path);
  Elf* elf = result->elf_.get();
  std::size_t size = 0;
  std::size_t count = 0;
  const char* start = gelf_getclass(elf) == ELFCLASS64 ? elf_rawfile(elf, &size) : nullptr;
  if (start == nullptr || elf_getphdrnum(elf, &count) != 0)
    return failure(result->path_ + ": not a 64-bit ELF file");

  const std::string_view image(start, size);
  for (std::size_t i = 0; i < count; ++i) {
    GElf_Phdr header{};
    if (gelf_getphdr(elf, static_cast<int>(i), &header) == nullptr || header.p_offset > size) continue;
    const std::string_view bytes = image.substr(header.p_offset, header.p_filesz);
    if (header.p_type == PT_LOAD) result->segments_.push_back({header.p_vaddr, bytes});
    if (header.p_type == PT_GNU_EH_FRAME) result->unwind_index_ = linked_index(header.p_vaddr, bytes);
  }
  if (const auto rules =
          result->unwind_index_.entries.empty() ? section_named(elf, ".eh_frame") : std::nullopt) {
    result->unwind_index_ =
        computed_index(rules->sh_addr, result->bytes_at(rules->sh_addr).substr(0, rules->sh_size));
  }
  result->build_id_ = build_id_of(elf);
  return result;
}

std::uint64_t ElfFile::first_page() const {
  constexpr std::uint64_t page = 4096;
  return segments_.empty() ? 0 : segments_.front().address / page * page;
}

std::string_view ElfFile::bytes_at(std::uint64_t address) const {
  for (const Segment& segment : segments_) {
    const std::uint64_t offset = address - segment.address;
    if (offset < segment.bytes.size()) return segment.bytes.substr(offset);
  }
  return {};
}

}  // namespace hangsight
