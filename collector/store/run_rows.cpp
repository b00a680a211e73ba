#include "store/run_rows.h"

#include "core/text.h"
#include "store/tallies.h"

namespace hangsight {
namespace {

// A server that restarts may see a world end twice, a little apart. Further apart, Slurm has reused the
// number.
constexpr Duration same_run_within = 24h;

bool is_stored(Db& db, const Run& run) {
  return db
      .first<bool>(R"(SELECT 1 FROM run WHERE job_number = ? AND world = ? AND ended BETWEEN ? AND ?
                      AND restart = ? AND uid = ?)",
                   run.job.number, run.world, run.ended - same_run_within, run.ended + same_run_within,
                   run.job.restart, run.uid)
      .has_value();
}

}  // namespace

void write_run(Db& db, const Run& run) {
  if (is_stored(db, run)) return;
  const Program& program = run.program;
  db.run(
      R"(INSERT INTO run (job_number, restart, world, uid, nodes, executable, program, build_id, mpi, launcher,
                             ended) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?))",
      run.job.number, run.job.restart, run.world, run.uid, run.nodes, program.executable,
      base_name(program.executable), program.build_id, program.mpi, program.launcher, run.ended);
  tally(db, run, Change::added);
}

void erase_run(Db& db, std::int64_t row) {
  Run run;
  if (Rows stored = db.query("SELECT uid, nodes, executable, mpi, ended FROM run WHERE id = ?", row);
      stored.next()) {
    stored.take_into(run.uid, run.nodes, run.program.executable, run.program.mpi, run.ended);
    tally(db, run, Change::removed);
  }
  db.run("DELETE FROM run WHERE id = ?", row);
}

}  // namespace hangsight
