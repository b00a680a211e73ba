# shellcheck shell=bash disable=SC2016,SC2034
# The Controller against a real Slurm.
cluster=(--no-daemons --nodes 4 --slurm "Epilog=$(dirname "${BASH_SOURCE[0]}")/epilog.sh"
  --slurm "PartitionName=pair Nodes=n[1-2]" --slurm "PartitionName=hidden Nodes=n[1-4] Hidden=YES")

# started [OPTION]...: prints the id of a job whose script has begun, and waits.
started() {
  local job
  job=$(submit "$@" <<<'echo started; exec sleep 999') && await_output "$job" started && echo "$job"
}

has_step() {
  squeue --noheader --steps --format=%i | grep -xF "$1" >/dev/null
}

lacks_step() {
  ! has_step "$1"
}

case_describes_the_cluster() {
  same "$(slurm_driver cluster | jq -c '[.slurmd_timeout, .slurm_uid, .slurmd_uid, .mail_program, .plugstack]')" \
    "[300000,$EUID,$EUID,\"$CLUSTER_DIR/mail\",\"$CLUSTER_DIR/plugstack.conf\"]"
  same "slurm $(slurm_driver cluster | jq -r .version)" "$(sinfo --version | sed 's/-wlm//')"
}

case_describes_a_job() {
  local job
  job=$(started -N2 -n3 -w 'n[1-2]' -x n4 -t 90 -J solver -A physics -p hidden --mail-type=END --mail-user=ada)
  same "$(job "$job" '[.key.number, .key.restart, .label, .name, .uid, .user, .account, .partition, .state]')" \
    "[$job,0,\"$job\",\"solver\",$EUID,\"$(id -un)\",\"physics\",\"hidden\",\"running\"]"
  same "$(job "$job" '[.nodes, .required_nodes, .excluded_nodes, .cpus, .batch, .may_requeue, .mail_to]')" \
    '["n[1-2]","n[1-2]","n4",3,true,true,"ada"]'
  same "$(job "$job" '.started / 1000000')" "$(SLURM_TIME_FORMAT=%s field "$job" StartTime)"
  same "$(job "$job" '(.ends - .started) / 60000000')" 90
  scontrol update JobId="$job" TimeLimit=30
  same "$(job "$job" '(.ends - .started) / 60000000')" 30

  job=$(started --no-requeue)
  same "$(job "$job" '[.may_requeue, .ends, .mail_to, .qos]')" '[false,null,null,null]'
  same "$(job "$(submit --hold <<<true)" .state)" pending
}

case_an_unknown_job_is_nothing_and_a_bad_label_is_an_error() {
  same "$(slurm_driver job 999999)" null
  same "$(slurm_driver job "$(submit --hold <<<true)_3")" null
  refused "is not a job id" slurm_driver job 1,2
  refused "is not a job id" slurm_driver job --help
}

case_our_own_environment_changes_nothing() {
  local job plain
  job=$(started -t 90)
  plain=$(slurm_driver job "$job")
  export SQUEUE_USERS=nobody SQUEUE_PARTITION=pair SQUEUE_FORMAT=%i SLURM_TIME_FORMAT=relative TZ=Asia/Tokyo
  same "$(slurm_driver job "$job")" "$plain"
  unset "${!SQUEUE_@}"
  SCANCEL_STATE=PENDING SCANCEL_INTERACTIVE=true slurm_driver cancel "$job"
  await_state "$job" CANCELLED
}

case_names_and_comments_stay_text() {
  local job name=$'a|b UserId=x(7)\n   ReqNodeList=n1 ExcNodeList=n2\n   StdOut=x\n   MailUser=ben MailType=END'
  job=$(started -J "$name" --comment="$name")
  same "$(job "$job" .name)" "$name"
  same "$(job "$job" '[.uid, .state, .required_nodes, .excluded_nodes, .mail_to]')" "[$EUID,\"running\",null,null,null]"
}

case_a_suspended_job_is_seen() {
  local job
  job=$(started)
  scontrol suspend "$job"
  same "$(job "$job" .state)" suspended
}

# state_while_completing SCRIPT [COMMAND]: of a job that runs the script, and is given to the command.
state_while_completing() {
  local job
  job=$(submit --hold -w n4 <<<"echo started; $1")
  touch "$CLUSTER_DIR/hold-$job"
  scontrol release "$job"
  await_output "$job" started
  (($# == 1)) || "${@:2}" "$job"
  await_state "$job" COMPLETING
  job "$job" .state
  rm "$CLUSTER_DIR/hold-$job"
}

has_exit_code() {
  [[ $(exit_code "$1") != 0:0 ]]
}

cancel_and_await_death() {
  scancel "$1"
  await "the script to die" has_exit_code "$1"
}

alone_completing_does_not_hide_who_ended_a_job() {
  same "$(state_while_completing true)" ended
  same "$(state_while_completing 'exit 3')" ended
  same "$(state_while_completing 'kill -KILL $$')" ended
  same "$(state_while_completing 'exec sleep 999' cancel_and_await_death)" ended-by-slurm
  same "$(state_while_completing 'exec sleep 999' scontrol requeuehold)" ended-by-slurm
}

case_steps_have_limits_and_are_cancelled_alone() {
  local job
  job=$(submit -a5 <<<'srun --overlap sleep 999 & until [ -e go ]; do sleep 0.1; done; srun --overlap -t9 sleep 999; wait')_5
  await "the first step" prints 1 step "$job.0" length
  touch go
  await "the second step" prints 1 step "$job.1" length
  same "$(job "$job" .limited_steps)" "[\"$job.1\"]"
  slurm_driver cancel-step "$job.1"
  await "the step to end" lacks_step "$job.1"
  has_step "$job.0"
  same "$(field "$job" State)" RUNNING
  refused "is not a step" slurm_driver cancel-step "$job"
  refused "is not a step" slurm_driver cancel-step "$job.batch"
}

case_the_last_task_of_an_array_is_not_the_array() {
  local array task
  array=$(submit -a1-3 <<<'echo started; exec sleep 999')
  for task in 1 2 3; do await_output "${array}_$task" started; done
  same "$(job "$array" .label)" "${array}_3"
  slurm_driver notify "${array}_1" "for the first"
  await_output "${array}_1" "for the first"
  slurm_driver requeue "$array" 0
  same "$(field "${array}_3" RestartCnt)" 1
  slurm_driver cancel "$array"
  await_state "${array}_3" CANCELLED
  for task in 1 2; do same "$(job "${array}_$task" '[.state, .key.restart]')" '["running",0]'; done
}

case_a_heterogeneous_job_is_one_job() {
  local job
  job=$(submit -n2 -w n1 : -n1 -w n2 <<<'srun --het-group=1 -t9 sleep 999; echo went on; exec sleep 999')
  await "the step" prints 1 step "$job.0" length
  same "$(job "$job+1" '[.key.number, .label, .nodes, .cpus, .limited_steps]')" \
    "[$job,\"$job+1\",\"n[1-2]\",3,[\"$job.0\"]]"
  slurm_driver cancel-step "$job.0"
  await_output "$job" "went on"
  slurm_driver comment "$job+1" stalled
  same "$(job "$job+1" .admin_comment)" "[hangsight: stalled]"
  slurm_driver requeue "$job+1" 0 n2
  await "the second run" prints '["running",1]' job "$job+1" '[.state, .key.restart]'
  slurm_driver cancel "$job+1"
  await_state "$job+0" CANCELLED
}

case_a_notice_is_one_line_of_output() {
  local job
  job=$(started)
  slurm_driver notify "$job" $'--help $(id) %s\nsecond'
  await_output "$job" '--help $(id) %s second'
}

case_a_comment_keeps_what_others_wrote() {
  local job
  job=$(started)
  scontrol update JobId="$job" AdminComment="ticket=7"
  slurm_driver comment "$job" "stalled on n[1-2]"
  same "$(field "$job" admin_comment)" "ticket=7 [hangsight: stalled on n(1-2)]"
  scontrol update JobId="$job" AdminComment="$(field "$job" admin_comment) later"
  slurm_driver comment "$job" recovered
  same "$(field "$job" admin_comment)" "ticket=7 later [hangsight: recovered]"
  slurm_driver comment "$job" ""
  same "$(field "$job" admin_comment)" "ticket=7 later"
}

case_mail_goes_through_the_mail_program_only_if_asked_for() {
  local asked silent odd
  asked=$(submit --hold --mail-type=FAIL --mail-user=ada <<<true)
  silent=$(submit --hold <<<true)
  odd=$(submit --hold --mail-type=FAIL --mail-user=-oQ <<<true)
  slurm_driver mail "$asked" "It hangs" $'first\n~second'
  slurm_driver mail "$silent" "It hangs" first
  refused "not a plain address" slurm_driver mail "$odd" "It hangs" first
  same "$(grep -A1 "It hangs" "$CLUSTER_DIR/log/mail.txt" | xargs)" "job $asked: -s It hangs ada first ~second"
  grep -qx ' ~second' "$CLUSTER_DIR/log/mail.txt"
}

case_a_signal_reaches_the_script() {
  local job
  job=$(submit <<<'trap "echo warned" USR1; echo started; while :; do sleep 0.1; done')
  await_output "$job" started
  slurm_driver signal "$job" "$(kill -l USR1)"
  await_output "$job" warned
  scancel "$job"
}

await_second_run() {
  await "the second run of job $1" prints '["running",1]' job "$1" '[.state, .key.restart]'
}

case_requeue_merges_exclusions_and_happens_once() {
  local job suspect
  job=$(started -x n4)
  suspect=$(field "$job" NodeList)
  slurm_driver requeue "$job" 0 "$suspect"
  slurm_driver requeue "$job" 0 "$suspect"
  await_second_run "$job"
  slurm_driver requeue "$job" 0 "$suspect"
  same "$(job "$job" '[.state, .key.restart]')" '["running",1]'
  same "$(scontrol show hostnames "$(job "$job" .excluded_nodes)" | xargs)" "$suspect n4"
  lacks "$(field "$job" NodeList)" "$suspect"
}

case_requeue_finishes_what_was_begun() {
  local job suspect
  job=$(started)
  suspect=$(field "$job" NodeList)
  scontrol requeuehold "$job"
  slurm_driver requeue "$job" 0 "$suspect"
  await_second_run "$job"
  same "$(job "$job" .excluded_nodes)" "$suspect"
}

case_a_node_that_the_job_cannot_spare_is_not_excluded() {
  local pinned crowded job
  pinned=$(started -w n1)
  crowded=$(started -p pair -N2)
  for job in "$pinned" "$crowded"; do slurm_driver requeue "$job" 0 n1; done
  for job in "$pinned" "$crowded"; do
    await_second_run "$job"
    same "$(job "$job" .excluded_nodes)" null
  done
}

case_a_job_that_has_ended_or_may_not_is_not_requeued() {
  local job
  job=$(completed <<<true)
  refused "is COMPLETED, and is not requeued" slurm_driver requeue "$job" 0
  job=$(started --no-requeue)
  refused "scontrol failed" slurm_driver requeue "$job" 0
  same "$(job "$job" '[.state, .key.restart]')" '["running",0]'
}

alone_health_tells_down_from_drained() {
  local job
  job=$(started -w n3 --no-requeue)
  scontrol update NodeName=n2,n3 State=DRAIN Reason=test
  scontrol update NodeName=n3 State=DOWN Reason=test
  same "$(slurm_driver health n1 n2 n3)" '{"n1":"responding","n2":"responding","n3":"down"}'
  same "$(job "$job" .state)" node-failed
  scontrol update NodeName=n2,n3 State=RESUME
}
