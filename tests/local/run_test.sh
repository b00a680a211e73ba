#!/bin/bash
# usage: run_test.sh BUILD_DIR [CASE]...
#
# `hangsight run` on real programs, which takes in the probe, the agent, the capture, the diagnosis and the store.
# On a busy machine a slow start can be a suspicion of its own, so only a run's last incident is compared.
# shellcheck disable=SC2317 # the cases are called by name
set -euo pipefail

here=$(dirname "$(realpath "$0")")
build=$(realpath "$1")
# shellcheck source=etc/cluster/control.sh
source "$here/../../etc/cluster/control.sh"
# shellcheck source=tests/cluster/checks.sh
source "$here/../cluster/checks.sh"

PATH=$build/stage/bin:$build/tests/programs:$PATH
# shellcheck source=tests/mpi_settings.sh
source "$here/../mpi_settings.sh"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# watch TIMEOUT [OPTION]... -- COMMAND...: sets $status.
watch() {
  status=0
  timeout -k 10 180 hangsight run --database run.db --timeout "$@" >run.out 2>&1 || status=$?
}

all() {
  hangsight list --database run.db --json | jq -cr ".incidents | $1"
}

last() {
  all '.[0] | [.kind, .certainty, .culprit_ranks, .action] | join(" ")'
}

# hangs MPI NAME VERDICT
hangs() {
  watch 1s -- "mpirun.$1" -n 4 "trouble.$1" "$2"
  same "$(last)" "$3 cancel"
  same "$status" 124
  contains "$(<run.out)" trouble.c:
}

# is_suspected NAME VERDICT: and is left running until we end it.
is_suspected() {
  hangsight run --timeout 1s --database run.db -- mpirun.openmpi -n 4 trouble.openmpi "$1" >run.out 2>&1 &
  local run=$! found=0
  await "the verdict" prints "$2 none" last 2>/dev/null || found=$?
  kill "$run"
  wait "$run" || true
  same "$found $(last)" "0 $2 none"
}

# fails MPI NAME VERDICT
fails() {
  watch 1m -- "mpirun.$1" -n 4 "trouble.$1" "$2"
  same "$(last)" "$3 none"
  ((status != 0))
}

# is_no_incident STATUS COMMAND...
is_no_incident() {
  watch 1m -- "${@:2}"
  same "$status $(all length)" "$1 0"
}

# is_left_alone NAME
is_left_alone() {
  watch 1s -- mpirun.openmpi -n 4 trouble.openmpi "$1" 4
  same "$status $(all 'map(select(.certainty == "confirmed")) | length')" "0 0"
}

case_a_ring_of_sends() { hangs openmpi ring "deadlock confirmed 0-3"; }
case_a_ring_of_sends_on_mpich() { hangs mpich ring "deadlock confirmed 0-3"; }
case_a_send_that_was_not_started() { hangs openmpi unstarted_send "unmatched-message confirmed 2-3"; }
case_a_skipped_split() { hangs mpich skipped_split "collective-mismatch confirmed 3"; }
case_another_root() { hangs openmpi other_root "collective-mismatch confirmed 1"; }
case_a_window_lock_that_is_kept() { hangs openmpi kept_lock "deadlock confirmed 1-2"; }
case_an_early_finalize() { hangs openmpi early_finalize "early-exit confirmed 2"; }
case_a_stopped_rank() { hangs openmpi frozen "frozen confirmed 1"; }
case_a_mutex_locked_twice() { hangs openmpi relocked "thread-deadlock confirmed 3"; }
case_a_file_lock() { is_suspected file_lock "io-blocked suspected 1"; }
case_an_endless_loop() { is_suspected endless "straggler suspected 2"; }
case_a_segfault() { fails openmpi segfault "crash confirmed 3"; }
case_an_invalid_rank() { fails mpich bad_rank "mpi-error confirmed 2"; }
case_a_rank_that_gives_up() { is_no_incident 3 mpirun.openmpi -n 4 trouble.openmpi gives_up; }
case_a_handled_error() { is_no_incident 0 mpirun.openmpi -n 4 trouble.openmpi handled_error; }
case_a_slow_root() { is_left_alone slow_root; }
case_a_slow_reduction() { is_left_alone slow_reduction; }
case_a_thread_that_sends_late() { is_left_alone late_thread; }

case_the_command_keeps_its_words_input_and_status() {
  # shellcheck disable=SC2016 # for the inner shell
  echo input | is_no_incident 7 sh -c 'cat; printf "<%s>" "$@"; exit 7' - '[a,b]' '' --help ++ --
  same "$(<run.out)" $'input\n<[a,b]><><--help><++><-->'
}

case_the_silence_limit() {
  watch 1m --silence 1s -- sh -c 'while :; do :; done'
  same "$status $(all '.[0] | [.trigger, .kind] | join(" ")')" "124 silence silent"
}

case_mistakes() {
  refused "is not a time" hangsight run --timeout soon -- true
  refused "command after --" hangsight run
  refused "cannot run no-such-program" hangsight run --database run.db -- no-such-program
  refused "takes no --database" hangsight status --database run.db
}

cases=("${@:2}")
((${#cases[@]})) || mapfile -t cases < <(compgen -A function case_)
failures=0
for name in "${cases[@]}"; do
  mkdir "$scratch/$name"
  (
    cd "$scratch/$name"
    "$name"
  ) </dev/null &
  if wait $!; then
    echo "ok   $name (by $SECONDS s)"
  else
    echo "FAIL $name"
    tail -n 40 "$scratch/$name/run.out" || true
    failures=$((failures + 1))
  fi
done
((failures == 0))
