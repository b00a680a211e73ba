# shellcheck shell=bash
# Hosts that are all this machine, told apart by their ports.

# Open MPI avoids the loopback, and its files for shared memory would clash between nodes of one host name.
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,tcp OMPI_MCA_btl_tcp_if_include=127.0.0.1/8

address_of() {
  echo 127.0.0.1
}

# Sets first_port to the start of a free block, below the range that the kernel hands out by itself.
make_hosts() {
  local count
  count=$(($(wc -w <<<"$CLUSTER_NODES") + 2))
  until
    first_port=$((10000 + SRANDOM % 20000))
    [[ -z $(ss -Htan "sport >= :$first_port and sport < :$((first_port + count))") ]]
  do :; done
}

queue_is_empty() {
  [[ -z $(squeue --noheader 2>/dev/null) ]]
}

# A slurmstepd detaches from its slurmd, but keeps this cluster's log open. Tasks name its slurm.conf.
leftover_processes() {
  local pid
  for pid in $(pgrep --uid "$EUID" --exact slurmstepd); do
    [[ -z $(find "/proc/$pid/fd" -lname "$CLUSTER_DIR/log/*" 2>/dev/null) ]] || echo "$pid"
  done
  grep -lszxF "SLURM_CONF=$SLURM_CONF" /proc/[0-9]*/environ | xargs -r grep -lsz '^SLURMD_NODENAME=' | cut -d/ -f3
}

stop_hosts() {
  if [[ -e $CLUSTER_DIR/pid/slurmctld ]] && ! has_ended "$(<"$CLUSTER_DIR/pid/slurmctld")"; then
    scancel --quiet --partition=batch 2>/dev/null
    patience=4 await "the jobs to end" queue_is_empty 2>/dev/null
  fi
  kill_daemons
  leftover_processes | xargs -r kill -s KILL 2>/dev/null
}
