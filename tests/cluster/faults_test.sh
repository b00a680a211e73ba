# shellcheck shell=bash disable=SC2016,SC2034
# Hangsight's own parts, and those that it stands on, fail while jobs run.
cluster=(--namespaces --nodes 2 --set Timeout=3s)
user=ada

ring='srun --mpi=pmix trouble.openmpi ring'

server_said() {
  grep -qF -- "$1" "$CLUSTER_DIR/log/server.log"
}

has_spooled() {
  compgen -G "$CLUSTER_DIR/spool/hangsight-n1/*.json" >/dev/null
}

alone_a_hang_that_began_with_no_daemon_is_found_with_its_mpi_state() {
  local job daemon
  for daemon in server agent-n{1,2}; do stop_daemon "$daemon" KILL; done
  job=$(submit -N2 -n2 <<<"srun --mpi=pmix halo_deadlock")
  await_output "$job" "step 2"
  start_hangsight
  await_incident "$job" '[.kind, .action]' '[["deadlock","cancel"]]'
}

alone_a_crash_with_no_server_waits_in_the_spool_through_the_agents_death() {
  local job
  stop_daemon server KILL
  await "the agent to miss the server" grep -q "trying again" "$CLUSTER_DIR/log/agent-n1.log"
  job=$(submit -w n1 -n4 <<<"srun --mpi=pmix --kill-on-bad-exit trouble.openmpi segfault")
  await "the spool" has_spooled
  stop_daemon agent-n1 KILL
  start_hangsight
  await_incident "$job" '[.kind, .culprit_ranks]' '[["crash","3"]]'
  await "the spool to empty" eval '! has_spooled'
}

alone_a_server_killed_between_commit_and_action_leaves_one_incident() {
  local job
  job=$(submit -n2 <<<"$ring")
  await_output "$job" "Cancelling the job"
  stop_daemon server KILL
  start_hangsight
  await_state "$job" CANCELLED
  await_incident "$job" '[.action, .state]' '[["cancel","closed"]]'
}

alone_a_locked_database_means_no_action_and_a_loud_message() {
  local job holder
  exec {holder}> >(exec sqlite3 -cmd '.timeout 60000' "$CLUSTER_DIR/state/incidents.db" >locked)
  printf '%s\n' 'BEGIN IMMEDIATE;' '.shell touch held' >&"$holder"
  await "the lock" test -e held
  job=$(submit -n2 <<<"$ring" {holder}>&-)
  await "the message" server_said "cannot write the database"
  same "$(field "$job" State)" RUNNING
  echo .quit >&"$holder"
  await_state "$job" CANCELLED
  await_incident "$job" .action '["cancel"]'
}

alone_the_doctor_names_a_node_without_its_agent() {
  stop_daemon agent-n2
  await "the server to miss it" prints n1 eval 'hangsight status --json | jq -r .agents'
  refused "none on n2" hangsight doctor
  start_hangsight
}
