# shellcheck shell=bash disable=SC2016,SC2034
# From sbatch to the report, with every part real and each node in namespaces of its own.
cluster=(--namespaces --nodes 3 --set Timeout=3s)
user=ada

deadlock='srun --mpi=pmix halo_deadlock'

confirmed_id() {
  incidents "$1" 'map(select(.certainty == "confirmed"))[0].id'
}

case_a_deadlock_is_explained_and_cancelled() {
  local job id
  job=$(submit -N2 -n2 <<<"$deadlock")
  await_state "$job" CANCELLED
  await_incident "$job" '[.kind, .culprit_ranks, .user, .action]' '[["deadlock","0-1","ada","cancel"]]'
  id=$(confirmed_id "$job")
  contains "$(as_user ada hangsight show "$id")" swap_halo
  refused "$id" as_user ben hangsight show "$id"
  contains "$(<"slurm-$job.out")" "hangsight show $id"
}

case_a_frozen_rank_is_requeued_away_from_its_node() {
  local job suspect
  job=$(submit -N2 -n2 <<<'[ -n "$SLURM_RESTART_COUNT" ] || srun --mpi=pmix relax 10 1')
  await_state "$job" COMPLETED
  await_incident "$job" '[.kind, .culprit_ranks, .action]' '[["frozen","1","requeue"]]'
  contains "$(head -n 1 "slurm-$job.out")" "hangsight: this job was requeued after frozen"
  suspect=$(incidents "$job" 'map(select(.action == "requeue"))[0].culprit_nodes')
  same "$(job "$job" '[.key.restart, .excluded_nodes]')" "[1,\"$suspect\"]"
}

# The watched job starts only once the other two hang, so they have had longer than it took to end that one.
case_report_only_records_and_opting_out_does_not() {
  local reported unwatched watched
  reported=$(submit -n2 --hangsight=report <<<"$deadlock")
  unwatched=$(submit -n2 --hangsight=off <<<"$deadlock")
  await_incident "$reported" '[.kind, .action]' '[["deadlock","none"]]'
  await_output "$unwatched" "step 2"
  watched=$(submit -n2 <<<"$deadlock")
  await_state "$watched" CANCELLED
  same "$(field "$reported" State) $(field "$unwatched" State)" "RUNNING RUNNING"
  same "$(incidents "$unwatched" length)" 0
  scancel "$reported" "$unwatched"
}

alone_only_the_hung_task_of_an_array_is_cancelled() {
  local job
  job=$(submit -n2 -a1,2 <<<"[ \$SLURM_ARRAY_TASK_ID = 1 ] || $deadlock; while :; do date; sleep 0.5; done")
  await_state "${job}_2" CANCELLED
  await_incident "${job}_2" .job "[\"${job}_2\"]"
  await_state "${job}_1" RUNNING
  scancel "$job"
}

runs_as_if_unwatched() {
  local job
  job=$(submit -N2 -n2 <<<'echo before; srun --mpi=pmix relax 100; echo after $?; exit 3')
  await_state "$job" FAILED
  same "$(<"slurm-$job.out")" $'before\nsum 1\nafter 0'
  same "$(exit_code "$job")" 3:0
  start_hangsight
  same "$(incidents "$job" 'map(select(.certainty == "confirmed"))')" '[]'
}

alone_a_healthy_job_is_unchanged_with_the_daemons_alive_or_dead() {
  local daemon
  runs_as_if_unwatched
  for daemon in server agent-n{1,2,3}; do stop_daemon "$daemon" KILL; done
  runs_as_if_unwatched
  same "$(sinfo --noheader --list-reasons)" ""
}
