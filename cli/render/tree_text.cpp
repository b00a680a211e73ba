#include "render/tree_text.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/diagnosis/describe.h"
#include "render/phrases.h"
#include "render/terminal.h"

namespace hangsight {
namespace {

constexpr std::size_t most_culprit_branches = 8;
constexpr std::size_t most_other_branches = 4;
constexpr std::size_t most_changing_branches = 2;
constexpr std::size_t most_culprit_frames = 48;
constexpr std::size_t most_other_frames = 8;

using Nodes = std::vector<std::size_t>;

// The branches that fit on one screen.
class Selection {
 public:
  explicit Selection(const StackTree& tree) : tree_(tree), kept_(tree.size()) {
    Nodes culprits;
    Nodes others;
    for (std::size_t node = 1; node < tree.size(); ++node) {
      if (ends_branch(tree[node])) (tree[node].culprit ? culprits : others).push_back(node);
    }
    std::vector<std::size_t> sizes(tree.size());
    for (const std::size_t node : others) sizes[node] = tree[node].ranks.size();
    std::ranges::sort(others, [&](std::size_t one, std::size_t other) {
      return std::pair(sizes[other], one) < std::pair(sizes[one], other);
    });
    // Beside the commonest stacks, the rarest is the one to see.
    if (others.size() > most_other_branches) std::swap(others[most_other_branches - 1], others.back());
    keep_first(culprits, most_culprit_branches);
    keep_first(others, most_other_branches);
  }

  const std::vector<bool>& kept() const { return kept_; }
  std::size_t left_out() const { return left_out_; }

 private:
  static bool ends_branch(const StackNode& node) {
    return node.changing ? node.place.role == PlaceRole::changing : node.children.empty();
  }

  void keep_first(const Nodes& ends, std::size_t most) {
    const std::size_t count = std::min(ends.size(), most);
    left_out_ += ends.size() - count;
    for (std::size_t i = 0; i < count; ++i) {
      keep_with_callers(ends[i]);
      if (tree_[ends[i]].changing) keep_examples_below(ends[i]);
    }
  }

  void keep_examples_below(std::size_t changing) {
    Nodes pending{changing};
    for (std::size_t examples = 0; !pending.empty();) {
      const std::size_t node = pending.back();
      pending.pop_back();
      pending.insert(pending.end(), tree_[node].children.rbegin(), tree_[node].children.rend());
      if (!tree_[node].children.empty()) continue;
      if (examples++ < most_changing_branches + (tree_[node].culprit ? 1 : 0)) {
        keep_with_callers(node);
      } else {
        ++left_out_;
      }
    }
  }

  void keep_with_callers(std::size_t node) {
    for (; !kept_[node]; node = tree_[node].parent) kept_[node] = true;
  }

  const StackTree& tree_;
  std::vector<bool> kept_;
  std::size_t left_out_ = 0;
};

Spans spans_of(const StackNode& node) {
  const std::string name = shortened(node.place.name);
  switch (node.place.role) {
    case PlaceRole::remark:
    case PlaceRole::changing: return {{fmt::format("{{{}}}", name), Ink::warning}};
    case PlaceRole::mpi:
      if (node.busy_below.empty()) return {{name, Ink::call}};
      return {{name, Ink::call},
              {fmt::format(" {{changing below {}}}", shortened(node.busy_below)), Ink::faint}};
    default: break;
  }
  Spans spans{{name, node.place.role == PlaceRole::inner ? Ink::faint : Ink::plain}};
  if (const std::string source = source_of(node); !source.empty()) {
    spans.push_back({fmt::format(" ({})", shortened(source)), Ink::faint});
  }
  return spans;
}

std::size_t columns_in(const Spans& spans) {
  std::size_t columns = 0;
  for (const Span& span : spans) columns += columns_of(tame(span.text));
  return columns;
}

class TreeWriter {
 public:
  TreeWriter(Sheet& sheet, const StackTree& tree, std::vector<bool> kept, bool brief)
      : sheet_(sheet), tree_(tree), kept_(std::move(kept)), brief_(brief) {}

  void write() {
    for (const std::size_t top : children_of(0)) write_branch(top, "  ", "  ");
  }

 private:
  Nodes children_of(std::size_t node) const {
    Nodes children = tree_[node].children;
    std::erase_if(children, [&](std::size_t child) { return !kept_[child]; });
    return children;
  }

  // The frames from `node` to the next fork that is shown.
  Nodes run_from(std::size_t node) const {
    Nodes run{node};
    for (Nodes next = children_of(node); next.size() == 1; next = children_of(run.back())) {
      const StackNode& last = tree_[run.back()];
      const bool some_ranks_end = last.children.size() == 1 && last.ranks != tree_[next.front()].ranks;
      if (some_ranks_end) break;
      run.push_back(next.front());
    }
    return run;
  }

  std::vector<Spans> frames_of(const Nodes& run) const {
    std::vector<Spans> frames;
    for (std::size_t first = 0, end = 0; first < run.size(); first = end) {
      while (end < run.size() && tree_[run[end]].place == tree_[run[first]].place) ++end;
      frames.push_back(spans_of(tree_[run[first]]));
      if (end - first > 1) frames.back().push_back({fmt::format(" {{{} deep}}", end - first), Ink::faint});
    }
    const std::size_t most = tree_[run.back()].culprit ? most_culprit_frames : most_other_frames;
    if (brief_ && frames.size() > most) {
      const auto cut = static_cast<std::ptrdiff_t>(frames.size() - most + 1);
      const auto after = frames.erase(frames.begin() + 2, frames.begin() + 2 + cut);
      frames.insert(after, {{fmt::format("{{{} more frames}}", cut), Ink::faint}});
    }
    return frames;
  }

  void write_frames(Spans line, const std::vector<Spans>& frames, const std::string& margin) {
    for (const Spans& frame : frames) {
      if (&frame != &frames.front()) {
        const bool fits = brief_ && columns_in(line) + 3 + columns_in(frame) <= sheet_.width();
        if (!fits) sheet_.line(std::exchange(line, {{margin, Ink::faint}}));
        line.push_back({" > ", Ink::faint});
      }
      line.insert(line.end(), frame.begin(), frame.end());
    }
    sheet_.line(line);
  }

  void write_branch(std::size_t node, const std::string& lead, const std::string& margin) {
    const Nodes run = run_from(node);
    const StackNode& last = tree_[run.back()];
    const Nodes children = children_of(run.back());
    const std::string ranks = fmt::format("[{}] ", brief_ ? last.ranks.brief(4) : last.ranks.brief(16));
    write_frames({{lead, Ink::faint}, {ranks, last.culprit ? Ink::alarm : Ink::strong}}, frames_of(run),
                 margin + (children.empty() ? "   " : "|  "));
    for (const std::size_t child : children) {
      const bool more = child != children.back();
      write_branch(child, margin + (more ? "|- " : "'- "), margin + (more ? "|  " : "   "));
    }
  }

  Sheet& sheet_;
  const StackTree& tree_;
  std::vector<bool> kept_;
  bool brief_;
};

}  // namespace

void write_brief_tree(Sheet& sheet, const StackTree& tree) {
  const Selection selection(tree);
  TreeWriter(sheet, tree, selection.kept(), true).write();
  if (selection.left_out() == 0) return;
  sheet.line(
      {{fmt::format("  ... and {} (--stacks)", counted(selection.left_out(), "more stack")), Ink::faint}});
}

void write_whole_tree(Sheet& sheet, const StackTree& tree) {
  TreeWriter(sheet, tree, std::vector<bool>(tree.size(), true), false).write();
}

}  // namespace hangsight
