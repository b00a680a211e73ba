#!/bin/bash
# Runs inside the system that packages.sh boots: docs/packages.md and docs/admin.md, step by step, on one node.
set -Eeuo pipefail
cd /opt/trial
exec >log 2>&1
trap 'echo "failed: $BASH_COMMAND"; journalctl --no-pager -n 40; tail /var/log/slurm/*' ERR
# shellcheck source=etc/cluster/control.sh
source control.sh
# shellcheck source=tests/cluster/checks.sh
source checks.sh
patience=60

start_slurm() {
  hostname n1
  # Slurm resolves no address on a host whose only one is 127.0.0.1.
  ip address add 127.0.0.2/8 dev lo
  echo CgroupPlugin=cgroup/v1 >/etc/slurm/cgroup.conf
  echo 127.0.0.1 localhost n1 >/etc/hosts
  cat >/etc/slurm/slurm.conf <<END
ClusterName=trial
SlurmctldHost=n1
SlurmUser=slurm
StateSaveLocation=/var/lib/slurm/slurmctld
SlurmdSpoolDir=/var/lib/slurm/slurmd
SlurmctldPidFile=/run/slurmctld.pid
SlurmdLogFile=/var/log/slurm/slurmd.log
ProctrackType=proctrack/linuxproc
SlurmdParameters=config_overrides
NodeName=n1 CPUs=4
PartitionName=debug Nodes=n1 Default=YES
END
  systemctl start dbus munge slurmctld slurmd
  await "an idle node" prints idle sinfo --noheader --format=%T
  useradd --create-home ada
  cd /home/ada
}

as_ada() { runuser -u ada -- "$@"; }

installing_turned_nothing_on() {
  same "$(systemctl is-enabled hangsight-server hangsight-agent | xargs || true)" "disabled disabled"
  lacks "$(sbatch --help)" hangsight
  systemd-analyze verify --man=no hangsight-server.service hangsight-agent.service
}

turn_it_on() {
  printf '%s\n' Server=n1 Action=report >>/etc/hangsight/hangsight.conf
  systemctl enable --now hangsight-server
  systemctl enable --now hangsight-agent
  ln -s /usr/share/hangsight/plugstack.conf /etc/slurm/plugstack.conf.d/hangsight.conf
  systemctl restart slurmd
  await "all checks to hold" hangsight doctor >/dev/null
  hangsight doctor --test --partition debug
}

# The job starts programs until it is told to stop, and then does that.
start_busy_job() {
  rm -f stop
  job=$(as_ada sbatch --parsable "${@:2}" --wrap "echo begun; until [ -e stop ]; do sleep 0.1; done; $1")
  await_output "$job" begun
}

an_upgrade_leaves_a_job_running_and_watched() {
  local before
  before=$(systemctl show --value -p MainPID hangsight-agent)
  start_busy_job 'echo upgraded; exec sleep 1d' --hangsight=cancel --hangsight-silence=30s
  dpkg -i /opt/trial/*.deb
  lacks " $(systemctl show --value -p MainPID hangsight-agent) " " $before "
  touch stop
  await_state "$job" CANCELLED
  same "$(head -2 "slurm-$job.out" | xargs)" "begun upgraded"
  as_ada hangsight show -j "$job" | tee report
  contains "$(<report)" nanosleep
}

removal_spares_a_job_and_the_database() {
  start_busy_job '/bin/echo removed'
  rm /etc/slurm/plugstack.conf.d/hangsight.conf
  apt-get -q remove -y 'hangsight*'
  touch stop
  await_state "$job" COMPLETED
  same "$(xargs <"slurm-$job.out")" "begun removed"
  [[ -s /var/lib/hangsight/incidents.db ]]
}

for step in start_slurm installing_turned_nothing_on turn_it_on an_upgrade_leaves_a_job_running_and_watched \
  removal_spares_a_job_and_the_database; do
  echo "== $step"
  "$step"
done
touch /opt/trial/passed
