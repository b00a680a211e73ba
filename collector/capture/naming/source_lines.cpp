#include "capture/naming/source_lines.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include <optional>

#include "capture/naming/function_name.h"

namespace hangsight {
namespace {

constexpr int deepest_scope = 128;

std::optional<Dwarf_Die> unit_at(Dwarf* debug, Dwarf_Addr address) {
  Dwarf_Die unit{};
  if (dwarf_addrdie(debug, address, &unit) != nullptr) return unit;
  // Clang writes no index of addresses.
  for (Dwarf_CU* at = nullptr; dwarf_get_units(debug, at, &at, nullptr, nullptr, &unit, nullptr) == 0;) {
    if (dwarf_haspc(&unit, address) > 0) return unit;
  }
  return std::nullopt;
}

// A contained procedure, or a member of a local class, stands inside a function whose code does not hold it.
bool may_enclose_functions(int tag) {
  return tag == DW_TAG_namespace || tag == DW_TAG_module || tag == DW_TAG_subprogram ||
         tag == DW_TAG_lexical_block || tag == DW_TAG_structure_type || tag == DW_TAG_class_type;
}

// Adds the functions below `scope` whose code holds the address, outermost first.
void find_functions(Dwarf_Die& scope, Dwarf_Addr address, int depth, std::vector<Dwarf_Die>& functions) {
  Dwarf_Die child{};
  if (depth > deepest_scope || dwarf_child(&scope, &child) != 0) return;
  const std::size_t known = functions.size();
  do {
    const int tag = dwarf_tag(&child);
    const bool is_function = tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine;
    const bool holds_address = is_function && dwarf_haspc(&child, address) > 0;
    if (holds_address) functions.push_back(child);
    if (holds_address || may_enclose_functions(tag)) find_functions(child, address, depth + 1, functions);
  } while (functions.size() == known && dwarf_siblingof(&child, &child) == 0);
}

std::string name_of_function(Dwarf_Die& function) {
  for (const unsigned int kind : {DW_AT_linkage_name, DW_AT_name}) {
    Dwarf_Attribute attribute{};
    if (const char* name = dwarf_formstring(dwarf_attr_integrate(&function, kind, &attribute))) {
      return function_name(name);
    }
  }
  return "";
}

Dwarf_Word number_of(Dwarf_Die& entry, unsigned int kind) {
  Dwarf_Attribute attribute{};
  Dwarf_Word number = 0;
  dwarf_formudata(dwarf_attr(&entry, kind, &attribute), &number);
  return number;
}

void place(Frame& frame, const char* file, Dwarf_Word line) {
  if (file == nullptr) return;
  frame.file = file;
  frame.line = static_cast<std::uint32_t>(line);
}

void place_at_call(Frame& caller, Dwarf_Die& unit, Dwarf_Die& inlined) {
  Dwarf_Files* files = nullptr;
  if (dwarf_getsrcfiles(&unit, &files, nullptr) != 0) return;
  place(caller, dwarf_filesrc(files, number_of(inlined, DW_AT_call_file), nullptr, nullptr),
        number_of(inlined, DW_AT_call_line));
}

}  // namespace

std::vector<Frame> source_frames(Dwarf* debug, std::uint64_t address) {
  auto unit = debug != nullptr ? unit_at(debug, address) : std::nullopt;
  if (!unit) return {Frame{}};
  std::vector<Dwarf_Die> functions;
  find_functions(*unit, address, 0, functions);

  std::vector<Frame> frames;
  for (Dwarf_Die& function : functions) {
    if (!frames.empty()) place_at_call(frames.back(), *unit, function);
    frames.push_back({.function = name_of_function(function), .inlined = !frames.empty()});
  }
  if (frames.empty()) frames.emplace_back();
  Dwarf_Line* row = dwarf_getsrc_die(&*unit, address);
  if (int line = 0; dwarf_lineno(row, &line) == 0)
    place(frames.back(), dwarf_linesrc(row, nullptr, nullptr), line);
  return frames;
}

}  // namespace hangsight
