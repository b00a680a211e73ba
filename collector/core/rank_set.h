#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace hangsight {

// A rank of MPI_COMM_WORLD, or a task number where there is no MPI.
using Rank = std::int32_t;

// Ranks, kept as ranges. Adding them in rising order takes constant time each.
class RankSet {
 public:
  struct Range {
    Rank first = 0;
    Rank last = 0;
    auto operator<=>(const Range&) const = default;
  };

  RankSet() = default;
  RankSet(std::initializer_list<Rank> ranks);
  static RankSet of(std::vector<Rank> ranks);
  // Reads what text() writes.
  static std::optional<RankSet> parse(std::string_view text);

  void add(Rank rank) { add(Range{rank, rank}); }
  void add(Range range);
  void add(const RankSet& other);

  bool empty() const { return ranges_.empty(); }
  std::size_t size() const;
  bool contains(Rank rank) const;
  bool overlaps(const RankSet& other) const;
  Rank first() const { return ranges_.front().first; }
  const std::vector<Range>& ranges() const { return ranges_; }
  std::vector<Rank> list() const;

  // Slurm's range form: "0-3,7".
  std::string text() const;
  // The same, cut after a few ranges: "0,2,4,6,... (500 in all)".
  std::string brief(std::size_t most_ranges = 6) const;

  auto operator<=>(const RankSet&) const = default;

 private:
  std::vector<Range> ranges_;
};

}  // namespace hangsight
