#!/bin/bash
# usage: run.sh [PART]...     PART is calls, start, srun, snapshot, agent, swarm, scale or history; all by default.
#
# Builds the release preset and prints the figures of docs/performance.md. It wants a quiet machine and root.
# shellcheck disable=SC2317 # the parts are called by name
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

part_start() {
  local name preload
  cc -shared -x c /dev/null -o empty.so
  for name in probe empty; do
    [[ $name == probe ]] && preload=$probe || preload=$PWD/empty.so
    for _ in {1..1000}; do echo "true,$name,us $(took /bin/true) $(LD_PRELOAD=$preload took /bin/true)"; done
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
  [[ $(hangsight jobs --noheader --parsable2 --format probed) == "$1" ]]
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
  "$2"
  exit
fi
(cd "$root" && cmake --preset release -DBUILD_TESTING=ON >/dev/null)
ninja --quiet -C "$build" hangsight hangsightd hangsight-capture plugin/all {scale,swarm,history}_benchmark
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
(($#)) || set -- calls start srun snapshot agent swarm scale history
for part in "$@"; do "part_$part"; done
