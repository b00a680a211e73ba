// The fields of the evidence. Their names are stored, so a field may be added and never renamed.
#include "codec/fields.h"

namespace hangsight {

HANGSIGHT_FIELDS(Frame, function, file, line, module, offset, build_id, inlined, signal)
HANGSIGHT_FIELDS(Stack, frames, cut_short)

HANGSIGHT_FIELDS(Envelope, peer, tag)
HANGSIGHT_FIELDS(Operation, call, pattern, on, to, from, number, root, count, bytes, balance, group,
                 exclusive, handle, repeats)
HANGSIGHT_FIELDS(ThreadCall, thread, operation, requests, unknown_requests, polling)
HANGSIGHT_FIELDS(Membership, id, kind, parent, made_by, name, size, rank, remote_size, side, collectives,
                 freed)
HANGSIGHT_FIELDS(Channel, on, peer, tag, sent, received)
HANGSIGHT_FIELDS(CreationSite, call, stack, created, freed, nulls)
HANGSIGHT_FIELDS(Ledger, created, freed, nulls, peak, unknown_frees, limit, sites)
HANGSIGHT_FIELDS(MpiError, operation, error_class, text, stack, survived)
HANGSIGHT_FIELDS(FatalSignal, number, thread, address, from_outside, stack)
HANGSIGHT_FIELDS(MpiState, library, phase, level, main_thread, init_threads, progress, calls, pending, recent,
                 locks, objects, channels, ledger, error, fatal_signal, called_exit, outside_peers, overflows)

HANGSIGHT_FIELDS(ProcessId, pid, start_ticks)
HANGSIGHT_FIELDS(BlockedFile, descriptor, path, mount, lock_holder, lock_holder_pid)
HANGSIGHT_FIELDS(Thread, id, name, activity, system_call, wait_channel, sleep_length, file, awaited_thread,
                 shared_futex, samples, python)
HANGSIGHT_FIELDS(Death, at, status, out_of_memory)
HANGSIGHT_FIELDS(Process, node, pid, rank, principal, executable, build_id, threads, mpi, probe_loaded,
                 mpi_module, has_gpu, catches_alarm, tracer, traffic, retransmissions, failing_peers,
                 mpi_quiet, io_quiet, computes, death)

HANGSIGHT_FIELDS(Gap, node, rank, reason)
HANGSIGHT_FIELDS(FabricPort, name, state, errors, link_downs, moving)
HANGSIGHT_FIELDS(NodeEvidence, node, memory_pressure, io_pressure, available_memory_kb, oom_kills, ports)
HANGSIGHT_FIELDS(LostNode, node, ranks, down)
HANGSIGHT_FIELDS(Snapshot, timeout, quiet, size, parallel, launcher, processes, stacks, nodes, gaps, lost,
                 lost_patience, ways_out, remarks, output_tail, silent_for, ended_from_outside)

HANGSIGHT_CODEC(Frame);
HANGSIGHT_CODEC(Membership);
HANGSIGHT_CODEC(MpiState);
HANGSIGHT_CODEC(Thread);
HANGSIGHT_CODEC(Process);
HANGSIGHT_CODEC(Snapshot);

}  // namespace hangsight
