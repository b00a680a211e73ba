#include "render/table.h"

#include <fmt/format.h>
#include <libsmartcols.h>

#include <algorithm>
#include <cctype>
#include <clocale>
#include <memory>
#include <numeric>

#include "core/spelling.h"
#include "core/text.h"
#include "render/terminal.h"

namespace hangsight {
namespace {

constexpr std::size_t narrowest_cut = 9;
constexpr std::size_t widest_by_default = 200;

struct Column {
  std::size_t field = 0;
  std::optional<std::size_t> width;
};
using Cells = std::vector<std::vector<std::string>>;

struct ToText {
  std::string operator()(std::monostate) const { return ""; }
  std::string operator()(double number) const {
    std::string text = fmt::format("{:.1f}", number);
    return text == "-0.0" ? "0.0" : text;
  }
  std::string operator()(WallTime time) const { return local_time_text(time); }
  std::string operator()(const std::string& text) const { return tame(text); }
  std::string operator()(const std::vector<std::string>& words) const {
    return tame(fmt::format("{}", fmt::join(words, ",")));
  }
  std::string operator()(const auto& value) const { return fmt::format("{}", value); }
};

Result<std::vector<Column>> chosen_columns(const PublicRow& blank, std::string_view format) {
  std::vector<std::string_view> fields;
  std::vector<Column> every;
  for (const PublicField& field : blank) {
    every.push_back({.field = fields.size()});
    fields.push_back(field.name);
  }
  if (split(format, ',').empty() || lower_case(format) == "all") return every;
  std::vector<Column> columns;
  for (const std::string_view entry : split(format, ',')) {
    const std::size_t percent = entry.find('%');
    const auto field = index_of_word(trimmed(entry.substr(0, percent)), fields, "field");
    if (!field) return failure("--format: " + field.error());
    Column& column = columns.emplace_back(Column{.field = *field});
    if (percent == std::string_view::npos) continue;
    column.width = number_in<std::uint16_t>(entry.substr(percent + 1));
    if (column.width.value_or(0) == 0) {
      return failure(fmt::format("--format: '{:.80}' has no width such as the 20 of name%20", entry));
    }
  }
  return columns;
}

Cells cells_of(const Table& table, const std::vector<Column>& columns, const TableStyle& style) {
  Cells cells;
  if (!style.no_header) {
    auto& header = cells.emplace_back();
    for (const Column& column : columns) header.push_back(tame(table.blank[column.field].name));
  }
  for (const PublicRow& row : table.rows) {
    auto& line = cells.emplace_back();
    for (const Column& column : columns) line.push_back(std::visit(ToText{}, row[column.field].value));
  }
  return cells;
}

std::string parsable_text(const Cells& cells) {
  std::string text;
  for (const auto& line : cells) {
    for (std::size_t i = 0; i < line.size(); ++i) {
      if (i > 0) text += '|';
      for (const char byte : line[i]) text += byte == '|' ? "\\x7c" : std::string(1, byte);
    }
    text += '\n';
  }
  return text;
}

// Narrows the widest columns of text until the table fits. Numbers, times and chosen widths stay whole.
std::vector<std::size_t> fitting_widths(const Cells& cells, const std::vector<Column>& columns,
                                        const PublicRow& sample) {
  const auto room = terminal_width();
  std::vector<std::size_t> widths(columns.size());
  std::vector<std::size_t> narrowable;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    for (const auto& line : cells) widths[i] = std::max(widths[i], columns_of(line[i]));
    widths[i] = columns[i].width.value_or(room ? std::min(widths[i], widest_by_default) : widths[i]);
    const bool is_text = std::holds_alternative<std::string>(sample[columns[i].field].value);
    if (is_text && !columns[i].width) narrowable.push_back(i);
  }
  const auto total = [&] { return std::accumulate(widths.begin(), widths.end(), widths.size() - 1); };
  while (room && total() > *room && !narrowable.empty()) {
    std::size_t& widest = widths[std::ranges::max(narrowable, {}, [&](std::size_t i) { return widths[i]; })];
    if (widest <= narrowest_cut) break;
    --widest;
  }
  return widths;
}

Result<std::string> aligned_text(const Cells& cells, const std::vector<Column>& columns,
                                 const PublicRow& sample) {
  // The cells are UTF-8 whatever the user's locale is, and libsmartcols measures them by the locale.
  std::setlocale(LC_CTYPE, "C.UTF-8");
  const std::unique_ptr<libscols_table, decltype(&scols_unref_table)> table(scols_new_table(),
                                                                            scols_unref_table);
  scols_table_enable_noheadings(table.get(), 1);
  scols_table_enable_noencoding(table.get(), 1);
  scols_table_set_termforce(table.get(), SCOLS_TERMFORCE_NEVER);
  for (const Column& column : columns) {
    const auto& value = sample[column.field].value;
    const bool number = std::holds_alternative<std::int64_t>(value) || std::holds_alternative<double>(value);
    scols_table_new_column(table.get(), "", 0, number ? SCOLS_FL_RIGHT : 0);
  }
  const std::vector<std::size_t> widths = fitting_widths(cells, columns, sample);
  for (const auto& texts : cells) {
    libscols_line* line = scols_table_new_line(table.get(), nullptr);
    for (std::size_t i = 0; i < texts.size(); ++i)
      scols_line_set_data(line, i, cut_to(texts[i], widths[i]).c_str());
  }
  char* printed = nullptr;
  const int status = scols_print_table_to_string(table.get(), &printed);
  const std::unique_ptr<char, decltype(&free)> owner(printed, free);
  if (status != 0 || printed == nullptr) return failure("cannot lay out the table; try --parsable2");
  return std::string(printed) + '\n';
}

std::string json_of(const Table& table, const std::vector<Column>& columns) {
  std::vector<PublicRow> rows;
  for (const PublicRow& row : table.rows) {
    PublicRow& chosen = rows.emplace_back();
    for (const Column& column : columns) chosen.push_back(row[column.field]);
  }
  return public_text(table.name, rows, table.beside) + '\n';
}

}  // namespace

Result<std::string> table_text(const Table& table, const TableStyle& style) {
  const bool by_default = style.format.empty() && !style.json;
  const auto columns = chosen_columns(table.blank, by_default ? table.default_format : style.format);
  if (!columns) return failure(columns.error());
  if (style.json) return json_of(table, *columns);
  if (style.parsable) return parsable_text(cells_of(table, *columns, style));
  if (table.rows.empty()) return "";
  return aligned_text(cells_of(table, *columns, style), *columns, table.rows.front());
}

Result<int> print_table(const Table& table, const TableStyle& style) {
  const Result<std::string> text = table_text(table, style);
  if (!text) return failure(text.error());
  const char* gap = text->empty() || table.notes.empty() ? "" : "\n";
  const Result<> printed = style.for_people() ? page_text(*text + gap + table.notes) : print_text(*text);
  if (!style.for_people() && !style.json) fmt::print(stderr, "{}", table.notes);
  return printed.map([] { return 0; });
}

}  // namespace hangsight
