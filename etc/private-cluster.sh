#!/bin/bash
# Runs a command beside a private, real Slurm with Hangsight, then removes all that it started.
set -euo pipefail

usage() {
  cat <<'END'
usage: private-cluster.sh [OPTION]... [COMMAND [ARGUMENT]...]

Starts munged, slurmctld and a slurmd for each node, runs COMMAND (a shell by default) in a scratch folder with
SLURM_CONF and HANGSIGHT_CONF set, and exits with its status. It needs no root, and leaves any other Slurm alone.

  --prefix DIR        where Hangsight is installed (default: build/stage)
  --nodes N           how many nodes, named n1, n2 and so on (default: 2; at most 99)
  --no-daemons        load the plugin, but start no hangsightd
  --set KEY=VALUE     add a line to hangsight.conf
  --slurm KEY=VALUE   add a line to slurm.conf
  --namespaces        give each node its own network, host name and process ids, and add the users
                      ada and ben; needs root
END
}

refuse() {
  echo "private-cluster.sh: $*" >&2
  exit 2
}

here=$(dirname "$(realpath "$0")")
prefix=$here/../build/stage node_count=2 daemons=yes layout=loopback settings=() slurm_settings=() given=("$@")
while [[ ${1:-} == -* ]]; do
  case $1 in
    --prefix) prefix=${2:?needs a folder} && shift ;;
    --nodes) node_count=${2:?needs a number} && shift ;;
    --set) settings+=("${2:?needs KEY=VALUE}") && shift ;;
    --slurm) slurm_settings+=("${2:?needs KEY=VALUE}") && shift ;;
    --no-daemons) daemons=no ;;
    --namespaces) layout=namespaces ;;
    -h | --help) usage && exit ;;
    --) shift && break ;;
    *) refuse "unknown option $1; see --help" ;;
  esac
  shift
done
(($#)) || set -- "${SHELL:-bash}"

PATH=$PATH:/usr/sbin:/sbin
[[ $node_count =~ ^[1-9][0-9]?$ ]] || refuse "--nodes takes a number from 1 to 99, not '$node_count'"
[[ -f $prefix/lib/hangsight/spank_hangsight.so ]] || refuse "$prefix has no plugin; build first, or give --prefix"
[[ $daemons == no || -x $prefix/sbin/hangsightd ]] || refuse "$prefix has no hangsightd; build first, or give --prefix"
for program in munged slurmctld slurmd sbatch ss; do
  command -v "$program" >/dev/null || refuse "$program is not installed; run etc/install-deps.sh --demo"
done

# In namespaces of its own, all that this script starts ends with it.
if [[ $layout == namespaces && $$ != 1 ]]; then
  ((EUID == 0)) || refuse "--namespaces needs root"
  exec unshare --net --uts --ipc --mount --pid --fork --kill-child=TERM --mount-proc "$0" "${given[@]}"
fi

# Inside a job of another cluster, these would aim the commands at that one.
unset "${!SLURM_@}" "${!SBATCH_@}" "${!SRUN_@}" "${!SALLOC_@}" "${!SQUEUE_@}" "${!SCANCEL_@}" "${!SINFO_@}"

# Not under TMPDIR: munged wants a path that all may search, and a socket's path must be short.
CLUSTER_DIR=$(mktemp -d /tmp/hangsight.XXXXXX)
CLUSTER_NODES=$(seq -s ' ' -f 'n%g' "$node_count")
export CLUSTER_DIR CLUSTER_NODES CLUSTER_LAYOUT=$layout
export SLURM_CONF=$CLUSTER_DIR/slurm.conf HANGSIGHT_CONF=$CLUSTER_DIR/hangsight.conf
# Ranks may outnumber the cores.
export OMPI_MCA_mpi_yield_when_idle=1

# shellcheck source=etc/cluster/control.sh
source "$here/cluster/control.sh"
# shellcheck source=etc/cluster/loopback.sh
source "$here/cluster/$layout.sh"
# shellcheck source=etc/cluster/slurm.sh
source "$here/cluster/slurm.sh"

remove_cluster() {
  trap '' INT TERM HUP
  set +e
  stop_hosts
  cd / && rm -rf "$CLUSTER_DIR"
}
trap remove_cluster EXIT
trap 'exit 130' INT TERM HUP

chmod 755 "$CLUSTER_DIR"
mkdir -m 755 "$CLUSTER_DIR"/{log,pid,state,munge,spool,tmp,run}
mkdir -m 1777 "$CLUSTER_DIR/work"
# A copy, since the original may be where other users cannot read, or be rebuilt while Slurm has it loaded.
mkdir -p "$CLUSTER_DIR"/prefix/{bin,sbin,lib}
for part in bin/hangsight sbin/hangsightd lib/hangsight; do
  [[ ! -e $prefix/$part ]] || cp -RL "$prefix/$part" "$CLUSTER_DIR/prefix/$part"
done
chmod -R a+rX "$CLUSTER_DIR/prefix"
PATH=$CLUSTER_DIR/prefix/bin:$PATH
[[ $1 != */* ]] || set -- "$(realpath "$1")" "${@:2}"
cd "$CLUSTER_DIR/work"

make_hosts
start_slurm "${slurm_settings[@]}"
configure_hangsight "${settings[@]}"
[[ $daemons == no ]] || start_hangsight
"$@"
