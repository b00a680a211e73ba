#include "capture/naming/function_name.h"

#include <cxxabi.h>

#include <cstdlib>
#include <memory>

#include "capture/bounds.h"

namespace hangsight {
namespace {

// The last place before `end` that holds `wanted` and is outside all of the given brackets.
std::size_t last_unbracketed(std::string_view text, std::size_t end, char wanted, std::string_view opening,
                             std::string_view closing) {
  int depth = 0;
  while (end-- > 0) {
    if (depth == 0 && text[end] == wanted) return end;
    if (closing.find(text[end]) != std::string_view::npos) ++depth;
    if (opening.find(text[end]) != std::string_view::npos) --depth;
  }
  return std::string_view::npos;
}

std::string_view without_parameters(std::string_view name) {
  const std::size_t close = name.rfind(')');
  const bool names_a_variable =
      close == std::string_view::npos || name.find("::", close) != std::string_view::npos;
  return names_a_variable ? name : name.substr(0, last_unbracketed(name, close, '(', "(", ")"));
}

// Only the symbol of a function template has a return type.
std::string_view without_return_type(std::string_view name) {
  if (!name.ends_with('>')) return name;
  // An operator's own spelling can hold blanks and lone brackets.
  std::size_t blank = std::min(name.rfind("operator"), name.size());
  do {
    blank = last_unbracketed(name, blank, ' ', "(<[{", ")>]}");
  } while (blank != std::string_view::npos && name.substr(blank).starts_with(" const::"));
  return name.substr(blank + 1);
}

std::string cxx_name(const std::string& symbol) {
  const auto release = [](char* text) { std::free(text); };
  const std::unique_ptr<char, decltype(release)> full(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr));
  if (!full) return symbol;
  std::string name(without_return_type(without_parameters(full.get())));
  constexpr std::string_view tag = "[abi:cxx11]";
  for (std::size_t at = 0; (at = name.find(tag, at)) != std::string::npos;) name.erase(at, tag.size());
  return name;
}

// gfortran writes __grid_MOD_solve, and Intel's compilers grid_mp_solve_.
std::string fortran_name(std::string_view symbol) {
  const auto joined = [](std::string_view name, std::string_view separator) {
    return std::string(name).replace(name.find(separator), separator.size(), "::");
  };
  if (symbol.starts_with("__") && symbol.find("_MOD_", 2) != std::string_view::npos) {
    return joined(symbol.substr(2), "_MOD_");
  }
  const std::string_view stem = symbol.substr(0, symbol.size() - 1);
  if (symbol.ends_with('_') && stem.find("_mp_") != std::string_view::npos) return joined(stem, "_mp_");
  return std::string(symbol);
}

}  // namespace

std::string function_name(std::string_view symbol) {
  symbol = symbol.substr(0, symbol.find_first_of(".@", 1));
  const std::string name = symbol.starts_with("_Z") ? cxx_name(std::string(symbol)) : fortran_name(symbol);
  return name.substr(0, capture_limits::name_bytes);
}

}  // namespace hangsight
