#!/bin/bash
# usage: run.sh [PART]...     PART is a row of docs/performance.md; all by default.
#
# Builds the release preset and prints the figures. It wants a quiet machine and root.
# shellcheck disable=SC2317,SC2016 # the parts are called by name
set -euo pipefail
here=$(dirname "$(realpath "$0")")
root=$here/../..
build=$root/build-release
probe=$build/stage/lib/hangsight/lib64/libhangsight_probe.so
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
# shellcheck source=etc/cluster/control.sh
source "$root/etc/cluster/control.sh"

# Reads lines of NAME WITHOUT WITH, and prints each name's median ratio with its quartiles.
ratios() {
  jq -Rnr '[inputs | split(" ") | {name: .[0], base: (.[1] | tonumber), ratio: ((.[2] | tonumber) / (.[1] | tonumber))}]
    | def at($share): sort | .[(length - 1) * $share | round] * 1000 | round / 1000;
      group_by(.name)[] | map(.ratio) as $r
    | "\(.[0].name): \($r | at(0.5))x (\($r | at(0.25))-\($r | at(0.75))) of \(map(.base) | at(0.5)), \(length) pairs"'
}

# Prints the microseconds that a command takes.
took() {
  local start=${EPOCHREALTIME/./}
  "$@" >/dev/null 2>&1 || true
  echo $((${EPOCHREALTIME/./} - start))
}

# in_cluster FUNCTION [OPTION]...
in_cluster() {
  "$root/etc/private-cluster.sh" --prefix "$build/stage" --nodes 1 "${@:2}" "$here/run.sh" --inside "$1"
}

part_calls() {
  local mpi
  for mpi in openmpi mpich; do
    "mpicc.$mpi" -O2 "$here/latency.c" -o latency
    for _ in {1..11}; do
      "mpirun.$mpi" -n 2 -bind-to core ./latency >without
      "mpirun.$mpi" -n 2 -bind-to core env LD_PRELOAD="$probe" ./latency >with
      paste -d ' ' without with | awk -v mpi="$mpi" '{print mpi "," $1 ",ns", $2, $4}'
    done
  done | ratios
}

# application NAME [WRAPPER]...: on two ranks, each under the wrapper.
application() {
  local -A commands=([cp2k]="cp2k.psmp -i $here/injections/cp2k.inp" [lammps]="lmp -in melt.lammps" [hpcc]=hpcc)
  cp "$here"/../applications/* .
  # shellcheck disable=SC2086 # the command's words
  OMP_NUM_THREADS=1 mpirun.openmpi -n 2 "${@:2}" ${commands[$1]} >/dev/null
}

part_share() {
  local name
  for name in cp2k lammps hpcc; do
    application "$name" env LD_PRELOAD="$probe" valgrind -q --tool=callgrind --compress-strings=no \
      --compress-pos=no --callgrind-out-file="profile.$name.%p" 2>/dev/null
    # The line after "calls=" holds the callee's cost.
    awk -v name="$name" '/^ob=/ { part = /libhangsight_probe/ ? "probe" : /libmpi|libopen-|mca_|pmix|libevent|hwloc/ ? "mpi" : "rest" }
      /^calls=/ { getline; next } /^[0-9]/ { sum[part] += $2 }
      END { printf "%s: the probe runs %.3f%% of the instructions outside MPI\n", name, 100 * sum["probe"] / sum["rest"] }
    ' "profile.$name".*
  done
}

watched_application() {
  "$build/stage/bin/hangsight" run --database run.db -- "$here/run.sh" --inside application "$1"
}

part_applications() {
  local name
  for name in cp2k lammps hpcc; do
    for _ in {1..7}; do
      echo "$name,us $(took "$here/run.sh" --inside application "$name") $(took watched_application "$name")"
    done
  done | ratios
}

part_start() {
  local without
  cc -shared -x c /dev/null -o empty.so
  for _ in {1..1000}; do
    without=$(took /bin/true)
    echo "true,probe,us $without $(LD_PRELOAD=$probe took /bin/true)"
    echo "true,empty,us $without $(LD_PRELOAD=$PWD/empty.so took /bin/true)"
  done | ratios
}

inside_srun() {
  local plugstack=$CLUSTER_DIR/plugstack.conf line without
  line=$(<"$plugstack")
  for _ in {1..40}; do
    : >"$plugstack"
    without=$(took srun true)
    echo "$line" >"$plugstack"
    echo "srun-true,us $without $(took srun true)"
  done | ratios
}
part_srun() { in_cluster inside_srun; }

has_probed() {
  [[ $(hangsight jobs --noheader --parsable2 --format probed 2>/dev/null) == "$1" ]]
}

# start_ranks COUNT ARGUMENT...: of tests/programs/trouble.c; prints the job's id.
start_ranks() {
  mpicc.openmpi -g -pthread "$root/tests/programs/trouble.c" -o trouble
  sbatch --parsable -n "$1" --wrap "srun --mpi=pmix ./trouble ${*:2}"
  patience=300 await "the ranks" has_probed "$1"
}

each_rank() {
  local pid
  for pid in $(pgrep -f '^[^ ]*/trouble ring'); do "$@" "$pid"; done
}

inside_snapshot() {
  local job
  job=$(start_ranks 32 ring)
  await "the hang" eval "hangsight snapshot $job | grep -q ^DEADLOCK"
  for _ in {1..5}; do
    echo "snapshot-against-eu-stack,us $(took hangsight snapshot "$job") $(took each_rank eu-stack -s -p)"
  done | ratios
  echo "snapshot-against-gdb,us $(took hangsight snapshot "$job") $(took each_rank gdb -batch -ex bt -p)" | ratios
}
part_snapshot() { in_cluster inside_snapshot; }

# longest_gap PID COMMAND...: the longest that gaps.c was held up while the command ran.
longest_gap() {
  kill -USR1 "$1"
  "${@:2}" >/dev/null 2>&1
  kill -USR1 "$1"
  sleep 0.05
  tail -1 gaps.out
}

inside_stop() {
  local job pid
  cc -g -O1 "$here/gaps.c" -o gaps
  job=$(sbatch --parsable -o gaps.out --wrap 'exec taskset -c 1 ./gaps')
  pid=$(await "the job" pgrep -x gaps)
  sleep 1
  for _ in {1..15}; do
    echo "gdb-against-snapshot,us $(longest_gap "$pid" hangsight snapshot "$job") $(longest_gap "$pid" gdb -batch -ex bt -p "$pid")"
    echo "gdb-against-nothing,us $(longest_gap "$pid" sleep 0.05) $(longest_gap "$pid" gdb -batch -ex bt -p "$pid")"
  done | ratios
}
# The job gets a core to itself.
part_stop() { (taskset -pc 0 "$BASHPID" >/dev/null && in_cluster inside_stop); }

# From one minute on, a timeout has the default's intervals. The jobs hang at different moments of a sample.
inside_action() {
  local job jobs=()
  mpicc.openmpi -g -pthread "$root/tests/programs/trouble.c" -o trouble
  for _ in {1..5}; do
    jobs+=("$(sbatch --parsable -n 2 --wrap 'srun --mpi=pmix nice ./trouble ring')")
    sleep 2
  done
  patience=200 await "the jobs to end" eval '[[ -z $(squeue --noheader) ]]'
  for job in "${jobs[@]}"; do
    squeue --noheader --states=all --jobs="$job" --format='%T %M' |
      awk -F '[ :]' '{print $1, "after the timeout and", $2 * 60 + $3 - 60, "s"}'
  done
}
part_action() { in_cluster inside_action --set Timeout=1; }

agent_time() {
  cat "/proc/$(<"$CLUSTER_DIR/pid/agent-n1")"/task/*/schedstat | awk '{sum += $1} END {printf "%.0f\n", sum}'
}

inside_agent() {
  local before seconds=40
  start_ranks 128 dawdles >/dev/null
  sleep 25
  before=$(agent_time)
  sleep "$seconds"
  awk -v used=$(($(agent_time) - before)) -v seconds="$seconds" \
    '/^VmRSS/ {printf "the agent uses %.3f%% of a core and %d kB\n", used / seconds / 1e7, $2}' \
    "/proc/$(<"$CLUSTER_DIR/pid/agent-n1")/status"
}
part_agent() { in_cluster inside_agent; }

inside_swarm() { "$build/tests/benchmarks/swarm_benchmark" 10000; }
part_swarm() { in_cluster inside_swarm --no-daemons; }

part_scale() {
  local ranks shape
  for ranks in ${RANKS:-100000 1000000}; do
    for shape in pair chain stacks wildcards groups; do
      "$build/tests/benchmarks/scale_benchmark" scale.db "$shape" "$ranks"
      echo "  its report has $("$build/stage/bin/hangsight" show 1 --database scale.db | wc -l) lines"
      rm scale.db*
    done
  done
}

part_history() { "$build/tests/history/history_benchmark" history.db; }

if [[ ${1:-} == --inside ]]; then
  "${@:2}"
  exit
fi
(cd "$root" && cmake --preset release -DBUILD_TESTING=ON >/dev/null)
ninja --quiet -C "$build" hangsight hangsightd hangsight-capture plugin/all {scale,swarm,history}_benchmark
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
(($#)) || set -- calls share applications start srun snapshot stop agent action swarm scale history
for part in "$@"; do "part_$part"; done
