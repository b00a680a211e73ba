#!/bin/bash
# usage: harness.sh BUILD_DIR FILE [CASE]...
#
# Runs the cases of FILE on a private Slurm, started with the options in its array `cluster`. Functions named
# case_* run side by side. Those named alone_* follow one at a time, and may change the cluster.
# Each runs in a folder of its own, and fails at its first command that fails.
set -euo pipefail

here=$(dirname "$(realpath "$0")")
build=$(realpath "$1") file=$(realpath "$2")
cluster=()
# shellcheck source=/dev/null
source "$file"

if [[ ${HARNESS_FILE:-} != "$file" ]]; then
  if [[ " ${cluster[*]} " == *" --namespaces "* ]] &&
    ! unshare --net --uts --ipc --mount --pid --fork --mount-proc ip link add switch type bridge; then
    echo "skipped: these cases need root, and the right to make namespaces"
    exit 77
  fi
  HARNESS_FILE=$file exec "$here/../../etc/private-cluster.sh" --prefix "$build/stage" "${cluster[@]}" \
    "$here/harness.sh" "$build" "$file" "${@:3}"
fi

# shellcheck source=etc/cluster/control.sh
source "$here/../../etc/cluster/control.sh"
# shellcheck source=tests/cluster/checks.sh
source "$here/checks.sh"

# Copied, since the test users may not be able to read the build.
mkdir -m 755 "$CLUSTER_DIR/programs"
find "$build"/tests/{cluster,programs} -maxdepth 1 -type f -executable \
  -exec install -t "$CLUSTER_DIR/programs" {} + 2>/dev/null || true
PATH=$CLUSTER_DIR/programs:$PATH

declare -A running
failures=0

start_case() {
  mkdir -m 1777 "$1"
  (
    cd "$1"
    set -E
    trap 'echo "failed: $BASH_COMMAND, in ${FUNCNAME[*]} at lines $LINENO ${BASH_LINENO[*]}" >&2' ERR
    "$1"
  ) </dev/null >"$1.log" 2>&1 &
  running[$1]=$!
}

finish_case() {
  if wait "${running[$1]}"; then
    echo "ok   $1 (by $SECONDS s)"
  else
    echo "FAIL $1"
    tail -v -n 20 "$1.log" "$1"/*.out 2>/dev/null || true
    failures=$((failures + 1))
  fi
}

cases=("${@:3}")
((${#cases[@]})) || mapfile -t cases < <(compgen -A function | grep -E '^(case|alone)_')
((${#cases[@]}))
for name in "${cases[@]}"; do [[ $name == alone_* ]] || start_case "$name"; done
for name in "${cases[@]}"; do [[ $name == alone_* ]] || finish_case "$name"; done
for name in "${cases[@]}"; do
  [[ $name == alone_* ]] || continue
  start_case "$name"
  finish_case "$name"
done

if ((failures)); then
  squeue --states=all
  show_logs
  exit 1
fi
