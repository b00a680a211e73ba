# shellcheck shell=bash disable=SC2154 # first_port comes from make_hosts
# Configures and starts the daemons. The ports are first_port for slurmctld, the next for the server, and then
# one for each slurmd.

write_slurm_conf() {
  local node
  cat <<END
ClusterName=private
SlurmctldHost=localhost($(address_of ctl))
SlurmctldPort=$first_port
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
# A requeued job waits for its credential to expire.
AuthInfo=socket=$CLUSTER_DIR/munge/socket,cred_expire=20
StateSaveLocation=$CLUSTER_DIR/state
SlurmctldPidFile=$CLUSTER_DIR/state/slurmctld.pid
SlurmdPidFile=$CLUSTER_DIR/spool/%n.pid
SlurmdSpoolDir=$CLUSTER_DIR/spool/%n
SlurmdLogFile=$CLUSTER_DIR/log/steps-%n.txt
TmpFS=$CLUSTER_DIR/tmp/%n
PlugStackConfig=$CLUSTER_DIR/plugstack.conf
MailProg=$CLUSTER_DIR/mail
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=sched_interval=1,sched_min_interval=0,batch_sched_delay=0,bf_interval=1
MessageTimeout=30
ReturnToService=1
MinJobAge=3600
KillWait=2
PartitionName=batch Nodes=ALL Default=YES MaxTime=INFINITE
END
  for node in $CLUSTER_NODES; do
    echo "NodeName=$node NodeAddr=$(address_of "$node") Port=$((first_port + 1 + ${node#n})) CPUs=256"
  done
  printf '%s\n' "$@"
}

# Mail stays in a file.
write_mail_program() {
  install -m 755 /dev/stdin "$CLUSTER_DIR/mail" <<END
#!/bin/bash
echo "job \$SLURM_JOB_ID: \$* \$(cat)" >>$CLUSTER_DIR/log/mail.txt
END
}

nodes_are_idle() {
  [[ $(sinfo --noheader --format=%T 2>/dev/null) == idle ]]
}

controller_listens() {
  [[ -n $(ss -Htln "sport = :$first_port") ]]
}

start_slurm() {
  local node munge=$CLUSTER_DIR/munge
  write_slurm_conf "$@" | install -m 644 /dev/stdin "$SLURM_CONF"
  write_mail_program
  install -m 644 /dev/stdin "$CLUSTER_DIR/plugstack.conf" \
    <<<"optional $CLUSTER_DIR/prefix/lib/hangsight/spank_hangsight.so rundir=$CLUSTER_DIR/run/%n"
  # No cgroups are used, but slurmd loads a plugin for them, and that of v2 needs systemd.
  install -m 644 /dev/stdin "$CLUSTER_DIR/cgroup.conf" <<<CgroupPlugin=cgroup/v1
  head -c 128 /dev/urandom | install -m 600 /dev/stdin "$munge/key"

  start_daemon munged ctl munged --foreground --key-file="$munge/key" --socket="$munge/socket" \
    --pid-file="$munge/pid" --seed-file="$munge/seed"
  await munged test -S "$munge/socket" || { show_logs && return 1; }
  start_daemon slurmctld ctl slurmctld -D -c -i
  await slurmctld controller_listens || { show_logs && return 1; }
  for node in $CLUSTER_NODES; do
    mkdir -m 755 "$CLUSTER_DIR/spool/$node"
    mkdir -m 1777 "$CLUSTER_DIR/tmp/$node"
    start_daemon "slurmd-$node" "$node" slurmd -D -N "$node"
  done
  await "idle nodes" nodes_are_idle || { show_logs && return 1; }
}

configure_hangsight() {
  printf '%s\n' "Server=$(address_of ctl):$((first_port + 1))" "ServerUser=$(id -un)" \
    "Database=$CLUSTER_DIR/state/incidents.db" "SpoolDir=$CLUSTER_DIR/spool/hangsight-%n" \
    "RunDir=$CLUSTER_DIR/run/%n" "MungeSocket=$CLUSTER_DIR/munge/socket" "$@" |
    install -m 644 /dev/stdin "$HANGSIGHT_CONF"
}
