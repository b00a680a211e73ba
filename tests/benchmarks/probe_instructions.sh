#!/bin/bash
# Prints the instructions that the probe adds to each operation, counted by callgrind.
# Usage: probe_instructions.sh [BUILD_FOLDER]
set -euo pipefail

here=$(dirname "$(realpath "$0")")
probe=$(realpath "${1:-$here/../../build}")/stage/lib/hangsight/lib64/libhangsight_probe.so
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export OMPI_MCA_ess_singleton_isolated=1 OMPI_MCA_pml=ob1 OMPI_MCA_btl=self
rounds=10000

# Instructions inside the probe for KIND, repeated COUNT times.
instructions() {
  LD_PRELOAD=$probe valgrind -q --tool=callgrind --compress-strings=no --compress-pos=no \
    --callgrind-out-file="$scratch/profile" "$scratch/calls" "$1" "$2" 2>"$scratch/errors" ||
    { cat "$scratch/errors" >&2; return 1; }
  # The line after "calls=" holds the callee's cost, not the caller's own.
  awk '/^ob=/ { inside = /libhangsight_probe/ } /^calls=/ { getline; next } inside && /^[0-9]/ { sum += $2 }
       END { print sum + 0 }' "$scratch/profile"
}

mpicc.openmpi -O2 "$here/probe_calls.c" -o "$scratch/calls"
setup=$(instructions barrier 0)
while read -r kind operations title; do
  total=$(instructions "$kind" "$rounds")
  printf '%4d  %s\n' $(((total - setup) / rounds / operations)) "$title"
done <<'KINDS'
barrier 1 MPI_Barrier
allreduce 1 MPI_Allreduce
send-recv 2 MPI_Send or MPI_Recv
wait 2 MPI_Isend or MPI_Irecv, with its MPI_Wait
waitall 2 MPI_Isend or MPI_Irecv, with half an MPI_Waitall
KINDS
