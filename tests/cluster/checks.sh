# shellcheck shell=bash
# What cases are written with. await, on_host, as_user and the like come from etc/cluster/control.sh.

# shellcheck disable=SC2034 # await reads it
patience=120

fail() {
  echo "$*" >&2
  return 1
}

# same ACTUAL EXPECTED
same() {
  [[ $1 == "$2" ]] || fail "expected '$2', got '$1'"
}

# contains TEXT PART
contains() {
  [[ $1 == *"$2"* ]] || fail "expected '$2' in '$1'"
}

# lacks TEXT PART
lacks() {
  [[ $1 != *"$2"* ]] || fail "did not expect '$2' in '$1'"
}

# refused MESSAGE COMMAND...: the command fails, and says so.
refused() {
  local said
  if said=$("${@:2}" 2>&1); then fail "'${*:2}' was accepted"; else contains "$said" "$1"; fi
}

# prints EXPECTED COMMAND...: for await.
prints() {
  [[ $("${@:2}") == "$1" ]]
}

# submit [OPTION]... <SCRIPT: prints the job's id. It is $user's job, if that is set.
submit() {
  { echo '#!/bin/bash' && cat; } | ${user:+as_user "$user"} sbatch --parsable "$@"
}

# field LABEL NAME: one of squeue's. The label must be whole, as in 8123_4 or 8123+0.
field() {
  squeue --noheader --states=all --jobs="${1%+*}" --Format="JobArrayID:|,$2:" | sed -n "s/^$1|//p"
}

# exit_code JOB: as STATUS:SIGNAL. Releases of squeue differ in how they print it.
exit_code() {
  scontrol show job "$1" | sed -n 's/.* ExitCode=//p'
}

# await_state LABEL STATE
await_state() {
  await "job $1 to be $2" prints "$2" field "$1" State
}

# await_output JOB TEXT
await_output() {
  await "'$2' in the output of job $1" grep -qsF -- "$2" "slurm-$1.out"
}

# completed [OPTION]... <SCRIPT: as submit, and waits for the job to succeed.
completed() {
  local job
  job=$(submit "$@") && await_state "$job" COMPLETED && echo "$job"
}

# step ID FILTER: applies a jq filter to the list of that step's files, from all nodes.
step() {
  slurm_driver steps "$CLUSTER_DIR"/run/* | jq -cr --arg id "$1" "map(select(.id == \$id)) | $2"
}

# await_step ID FILES: until so many of its files say that it has finished.
await_step() {
  await "step $1 to finish" prints "$2" step "$1" 'map(select(.finished)) | length'
}

# job LABEL FILTER: applies a jq filter to the job, as the Controller sees it.
job() {
  slurm_driver job "$1" | jq -cr "$2"
}

# incidents LABEL FILTER: applies a jq filter to the list of the job's incidents, newest first.
incidents() {
  hangsight list -a -j "$1" --json | jq -cr ".incidents | $2"
}

# await_incident LABEL FILTER EXPECTED: about the job's incidents that are no mere suspicion, which a slow start
# on a busy machine can raise.
await_incident() {
  await "job $1 to have the incidents $3" prints "$3" incidents "$1" "map(select(.certainty == \"confirmed\") | $2)"
}
