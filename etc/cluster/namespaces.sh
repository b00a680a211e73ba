# shellcheck shell=bash
# Hosts with their own network, name, /dev/shm and process ids, joined by a bridge. The caller is ctl, and is
# already in new namespaces, so none of this shows on the machine.

# shellcheck disable=SC2034 # slurm.sh reads it
first_port=6817

address_of() {
  if [[ $1 == ctl ]]; then echo 10.213.0.100; else echo "10.213.0.${1#n}"; fi
}

# Hides a file of /etc behind standard input.
cover() {
  install -m 644 /dev/stdin "$CLUSTER_DIR/$1"
  mount --bind "$CLUSTER_DIR/$1" "/etc/$1"
}

name_hosts_and_users() {
  local host
  {
    echo 127.0.0.1 localhost
    for host in ctl $CLUSTER_NODES; do echo "$(address_of "$host") $host"; done
  } | cover hosts
  [[ ! -e /etc/resolv.conf ]] || cover resolv.conf </dev/null
  printf '%s\n' ada:x:61001:61001::/:/bin/bash ben:x:61002:61002::/:/bin/bash | cat - /etc/passwd | cover passwd
  printf '%s\n' ada:x:61001: ben:x:61002: | cat - /etc/group | cover group
}

has_booted() {
  local init
  init=$(pgrep --parent "$(<"$CLUSTER_DIR/pid/boot-$1")") && pgrep --parent "$init" >/dev/null &&
    echo "$init" >"$CLUSTER_DIR/pid/init-$1"
}

boot() {
  local node=$1
  # The shell stays, to reap orphans.
  start_daemon "boot-$node" ctl unshare --net --uts --ipc --mount --pid --fork --mount-proc \
    bash -c 'sleep infinity & wait'
  await "$node to boot" has_booted "$node"
  ip link add "to-$node" type veth peer name eth0 netns "$(<"$CLUSTER_DIR/pid/init-$node")"
  ip link set "to-$node" master switch up
  # Open MPI would try an IPv6 link address before it is usable.
  on_host "$node" bash -e <<END
hostname $node
mount -t tmpfs shm /dev/shm
mount -t sysfs sysfs /sys
ip link set lo up
ip link set eth0 addrgenmode none
ip address add $(address_of "$node")/24 dev eth0
ip link set eth0 up
END
}

make_hosts() {
  local node
  hostname ctl
  name_hosts_and_users
  ip link set lo up
  # Left alone, a bridge changes its own hardware address as ports are added.
  ip link add switch address 02:00:00:00:00:64 type bridge
  ip address add "$(address_of ctl)/24" dev switch
  ip link set switch up
  for node in $CLUSTER_NODES; do boot "$node"; done
}

# Whatever is left ends when we do, since we are process 1.
stop_hosts() {
  kill_daemons
}
