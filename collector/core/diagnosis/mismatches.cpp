// Members that disagree about a collective.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/diagnosis/collectives.h"
#include "core/diagnosis/rules.h"
#include "core/text.h"

namespace hangsight::diagnosis {
namespace {

constexpr std::size_t most_camps_shown = 4;
constexpr std::uint64_t earlier_calls_shown = 3;

// Members that did the same.
struct Camp {
  Indices ranks;
  const Operation* operation = nullptr;
  std::string deed;  // "called MPI_Barrier"
};

// All but the largest camp; everybody in a tie. The camps must be sorted by rising size.
Indices minority_of(const std::vector<Camp>& camps) {
  const bool tie = camps.size() < 2 || camps.back().ranks.size() == camps[camps.size() - 2].ranks.size();
  Indices minority;
  for (const Camp& camp : std::span(camps).first(tie ? camps.size() : camps.size() - 1)) {
    minority.insert(minority.end(), camp.ranks.begin(), camp.ranks.end());
  }
  return sorted_once(minority);
}

std::string deed_of(const Operation& operation, Difference difference) {
  const std::string call = shortened(operation.call);
  if (difference == Difference::root) {
    return operation.root ? fmt::format("passed root {} to {}", *operation.root, call) : "";
  }
  if (difference == Difference::size) {
    return operation.bytes ? fmt::format("passed {} bytes to {}", grouped(*operation.bytes), call) : "";
  }
  return "called " + call;
}

std::vector<Camp> camps_at(const Scene& scene, const MeetingKey& key, Difference difference) {
  std::map<std::string, Camp> by_deed;
  for (Index index = 0; index < scene.world.size(); ++index) {
    const Operation* operation = part_in(scene.world[index], key);
    if (operation == nullptr) continue;
    const std::string deed = deed_of(*operation, difference);
    if (!deed.empty())
      by_deed.try_emplace(deed, Camp{{}, operation, deed}).first->second.ranks.push_back(index);
  }
  std::vector<Camp> camps;
  camps.reserve(by_deed.size());
  for (auto& [deed, camp] : by_deed) camps.push_back(std::move(camp));
  std::ranges::stable_sort(camps, {}, [](const Camp& camp) { return camp.ranks.size(); });
  return camps;
}

// "Rank 1: MPI_Allreduce (6), MPI_Allreduce (7), then MPI_Barrier, number 8 on MPI_COMM_WORLD."
std::string history_of(const Scene& scene, const Camp& camp) {
  const Operation& parting = *camp.operation;
  std::string earlier;
  for (std::uint64_t back = std::min(earlier_calls_shown, parting.number - 1); back > 0; --back) {
    if (const Operation* past =
            part_in(scene.world[camp.ranks.front()], {parting.on, parting.number - back})) {
      earlier += fmt::format("{} ({}), ", shortened(past->call), past->number);
    }
  }
  return fmt::format("{}: {}{}{}.", capitalized(scene.named(camp.ranks)), earlier,
                     earlier.empty() ? "" : "then ", describe(parting, scene.labels));
}

Verdict verdict_at(const Scene& scene, const MeetingKey& key, Difference difference) {
  const std::vector<Camp> camps = camps_at(scene, key, difference);
  Verdict verdict{.kind = Kind::collective_mismatch, .culprits = minority_of(camps)};
  const Camp& odd = camps.front();
  const std::string contrast =
      camps.size() == 1 ? " with send and receive counts that do not agree"
                        : fmt::format(", but {} {}", scene.named(camps.back().ranks), camps.back().deed);
  verdict.summary = fmt::format("At collective number {} on {}, {} {}{}.", key.second,
                                scene.labels.label(key.first), scene.named(odd.ranks), odd.deed, contrast);
  for (const Camp& camp : std::span(camps).first(std::min(camps.size() - 1, most_camps_shown - 1))) {
    verdict.details.push_back(history_of(scene, camp));
  }
  verdict.details.push_back(history_of(scene, camps.back()));
  return verdict;
}

// The members of an object, by whether they have entered a collective.
struct Attendance {
  Indices entered;
  Indices absent;
};

// Calls `judge` once for each object on which some rank waits for absent members, until it rules.
template <class Judge>
Ruling judge_attendance(const Scene& scene, Judge judge) {
  std::set<ObjectId> judged;
  for (const Index index : scene.waiting) {
    for (const Operation* operation : scene.waits[index].open) {
      if (!is_numbered(*operation) || !scene.groups.all_seen(operation->on)) continue;
      if (!judged.insert(operation->on).second) continue;
      Attendance attendance;
      for (const Seat& seat : scene.groups.seats(operation->on)) {
        (seat.view->collectives >= operation->number ? attendance.entered : attendance.absent)
            .push_back(seat.index);
      }
      if (attendance.entered.empty() || attendance.absent.empty()) continue;
      if (Ruling ruling = judge(*operation, attendance)) return ruling;
    }
  }
  return std::nullopt;
}

}  // namespace

Ruling collective_mismatch(const Scene& scene) {
  const std::map<MeetingKey, Meeting> meetings = meetings_of(scene);
  for (const auto& [key, meeting] : meetings) {
    if (!meeting.waiters.empty() && meeting.difference != Difference::none) {
      return verdict_at(scene, key, meeting.difference);
    }
  }
  // A wrong call or root can return on every member and leave stray messages that block a later collective.
  std::set<ObjectId> unexplained;
  for (const Index index : scene.matched) {
    for (const ThreadCall& call : scene.world[index].calls) {
      for (const Operation& operation : operations_of(call)) unexplained.insert(operation.on);
    }
  }
  for (const auto& [key, meeting] : meetings) {
    if (meeting.difference <= Difference::root && unexplained.contains(key.first)) {
      return verdict_at(scene, key, meeting.difference);
    }
  }
  return std::nullopt;
}

Indices gone_after_freeing(const Scene& scene) {
  const Indices gone = scene.world.where([](const RankState& rank) { return rank.gone; });
  if (gone.empty()) return {};
  for (const auto& [key, meeting] : meetings_of(scene)) {
    if (meeting.waiters.empty() || meeting.difference != Difference::call) continue;
    return scene.world.among(gone, [&, at = key](const RankState& rank) {
      const Operation* part = part_in(rank, at);
      return part != nullptr && part->call == "MPI_Comm_free";
    });
  }
  return {};
}

Ruling window_or_file_mismatch(const Scene& scene) {
  return judge_attendance(scene, [&](const Operation& operation, const Attendance& attendance) -> Ruling {
    const Membership& object = *scene.groups.seats(operation.on).front().view;
    const auto on_parent = [&](Index index) { return awaited_collective(scene.world[index], object.parent); };
    if (object.kind == ObjectKind::communicator || !std::ranges::all_of(attendance.absent, on_parent)) {
      return std::nullopt;
    }
    std::vector<Camp> camps{{attendance.absent, on_parent(attendance.absent.front())},
                            {attendance.entered, &operation}};
    if (camps[0].ranks.size() > camps[1].ranks.size()) std::swap(camps[0], camps[1]);
    return Verdict{
        .kind = Kind::collective_mismatch,
        .culprits = minority_of(camps),
        .summary = fmt::format("{} {}, but {} called {}.", scene.subject(camps[0].ranks, "called", "called"),
                               describe(*camps[0].operation, scene.labels), scene.named(camps[1].ranks),
                               describe(*camps[1].operation, scene.labels))};
  });
}

}  // namespace hangsight::diagnosis
