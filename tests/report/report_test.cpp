#include "render/report.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <cstdlib>

#include "core/text.h"
#include "render/graphs.h"
#include "render/phrases.h"
#include "render/terminal.h"
#include "report/scenes.h"

namespace hangsight {
namespace {

using namespace scenes;
using testing::HasSubstr;
using testing::Not;

const Depth everything{{}, true, true, true, true, true, true, true};

TEST(Tame, KeepsTextAndEscapesWhatATerminalWouldObey) {
  EXPECT_EQ(tame("<b>é 日本 🙂</b>"), "<b>é 日本 🙂</b>");
  EXPECT_EQ(tame("a\x1b[2J\n\x7f"), R"(a\x1b[2J\x0a\x7f)");
  EXPECT_EQ(tame("\xc2\x9b"), R"(\xc2\x9b)");
}

TEST(Tame, EscapesWhatIsNotUtf8) {
  EXPECT_EQ(tame("\xff \xc0\xaf \xed\xa0\x80 \xe6\x97"), R"(\xff \xc0\xaf \xed\xa0\x80 \xe6\x97)");
}

TEST(CutTo, CountsCharactersAndNotBytes) {
  EXPECT_EQ(cut_to("ééééé", 5), "ééééé");
  EXPECT_EQ(cut_to("éééééé", 5), "éé...");
  EXPECT_EQ(cut_to("abcdef", 2), "..");
}

TEST(Report, PutsTheVerdictFirst) {
  setenv("TZ", "UTC", 1);
  EXPECT_EQ(report_text(deadlock()),
            R"(Incident 41  job 8123 (lu-solve, ada)  64 ranks on n[01-04]  cancelled 2026-12-25T03:12:40

DEADLOCK, confirmed. Ranks 0 and 1 wait for each other; 62 more wait for them.
No progress for 00:15:04. The job was cancelled. That saved up to 1,380 core-hours.

  rank 0 on n01            MPI_Recv(source=1, tag=9976) on #1   find_pivot at lu.c:412
  rank 1 on n01            MPI_Bcast(root=0), number 18 on #2   find_pivot at lu.c:440
  ranks 2-63 on n[01-04]   MPI_Recv(source=0, tag=9976) on #1   swap_rows at lu.c:96

  #1 = dup of MPI_COMM_WORLD, #2 = split of #1

Stacks
  [0-63] main (lu.c:31) > factorise (lu.c:207)
  |- [0] find_pivot (lu.c:412) > MPI_Recv {changing below opal_progress}
  |- [1] find_pivot (lu.c:440) > MPI_Bcast {changing below opal_progress}
  '- [2-63] swap_rows (lu.c:96) > MPI_Recv {changing below opal_progress}

Last output
  | factorising panel 211
  | factorising panel 212

Seen 3 times before, on other nodes each time: the cause is in the program.
Next: Make ranks 0 and 1 call these in the same order.
)");
}

TEST(Report, FitsAScreenWhenEveryRankDiffersAndKeepsTheCulprit) {
  const std::string text = report_text(all_different(10'000));
  EXPECT_LE(std::ranges::count(text, '\n'), 50);
  EXPECT_THAT(text, AllOf(HasSubstr("[9999] task_9999 (lu.c:7) > MPI_Recv"),
                          HasSubstr("9,995 more stacks (--stacks)"), HasSubstr("more ranks (--ranks"),
                          HasSubstr("| line 9999"), HasSubstr("--output")));
}

TEST(Report, SaysWhatWasDoneOrWouldHaveBeen) {
  Incident incident = deadlock(4).incident;
  incident.reason = "it has used its 2 requeues";
  EXPECT_THAT(outcome_of(incident), HasSubstr("The job was cancelled: it has used its 2 requeues."));
  incident.action = Action::none;
  incident.would_have = Action::requeue;
  incident.reason = "the job asked for reports only";
  EXPECT_EQ(outcome_of(incident),
            "No progress for 00:15:04. Nothing was done: the job asked for reports only. "
            "With --hangsight=auto, Hangsight would requeue the job.");
  incident.state = IncidentState::recovered;
  EXPECT_THAT(outcome_of(incident), HasSubstr("recovered by itself"));
}

TEST(Report, AHealthySnapshotClaimsNoStall) {
  Report report = deadlock(4);
  report.incident = {.trigger = Trigger::manual, .quiet = 2s};
  EXPECT_THAT(report_text(report), AllOf(HasSubstr("NO STALL."), HasSubstr("main"),
                                         Not(HasSubstr("suspected")), Not(HasSubstr("No progress"))));
}

TEST(Report, ARepeatedLineDoesNotPushOutEarlierOutput) {
  Report report = deadlock(4);
  report.snapshot.output_tail = "cannot open settings.in\n10%\r20%\r\n";
  for (int i = 0; i < 50; ++i) report.snapshot.output_tail += "alive\n";
  EXPECT_THAT(report_text(report),
              HasSubstr("  | cannot open settings.in\n  | 20%\n  | alive  (50 times)\n"));
}

TEST(Report, AfterAFailureTheLauncherDoesNotPushOutTheProgramsLastWords) {
  Report report = deadlock(4);
  const std::string rule = std::string(74, '-') + "\n";
  report.snapshot.output_tail = "step 9\n  what():  no mesh\n[n2:02913] Signal: Aborted (6)\n\n" + rule +
                                "mpirun noticed that\n" + rule + "srun: error: n2: task 2: Aborted\n";
  EXPECT_THAT(report_text(report), HasSubstr("srun: error"));
  report.incident.finding.failure = true;
  EXPECT_THAT(report_text(report), HasSubstr("--output)\n  | step 9\n  |   what():  no mesh\n\n"));
}

TEST(Report, GapsWithOneReasonShareALine) {
  Report report = deadlock(4);
  report.snapshot.gaps = {
      {"n01", 2, "traced by pid 991"}, {"n02", 3, "traced by pid 991"}, {"n03", {}, "no answer"}};
  EXPECT_THAT(report_text(report),
              HasSubstr("Could not be read\n  n03: no answer\n  ranks 2-3 on n[01-02]: traced by pid 991\n"));
}

TEST(Report, KeepsWithinANarrowTerminal) {
  const std::string text = report_text(deadlock(), {.width = 76});
  for (const std::string_view line : split(text, '\n')) EXPECT_LE(line.size(), 76) << line;
  EXPECT_THAT(text, HasSubstr("find_pivot at lu.c:412"));
}

TEST(Report, HasEscapesOnlyOfItsOwnAndOnlyInColour) {
  const Report report = deadlock_full_of("<b>\x1b[2J\xff end");
  EXPECT_THAT(report_text(report, {}, everything),
              AllOf(HasSubstr(R"(<b>\x1b[2J\xff end)"), Not(HasSubstr("\x1b")), Not(HasSubstr("\xff"))));
  EXPECT_THAT(report_text(report, {.colour = true}, everything),
              AllOf(HasSubstr("\x1b[1;31mDEADLOCK"), Not(HasSubstr("\x1b[2J"))));
}

TEST(Report, SectionsGoDeeper) {
  const std::string plain = report_text(deadlock());
  const std::string deep = report_text(deadlock(), {}, everything);
  for (const char* fact :
       {"rank 17 on n02, pid 1017", "mca_btl_vader_poll", "17 by ranks 0,2-63; 18 by rank 1",
        "2 live, peak 2, limit 65,532", "in MPI_Recv(source=1, tag=9976)",
        "MPI_Allreduce, number 211 on MPI_COMM_WORLD", "port mlx5_0/1 is ACTIVE"}) {
    EXPECT_THAT(deep, HasSubstr(fact));
    EXPECT_THAT(plain, Not(HasSubstr(fact)));
  }
}

TEST(Report, SectionsKeepToTheChosenRanks) {
  Depth depth = everything;
  depth.only = {17};
  EXPECT_THAT(report_text(deadlock(), {}, depth),
              AllOf(HasSubstr("pid 1017"), HasSubstr("[17] _start"), Not(HasSubstr("pid 1018")),
                    Not(HasSubstr("find_pivot (lu.c")), Not(HasSubstr("mlx5_0"))));
}

TEST(FoldedStacks, CountSamplesAndKeepTheSeparatorOutOfNames) {
  EXPECT_THAT(
      folded_stacks(deadlock().snapshot),
      HasSubstr(
          "\n_start;__libc_start_main;main;factorise;swap_rows;MPI_Recv;opal_progress;sched_yield 62\n"));
  EXPECT_EQ(folded_stacks(deadlock_full_of("a;b\nc").snapshot, RankSet{4}),
            "_start;__libc_start_main;main;a:b\\x0ac 1\n");
}

TEST(WaitGraph, HasAnEdgeForEachWaitThatExists) {
  Incident incident = deadlock().incident;
  incident.finding.parties[2].waits_for.push_back(99);
  EXPECT_THAT(wait_graph_dot(incident), AllOf(HasSubstr("party0 -> party1;"), HasSubstr("party1 -> party0;"),
                                              HasSubstr("party2 -> party0;"), Not(HasSubstr("party99"))));
}

}  // namespace
}  // namespace hangsight
