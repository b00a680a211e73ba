# shellcheck shell=bash disable=SC2016,SC2034
# The shapes that jobs take, and what a site and its admins can choose.
cluster=(--namespaces --nodes 2 --set Timeout=3s --set "Partition=careful Action=report"
  --slurm "PartitionName=careful Nodes=ALL")
user=ada

ring='trouble.openmpi ring'

is_suspected() {
  prints true incidents "$1" "any(.kind == \"$2\" and .certainty == \"suspected\")"
}

configure() {
  printf '%s\n' "$@" >>"$HANGSIGHT_CONF"
  local before
  before=$(grep -c 'settings' "$CLUSTER_DIR/log/server.log" || true)
  kill -HUP "$(<"$CLUSTER_DIR/pid/server")"
  await "the server to reload" prints $((before + 1)) grep -c 'settings' "$CLUSTER_DIR/log/server.log"
}

case_a_timer_that_is_not_above_the_ranks_is_no_way_out() {
  local job
  job=$(submit -n2 <<<'timeout 1h sleep 1h & srun --mpi=pmix halo_deadlock')
  await_incident "$job" '[.kind, .action]' '[["deadlock","cancel-step"]]'
}

case_a_hung_step_beside_other_work_is_ended_alone() {
  local job
  job=$(submit -n2 <<<"sleep 600 & srun --mpi=pmix $ring; echo went on; kill \$!")
  await_state "$job" COMPLETED
  await_incident "$job" .action '["cancel-step"]'
}

case_a_hung_mpirun_beside_other_work_is_ended_alone() {
  local job
  job=$(submit -N2 -n2 <<<"sleep 600 & mpirun.openmpi $ring; echo went on; kill \$!")
  await_state "$job" COMPLETED
  await_incident "$job" '[.action, .culprit_nodes]' '[["cancel-step","n[1-2]"]]'
}

case_a_pipe_behind_srun_is_no_other_work() {
  local job
  job=$(submit -n2 <<<"srun --mpi=pmix $ring | tee log")
  await_incident "$job" .action '["cancel"]'
}

case_a_step_across_components_is_one_world() {
  local job
  job=$(submit -n1 -w n1 : -n1 -w n2 <<<"srun --mpi=pmix $ring : $ring")
  await_incident "$job" '[.kind, .culprit_ranks, .action]' '[["deadlock","0-1","cancel"]]'
  await_state "$job+1" CANCELLED
}

case_a_rule_for_a_partition_reports_what_auto_would_do() {
  local job
  job=$(submit -n2 -p careful <<<"srun --mpi=pmix $ring")
  await_incident "$job" '[.action, .would_have]' '[["none","cancel"]]'
  contains "$(as_user ada hangsight jobs -P)" "the rule on line"
  lacks "$(as_user ben hangsight jobs -P)" trouble
  scancel "$job"
}

case_a_suspicion_goes_to_the_comment_and_by_mail_and_not_to_the_output() {
  local job
  job=$(submit --mail-type=FAIL <<<'mkfifo never; read -r <never')
  await "mail" grep -qs "job $job: .*hangsight show" "$CLUSTER_DIR/log/mail.txt"
  contains "$(job "$job" .admin_comment)" "suspected"
  same "$(<"slurm-$job.out")" ""
  scancel "$job"
}

case_a_job_with_its_own_timeout_is_only_suspected() {
  local job
  job=$(submit -n2 <<<"timeout 600 srun --mpi=pmix $ring")
  await "a suspected deadlock" is_suspected "$job" deadlock
  scancel "$job"
  await_state "$job" CANCELLED
  same "$(incidents "$job" 'all(.action == "none")')" true
}

case_the_owner_takes_a_snapshot_and_nobody_else() {
  local job
  job=$(submit <<<'echo ready; exec sleep 600')
  await_output "$job" ready
  await "the job to be watched" prints true eval "hangsight jobs --json | jq 'any(.jobs[]; .job == \"$job\")'"
  refused "not a running job of yours" as_user ben hangsight snapshot "$job"
  same "$(as_user ada hangsight snapshot "$job" --json | jq -c '[.trigger, .action]')" '["manual","none"]'
  scancel "$job"
}

case_the_doctor_follows_a_hang_to_its_end() {
  local said
  await "all agents" prints 'n[1-2]' eval 'hangsight status --json | jq -r .agents'
  said=$(hangsight doctor --test) || fail "$said"
  contains "$said" "the job was cancelled"
}

alone_a_pause_outlasts_a_restart_and_ends_with_resume() {
  local job
  refused "only an admin" as_user ada hangsight pause
  hangsight pause
  stop_daemon server
  start_hangsight
  job=$(submit -n2 <<<"srun --mpi=pmix $ring")
  await_incident "$job" '[.action, .would_have]' '[["none","cancel"]]'
  hangsight resume
  await_incident "$job" .action '["cancel"]'
}

alone_the_warning_signal_lets_a_job_save_its_work_before_the_requeue() {
  local job
  configure WarningSignal=USR1 WarningWait=3s
  job=$(submit -n2 --hangsight=requeue <<<"[ -e saved ] && exit; trap 'touch saved; exit' USR1; srun --mpi=pmix $ring & wait")
  await_incident "$job" .action '["requeue"]'
  await "the checkpoint" test -e saved
  scancel "$job"
  sed -i /^Warning/d "$HANGSIGHT_CONF"
  configure
}

alone_a_reload_brings_the_hook_and_a_bad_file_changes_nothing() {
  local job
  install -m 755 /dev/stdin hook <<<"#!/bin/sh
cat >>$PWD/told"
  configure "NotifyProgram=$PWD/hook"
  configure Timout=1
  contains "$(<"$CLUSTER_DIR/log/server.log")" "keeping the old settings"
  sed -i /Timout/d "$HANGSIGHT_CONF"
  job=$(submit -n2 <<<"srun --mpi=pmix $ring")
  await "the hook" grep -qs '"action": *"cancel"' told
  same "$(jq -sr 'map(select(.action == "cancel"))[0].job' told)" "$job"
}
