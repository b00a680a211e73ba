-- Version 1. It may use only what SQLite 3.26 has.
-- Tables have singular names and are private. The views, with plural names, are the stable interface.
-- Times are microseconds since 1970, and days are whole days since then, in UTC.
-- A `detail` column holds, as JSON, the fields that have no column of their own.

CREATE TABLE fact (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

-- AUTOINCREMENT, so that the id of a pruned incident is never given again. Slurm does reuse job numbers.
CREATE TABLE incident (
  id INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT NOT NULL UNIQUE,
  job_number INTEGER NOT NULL, restart INTEGER NOT NULL, job TEXT NOT NULL, name TEXT NOT NULL,
  uid INTEGER NOT NULL, user TEXT NOT NULL, account TEXT NOT NULL, partition TEXT NOT NULL, qos TEXT NOT NULL,
  world TEXT NOT NULL, size INTEGER NOT NULL, nodes TEXT NOT NULL,
  executable TEXT NOT NULL, program TEXT NOT NULL, mpi TEXT NOT NULL,
  trigger TEXT NOT NULL, state TEXT NOT NULL, kind TEXT NOT NULL, certainty TEXT NOT NULL,
  culprit_ranks TEXT NOT NULL, culprit_nodes TEXT NOT NULL, signature TEXT NOT NULL,
  detected INTEGER NOT NULL, ended INTEGER, quiet_ms INTEGER NOT NULL,
  action TEXT NOT NULL, would_have TEXT NOT NULL, reason TEXT NOT NULL,
  core_hours_lost REAL NOT NULL, core_hours_saved REAL NOT NULL, summary TEXT NOT NULL, detail TEXT NOT NULL);

-- Each filter of `list` has an index that yields the newest first.
CREATE INDEX incident_by_time ON incident (detected);
CREATE INDEX incident_by_job_number ON incident (job_number, detected);
CREATE INDEX incident_by_job ON incident (job, detected);
CREATE INDEX incident_by_name ON incident (name, detected);
CREATE INDEX incident_by_uid ON incident (uid, detected);
CREATE INDEX incident_by_user ON incident (user, detected);
CREATE INDEX incident_by_account ON incident (account, detected);
CREATE INDEX incident_by_partition ON incident (partition, detected);
CREATE INDEX incident_by_program ON incident (program, detected);
CREATE INDEX incident_by_trigger ON incident (trigger, detected);
CREATE INDEX incident_by_state ON incident (state, detected);
CREATE INDEX incident_by_kind ON incident (kind, detected);
CREATE INDEX incident_by_certainty ON incident (certainty, detected);
CREATE INDEX incident_by_action ON incident (action, detected);
CREATE INDEX incident_by_signature ON incident (signature, detected);
CREATE INDEX incident_by_length ON incident (ended - detected);
CREATE INDEX incident_by_action_time ON incident (coalesce(ended, detected)) WHERE action <> 'none';
CREATE INDEX incident_by_fault ON incident (signature, detected, uid)
  WHERE trigger <> 'manual' AND state <> 'recovered';

CREATE TABLE incident_node (
  node TEXT NOT NULL, detected INTEGER NOT NULL, incident INTEGER NOT NULL, culprit INTEGER NOT NULL,
  PRIMARY KEY (node, detected, incident)) WITHOUT ROWID;
CREATE INDEX incident_node_by_incident ON incident_node (incident);

-- The evidence. `position` and `process` keep the order of the snapshot's lists.
CREATE TABLE snapshot (incident INTEGER PRIMARY KEY, output_tail TEXT NOT NULL, detail TEXT NOT NULL);

CREATE TABLE process (
  incident INTEGER NOT NULL, position INTEGER NOT NULL,
  rank INTEGER NOT NULL, node TEXT NOT NULL, pid INTEGER NOT NULL, principal INTEGER NOT NULL,
  executable TEXT NOT NULL, culprit INTEGER NOT NULL, dead INTEGER NOT NULL, call TEXT, detail TEXT NOT NULL);
CREATE UNIQUE INDEX process_by_incident ON process (incident, position);

-- `stack` is the position in snapshot_stack of the thread's first sample.
CREATE TABLE thread (
  incident INTEGER NOT NULL, process INTEGER NOT NULL, position INTEGER NOT NULL,
  tid INTEGER NOT NULL, name TEXT NOT NULL, activity TEXT NOT NULL, system_call TEXT NOT NULL,
  stack INTEGER, detail TEXT NOT NULL,
  PRIMARY KEY (incident, process, position)) WITHOUT ROWID;

CREATE TABLE membership (
  incident INTEGER NOT NULL, process INTEGER NOT NULL, position INTEGER NOT NULL,
  object INTEGER NOT NULL, kind TEXT NOT NULL, parent INTEGER NOT NULL, made_by TEXT NOT NULL,
  name TEXT NOT NULL, size INTEGER NOT NULL, rank INTEGER NOT NULL, collectives INTEGER NOT NULL,
  freed INTEGER NOT NULL, detail TEXT NOT NULL,
  PRIMARY KEY (incident, process, position)) WITHOUT ROWID;

CREATE TABLE gap (
  incident INTEGER NOT NULL, position INTEGER NOT NULL, node TEXT NOT NULL, rank INTEGER, reason TEXT NOT NULL,
  PRIMARY KEY (incident, position)) WITHOUT ROWID;

-- Equal frames and equal stacks are stored once, whichever incidents they belong to.
CREATE TABLE frame (
  id INTEGER PRIMARY KEY, function TEXT NOT NULL, file TEXT NOT NULL, line INTEGER NOT NULL,
  module TEXT NOT NULL, offset INTEGER NOT NULL, build_id TEXT NOT NULL, inlined INTEGER NOT NULL,
  signal INTEGER NOT NULL, detail TEXT NOT NULL);
CREATE INDEX frame_by_function ON frame (function, offset);

-- `spelling` lists the ids of the frames, so that an equal stack is found with one look.
CREATE TABLE stack (
  id INTEGER PRIMARY KEY, spelling TEXT NOT NULL, cut_short INTEGER NOT NULL, UNIQUE (spelling, cut_short));

CREATE TABLE stack_frame (
  stack INTEGER NOT NULL, depth INTEGER NOT NULL, frame INTEGER NOT NULL,
  PRIMARY KEY (stack, depth)) WITHOUT ROWID;
CREATE INDEX stack_frame_by_frame ON stack_frame (frame);

CREATE TABLE snapshot_stack (
  incident INTEGER NOT NULL, position INTEGER NOT NULL, stack INTEGER NOT NULL,
  PRIMARY KEY (incident, position)) WITHOUT ROWID;
CREATE INDEX snapshot_stack_by_stack ON snapshot_stack (stack);

CREATE TABLE incident_function (
  function TEXT NOT NULL, detected INTEGER NOT NULL, incident INTEGER NOT NULL,
  PRIMARY KEY (function, detected, incident)) WITHOUT ROWID;

CREATE TABLE run (
  id INTEGER PRIMARY KEY, job_number INTEGER NOT NULL, restart INTEGER NOT NULL, world TEXT NOT NULL,
  uid INTEGER NOT NULL, nodes TEXT NOT NULL, executable TEXT NOT NULL, program TEXT NOT NULL,
  build_id TEXT NOT NULL, mpi TEXT NOT NULL, launcher TEXT NOT NULL, ended INTEGER NOT NULL);
CREATE INDEX run_by_job ON run (job_number, world, ended);
CREATE INDEX run_by_time ON run (ended);

-- Tallies, kept in step with every write, so that no question has to read all of the history.
CREATE TABLE day_tally (
  facet TEXT NOT NULL, value TEXT NOT NULL, day INTEGER NOT NULL,
  incidents INTEGER NOT NULL, lost REAL NOT NULL, saved REAL NOT NULL,
  PRIMARY KEY (facet, value, day)) WITHOUT ROWID;

CREATE TABLE node_tally (
  node TEXT NOT NULL, day INTEGER NOT NULL, runs INTEGER NOT NULL, blamed INTEGER NOT NULL,
  PRIMARY KEY (node, day)) WITHOUT ROWID;

CREATE TABLE fault_tally (
  signature TEXT NOT NULL, uid INTEGER NOT NULL, program TEXT NOT NULL, mpi TEXT NOT NULL,
  incidents INTEGER NOT NULL,
  PRIMARY KEY (signature, uid, program, mpi)) WITHOUT ROWID;

CREATE TABLE run_tally (
  program TEXT NOT NULL, mpi TEXT NOT NULL, uid INTEGER NOT NULL, runs INTEGER NOT NULL,
  PRIMARY KEY (program, mpi, uid)) WITHOUT ROWID;

-- The blame that a faulty node could have earned. `among` is how many nodes share it.
CREATE TABLE node_blame (
  node TEXT NOT NULL, uid INTEGER NOT NULL, incident INTEGER NOT NULL,
  detected INTEGER NOT NULL, kind TEXT NOT NULL, program TEXT NOT NULL, among INTEGER NOT NULL,
  PRIMARY KEY (node, uid, incident)) WITHOUT ROWID;

CREATE VIEW incidents AS
  SELECT id, job, job_number, restart, name, user, uid, account, partition, qos, nodes, size AS ranks,
         program, executable, mpi,
         datetime(detected / 1000000, 'unixepoch') AS detected, datetime(ended / 1000000, 'unixepoch') AS ended,
         quiet_ms / 1000 AS quiet_seconds, trigger, kind, certainty, culprit_ranks, culprit_nodes,
         action, would_have, reason, state, signature, core_hours_lost, core_hours_saved, summary
  FROM incident;

CREATE VIEW incident_nodes AS SELECT incident, node, culprit FROM incident_node;

CREATE VIEW ranks AS
  SELECT incident, rank, node, pid, executable, culprit, dead, call FROM process WHERE principal;

CREATE VIEW threads AS
  SELECT t.incident, p.rank, p.node, p.pid, t.tid, t.name, t.activity, t.system_call, s.stack
  FROM thread t
  JOIN process p ON p.incident = t.incident AND p.position = t.process
  LEFT JOIN snapshot_stack s ON s.incident = t.incident AND s.position = t.stack;

CREATE VIEW frames AS
  SELECT stack, depth, function, file, line, module, offset, build_id, inlined
  FROM stack_frame JOIN frame ON frame.id = stack_frame.frame;

CREATE VIEW communicators AS
  SELECT m.incident, p.rank, printf('%x', m.object) AS communicator, m.kind,
         CASE WHEN m.parent THEN printf('%x', m.parent) END AS parent,
         m.made_by, m.name, m.size, m.rank AS local_rank, m.collectives, m.freed
  FROM membership m JOIN process p ON p.incident = m.incident AND p.position = m.process;

CREATE VIEW gaps AS SELECT incident, node, rank, reason FROM gap;

CREATE VIEW runs AS
  SELECT job_number, restart, uid, nodes, program, executable, mpi, launcher,
         datetime(ended / 1000000, 'unixepoch') AS ended
  FROM run;
