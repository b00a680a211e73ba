// The fields of an incident. Their names are stored, so a field may be added and never renamed.
#include "codec/fields.h"

namespace hangsight {

HANGSIGHT_FIELDS(Party, ranks, nodes, doing, where, culprit, waits_for)
HANGSIGHT_FIELDS(Finding, kind, certainty, failure, culprits, culprit_nodes, waiting, summary, parties,
                 details, doubts, user_advice, admin_advice, signature)
HANGSIGHT_FIELDS(JobKey, number, restart)
HANGSIGHT_FIELDS(Choices, mode, timeout, silence, no_kill)
HANGSIGHT_FIELDS(Job, key, label, name, uid, user, account, partition, qos, state, nodes, required_nodes,
                 excluded_nodes, cpus, started, ends, batch, may_requeue, no_kill, mail_to, admin_comment,
                 limited_steps)
HANGSIGHT_FIELDS(Program, executable, build_id, mpi, launcher)
HANGSIGHT_FIELDS(Incident, id, key, job, world, size, nodes, program, trigger, state, finding, detected,
                 ended, quiet, intended, action, would_have, reason, core_hours_lost, core_hours_saved)

HANGSIGHT_CODEC(Finding);
HANGSIGHT_CODEC(Job);
HANGSIGHT_CODEC(Incident);

}  // namespace hangsight
