#include <gmock/gmock.h>

#include "render/tree_text.h"
#include "report/scenes.h"

namespace hangsight {
namespace {

using namespace scenes;
using testing::HasSubstr;
using testing::Not;

std::string brief(const Snapshot& snapshot, const RankSet& culprits = {}) {
  Sheet sheet({});
  write_brief_tree(sheet, folded_tree(snapshot, culprits));
  return sheet.text();
}

std::string whole(const Snapshot& snapshot) {
  Sheet sheet({});
  write_whole_tree(sheet, full_tree(snapshot, {}));
  return sheet.text();
}

Frames in_bcast(std::uint32_t line, const Frames& inside = {}) {
  Frames frames = below_main(line, {of_probe(), of_mpi("PMPI_Bcast")});
  frames.insert(frames.end(), inside.begin(), inside.end());
  return frames;
}

void add_thread(Snapshot& snapshot, Tid id, const Frames& frames) {
  Frames all{of_libc("__clone3"), of_libc("start_thread")};
  all.insert(all.end(), frames.begin(), frames.end());
  snapshot.processes.back().threads.push_back(
      {.id = id, .name = "worker", .samples = {add_stack(snapshot, all)}});
}

TEST(StackTree, MergesRanksAndForksWhereTheyPart) {
  EXPECT_EQ(brief(deadlock().snapshot, {0, 1}),
            "  [0-63] main (lu.c:31) > factorise (lu.c:207)\n"
            "  |- [0] find_pivot (lu.c:412) > MPI_Recv {changing below opal_progress}\n"
            "  |- [1] find_pivot (lu.c:440) > MPI_Bcast {changing below opal_progress}\n"
            "  '- [2-63] swap_rows (lu.c:96) > MPI_Recv {changing below opal_progress}\n");
}

TEST(StackTree, TheRankAtAnotherLineStandsApartAndACulpritComesFirst) {
  Snapshot snapshot;
  for (Rank rank = 0; rank < 256; ++rank) add_rank(snapshot, {in_bcast(rank == 255 ? 12 : 10)}, "MPI_Bcast");
  EXPECT_EQ(brief(snapshot, {255}),
            "  [255] main (lu.c:12) > MPI_Bcast\n  [0-254] main (lu.c:10) > MPI_Bcast\n");
}

TEST(StackTree, WhatChangesBetweenSamplesIsSetApart) {
  Snapshot snapshot;
  add_rank(snapshot, {below_main(9, {own("solve", 20)}), below_main(9, {own("solve", 22)})});
  add_rank(snapshot, {below_main(11, {own("solve", 20)}), below_main(11, {own("solve", 20)})});
  EXPECT_EQ(
      brief(snapshot),
      "  [0] main (lu.c:9) > {changing} > solve (lu.c:20,22)\n  [1] main (lu.c:11) > solve (lu.c:20)\n");
}

TEST(StackTree, InnerFramesShowOnlyWhereTheyAreWhatDiffers) {
  const auto with_last_rank_in = [](const std::string& function, const std::string& leaf) {
    Snapshot snapshot;
    for (Rank rank = 0; rank < 3; ++rank) {
      const Frames frames =
          in_bcast(10, {of_mpi("bcast_intra"), of_mpi(rank == 2 ? function : "wait_all"),
                        of_mpi("opal_progress"), of_libc(rank == 2 ? leaf : "sched_yield")});
      add_rank(snapshot, {frames, frames}, "MPI_Bcast");
    }
    return brief(snapshot, {2});
  };
  EXPECT_EQ(with_last_rank_in("rdma_get", "sched_yield"),
            "  [0-2] main (lu.c:10) > MPI_Bcast\n  |- [2] rdma_get\n  '- [0-1] wait_all\n");
  EXPECT_EQ(with_last_rank_in("wait_all", "poll"), "  [0-2] main (lu.c:10) > MPI_Bcast\n");
}

TEST(StackTree, TheProgramsCodeInsideMpiAlwaysShows) {
  Snapshot snapshot;
  add_rank(
      snapshot,
      {in_bcast(10, {of_libc("memcpy"), trampoline(), own("await_page", 3), of_libc("__GI_sched_yield")})},
      "MPI_Bcast");
  add_rank(snapshot, {in_bcast(11, {of_mpi("ompi_op_reduce"), own("my_sum", 5)})}, "MPI_Bcast");
  EXPECT_EQ(brief(snapshot),
            "  [0] main (lu.c:10) > MPI_Bcast > {signal handler} > await_page (lu.c:3) > sched_yield\n"
            "  [1] main (lu.c:11) > MPI_Bcast > my_sum (lu.c:5)\n");
}

TEST(StackTree, TheRecordedCallStandsForTheProbesFrames) {
  Snapshot snapshot;
  add_rank(snapshot, {below_main(10, {of_probe(), of_mpi("ompi_coll_tuned_barrier")})}, "MPI_Barrier");
  EXPECT_EQ(brief(snapshot), "  [0] main (lu.c:10) > MPI_Barrier\n");
  EXPECT_THAT(whole(snapshot),
              AllOf(HasSubstr("ompi_coll_tuned_barrier"), HasSubstr("_start"), Not(HasSubstr("hangsight"))));
}

TEST(StackTree, ARankThatProgressesIsNamedByItsFrames) {
  Snapshot snapshot;
  add_rank(snapshot, {in_bcast(10)}, "MPI_Allreduce").mpi_quiet = 0s;
  EXPECT_EQ(brief(snapshot), "  [0] main (lu.c:10) > MPI_Bcast\n");
}

TEST(StackTree, AStaticMpiWithNoProbeIsReadFromNames) {
  Snapshot snapshot;
  add_rank(snapshot, {below_main(10, {own("PMPI_Bcast", 1), own("MPIR_Bcast", 2), own("poll_shm", 3)})})
      .mpi.reset();
  EXPECT_EQ(brief(snapshot), "  [0] main (lu.c:10) > MPI_Bcast\n");
}

TEST(StackTree, AStrippedProgramShowsModuleAndOffset) {
  Snapshot snapshot;
  add_rank(snapshot, {{{.module = "/bin/cp2k", .offset = 0x10},
                       of_libc("__libc_start_main"),
                       of_libc(""),
                       {.module = "/bin/cp2k", .offset = 0x1a2b},
                       of_libc("pause")}});
  EXPECT_EQ(brief(snapshot), "  [0] cp2k+0x1a2b > pause\n");
}

TEST(StackTree, PythonFramesReplaceTheInterpreters) {
  Snapshot snapshot;
  const Frames native{of_libc("__libc_start_main"),
                      {.function = "_PyEval_EvalFrameDefault", .module = "/usr/bin/python3.11"},
                      of_probe(),
                      of_mpi("PMPI_Recv")};
  const StackId python =
      add_stack(snapshot, {{.function = "exchange", .file = "halo.py", .line = 7, .module = "python"}});
  add_rank(snapshot, {native}, "MPI_Recv").threads.front().python = python;
  EXPECT_EQ(brief(snapshot), "  [0] exchange (halo.py:7) > MPI_Recv\n");
}

TEST(StackTree, OnlyThreadsThatTakePartShowAtFirst) {
  Snapshot snapshot;
  add_rank(snapshot, {below_main(10, {of_libc("___pthread_mutex_lock"), of_libc("futex_wait")})})
      .mpi->init_threads = {2};
  add_thread(snapshot, 2, {{.function = "transport_loop", .module = "/opt/libvendor.so"}});
  add_thread(snapshot, 3, {of_libc("idle_pool")});
  add_thread(snapshot, 4, {own("lock_both", 13), of_libc("pthread_mutex_lock")});
  EXPECT_EQ(brief(snapshot, {0}),
            "  [0] main (lu.c:10) > pthread_mutex_lock\n"
            "  [0] {another thread} > lock_both (lu.c:13) > pthread_mutex_lock\n");
  EXPECT_THAT(whole(snapshot),
              AllOf(HasSubstr("transport_loop"), HasSubstr("idle_pool"), HasSubstr("futex_wait")));
}

TEST(StackTree, AChildShowsWhenItsRankWaitsForIt) {
  Snapshot snapshot;
  add_rank(snapshot, {below_main(10, {of_libc("wait4")})});
  Process& child = add_rank(snapshot, {below_main(77, {})});
  child.rank = 0;
  child.principal = false;
  child.executable = "/bin/gzip";
  EXPECT_THAT(brief(snapshot), Not(HasSubstr("gzip")));
  snapshot.processes.front().threads.front().activity = Activity::child;
  EXPECT_THAT(brief(snapshot), HasSubstr("[0] {process gzip} > main (lu.c:77)"));
}

TEST(StackTree, DeadRanksShowWhereTheyFailed) {
  Snapshot snapshot;
  for (Rank rank = 0; rank < 3; ++rank) {
    Process& process = add_rank(snapshot, {}, rank == 0 ? "MPI_Finalize" : "");
    process.threads.clear();
    process.death = Death{};
  }
  const Frames crash = below_main(18, {of_probe(), of_mpi("ompi_attr_delete_all"), own("release_cache", 7)});
  snapshot.processes[0].mpi->fatal_signal = {
      .number = 11, .thread = 1000, .stack = add_stack(snapshot, crash)};
  snapshot.processes[1].mpi->error = {.operation = {.call = "MPI_Allreduce"},
                                      .error_class = "MPI_ERR_COMM",
                                      .stack = add_stack(snapshot, below_main(20, {own("sum_density", 4)}))};
  EXPECT_EQ(brief(snapshot, {0, 1}),
            "  [0] main (lu.c:18) > MPI_Finalize > release_cache (lu.c:7) > {SIGSEGV}\n"
            "  [1] main (lu.c:20) > sum_density (lu.c:4) > MPI_Allreduce > {MPI_ERR_COMM}\n"
            "  [2] {ended, no stack}\n");
}

TEST(StackTree, StacksThatAreMissingOrCutSaySo) {
  Snapshot snapshot;
  Thread& thread = add_rank(snapshot, {}, "MPI_Recv").threads.front();
  thread.samples = {4'000'000'000};
  thread.python = 77;
  add_rank(snapshot, {{own("inner", 2)}});
  snapshot.stacks.back().cut_short = true;
  EXPECT_EQ(brief(snapshot), "  [0] MPI_Recv > {no stack}\n  [1] {outer frames missing} > inner (lu.c:2)\n");
}

TEST(StackTree, RecursionTakesOnePlace) {
  Snapshot snapshot;
  add_rank(snapshot, {below_main(10, Frames(500, own("descend", 4)))});
  EXPECT_EQ(brief(snapshot), "  [0] main (lu.c:10) > descend (lu.c:4) {500 deep}\n");
}

TEST(StackTree, DeepStacksAreCutButForTheCulprits) {
  Frames deep;
  for (std::uint32_t level = 0; level < 30; ++level)
    deep.push_back(own("level" + std::to_string(level), level + 1));
  Snapshot snapshot;
  add_rank(snapshot, {below_main(10, deep)});
  EXPECT_THAT(brief(snapshot),
              AllOf(HasSubstr("{24 more frames}"), HasSubstr("level29"), Not(HasSubstr("level15"))));
  EXPECT_THAT(brief(snapshot, {0}), AllOf(HasSubstr("level15 (lu.c:16)"), Not(HasSubstr("more frames"))));
}

}  // namespace
}  // namespace hangsight
