#include "render/sheet.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/names.h"
#include "render/terminal.h"

namespace hangsight {
namespace {

constexpr std::size_t usual_width = 110;
constexpr std::size_t least_width = 40;

std::string_view graphic_rendition(Ink ink) {
  return spelt("0", "1", "2", "1;31", "1;33", "36").at(static_cast<std::size_t>(ink));
}

std::size_t columns_when_tamed(std::string_view text) { return columns_of(tame(text)); }

// One long cell must not push every other row's columns to the right.
std::vector<std::size_t> column_widths(const std::vector<Spans>& rows, std::size_t most) {
  std::vector<std::size_t> widths;
  for (const Spans& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::size_t columns = columns_when_tamed(row[i].text);
      if (columns <= most) widths[i] = std::max(widths[i], columns);
    }
  }
  return widths;
}

}  // namespace

TextLayout output_layout() { return {.colour = use_colour(), .width = terminal_width()}; }

std::size_t Sheet::width() const { return std::max(layout_.width.value_or(usual_width), least_width); }

void Sheet::heading(std::string_view title) {
  gap();
  line({{std::string(title), Ink::strong}});
}

void Sheet::line(const Spans& spans) {
  if (gap_due_) text_ += '\n';
  gap_due_ = false;
  for (const auto& [text, ink] : spans) {
    const bool inked = layout_.colour && ink != Ink::plain;
    text_ += inked ? fmt::format("\x1b[{}m{}\x1b[0m", graphic_rendition(ink), tame(text)) : tame(text);
  }
  text_ += '\n';
}

void Sheet::sentence(const Spans& spans, std::size_t indent) {
  Spans current{{std::string(indent, ' ')}};
  std::size_t used = indent;
  for (const auto& [text, ink] : spans) {
    current.push_back({"", ink});
    for (std::size_t first = 0; first < text.size();) {
      // Each word comes with the spaces before it.
      const std::size_t letter = std::min(text.find_first_not_of(' ', first), text.size());
      const std::size_t end = std::min(text.find(' ', letter), text.size());
      if (layout_.width && used > indent + 2 && letter > first &&
          used + columns_when_tamed(text.substr(first, end - first)) > width()) {
        line(current);
        used = indent + 2;
        current = {{std::string(used, ' ')}, {"", ink}};
        first = letter;
      }
      const std::string word = text.substr(first, end - first);
      current.back().text += word;
      used += columns_when_tamed(word);
      first = end;
    }
  }
  line(current);
}

void Sheet::table(const std::vector<Spans>& rows) {
  constexpr std::size_t indent = 2;
  constexpr std::size_t gutter = 3;
  const std::vector<std::size_t> widths = column_widths(rows, width() / 2);
  for (const Spans& row : rows) {
    Spans current;
    std::size_t used = 0;
    std::size_t column = indent;
    for (std::size_t i = 0; i < row.size(); column += widths[i++] + gutter) {
      if (row[i].text.empty()) continue;
      const std::size_t columns = columns_when_tamed(row[i].text);
      std::size_t start = used == 0 ? column : std::max(column, used + gutter);
      if (i > 1 && used > 0 && start + columns > width()) {
        line(current);
        current.clear();
        used = 0;
        start = indent + widths.front() + gutter + 2;
      }
      current.push_back({std::string(start - used, ' ')});
      current.push_back(row[i]);
      used = start + columns;
    }
    line(current);
  }
}

}  // namespace hangsight
