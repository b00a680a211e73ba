#include "core/stack_tree.h"

#include <algorithm>
#include <map>
#include <span>
#include <tuple>

#include "core/stack_trace.h"
#include "core/text.h"

namespace hangsight {
namespace {

using Places = std::span<const Place>;

bool same_function(const Place& one, const Place& other) { return one.name == other.name; }

// The places with which all samples begin.
template <class Same = std::equal_to<>>
Places stable_part(const std::vector<Outline>& samples, Same same = {}) {
  Places stable = samples.front();
  for (const Outline& sample : samples) {
    stable = {stable.begin(), std::ranges::mismatch(stable, sample, same).in1};
  }
  return stable;
}

bool all_within(const std::vector<Outline>& samples, Places stable) {
  return std::ranges::all_of(samples, [&](const Outline& sample) { return sample.size() == stable.size(); });
}

std::vector<Outline> without_inner_frames(const std::vector<Outline>& samples) {
  std::vector<Outline> folded;
  for (const Outline& sample : samples) {
    Outline& kept = folded.emplace_back();
    for (const Place& place : sample) {
      if (place.role != PlaceRole::inner) kept.push_back(place);
    }
    if (kept.empty()) kept = sample;
  }
  return folded;
}

// Where one thread stays inside an MPI call.
struct Inside {
  Rank rank = 0;
  std::vector<std::string> functions;
  bool busy = false;  // there is more below, which changes
};

Inside inside_of(const ThreadTrace& trace) {
  const Places stable = stable_part(trace.samples, same_function);
  Inside inside{.rank = trace.rank, .busy = !all_within(trace.samples, stable)};
  std::size_t first = stable.size();
  while (first > 0 && stable[first - 1].role == PlaceRole::inner) --first;
  for (const Place& place : stable.subspan(first)) {
    if (place.has_symbol) inside.functions.push_back(place.name);
    // Below the progress engine a spinning rank is anywhere, even if a few samples happen to agree.
    if (place.name.find("progress") != std::string::npos) break;
  }
  return inside;
}

// The first depth at which two threads are in different functions.
std::optional<std::size_t> parting_depth(const std::vector<Inside>& threads) {
  for (std::size_t depth = 0;; ++depth) {
    const std::string* seen = nullptr;
    for (const Inside& thread : threads) {
      if (thread.functions.size() <= depth) continue;
      if (seen != nullptr && *seen != thread.functions[depth]) return depth;
      seen = &thread.functions[depth];
    }
    if (seen == nullptr) return std::nullopt;
  }
}

class Merger {
 public:
  explicit Merger(const RankSet& culprits) : culprits_(culprits), tree_(1) {}

  // Gives the node at which all samples end, if they do not differ.
  std::optional<std::size_t> add(Rank rank, const std::vector<Outline>& samples) {
    tree_.front().ranks.add(rank);
    const Places stable = stable_part(samples);
    const std::size_t last_stable = descend(0, stable, rank);
    if (all_within(samples, stable)) return last_stable;
    const std::size_t changing = enter(last_stable, {PlaceRole::changing, "changing"}, rank);
    for (const Outline& sample : samples) descend(changing, Places(sample).subspan(stable.size()), rank);
    return std::nullopt;
  }

  void add_folded(const ThreadTrace& trace) {
    const auto end = add(trace.rank, without_inner_frames(trace.samples));
    const bool telling = trace.at_rest || trace.samples.size() > 1;
    if (end && telling && tree_[*end].place.role == PlaceRole::mpi)
      insides_[*end].push_back(inside_of(trace));
  }

  StackTree finish() && {
    for (const auto& [call, threads] : insides_) {
      if (!unfold_where_ranks_part(call, threads)) note_what_changes(call, threads);
    }
    const auto order = [&](std::size_t node) {
      return std::tuple(!tree_[node].culprit, tree_[node].ranks.first(), node);
    };
    for (StackNode& node : tree_) std::ranges::sort(node.children, {}, order);
    return std::move(tree_);
  }

 private:
  std::size_t enter(std::size_t parent, Place place, Rank rank) {
    const std::uint32_t line = place.line;
    const bool changing = tree_[parent].changing || place.role == PlaceRole::changing;
    if (changing) place.line = 0;
    const auto [found, fresh] = index_.try_emplace({parent, std::move(place)}, tree_.size());
    if (fresh) {
      tree_[parent].children.push_back(found->second);
      tree_.push_back({.place = found->first.second, .changing = changing, .parent = parent});
    }
    StackNode& node = tree_[found->second];
    if (line > 0) node.lines.insert(line);
    node.ranks.add(rank);
    node.culprit = node.culprit || culprits_.contains(rank);
    return found->second;
  }

  std::size_t descend(std::size_t node, Places places, Rank rank) {
    for (const Place& place : places) node = enter(node, place, rank);
    return node;
  }

  // Members of one collective differ harmlessly inside it. That matters only when nothing else tells the
  // culprits from the rest, or any rank from another.
  bool unfold_where_ranks_part(std::size_t call, const std::vector<Inside>& threads) {
    const auto is_culprit = [&](const Inside& thread) { return culprits_.contains(thread.rank); };
    const bool mixed = std::ranges::any_of(threads, is_culprit) && !std::ranges::all_of(threads, is_culprit);
    const bool all_alike = threads.size() >= tree_.front().ranks.size();
    const auto depth = mixed || all_alike ? parting_depth(threads) : std::nullopt;
    if (!depth) return false;
    for (const Inside& thread : threads) {
      if (thread.functions.size() > *depth)
        enter(call, {PlaceRole::inner, thread.functions[*depth]}, thread.rank);
    }
    return true;
  }

  void note_what_changes(std::size_t call, const std::vector<Inside>& threads) {
    const Inside* shallowest = nullptr;
    for (const Inside& thread : threads) {
      if (!thread.busy || thread.functions.empty()) continue;
      if (shallowest == nullptr || thread.functions.size() < shallowest->functions.size())
        shallowest = &thread;
    }
    if (shallowest != nullptr) tree_[call].busy_below = shallowest->functions.back();
  }

  const RankSet& culprits_;
  StackTree tree_;
  std::map<std::pair<std::size_t, Place>, std::size_t> index_;
  std::map<std::size_t, std::vector<Inside>> insides_;
};

}  // namespace

StackTree folded_tree(const Snapshot& snapshot, const RankSet& culprits) {
  Merger merger(culprits);
  for_each_trace(snapshot, {}, [&](const ThreadTrace& trace) { merger.add_folded(trace); });
  return std::move(merger).finish();
}

StackTree full_tree(const Snapshot& snapshot, const RankSet& culprits, const std::optional<RankSet>& only) {
  Merger merger(culprits);
  for_each_trace(snapshot, {.every_thread = true, .only = only},
                 [&](const ThreadTrace& trace) { merger.add(trace.rank, trace.samples); });
  return std::move(merger).finish();
}

std::string source_of(const StackNode& node) {
  constexpr std::size_t most_lines = 4;
  std::string text(base_name(node.place.file));
  if (text.empty()) return text;
  std::size_t told = 0;
  for (const std::uint32_t line : node.lines) {
    if (told == most_lines) return text + ",...";
    text += told++ == 0 ? ':' : ',';
    text += std::to_string(line);
  }
  return text;
}

}  // namespace hangsight
