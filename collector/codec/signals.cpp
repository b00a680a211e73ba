#include "codec/fields.h"
#include "core/watch/live.h"

namespace hangsight {

HANGSIGHT_FIELDS(JobRef, number, restart, uid)
HANGSIGHT_FIELDS(WorldRef, job, world)
HANGSIGHT_FIELDS(Lull, ranks, length, in_mpi, from_the_start)
HANGSIGHT_FIELDS(Crowding, rank, communicators, limit)
HANGSIGHT_FIELDS(WorldPulse, id, label, step, script, parallel, choices, program, size, ranks, live, probed,
                 quiet, computes, progressed, lulls, crowding, troubled, finished_well, ended)
HANGSIGHT_FIELDS(JobPulse, key, unwritten, script_busy, sruns, steps, ways_out, worlds)
HANGSIGHT_FIELDS(Heartbeat, node, interval, jobs)
HANGSIGHT_FIELDS(Summons, serial, ref, timeout, samples)
HANGSIGHT_FIELDS(Testimony, serial, part)
HANGSIGHT_FIELDS(Reminder, job, line)
HANGSIGHT_FIELDS(Bequest, job, part)

HANGSIGHT_FIELDS(ServerStatus, version, agents, silent_agents, jobs, open_incidents, paused, database_error)
HANGSIGHT_FIELDS(Policy, mode, timeout, silence_limit, origin)
HANGSIGHT_FIELDS(WatchedWorld, job, uid, world, program, nodes, ranks, probed, quiet, policy, incident)
HANGSIGHT_FIELDS(WatchedWorlds, worlds)
HANGSIGHT_FIELDS(SnapshotQuestion, job, samples)
HANGSIGHT_FIELDS(SnapshotAnswer, id)

HANGSIGHT_CODEC(WorldRef);
HANGSIGHT_CODEC(Heartbeat);
HANGSIGHT_CODEC(Summons);
HANGSIGHT_CODEC(Testimony);
HANGSIGHT_CODEC(Reminder);
HANGSIGHT_CODEC(Bequest);
HANGSIGHT_CODEC(ServerStatus);
HANGSIGHT_CODEC(WatchedWorlds);
HANGSIGHT_CODEC(SnapshotQuestion);
HANGSIGHT_CODEC(SnapshotAnswer);

}  // namespace hangsight
