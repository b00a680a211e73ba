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

# Each kind of probe_calls.c, with the operations in one round of it.
table='barrier 1 MPI_Barrier
allreduce 1 MPI_Allreduce
send-recv 2 MPI_Send or MPI_Recv
wait 2 MPI_Isend or MPI_Irecv, with its MPI_Wait
waitall 2 MPI_Isend or MPI_Irecv, with half an MPI_Waitall'
mapfile -t kinds < <(cut -d' ' -f1 <<<"$table")

# The instructions inside the probe, in one profile. The line after "calls=" holds the callee's cost.
instructions() {
  awk '/^ob=/ { inside = /libhangsight_probe/ } /^calls=/ { getline; next } inside && /^[0-9]/ { sum += $2 }
       END { print sum + 0 }' "$1"
}

mpicc.openmpi "$here/probe_calls.c" -o "$scratch/calls"
LD_PRELOAD=$probe valgrind -q --tool=callgrind --compress-strings=no --compress-pos=no --zero-before=repeat \
  --dump-after=repeat --callgrind-out-file="$scratch/profile" "$scratch/calls" "$rounds" "${kinds[@]}" \
  </dev/null 2>"$scratch/errors" || { cat "$scratch/errors" >&2 && exit 1; }

dump=0
while read -r _ operations title; do
  dump=$((dump + 1))
  printf '%4d  %s\n' $(($(instructions "$scratch/profile.$dump") / rounds / operations)) "$title"
done <<<"$table"
