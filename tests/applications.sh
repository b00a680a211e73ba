#!/bin/bash
# usage: applications.sh [BUILD_DIR [APPLICATION]...]
#
# Runs real applications with and without the probe. Their results must be the same, and their pages must balance.
# `etc/install-deps.sh --applications` installs them.
# shellcheck disable=SC2317 # the applications are called by name
set -euo pipefail

here=$(dirname "$(realpath "$0")")
build=$(realpath "${1:-$here/../build}")
applications=("${@:2}")
((${#applications[@]})) || applications=(cp2k lammps hpcc scalapack_lu scalapack_llt scalapack_qr)
export OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# on RANKS COMMAND...: under the probe if $mode is "probed".
on() {
  if [[ $mode == probed ]]; then
    "$build/tests/probe/audit_pages" "$1" mpirun.openmpi -n "$@"
  else
    "$build/tests/probe/audit_pages" 0 env -u LD_PRELOAD mpirun.openmpi -n "$@"
  fi
}

# Each application prints its results, without its timings.

run_cp2k() {
  on 2 cp2k.psmp -i water.inp | grep 'ENERGY|'
  cat water-pos-1.xyz
}

run_lammps() {
  on 4 lmp -in melt.lammps | sed -n '/^ *Step/,/^Loop/p' | grep -v '^Loop'
  cat atoms.txt
}

run_hpcc() {
  on 2 hpcc
  grep -x Success=1 hpccoutf.txt
  grep -E '^(HPL_[ABRX]norm.|PTRANS_residual|MPIRandomAccess.*_Errors)=' hpccoutf.txt
}

scalapack() {
  on 2 "/usr/lib/x86_64-linux-gnu/scalapack/openmpi-tests/$1" >tester.out
  grep -E '^ +0 tests completed and failed' tester.out
  grep PASSED tester.out | sed -E 's/ +[0-9]+\.[0-9]+//g'
}

run_scalapack_lu() { scalapack xdlu; }
run_scalapack_llt() { scalapack xdllt; }
run_scalapack_qr() { scalapack xdqr; }

compare() {
  for mode in bare probed; do
    cp -r "$here/applications" "$scratch/$1.$mode"
    cd "$scratch/$1.$mode"
    "run_$1" >results
  done
  diff "$scratch/$1".{bare,probed}/results
  echo "ok   $1: the same $(wc -l <results) lines of results"
}

cmake --build "$build" --target audit_pages >"$scratch/build.log" || { cat "$scratch/build.log" >&2 && exit 1; }
failures=0
for application in "${applications[@]}"; do
  # In the background, since `set -e` has no effect inside a condition.
  compare "$application" &
  wait $! || { echo "FAIL $application" && failures=$((failures + 1)); }
done
((failures == 0))
