#include "store/stack_rows.h"

#include <fmt/format.h>

#include "store/layout.h"

namespace hangsight {
namespace {

using RowId = std::int64_t;

const Layout<Frame> frame_layout{{
    HANGSIGHT_COLUMN("function", function),
    HANGSIGHT_COLUMN("file", file),
    HANGSIGHT_COLUMN("line", line),
    HANGSIGHT_COLUMN("module", module),
    HANGSIGHT_COLUMN("offset", offset),
    HANGSIGHT_COLUMN("build_id", build_id),
    HANGSIGHT_COLUMN("inlined", inlined),
    HANGSIGHT_COLUMN("signal", signal),
}};

constexpr std::string_view functions_of_incident = R"(
    SELECT DISTINCT function FROM snapshot_stack
    JOIN stack_frame USING (stack) JOIN frame ON frame.id = stack_frame.frame
    WHERE snapshot_stack.incident = ?1 AND function <> '')";

RowId intern(Db& db, const Frame& frame) {
  static const std::string lookup = fmt::format(
      "SELECT id FROM frame WHERE ({}, detail) = (?, ?, ?, ?, ?, ?, ?, ?, ?)", frame_layout.column_names());
  NamedValues values = frame_layout.values(frame);
  std::vector<SqlValue> arguments;
  arguments.reserve(values.size());
  for (const NamedValue& value : values) arguments.push_back(value.value);
  if (Rows known = db.query_with(lookup, arguments); known.next()) return known.take<RowId>();
  Inserter(db, "frame").add(std::move(values));
  return db.last_row_id();
}

RowId intern(Db& db, const Stack& stack, std::map<Frame, RowId>& seen) {
  std::vector<RowId> frames;
  for (const Frame& frame : stack.frames) {
    const auto [entry, is_new] = seen.try_emplace(frame);
    if (is_new) entry->second = intern(db, frame);
    frames.push_back(entry->second);
  }
  const std::string spelling = fmt::format("{}", fmt::join(frames, " "));
  const auto known =
      db.first<RowId>("SELECT id FROM stack WHERE spelling = ? AND cut_short = ?", spelling, stack.cut_short);
  if (known) return *known;
  db.run("INSERT INTO stack (spelling, cut_short) VALUES (?, ?)", spelling, stack.cut_short);
  const RowId id = db.last_row_id();
  for (std::size_t depth = 0; depth < frames.size(); ++depth) {
    db.run("INSERT INTO stack_frame VALUES (?, ?, ?)", id, depth, frames[depth]);
  }
  return id;
}

void erase_if_unused(Db& db, RowId stack) {
  if (db.first<bool>("SELECT 1 FROM snapshot_stack WHERE stack = ?", stack)) return;
  const auto frames = db.all<RowId>("SELECT frame FROM stack_frame WHERE stack = ?", stack);
  db.run("DELETE FROM stack_frame WHERE stack = ?", stack);
  db.run("DELETE FROM stack WHERE id = ?", stack);
  for (const RowId frame : frames) {
    db.run("DELETE FROM frame WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM stack_frame WHERE frame = ?1)",
           frame);
  }
}

}  // namespace

void write_stacks(Db& db, IncidentId incident, const std::vector<Stack>& stacks) {
  std::map<Frame, RowId> seen;
  for (std::size_t position = 0; position < stacks.size(); ++position) {
    db.run("INSERT INTO snapshot_stack VALUES (?, ?, ?)", incident, position,
           intern(db, stacks[position], seen));
  }
}

std::vector<Stack> read_stacks(Db& db, IncidentId incident) {
  static const std::string frames_of_stack =
      fmt::format("SELECT {} FROM stack_frame JOIN frame ON id = frame WHERE stack = ? ORDER BY depth",
                  frame_layout.selection());
  std::vector<Stack> stacks;
  Rows rows = db.query(
      "SELECT id, cut_short FROM snapshot_stack JOIN stack ON id = stack WHERE incident = ? ORDER BY "
      "position",
      incident);
  while (rows.next()) {
    Rows frames = db.query(frames_of_stack, rows.take<RowId>());
    Stack& stack = stacks.emplace_back();
    rows.take_into(stack.cut_short);
    while (frames.next()) stack.frames.push_back(frame_layout.read(frames));
  }
  return stacks;
}

void erase_stacks(Db& db, IncidentId incident) {
  const auto stacks = db.all<RowId>("SELECT stack FROM snapshot_stack WHERE incident = ?", incident);
  db.run("DELETE FROM snapshot_stack WHERE incident = ?", incident);
  for (const RowId stack : stacks) erase_if_unused(db, stack);
}

void index_functions(Db& db, IncidentId incident, WallTime detected) {
  db.run(
      fmt::format("INSERT INTO incident_function SELECT function, ?2, ?1 FROM ({})", functions_of_incident),
      incident, detected);
}

void unindex_functions(Db& db, IncidentId incident, WallTime detected) {
  db.run(
      fmt::format("DELETE FROM incident_function WHERE function IN ({}) AND detected = ?2 AND incident = ?1",
                  functions_of_incident),
      incident, detected);
}

}  // namespace hangsight
