#include "report/scenes.h"

#include <fmt/core.h>

namespace hangsight::scenes {
namespace {

constexpr Rank ranks_per_node = 16;
constexpr ObjectId copy = 20;
constexpr ObjectId row = 21;

std::string node_of(Rank rank) { return fmt::format("n{:02}", rank / ranks_per_node + 1); }

std::vector<Frames> spinning_in(const std::string& call, const Frames& callers) {
  std::vector<Frames> samples;
  for (const Frame& leaf : {of_libc("sched_yield"), of_mpi("mca_btl_vader_poll")}) {
    Frames& frames = samples.emplace_back(below_main(31, callers));
    frames.insert(frames.end(), {of_probe(), of_mpi("P" + call), of_mpi("opal_progress"), leaf});
  }
  return samples;
}

void add_deadlocked_rank(Snapshot& snapshot, Rank rank) {
  const std::string call = rank == 1 ? "MPI_Bcast" : "MPI_Recv";
  const Frame caller = rank < 2 ? own("find_pivot", rank == 0 ? 412 : 440) : own("swap_rows", 96);
  MpiState& mpi = *add_rank(snapshot, spinning_in(call, {own("factorise", 207), caller}), call).mpi;
  mpi.objects.push_back({.id = copy, .parent = world_object, .made_by = "MPI_Comm_dup"});
  mpi.objects.push_back(
      {.id = row, .parent = copy, .made_by = "MPI_Comm_split", .collectives = rank == 1 ? 18U : 17U});
  mpi.ledger = {.created = 2, .peak = 2, .limit = 65532};
  mpi.recent = {{.call = "MPI_Allreduce", .on = world_object, .number = 211}};
  mpi.calls.front().operation =
      rank == 1 ? Operation{.call = call, .on = row, .number = 18, .root = 0}
                : Operation{.call = call, .on = copy, .from = Envelope{rank == 0 ? 1 : 0, 9976}};
}

Finding deadlock_finding(Rank size, const std::string& nodes) {
  RankSet rest;
  rest.add(RankSet::Range{2, size - 1});
  return {
      .kind = Kind::deadlock,
      .certainty = Certainty::confirmed,
      .culprits = {0, 1},
      .culprit_nodes = {"n01"},
      .summary = fmt::format("Ranks 0 and 1 wait for each other; {} more wait for them.", size - 2),
      .parties = {{{0}, "n01", "MPI_Recv(source=1, tag=9976) on #1", "find_pivot at lu.c:412", true, {1}},
                  {{1}, "n01", "MPI_Bcast(root=0), number 18 on #2", "find_pivot at lu.c:440", true, {0}},
                  {rest, nodes, "MPI_Recv(source=0, tag=9976) on #1", "swap_rows at lu.c:96", false, {0}}},
      .details = {"#1 = dup of MPI_COMM_WORLD, #2 = split of #1"},
      .user_advice = "Make ranks 0 and 1 call these in the same order.",
      .signature = "9f2c41d0"};
}

Incident cancelled_incident(Rank size) {
  const WallTime detected = std::chrono::sys_days{std::chrono::year{2026} / 12 / 25} + 3h + 12min + 38s;
  const std::string nodes = fmt::format("n[01-{}]", node_of(size - 1).substr(1));
  return {.id = 41,
          .key = "8123.0/1",
          .job = {.key = {8123},
                  .label = "8123",
                  .name = "lu-solve",
                  .user = "ada",
                  .partition = "batch",
                  .started = detected - 2h,
                  .ends = detected + 22h},
          .size = size,
          .nodes = nodes,
          .program = {.executable = "/home/ada/lu", .mpi = "Open MPI 4.1.4"},
          .state = IncidentState::closed,
          .finding = deadlock_finding(size, nodes),
          .detected = detected,
          .ended = detected + 2s,
          .quiet = 15min + 4s,
          .action = Action::cancel,
          .core_hours_saved = 1380};
}

}  // namespace

Frame own(const std::string& function, std::uint32_t line) {
  return {.function = function, .file = "/home/ada/lu.c", .line = line, .module = "/home/ada/lu"};
}
Frame of_mpi(const std::string& function) {
  return {.function = function, .module = "/usr/lib/libmpi.so.40"};
}
Frame of_libc(const std::string& function) { return {.function = function, .module = "/usr/lib/libc.so.6"}; }
Frame of_probe() { return {.function = "hangsight::wrap", .module = "/opt/lib/libhangsight_probe.so"}; }
Frame trampoline() { return {.module = "/usr/lib/libc.so.6", .signal = true}; }

Frames below_main(std::uint32_t line, const Frames& frames) {
  Frames all{
      {.function = "_start", .module = "/home/ada/lu"}, of_libc("__libc_start_main"), own("main", line)};
  all.insert(all.end(), frames.begin(), frames.end());
  return all;
}

StackId add_stack(Snapshot& snapshot, Frames frames) {
  snapshot.stacks.push_back({.frames = std::move(frames)});
  return static_cast<StackId>(snapshot.stacks.size() - 1);
}

Process& add_rank(Snapshot& snapshot, const std::vector<Frames>& samples, const std::string& call) {
  const Rank rank = snapshot.size++;
  Thread thread{.id = 1000 + rank, .name = "lu", .activity = Activity::running};
  for (const Frames& frames : samples) thread.samples.push_back(add_stack(snapshot, frames));
  MpiState mpi{.library = "Open MPI 4.1.4", .main_thread = thread.id, .objects = {{.id = world_object}}};
  if (!call.empty()) mpi.calls.push_back({.thread = thread.id, .operation = {.call = call}});
  snapshot.processes.push_back({.node = node_of(rank),
                                .pid = thread.id,
                                .rank = rank,
                                .executable = "/home/ada/lu",
                                .threads = {thread},
                                .mpi = std::move(mpi),
                                .mpi_quiet = 15min});
  return snapshot.processes.back();
}

Report deadlock(Rank size) {
  Report report{.incident = cancelled_incident(size),
                .recurrence = "Seen 3 times before, on other nodes each time: the cause is in the program."};
  for (Rank rank = 0; rank < size; ++rank) add_deadlocked_rank(report.snapshot, rank);
  report.snapshot.output_tail = "factorising panel 211\nfactorising panel 212\n";
  report.snapshot.nodes = {
      {.node = "n01", .memory_pressure = 1.5, .ports = {{.name = "mlx5_0/1", .state = "ACTIVE"}}}};
  return report;
}

Report all_different(Rank size) {
  Report report{.incident = cancelled_incident(size)};
  Finding& finding = report.incident.finding;
  finding.culprits = {size - 1};
  for (Rank rank = 0; rank < size; ++rank) {
    add_rank(report.snapshot, {below_main(31, {own(fmt::format("task_{}", rank), 7), of_probe()})},
             "MPI_Recv");
    report.snapshot.gaps.push_back({node_of(rank), rank, fmt::format("thread {} did not stop", rank)});
    report.snapshot.output_tail += fmt::format("line {}\n", rank);
    if (rank < 40) finding.parties.push_back({.ranks = {rank}, .nodes = node_of(rank), .doing = "MPI_Recv"});
  }
  return report;
}

Report deadlock_full_of(const std::string& text) {
  Report report = deadlock(4);
  Finding& finding = report.incident.finding;
  report.incident.job.name = report.incident.program.executable = report.snapshot.output_tail = text;
  finding.summary = finding.user_advice = finding.parties[0].doing = finding.parties[0].where = text;
  finding.details = finding.doubts = {text};
  report.snapshot.gaps = {{.node = "n01", .reason = text}};
  Process& process = add_rank(report.snapshot, {below_main(31, {own(text, 5)})});
  process.threads.front().name = process.executable = text;
  process.mpi->objects.push_back({.id = 99, .made_by = "MPI_Comm_dup", .name = text});
  return report;
}

}  // namespace hangsight::scenes
