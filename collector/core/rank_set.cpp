#include "core/rank_set.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "core/text.h"

namespace hangsight {
namespace {

std::string text_of(std::span<const RankSet::Range> ranges) {
  std::string text;
  for (const auto [first, last] : ranges) {
    if (!text.empty()) text += ',';
    text += first == last ? std::to_string(first) : fmt::format("{}-{}", first, last);
  }
  return text;
}

}  // namespace

RankSet::RankSet(std::initializer_list<Rank> ranks) {
  for (const Rank rank : ranks) add(rank);
}

RankSet RankSet::of(std::vector<Rank> ranks) {
  std::ranges::sort(ranks);
  RankSet set;
  for (const Rank rank : ranks) set.add(rank);
  return set;
}

std::optional<RankSet> RankSet::parse(std::string_view text) {
  RankSet set;
  for (const std::string_view part : split(text, ',')) {
    const std::size_t dash = part.find('-');
    const auto first = number_in<Rank>(part.substr(0, dash));
    const auto last = dash == std::string_view::npos ? first : number_in<Rank>(part.substr(dash + 1));
    if (!first || !last || *last < *first) return std::nullopt;
    set.add(Range{*first, *last});
  }
  return set;
}

void RankSet::add(Range range) {
  const auto ends_before = [&](const Range& held) { return std::int64_t{held.last} + 1 < range.first; };
  const auto from = std::ranges::partition_point(ranges_, ends_before);
  auto to = from;
  for (; to != ranges_.end() && to->first <= std::int64_t{range.last} + 1; ++to) {
    range = {std::min(range.first, to->first), std::max(range.last, to->last)};
  }
  ranges_.insert(ranges_.erase(from, to), range);
}

void RankSet::add(const RankSet& other) {
  for (const Range range : other.ranges_) add(range);
}

std::size_t RankSet::size() const {
  std::size_t count = 0;
  for (const auto [first, last] : ranges_) count += static_cast<std::size_t>(std::int64_t{last} - first + 1);
  return count;
}

bool RankSet::contains(Rank rank) const {
  const auto found = std::ranges::lower_bound(ranges_, rank, {}, &Range::last);
  return found != ranges_.end() && found->first <= rank;
}

bool RankSet::overlaps(const RankSet& other) const {
  return std::ranges::any_of(other.ranges_, [&](const Range& range) {
    const auto found = std::ranges::lower_bound(ranges_, range.first, {}, &Range::last);
    return found != ranges_.end() && found->first <= range.last;
  });
}

std::vector<Rank> RankSet::list() const {
  std::vector<Rank> ranks;
  for (const auto [first, last] : ranges_) {
    for (std::int64_t rank = first; rank <= last; ++rank) ranks.push_back(static_cast<Rank>(rank));
  }
  return ranks;
}

std::string RankSet::text() const { return text_of(ranges_); }

std::string RankSet::brief(std::size_t most_ranges) const {
  if (ranges_.size() <= most_ranges) return text();
  return fmt::format("{},... ({} in all)", text_of(std::span(ranges_).first(most_ranges)), size());
}

}  // namespace hangsight
