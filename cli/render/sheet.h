#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace hangsight {

// How text is laid out. The default suits a file or a pipe.
struct TextLayout {
  bool colour = false;
  std::optional<std::size_t> width;  // with none, sentences are not wrapped, so that grep finds them whole
};

// The layout that suits standard output.
TextLayout output_layout();

enum class Ink { plain, strong, faint, alarm, warning, call };

struct Span {
  std::string text;
  Ink ink = Ink::plain;
};
using Spans = std::vector<Span>;

// Collects a report's lines. It tames all that it is given, so that no caller can forget to.
class Sheet {
 public:
  explicit Sheet(const TextLayout& layout) : layout_(layout) {}

  // The columns that stacks and tables should keep within.
  std::size_t width() const;
  const std::string& text() const { return text_; }

  // An empty line before the next one, if there is a next one.
  void gap() { gap_due_ = !text_.empty(); }
  void heading(std::string_view title);
  void line(const Spans& spans);
  // Wrapped between words. Later lines are indented by two more.
  void sentence(const Spans& spans, std::size_t indent = 0);
  // In columns. A cell that would pass the edge starts a line of its own.
  void table(const std::vector<Spans>& rows);

 private:
  TextLayout layout_;
  std::string text_;
  bool gap_due_ = false;
};

}  // namespace hangsight
