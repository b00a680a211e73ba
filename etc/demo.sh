#!/bin/bash
# usage: demo.sh [PREFIX]
#
# Shows Hangsight catching a deadlock on a private two-node Slurm, which is then removed.
# It first installs what it needs and builds into build-demo/, unless PREFIX says where Hangsight already is.
set -euo pipefail
root=$(realpath "$(dirname "$0")/..")

build() {
  "$root/etc/install-deps.sh" --demo
  echo "Building into $root/build-demo; the first time takes some minutes."
  cmake -S "$root" -B "$root/build-demo" --preset debug -DBUILD_TESTING=OFF -DHANGSIGHT_WERROR=OFF >/dev/null
  cmake --build "$root/build-demo" --parallel "$(nproc)"
}

is_cancelled() {
  [[ $(squeue --noheader --states=all --jobs="$1" --format=%T) == CANCELLED ]]
}

# Prints the id of the job's incident, once that is closed.
closed_incident() {
  local listed
  listed=$(hangsight list -j "$1" --json) && grep -qE '"state": *"closed"' <<<"$listed" &&
    grep -oE '"id": *[0-9]+' <<<"$listed" | sed -n '1s/[^0-9]//gp'
}

catch_a_deadlock() {
  local job incident patience=120
  # shellcheck source=etc/cluster/control.sh
  source "$root/etc/cluster/control.sh"
  cp "$root/tests/programs/halo_deadlock.c" .
  mpicc.openmpi -g -o halo_deadlock halo_deadlock.c
  job=$(sbatch --parsable -J halo -N2 --ntasks-per-node=2 --wrap 'srun --mpi=pmix ./halo_deadlock')
  echo "Submitted job $job: 4 ranks on 2 nodes, which deadlock at step 3. Timeout is 3 s here, not 15 minutes."
  if ! await "Hangsight to cancel the job" is_cancelled "$job" ||
    ! incident=$(await "the incident" closed_incident "$job"); then
    tail "slurm-$job.out" >&2
    show_logs
    return 1
  fi
  printf '\n$ cat slurm-%s.out\n' "$job"
  cat "slurm-$job.out"
  printf '\n$ hangsight show %s\n' "$incident"
  hangsight show "$incident"
}

case ${1:-} in
  --in-cluster) catch_a_deadlock ;;
  -*) sed -n '2,5s/^# \?//p' "$0" >&2 && exit 2 ;;
  *)
    (($#)) || build
    echo "Starting a private Slurm with Hangsight."
    exec "$root/etc/private-cluster.sh" --prefix "${1:-$root/build-demo/stage}" --set Timeout=3s \
      "$root/etc/demo.sh" --in-cluster
    ;;
esac
