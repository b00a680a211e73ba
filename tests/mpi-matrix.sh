#!/bin/bash
# usage: mpi-matrix.sh [BUILD_DIR [MPI]...]
#
# A deadlock, a failure and a healthy run through `hangsight run`, on each MPI and from each language. It prints a
# line for each pair. All but Debian's MPIs are installed from conda-forge, by micromamba, into BUILD_DIR/mpis.
# $LANGUAGES chooses fewer languages.
# shellcheck disable=SC2317 # the MPIs and languages are called by name
set -euo pipefail

here=$(dirname "$(realpath "$0")")
build=$(realpath "${1:-$here/../build}")
sources=$here/probe/programs
mpis=("${@:2}")
((${#mpis[@]})) || mpis=(debian-openmpi debian-mpich openmpi5 mpich5 mpich5-abi mvapich intel)
read -ra languages <<<"${LANGUAGES:-c c++ mpif.h mpi mpi_f08 mpi4py}"

PATH=$build/stage/bin:$PATH
# shellcheck source=tests/mpi_settings.sh
source "$here/mpi_settings.sh"
# One node needs no network.
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader UCX_TLS=self,posix I_MPI_FABRICS=shm
# conda-forge's wrappers would otherwise ask for its own compilers.
export OMPI_CC=gcc OMPI_CXX=g++ OMPI_FC=gfortran MPICH_CC=gcc MPICH_CXX=g++ MPICH_FC=gfortran
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# An MPI sets the commands $mpirun, $cc, $cxx, $fc and $python. One that it lacks is left empty.

# from_conda NAME PACKAGE...
from_conda() {
  prefix=$build/mpis/$1
  [[ -x $prefix/bin/mpiexec ]] || micromamba create -q -y -p "$prefix" --override-channels -c conda-forge "${@:2}" >&2
  export PATH=$prefix/bin:$PATH LD_RUN_PATH=$prefix/lib
  mpirun=(mpiexec) cc=(mpicc) cxx=(mpicxx) fc=(mpifort) python=("$prefix/bin/python")
}

from_debian() { mpirun=("mpirun.$1") cc=("mpicc.$1") cxx=("mpicxx.$1") fc=("mpif90.$1") python=(); }

use_debian-openmpi() { from_debian openmpi && python=(/usr/bin/python3); }
use_debian-mpich() { from_debian mpich; }
use_openmpi5() { from_conda openmpi5 openmpi=5 mpi4py; }
use_mpich5() { from_conda mpich5 mpich=5 mpi4py; }
use_mpich5-abi() { use_mpich5; cc=(mpicc_abi) cxx=(mpicxx_abi) fc=() python=(); }
use_mvapich() { from_conda mvapich mvapich; python=(); }

# impi_rt has no headers, but it has MPICH's ABI, except in mpi_f08.
use_intel() {
  from_conda intel impi_rt mpi4py
  local flags=("$(pkg-config --cflags-only-I mpich | xargs)" -L"$prefix/lib" -Xlinker --no-as-needed)
  cc=(gcc "${flags[@]}" -lmpi) cxx=(g++ -DMPICH_SKIP_MPICXX "${flags[@]}" -lmpi) fc=(gfortran "${flags[@]}" -lmpifort -lmpi)
  [[ $language != mpi_f08 ]] || fc=()
  export I_MPI_ROOT=$prefix
}

# prepare LANGUAGE: sets $program, which is left empty if this MPI does not offer that language here.
prepare() {
  program=(./program)
  case $1 in
    c) "${cc[@]}" -g -w -pthread "$here/programs/trouble.c" -o program ;;
    c++) "${cxx[@]}" -g -w "$sources/trouble.cc" -o program ;;
    mpi4py) program=(${python[@]:+"${python[@]}" "$sources/trouble.py"}) ;;
    mpif.h) prepare_fortran "include 'mpif.h'" ;;
    *) prepare_fortran "use $1" ;;
  esac
}

# A module can be read only by compilers close to the one that made it.
prepare_fortran() {
  printf '%s\nend\n' "$1" >binding.f90
  if ((${#fc[@]})) && "${fc[@]}" binding.f90 -o program 2>/dev/null; then
    "${fc[@]}" -g -w "-DBINDING=$1" "$sources/trouble.F90" -o program
  else
    program=()
  fi
}

# After an abort, MVAPICH's launcher can exit and leave ranks spinning.
end_leftovers() {
  local pid
  for pid in $(pgrep -x program); do
    [[ ! /proc/$pid/cwd -ef . ]] || kill -KILL "$pid" 2>/dev/null || true
  done
}

# gives NAME TIMEOUT STATUS VERDICT: STATUS is a pattern, and VERDICT is that of the run's last incident.
gives() {
  local status=0 verdict
  timeout -k 10 180 hangsight run --database "$1.db" --timeout "$2" -- "${mpirun[@]}" -n 4 "${program[@]}" "$1" \
    >"$1.out" 2>&1 </dev/null || status=$?
  end_leftovers
  verdict=$(hangsight list --database "$1.db" --json |
    jq -r '.incidents[0] // empty | [.kind, .certainty, .culprit_ranks] | join(" ")')
  # shellcheck disable=SC2053 # a pattern
  [[ $status == $3 && $verdict == "$4" ]] && return
  echo "$1: expected status $3 and '$4', got $status and '$verdict'" >&2
  tail -n 30 "$1.out" >&2
  return 1
}

try_language() {
  local failed=()
  prepare "$1"
  ((${#program[@]})) || { echo "not available" && return; }
  gives ring 2s 124 "deadlock confirmed 0-3" || failed+=(deadlock)
  gives bad_rank 1m '[1-9]*' "mpi-error confirmed 2" || failed+=(failure)
  gives quick 1m 0 "" || failed+=(healthy)
  ((${#failed[@]} == 0)) || { echo "FAILED: ${failed[*]}" && return 1; }
  echo passed
}

for mpi in "${mpis[@]}"; do
  declare -F "use_$mpi" >/dev/null ||
    { echo "$mpi is no MPI of this script's; choose from $(compgen -A function use_ | cut -c5- | xargs)" >&2 && exit 2; }
done

failures=0
for mpi in "${mpis[@]}"; do
  for language in "${languages[@]}"; do
    printf '%-15s %-8s ' "$mpi" "$language"
    # In the background, since `set -e` has no effect inside a condition.
    (
      cd "$(mktemp -d -p "$scratch")"
      "use_$mpi"
      try_language "$language"
    ) &
    wait $! || failures=$((failures + 1))
  done
done
((failures == 0))
