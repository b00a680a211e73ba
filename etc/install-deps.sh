#!/bin/bash
# Installs the Debian packages that Hangsight needs. If they are all there it does nothing, and needs no root.
set -euo pipefail

build=(
  g++ make cmake pkg-config scdoc libslurm-dev libmunge-dev libssl-dev libasio-dev libsqlite3-dev libsqlitecpp-dev
  nlohmann-json3-dev libcli11-dev libfmt-dev libspdlog-dev libexpected-dev libunwind-dev libdw-dev libelf-dev
  libsmartcols-dev libkainjow-mustache-dev ninja-build ccache mold
)
demo=(
  munge slurmctld slurmd slurm-client slurm-wlm-basic-plugins slurm-wlm-plugins libpmix-dev libopenmpi-dev
  openmpi-bin iproute2 procps util-linux
)
tests=(
  libgtest-dev libgmock-dev librapidcheck-dev mpich libmpich-dev libhwloc-dev libucx-dev gfortran gcc-multilib
  python3 python3-mpi4py elfutils sqlite3 jq chromium fonts-dejavu-core graphviz prometheus
  clang-19 libclang-rt-19-dev clang-format-19 clang-tidy-19 shellcheck
)
applications=(cp2k cp2k-data lammps hpcc scalapack-mpi-test valgrind)

case "$*" in
  "") wanted=("${build[@]}") ;;
  --demo) wanted=("${build[@]}" "${demo[@]}") ;;
  --tests) wanted=("${build[@]}" "${demo[@]}" "${tests[@]}") ;;
  --applications) wanted=("${build[@]}" "${demo[@]}" "${tests[@]}" "${applications[@]}") ;;
  *)
    echo "usage: install-deps.sh [--demo | --tests | --applications]" >&2
    echo "Installs what the build needs; also Slurm and Open MPI; also all that the tests and linters use;" >&2
    echo "or also the applications that tests/applications.sh runs, and the benchmarks' valgrind." >&2
    exit 2
    ;;
esac

if ! command -v dpkg-query >/dev/null; then
  echo "install-deps.sh knows only Debian's packages. Install your system's equivalents of: ${wanted[*]}" >&2
  exit 1
fi

missing=()
for package in "${wanted[@]}"; do
  # shellcheck disable=SC2016 # dpkg-query expands it
  [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
done
((${#missing[@]})) || exit 0

echo "Installing ${missing[*]}"
if ((EUID != 0)); then
  command -v sudo >/dev/null || { echo "That needs root, and there is no sudo. Run $0 $* as root." >&2 && exit 1; }
  exec sudo "$0" "$@"
fi

# Debian starts the daemons that it installs, unless this program forbids it. A site's own is left alone.
policy=/usr/sbin/policy-rc.d
if [[ ! -e $policy ]]; then
  trap 'rm -f "$policy"' EXIT
  printf '#!/bin/sh\nexit 101\n' >"$policy"
  chmod 755 "$policy"
fi

export DEBIAN_FRONTEND=noninteractive
apt=(apt-get -q -o DPkg::Lock::Timeout=300 -o Acquire::Retries=3)
"${apt[@]}" update || echo "Some package lists could not be updated; going on with those that are there." >&2
"${apt[@]}" install -y --no-install-recommends "${missing[@]}"
