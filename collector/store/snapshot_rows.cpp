#include "store/snapshot_rows.h"

#include <fmt/core.h>

#include <utility>

#include "store/layout.h"
#include "store/stack_rows.h"

namespace hangsight {
namespace {

const Layout<Snapshot> snapshot_layout{{HANGSIGHT_COLUMN("output_tail", output_tail)}};

const Layout<Process> process_layout{{
    HANGSIGHT_COLUMN("rank", rank),
    HANGSIGHT_COLUMN("node", node),
    HANGSIGHT_COLUMN("pid", pid),
    HANGSIGHT_COLUMN("principal", principal),
    HANGSIGHT_COLUMN("executable", executable),
}};

const Layout<Thread> thread_layout{{
    HANGSIGHT_COLUMN("tid", id),
    HANGSIGHT_COLUMN("name", name),
    HANGSIGHT_COLUMN("activity", activity),
    HANGSIGHT_COLUMN("system_call", system_call),
}};

const Layout<Membership> membership_layout{{
    HANGSIGHT_COLUMN("object", id),
    HANGSIGHT_COLUMN("kind", kind),
    HANGSIGHT_COLUMN("parent", parent),
    HANGSIGHT_COLUMN("made_by", made_by),
    HANGSIGHT_COLUMN("name", name),
    HANGSIGHT_COLUMN("size", size),
    HANGSIGHT_COLUMN("rank", rank),
    HANGSIGHT_COLUMN("collectives", collectives),
    HANGSIGHT_COLUMN("freed", freed),
}};

void write_processes(Db& db, IncidentId incident, const std::vector<Process>& processes,
                     const RankSet& culprits) {
  Inserter process_rows(db, "process");
  Inserter thread_rows(db, "thread");
  Inserter membership_rows(db, "membership");
  std::int64_t position = 0;
  for (Process process : processes) {
    std::int64_t next = 0;
    for (Thread& thread : std::exchange(process.threads, {})) {
      const SqlValue stack = thread.samples.empty() ? SqlValue{} : to_sql(thread.samples.front());
      NamedValues place{
          {"incident", incident}, {"process", position}, {"position", next++}, {"stack", stack}};
      thread_rows.add(thread_layout.values(std::move(thread), std::move(place)));
    }
    SqlValue call;
    if (process.mpi) {
      if (!process.mpi->calls.empty()) call = process.mpi->calls.front().operation.call;
      next = 0;
      for (Membership& object : std::exchange(process.mpi->objects, {})) {
        NamedValues place{{"incident", incident}, {"process", position}, {"position", next++}};
        membership_rows.add(membership_layout.values(std::move(object), std::move(place)));
      }
    }
    NamedValues others{{"incident", incident},
                       {"position", position++},
                       {"culprit", to_sql(culprits.contains(process.rank))},
                       {"dead", to_sql(process.death.has_value())},
                       {"call", call}};
    process_rows.add(process_layout.values(std::move(process), std::move(others)));
  }
}

// Calls `add` with each of the table's records and the process that it belongs to.
template <class Record, class Add>
void read_parts(Db& db, IncidentId incident, std::string_view table, const Layout<Record>& columns,
                std::vector<Process>& processes, Add add) {
  Rows rows = db.query(fmt::format("SELECT process, {} FROM {} WHERE incident = ? ORDER BY process, position",
                                   columns.selection(), table),
                       incident);
  while (rows.next()) {
    const auto position = rows.take<std::size_t>();
    if (position >= processes.size()) throw Damage("a process is missing");
    add(processes[position], columns.read(rows));
  }
}

std::vector<Process> read_processes(Db& db, IncidentId incident) {
  std::vector<Process> processes;
  Rows rows = db.query(
      fmt::format("SELECT {} FROM process WHERE incident = ? ORDER BY position", process_layout.selection()),
      incident);
  while (rows.next()) processes.push_back(process_layout.read(rows));
  read_parts(db, incident, "thread", thread_layout, processes,
             [](Process& process, Thread thread) { process.threads.push_back(std::move(thread)); });
  read_parts(db, incident, "membership", membership_layout, processes,
             [](Process& process, Membership object) {
               if (!process.mpi) throw Damage("a rank's MPI state is missing");
               process.mpi->objects.push_back(std::move(object));
             });
  return processes;
}

}  // namespace

void write_snapshot(Db& db, IncidentId incident, const Snapshot& snapshot, const RankSet& culprits) {
  write_stacks(db, incident, snapshot.stacks);
  write_processes(db, incident, snapshot.processes, culprits);
  std::int64_t next = 0;
  for (const Gap& gap : snapshot.gaps) {
    db.run("INSERT INTO gap VALUES (?, ?, ?, ?, ?)", incident, next++, gap.node, gap.rank, gap.reason);
  }
  // The rest, without a copy of the lists that grow with the ranks. Binding every field makes the compiler
  // refuse a new one that is forgotten here.
  const auto& [timeout, quiet, size, parallel, launcher, processes, stacks, nodes, gaps, lost, lost_patience,
               ways_out, remarks, output_tail, silent_for, ended_from_outside] = snapshot;
  Snapshot rest{
      timeout, quiet, size,          parallel, launcher, {},          {},         nodes,
      {},      lost,  lost_patience, ways_out, remarks,  output_tail, silent_for, ended_from_outside};
  Inserter(db, "snapshot").add(snapshot_layout.values(std::move(rest), {{"incident", incident}}));
}

Snapshot read_snapshot(Db& db, IncidentId incident) {
  Rows row = db.query(fmt::format("SELECT {} FROM snapshot WHERE incident = ?", snapshot_layout.selection()),
                      incident);
  if (!row.next()) return {};
  Snapshot snapshot = snapshot_layout.read(row);
  snapshot.stacks = read_stacks(db, incident);
  snapshot.processes = read_processes(db, incident);
  Rows gaps = db.query("SELECT node, rank, reason FROM gap WHERE incident = ? ORDER BY position", incident);
  while (gaps.next()) {
    Gap& gap = snapshot.gaps.emplace_back();
    gaps.take_into(gap.node, gap.rank, gap.reason);
  }
  // The file may have come by mail, and those who show a snapshot trust its indices.
  for (Process& process : snapshot.processes) {
    for_each_stack_id(process, [&](StackId id) {
      if (id >= snapshot.stacks.size()) throw Damage("a stack is missing");
    });
  }
  return snapshot;
}

void erase_snapshot(Db& db, IncidentId incident) {
  erase_stacks(db, incident);
  for (const std::string_view table : {"snapshot", "process", "thread", "membership", "gap"}) {
    db.run(fmt::format("DELETE FROM {} WHERE incident = ?", table), incident);
  }
}

void mark_culprits(Db& db, IncidentId incident, const RankSet& culprits) {
  std::vector<std::int64_t> changed;
  Rows rows = db.query("SELECT rowid, rank, culprit FROM process WHERE incident = ?", incident);
  while (rows.next()) {
    const auto row = rows.take<std::int64_t>();
    const bool culprit = culprits.contains(rows.take<Rank>());
    if (culprit != rows.take<bool>()) changed.push_back(row);
  }
  for (const std::int64_t row : changed)
    db.run("UPDATE process SET culprit = NOT culprit WHERE rowid = ?", row);
}

}  // namespace hangsight
