#include "samples.h"

namespace hangsight::samples {
namespace {

constexpr ObjectId copy_of_world = 0xfedcba9876543210;

Frame frame(const char* function, std::uint32_t line) {
  return {.function = function,
          .file = "/home/ada/src/lu.c",
          .line = line,
          .module = "/home/ada/bin/lu",
          .offset = 0x1000 + line,
          .build_id = "ab12"};
}

MpiState mpi_state(Rank rank) {
  const Operation receive{.call = "MPI_Recv",
                          .pattern = Pattern::message,
                          .on = copy_of_world,
                          .from = Envelope{1 - rank, 9976},
                          .count = 4};
  return {.library = "Open MPI 4.1.4",
          .main_thread = 100 + rank,
          .progress = 17,
          .calls = {{.thread = 100 + rank, .operation = receive}},
          .recent = {{.call = "MPI_Bcast", .pattern = Pattern::collective, .on = world_object, .number = 3}},
          .objects = {{.id = world_object, .size = 2, .rank = rank, .collectives = 3},
                      {.id = copy_of_world,
                       .parent = world_object,
                       .made_by = "MPI_Comm_dup",
                       .name = "rows",
                       .size = 2,
                       .rank = rank,
                       .remote_size = 1,
                       .side = 1}},
          .channels = {{.on = world_object, .peer = 1 - rank, .tag = 1, .sent = 2, .received = 2}},
          .ledger = {.created = 1, .peak = 1, .sites = {{.call = "MPI_Comm_dup", .stack = 2, .created = 1}}}};
}

Process process(Rank rank) {
  const Thread reader{.id = 200 + rank,
                      .name = "reader",
                      .activity = Activity::io,
                      .system_call = "read",
                      .file = BlockedFile{.descriptor = 3,
                                          .path = "/scratch/ada/my data/in.dat",
                                          .mount = "/scratch (nfs4 from fs1:/export)"}};
  const Thread first{.id = 100 + rank,
                     .name = "lu",
                     .activity = Activity::running,
                     .samples = {static_cast<StackId>(rank), 2}};
  return {.node = rank == 0 ? "n01" : "n02",
          .pid = 100 + rank,
          .rank = rank,
          .executable = "/home/ada/bin/lu",
          .threads = {first, reader},
          .mpi = mpi_state(rank),
          .probe_loaded = true,
          .mpi_quiet = 15min};
}

}  // namespace

Incident incident(std::uint32_t job) {
  const std::string label = std::to_string(job);
  const WallTime detected = new_year + job * 1h;
  return {.key = "stall of " + label,
          .job = {.key = {job, 0},
                  .label = label,
                  .name = "lu-solve",
                  .uid = ada,
                  .user = "ada",
                  .account = "physics",
                  .partition = "batch",
                  .qos = "normal",
                  .nodes = "n[01-02]",
                  .cpus = 2,
                  .started = detected - 1h,
                  .ends = detected + 5h,
                  .batch = false,
                  .mail_to = "ada@example.org"},
          .world = label + ".0",
          .size = 2,
          .nodes = "n[01-02]",
          .program = {"/home/ada/bin/lu", "ab12", "Open MPI 4.1.4", "srun"},
          .state = IncidentState::closed,
          .finding = {.kind = Kind::deadlock,
                      .certainty = Certainty::confirmed,
                      .culprits = {0, 1},
                      .culprit_nodes = {"n02", "n01"},
                      .waiting = {0, 1},
                      .summary = "Ranks 0 and 1 on n[01-02] wait for each other.",
                      .parties = {{.ranks = {0}, .nodes = "n01", .doing = "MPI_Recv", .culprit = true}},
                      .details = {"rank 1 on n02 reads /scratch/ada/my data/in.dat",
                                  "on /scratch (nfs4 from fs1:/export)"},
                      .signature = "9f2c41d0"},
          .detected = detected,
          .ended = detected + 2s,
          .quiet = 15min,
          .intended = Action::cancel,
          .action = Action::cancel,
          .reason = "it is confirmed",
          .core_hours_lost = 0.5,
          .core_hours_saved = 10};
}

Snapshot snapshot() {
  Frame inlined = frame("pivot", 40);
  inlined.inlined = true;
  const Process wrapper{.node = "n02", .pid = 99, .rank = 1, .principal = false, .death = Death{new_year, 9}};
  return {.timeout = 15min,
          .quiet = 16min,
          .size = 2,
          .parallel = true,
          .launcher = "srun",
          .processes = {process(0), process(1), wrapper},
          .stacks = {{.frames = {frame("main", 10), frame("solve", 20), inlined}},
                     {.frames = {frame("main", 10), frame("solve", 21)}},
                     {.frames = {frame("main", 10), frame("solve", 21)}, .cut_short = true}},
          .nodes = {{.node = "n01", .memory_pressure = 0.25, .ports = {{.name = "mlx5_0/1"}}}},
          .gaps = {{"n02", 1, "traced by pid 991"}, {"n01", std::nullopt, "no answer"}},
          .remarks = {"a remark"},
          .output_tail = "secret result\n"};
}

Run run_of(const Incident& incident) {
  return {incident.job.key, incident.world,   incident.job.uid,
          incident.nodes,   incident.program, incident.detected};
}

}  // namespace hangsight::samples
