#!/bin/bash
# Injects faults into CP2K, LAMMPS and ScaLAPACK's LU tester under `hangsight run`, and scores the verdicts.
# Prints a line for each run, then the totals. Of every 13 runs, 10 have a fault and 3 are healthy.
# Usage: injections.sh BUILD_FOLDER RESULTS_FOLDER [FIRST_SEED [LAST_SEED]]
set -euo pipefail

inputs=$(dirname "$(realpath "$0")")/injections
PATH=$(realpath "$1")/stage/bin:$PATH
mkdir -p "$2"
results=$(realpath "$2")
# shellcheck source=tests/mpi_settings.sh
source "$inputs/../../mpi_settings.sh"
export OMP_NUM_THREADS=1 OMPI_MCA_pml=ob1
# One node and no plugins to probe, which makes each start several times quicker.
export OMPI_MCA_btl=self,vader OMPI_MCA_osc=sm,pt2pt OMPI_MCA_plm=isolated HWLOC_PLUGINS_PATH=/nonexistent
programs=(cp2k lammps lu)
faults=(stop loop skip lose kill none stop loop skip lose kill slow pause)
patience=20 # seconds from the fault to the verdict

# write_lu_input RANKS
write_lu_input() {
  local rows=$(($1 == 4 ? 2 : 1))
  printf '%s\n' "'LU'" "'MPI'" "'LU.out'" 6 1 60 60 1 4 1 2 1 2 1 "$rows" $(($1 / rows)) 3.0 F >LU.dat
}

# start PROGRAM RANKS ORDER: in the background, in the current folder.
start() {
  local command
  case $1 in
    cp2k) command=(cp2k.psmp -i "$inputs/cp2k.inp") ;;
    lammps) command=(lmp -log none -in "$inputs/lammps.in") ;;
    lu) write_lu_input "$2" && command=(/usr/lib/*/scalapack/openmpi-tests/xdlu) ;;
  esac
  LD_PRELOAD=$results/injector.so:$results/doze.so INJECT=$3 \
    hangsight run --timeout 1s --database run.db -- mpirun.openmpi -n "$2" "${command[@]}" >run.out 2>&1 &
}

# calls_of PROGRAM RANKS: the fewest calls that any rank makes in a healthy run.
calls_of() (
  mkdir -p "$results/$1-$2" && cd "$results/$1-$2"
  if [[ ! -s calls ]]; then
    start "$1" "$2" ""
    wait $! || { echo "$1 fails without any fault: see $PWD/run.out" >&2 && exit 1; }
  fi
  sort -n calls | head -1
)

last_incident() {
  hangsight list --database run.db --json |
    jq -r '.incidents[0] // empty | select(.state != "recovered") | "\(.kind) \(.certainty) \(.culprit_ranks)"'
}

# finish PID FAULT: waits for the run, and sets $ending. A stall that stays suspected has to be ended here.
finish() {
  local deadline=""
  ending=""
  while [[ -z $ending ]] && kill -0 "$1" 2>/dev/null; do
    sleep 0.25
    [[ -e injected ]] || continue
    : "${deadline:=$((SECONDS + patience))}"
    if ((SECONDS > deadline)) || [[ $2 == loop && $(last_incident) == straggler* ]]; then
      ending=stalled
      kill "$1"
    fi
  done
  local status=0
  wait "$1" || status=$?
  : "${ending:=$status}"
}

# names RANK RANGES
names() {
  local range
  for range in ${2//,/ }; do ((${range%-*} <= $1 && $1 <= ${range#*-})) && return; done
  return 1
}

# score FAULT RANK ENDING [KIND CERTAINTY [CULPRITS]]
score() {
  if [[ $1 =~ none|slow|pause ]]; then
    if [[ $3 == 0 && ${5-} != confirmed ]]; then echo healthy-finished; else echo healthy-stopped; fi
  elif (($# == 3)); then
    # A program may get over a missing call, or notice the damage and exit.
    if [[ $3 == 0 || ($3 != stalled && $1 =~ skip|lose) ]]; then echo no-stall; else echo missed; fi
  elif (($# == 5)); then
    echo nobody-blamed
  elif names "$2" "$6"; then
    echo right-culprit
  elif [[ $4 == mpi-error ]] && hangsight list --database run.db -P -o summary | grep -qE "(was|,|but) rank $2\b"; then
    echo named-as-peer
  else
    echo wrong-culprit
  fi
}

# trial SEED
trial() {
  RANDOM=$1
  local program=${programs[$1 % 3]} fault=${faults[$1 % 13]} ranks=$((2 + RANDOM % 3)) calls incident
  calls=$(calls_of "$program" "$ranks")
  local victim=$((RANDOM % ranks)) call=$((1 + RANDOM % calls))
  rm -rf "${results:?}/$1" && mkdir "$results/$1" && cd "$results/$1"
  start "$program" "$ranks" "$fault $victim $call"
  finish $! "$fault"
  read -ra incident <<<"$(last_incident)"
  echo "$(score "$fault" "$victim" "$ending" "${incident[@]}") $fault $program seed=$1 ranks=$ranks" \
    "victim=$victim call=$call ending=$ending ${incident[*]}" | tee score
}

mpicc.openmpi -O1 -g -shared -fPIC "$inputs/injector.c" -o "$results/injector.so" -lmpi_mpifh
cc -shared -fPIC "$inputs/doze.c" -o "$results/doze.so"
for seed in $(seq "${3:-1}" "${4:-299}"); do trial "$seed"; done
cat "$results"/*/score | cut -d' ' -f1,2 | sort | uniq -c
