# shellcheck shell=bash
# Acts on a running private cluster. A command under private-cluster.sh may source this too.
# A host is a node, or ctl for the controller.

# await WHAT COMMAND...: repeats the command until it succeeds, for at most $patience seconds.
await() {
  local what=$1 deadline=$((SECONDS + ${patience:-60}))
  shift
  until "$@"; do
    if ((SECONDS >= deadline)); then
      echo "waited ${patience:-60} s for $what" >&2
      return 1
    fi
    sleep 0.1
  done
}

# Sets `entry` to the words that run a command on a host.
entry_to() {
  entry=()
  if [[ $CLUSTER_LAYOUT == namespaces && $1 != ctl ]]; then
    entry=(nsenter --target "$(<"$CLUSTER_DIR/pid/init-$1")" --all "--wdns=$PWD")
  fi
}

# on_host HOST COMMAND...
on_host() {
  local entry
  entry_to "$1"
  "${entry[@]}" "${@:2}"
}

# start_daemon NAME HOST COMMAND...: in a session of its own, so that Ctrl-C leaves the order of stopping to us.
start_daemon() {
  local name=$1 entry
  entry_to "$2"
  setsid "${entry[@]}" "${@:3}" </dev/null >>"$CLUSTER_DIR/log/$name.log" 2>&1 &
  echo $! >"$CLUSTER_DIR/pid/$name"
  disown $!
}

has_ended() {
  local stat
  ! { read -r stat <"/proc/$1/stat"; } 2>/dev/null || [[ ${stat##*) } == Z* ]]
}

# stop_daemon NAME [SIGNAL]
stop_daemon() {
  local pid
  pid=$(<"$CLUSTER_DIR/pid/$1")
  rm "$CLUSTER_DIR/pid/$1"
  kill -s "${2:-TERM}" -- "-$pid" 2>/dev/null || return 0
  patience=10 await "$1 to stop" has_ended "$pid" || kill -s KILL -- "-$pid"
}

kill_daemons() {
  local file
  for file in "$CLUSTER_DIR"/pid/*; do
    [[ ! -e $file ]] || stop_daemon "${file##*/}" KILL
  done
}

show_logs() {
  tail -n 10 "$CLUSTER_DIR"/log/*.log >&2
}

server_answers() {
  hangsight status >/dev/null 2>&1
}

# Starts the server and the agents, but for those that are running.
start_hangsight() {
  local node daemon=$CLUSTER_DIR/prefix/sbin/hangsightd
  [[ -e $CLUSTER_DIR/pid/server ]] || start_daemon server ctl "$daemon" server
  await "the server to answer" server_answers || { show_logs && return 1; }
  for node in $CLUSTER_NODES; do
    [[ -e $CLUSTER_DIR/pid/agent-$node ]] || start_daemon "agent-$node" "$node" "$daemon" agent --node "$node"
  done
  for node in $CLUSTER_NODES; do
    await "the agent of $node" test -S "$CLUSTER_DIR/run/$node/agent.socket" || { show_logs && return 1; }
  done
}

# The rest needs --namespaces.

# as_user USER COMMAND...
as_user() {
  setpriv --reuid "$1" --regid "$1" --clear-groups env "HOME=$CLUSTER_DIR/work" "USER=$1" "${@:2}"
}

# set_link NODE up|down
set_link() {
  ip link set "to-$1" "$2"
}
