-- A database as schema version 1 wrote it, from sqlite3's .dump. Every release must open it: never edit it.
PRAGMA auto_vacuum = INCREMENTAL;
PRAGMA application_id = 1214344807;
PRAGMA user_version = 1;
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE fact (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO fact VALUES('example','kept');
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
INSERT INTO incident VALUES(1,'stall of 1',1,0,'1','lu-solve',1001,'ada','physics','batch','normal','1.0',2,'n[01-02]','/home/ada/bin/lu','lu','Open MPI 4.1.4','stall','closed','deadlock','confirmed','0-1','n[01-02]','9f2c41d0',1767229200000000,1767229202000000,900000,'cancel','none','it is confirmed',0.5,10.0,'Ranks 0 and 1 on n[01-02] wait for each other.','{"finding":{"culprit_nodes":["n02","n01"],"details":["rank 1 on n02 reads /scratch/ada/my data/in.dat","on /scratch (nfs4 from fs1:/export)"],"parties":[{"culprit":true,"doing":"MPI_Recv","nodes":"n01","ranks":"0"}],"waiting":"0-1"},"intended":"cancel","job":{"batch":false,"cpus":2,"ends":1767247200000000,"mail_to":"ada@example.org","nodes":"n[01-02]","started":1767225600000000},"program":{"build_id":"ab12","launcher":"srun"}}');
CREATE TABLE incident_node (
  node TEXT NOT NULL, detected INTEGER NOT NULL, incident INTEGER NOT NULL, culprit INTEGER NOT NULL,
  PRIMARY KEY (node, detected, incident)) WITHOUT ROWID;
INSERT INTO incident_node VALUES('n01',1767229200000000,1,1);
INSERT INTO incident_node VALUES('n02',1767229200000000,1,1);
CREATE TABLE snapshot (incident INTEGER PRIMARY KEY, output_tail TEXT NOT NULL, detail TEXT NOT NULL);
INSERT INTO snapshot VALUES(1,replace('secret result\n','\n',char(10)),'{"launcher":"srun","nodes":[{"available_memory_kb":0,"memory_pressure":0.25,"node":"n01","oom_kills":0,"ports":[{"errors":0,"link_downs":0,"moving":false,"name":"mlx5_0/1"}]}],"parallel":true,"quiet":960000,"remarks":["a remark"],"size":2,"timeout":900000}');
CREATE TABLE process (
  incident INTEGER NOT NULL, position INTEGER NOT NULL,
  rank INTEGER NOT NULL, node TEXT NOT NULL, pid INTEGER NOT NULL, principal INTEGER NOT NULL,
  executable TEXT NOT NULL, culprit INTEGER NOT NULL, dead INTEGER NOT NULL, call TEXT, detail TEXT NOT NULL);
INSERT INTO process VALUES(1,0,0,'n01',100,1,'/home/ada/bin/lu',1,0,'MPI_Recv','{"mpi":{"called_exit":false,"calls":[{"operation":{"call":"MPI_Recv","count":4,"exclusive":false,"from":{"peer":1,"tag":9976},"handle":0,"number":0,"on":18364758544493064720,"pattern":"message","repeats":1},"polling":false,"thread":100,"unknown_requests":false}],"channels":[{"on":1,"peer":1,"received":2,"sent":2,"tag":1}],"ledger":{"created":1,"freed":0,"nulls":0,"peak":1,"sites":[{"call":"MPI_Comm_dup","created":1,"freed":0,"nulls":0,"stack":2}],"unknown_frees":0},"level":"single","library":"Open MPI 4.1.4","main_thread":100,"outside_peers":false,"phase":"running","progress":17,"recent":[{"call":"MPI_Bcast","exclusive":false,"handle":0,"number":3,"on":1,"pattern":"collective","repeats":1}]},"mpi_quiet":900000,"probe_loaded":true}');
INSERT INTO process VALUES(1,1,1,'n02',101,1,'/home/ada/bin/lu',1,0,'MPI_Recv','{"mpi":{"called_exit":false,"calls":[{"operation":{"call":"MPI_Recv","count":4,"exclusive":false,"from":{"peer":0,"tag":9976},"handle":0,"number":0,"on":18364758544493064720,"pattern":"message","repeats":1},"polling":false,"thread":101,"unknown_requests":false}],"channels":[{"on":1,"peer":0,"received":2,"sent":2,"tag":1}],"ledger":{"created":1,"freed":0,"nulls":0,"peak":1,"sites":[{"call":"MPI_Comm_dup","created":1,"freed":0,"nulls":0,"stack":2}],"unknown_frees":0},"level":"single","library":"Open MPI 4.1.4","main_thread":101,"outside_peers":false,"phase":"running","progress":17,"recent":[{"call":"MPI_Bcast","exclusive":false,"handle":0,"number":3,"on":1,"pattern":"collective","repeats":1}]},"mpi_quiet":900000,"probe_loaded":true}');
INSERT INTO process VALUES(1,2,1,'n02',99,0,'',1,1,NULL,'{"death":{"at":1767225600000000,"out_of_memory":false,"status":9}}');
CREATE TABLE thread (
  incident INTEGER NOT NULL, process INTEGER NOT NULL, position INTEGER NOT NULL,
  tid INTEGER NOT NULL, name TEXT NOT NULL, activity TEXT NOT NULL, system_call TEXT NOT NULL,
  stack INTEGER, detail TEXT NOT NULL,
  PRIMARY KEY (incident, process, position)) WITHOUT ROWID;
INSERT INTO thread VALUES(1,0,0,100,'lu','running','',0,'{"samples":[0,2]}');
INSERT INTO thread VALUES(1,0,1,200,'reader','io','read',NULL,'{"file":{"descriptor":3,"mount":"/scratch (nfs4 from fs1:/export)","path":"/scratch/ada/my data/in.dat"}}');
INSERT INTO thread VALUES(1,1,0,101,'lu','running','',1,'{"samples":[1,2]}');
INSERT INTO thread VALUES(1,1,1,201,'reader','io','read',NULL,'{"file":{"descriptor":3,"mount":"/scratch (nfs4 from fs1:/export)","path":"/scratch/ada/my data/in.dat"}}');
CREATE TABLE membership (
  incident INTEGER NOT NULL, process INTEGER NOT NULL, position INTEGER NOT NULL,
  object INTEGER NOT NULL, kind TEXT NOT NULL, parent INTEGER NOT NULL, made_by TEXT NOT NULL,
  name TEXT NOT NULL, size INTEGER NOT NULL, rank INTEGER NOT NULL, collectives INTEGER NOT NULL,
  freed INTEGER NOT NULL, detail TEXT NOT NULL,
  PRIMARY KEY (incident, process, position)) WITHOUT ROWID;
INSERT INTO membership VALUES(1,0,0,1,'communicator',0,'','',2,0,3,0,'{}');
INSERT INTO membership VALUES(1,0,1,-81985529216486896,'communicator',1,'MPI_Comm_dup','rows',2,0,0,0,'{"remote_size":1,"side":1}');
INSERT INTO membership VALUES(1,1,0,1,'communicator',0,'','',2,1,3,0,'{}');
INSERT INTO membership VALUES(1,1,1,-81985529216486896,'communicator',1,'MPI_Comm_dup','rows',2,1,0,0,'{"remote_size":1,"side":1}');
CREATE TABLE gap (
  incident INTEGER NOT NULL, position INTEGER NOT NULL, node TEXT NOT NULL, rank INTEGER, reason TEXT NOT NULL,
  PRIMARY KEY (incident, position)) WITHOUT ROWID;
INSERT INTO gap VALUES(1,0,'n02',1,'traced by pid 991');
INSERT INTO gap VALUES(1,1,'n01',NULL,'no answer');
CREATE TABLE frame (
  id INTEGER PRIMARY KEY, function TEXT NOT NULL, file TEXT NOT NULL, line INTEGER NOT NULL,
  module TEXT NOT NULL, offset INTEGER NOT NULL, build_id TEXT NOT NULL, inlined INTEGER NOT NULL,
  signal INTEGER NOT NULL, detail TEXT NOT NULL);
INSERT INTO frame VALUES(1,'main','/home/ada/src/lu.c',10,'/home/ada/bin/lu',4106,'ab12',0,0,'{}');
INSERT INTO frame VALUES(2,'solve','/home/ada/src/lu.c',20,'/home/ada/bin/lu',4116,'ab12',0,0,'{}');
INSERT INTO frame VALUES(3,'pivot','/home/ada/src/lu.c',40,'/home/ada/bin/lu',4136,'ab12',1,0,'{}');
INSERT INTO frame VALUES(4,'solve','/home/ada/src/lu.c',21,'/home/ada/bin/lu',4117,'ab12',0,0,'{}');
CREATE TABLE stack (
  id INTEGER PRIMARY KEY, spelling TEXT NOT NULL, cut_short INTEGER NOT NULL, UNIQUE (spelling, cut_short));
INSERT INTO stack VALUES(1,'1 2 3',0);
INSERT INTO stack VALUES(2,'1 4',0);
INSERT INTO stack VALUES(3,'1 4',1);
CREATE TABLE stack_frame (
  stack INTEGER NOT NULL, depth INTEGER NOT NULL, frame INTEGER NOT NULL,
  PRIMARY KEY (stack, depth)) WITHOUT ROWID;
INSERT INTO stack_frame VALUES(1,0,1);
INSERT INTO stack_frame VALUES(2,0,1);
INSERT INTO stack_frame VALUES(3,0,1);
INSERT INTO stack_frame VALUES(1,1,2);
INSERT INTO stack_frame VALUES(1,2,3);
INSERT INTO stack_frame VALUES(2,1,4);
INSERT INTO stack_frame VALUES(3,1,4);
CREATE TABLE snapshot_stack (
  incident INTEGER NOT NULL, position INTEGER NOT NULL, stack INTEGER NOT NULL,
  PRIMARY KEY (incident, position)) WITHOUT ROWID;
INSERT INTO snapshot_stack VALUES(1,0,1);
INSERT INTO snapshot_stack VALUES(1,1,2);
INSERT INTO snapshot_stack VALUES(1,2,3);
CREATE TABLE incident_function (
  function TEXT NOT NULL, detected INTEGER NOT NULL, incident INTEGER NOT NULL,
  PRIMARY KEY (function, detected, incident)) WITHOUT ROWID;
INSERT INTO incident_function VALUES('main',1767229200000000,1);
INSERT INTO incident_function VALUES('pivot',1767229200000000,1);
INSERT INTO incident_function VALUES('solve',1767229200000000,1);
CREATE TABLE run (
  id INTEGER PRIMARY KEY, job_number INTEGER NOT NULL, restart INTEGER NOT NULL, world TEXT NOT NULL,
  uid INTEGER NOT NULL, nodes TEXT NOT NULL, executable TEXT NOT NULL, program TEXT NOT NULL,
  build_id TEXT NOT NULL, mpi TEXT NOT NULL, launcher TEXT NOT NULL, ended INTEGER NOT NULL);
INSERT INTO run VALUES(1,1,0,'1.0',1001,'n[01-02]','/home/ada/bin/lu','lu','ab12','Open MPI 4.1.4','srun',1767229200000000);
CREATE TABLE day_tally (
  facet TEXT NOT NULL, value TEXT NOT NULL, day INTEGER NOT NULL,
  incidents INTEGER NOT NULL, lost REAL NOT NULL, saved REAL NOT NULL,
  PRIMARY KEY (facet, value, day)) WITHOUT ROWID;
INSERT INTO day_tally VALUES('account','physics',20454,1,0.5,10.0);
INSERT INTO day_tally VALUES('action','cancel',20454,1,0.5,10.0);
INSERT INTO day_tally VALUES('kind','deadlock',20454,1,0.5,10.0);
INSERT INTO day_tally VALUES('mpi','Open MPI 4.1.4',20454,1,0.5,10.0);
INSERT INTO day_tally VALUES('partition','batch',20454,1,0.5,10.0);
INSERT INTO day_tally VALUES('program','lu',20454,1,0.5,10.0);
INSERT INTO day_tally VALUES('user','ada',20454,1,0.5,10.0);
CREATE TABLE node_tally (
  node TEXT NOT NULL, day INTEGER NOT NULL, runs INTEGER NOT NULL, blamed INTEGER NOT NULL,
  PRIMARY KEY (node, day)) WITHOUT ROWID;
INSERT INTO node_tally VALUES('n01',20454,1,1);
INSERT INTO node_tally VALUES('n02',20454,1,1);
CREATE TABLE fault_tally (
  signature TEXT NOT NULL, uid INTEGER NOT NULL, program TEXT NOT NULL, mpi TEXT NOT NULL,
  incidents INTEGER NOT NULL,
  PRIMARY KEY (signature, uid, program, mpi)) WITHOUT ROWID;
INSERT INTO fault_tally VALUES('9f2c41d0',1001,'lu','Open MPI 4.1.4',1);
CREATE TABLE run_tally (
  program TEXT NOT NULL, mpi TEXT NOT NULL, uid INTEGER NOT NULL, runs INTEGER NOT NULL,
  PRIMARY KEY (program, mpi, uid)) WITHOUT ROWID;
INSERT INTO run_tally VALUES('lu','Open MPI 4.1.4',1001,1);
CREATE TABLE node_blame (
  node TEXT NOT NULL, uid INTEGER NOT NULL, incident INTEGER NOT NULL,
  detected INTEGER NOT NULL, kind TEXT NOT NULL, program TEXT NOT NULL, among INTEGER NOT NULL,
  PRIMARY KEY (node, uid, incident)) WITHOUT ROWID;
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('incident',1);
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
CREATE INDEX incident_node_by_incident ON incident_node (incident);
CREATE UNIQUE INDEX process_by_incident ON process (incident, position);
CREATE INDEX frame_by_function ON frame (function, offset);
CREATE INDEX stack_frame_by_frame ON stack_frame (frame);
CREATE INDEX snapshot_stack_by_stack ON snapshot_stack (stack);
CREATE INDEX run_by_job ON run (job_number, world, ended);
CREATE INDEX run_by_time ON run (ended);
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
COMMIT;
