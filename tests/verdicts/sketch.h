// Builds snapshots in a few words. A new sketch is a world whose ranks have all been outside MPI, computing
// in silence, for longer than the timeout.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "core/diagnose.h"

namespace hangsight::sketch {

inline constexpr Duration timeout = 10s;
inline constexpr std::optional<std::int32_t> any;
inline constexpr Tid main_tid = 100;

inline Operation recv(std::optional<Rank> source, std::int32_t tag, ObjectId on = world_object) {
  return {.call = "MPI_Recv", .pattern = Pattern::message, .on = on, .from = Envelope{source, tag}};
}

inline Operation send(Rank dest, std::int32_t tag, ObjectId on = world_object, std::int64_t bytes = 1 << 20) {
  return {
      .call = "MPI_Send", .pattern = Pattern::message, .on = on, .to = Envelope{dest, tag}, .bytes = bytes};
}

inline Operation collective(std::string call, std::uint64_t number = 1, ObjectId on = world_object) {
  return {.call = std::move(call), .pattern = Pattern::collective, .on = on, .number = number};
}

inline Operation barrier(std::uint64_t number = 1, ObjectId on = world_object) {
  return collective("MPI_Barrier", number, on);
}

inline Operation bcast(Rank root, std::uint64_t number = 1, std::int64_t count = 100,
                       ObjectId on = world_object) {
  Operation operation = collective("MPI_Bcast", number, on);
  operation.root = root;
  operation.count = count;
  operation.bytes = 8 * count;
  return operation;
}

inline Operation as(std::string call, Operation operation, std::optional<Pattern> pattern = {}) {
  operation.call = std::move(call);
  operation.pattern = pattern.value_or(operation.pattern);
  return operation;
}

inline Frame user(std::string function, std::uint32_t line = 8) {
  return {.function = std::move(function), .file = "/src/app.c", .line = line, .module = "/bin/app"};
}

inline const Frame probe_frame{.function = "wrapper", .module = "/lib/libhangsight_probe.so"};
inline const Frame mpi_frame{.function = "opal_progress", .module = "/lib/libopen-pal.so.40"};
inline const Frame signal_frame{.function = "__restore_rt", .module = "/lib/libc.so.6", .signal = true};

class Sketch {
 public:
  explicit Sketch(Rank size) {
    snapshot = {.timeout = timeout, .quiet = timeout, .size = size, .parallel = true};
    const StackId working = stack({user("main"), user("work")});
    in_mpi_ = stack({user("main"), user("exchange"), probe_frame, mpi_frame});
    snapshot.processes.reserve(static_cast<std::size_t>(size));
    for (Rank rank = 0; rank < size; ++rank) {
      snapshot.processes.push_back(
          {.node = "n" + std::to_string(1 + rank / 2),
           .rank = rank,
           .executable = "/bin/app",
           .threads = {{.id = main_tid, .activity = Activity::running, .samples = {working}}},
           .mpi = MpiState{.main_thread = main_tid,
                           .objects = {{.id = world_object, .size = size, .rank = rank}}},
           .probe_loaded = true,
           .traffic = Traffic::still,
           .mpi_quiet = timeout,
           .io_quiet = timeout,
           .computes = true});
    }
  }

  Snapshot snapshot;

  Process& operator[](Rank rank) { return snapshot.processes.at(static_cast<std::size_t>(rank)); }
  MpiState& mpi(Rank rank) { return *(*this)[rank].mpi; }
  Thread& thread(Rank rank) { return (*this)[rank].threads.at(0); }
  Finding finding() const { return diagnose(snapshot); }

  StackId stack(std::vector<Frame> frames) {
    snapshot.stacks.push_back({std::move(frames)});
    return static_cast<StackId>(snapshot.stacks.size() - 1);
  }

  void make(Membership object, const std::vector<Rank>& members) {
    object.size = static_cast<std::int32_t>(members.size());
    for (const Rank member : members) {
      mpi(member).objects.push_back(object);
      ++object.rank;
    }
  }

  // Counts an operation from its start, as the probe does.
  void start(Rank rank, const Operation& operation) {
    if (operation.to && operation.pattern == Pattern::message) {
      ++channel(rank, operation.on, *operation.to->peer, *operation.to->tag).sent;
    }
    for (Membership& object : mpi(rank).objects) {
      if (object.id == operation.on && operation.number > 0) object.collectives = operation.number;
    }
  }

  void did(Rank rank, const Operation& operation) {
    start(rank, operation);
    if (operation.from) ++channel(rank, operation.on, *operation.from->peer, *operation.from->tag).received;
    mpi(rank).recent.push_back(operation);
  }

  void in(const RankSet& ranks, const Operation& operation) {
    for (const Rank rank : ranks.list()) {
      start(rank, operation);
      enter(rank, {.operation = operation});
      if (operation.pattern == Pattern::finalize) mpi(rank).phase = Phase::finalizing;
      if (operation.pattern == Pattern::init) mpi(rank).phase = Phase::initializing;
    }
  }

  void waits(Rank rank, Pattern how, const std::vector<Operation>& requests) {
    for (const Operation& request : requests) {
      start(rank, request);
      mpi(rank).pending.push_back(request);
    }
    enter(rank,
          {.operation = {.call = how == Pattern::all_of ? "MPI_Waitall" : "MPI_Waitany", .pattern = how},
           .requests = requests});
  }

  void sleeps(Rank rank, Activity activity) {
    thread(rank).activity = activity;
    (*this)[rank].computes = false;
  }

  void dies(const RankSet& ranks, Duration at = {}, std::optional<std::int32_t> status = {}) {
    for (const Rank rank : ranks.list()) {
      (*this)[rank].death = Death{.at = WallTime(at), .status = status};
      (*this)[rank].threads.clear();
    }
  }

  Channel& channel(Rank rank, ObjectId on, std::int32_t peer, std::int32_t tag) {
    for (Channel& known : mpi(rank).channels) {
      if (known.on == on && known.peer == peer && known.tag == tag) return known;
    }
    return mpi(rank).channels.emplace_back(Channel{.on = on, .peer = peer, .tag = tag});
  }

 private:
  void enter(Rank rank, ThreadCall call) {
    call.thread = main_tid;
    mpi(rank).calls = {std::move(call)};
    thread(rank).samples = {in_mpi_};
  }

  StackId in_mpi_ = 0;
};

inline const Operation finalize{.call = "MPI_Finalize", .pattern = Pattern::finalize};

// "deadlock 0-1 confirmed", or "none".
inline std::string gist(const Finding& finding) {
  if (finding.kind == Kind::none) return "none";
  return std::string(name_of(finding.kind)) + " " +
         (finding.culprits.empty() ? "nobody" : finding.culprits.text()) + " " +
         std::string(name_of(finding.certainty));
}

inline std::string gist(const Sketch& job) { return gist(job.finding()); }

// All that a report prints of a finding.
inline std::string text(const Finding& finding) {
  std::string all = finding.summary + "\n";
  for (const Party& party : finding.parties)
    all += party.ranks.brief() + " " + party.doing + " | " + party.where + "\n";
  for (const std::string& line : finding.details) all += line + "\n";
  for (const std::string& line : finding.doubts) all += line + "\n";
  return all;
}

// The report itself if it lacks the words, so that a failing test shows it.
inline std::string lacks(const Sketch& job, const std::vector<std::string>& phrases) {
  const std::string report = text(job.finding());
  for (const std::string& phrase : phrases) {
    if (report.find(phrase) == std::string::npos)
      return std::string(phrase).append(" is not in:\n").append(report);
  }
  return "";
}

}  // namespace hangsight::sketch
