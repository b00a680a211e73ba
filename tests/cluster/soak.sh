# shellcheck shell=bash disable=SC2016,SC2034
# usage: tests/cluster/harness.sh build tests/cluster/soak.sh
#
# Hundreds of short mixed jobs, with the daemons killed at random. It takes minutes, so ctest leaves it out.
cluster=(--namespaces --nodes 3 --set Timeout=3s --set MaxRequeues=0)
user=ada
jobs_in_all=${SOAK_JOBS:-500}

queue_is_below() {
  (($(squeue --noheader | wc -l) < $1))
}

# Prints a daemon's resident kilobytes and its descriptors.
footprint() {
  local pid
  pid=$(<"$CLUSTER_DIR/pid/$1")
  [[ $1 == server ]] || pid=$(pgrep -P "$pid")
  echo "$(awk '/^VmRSS/ {print $2}' "/proc/$pid/status") $(find "/proc/$pid/fd" -mindepth 1 | wc -l)"
}

submit_one() {
  case $(($1 % 25)) in
    0) echo "hung $(submit -N2 -n2 <<<'srun --mpi=pmix trouble.openmpi ring')" ;;
    5 | 15) echo "hung $(submit --hangsight-silence=2s <<<'exec sleep 1d')" ;;
    3 | 13) echo "healthy $(submit -N2 -n2 <<<'srun --mpi=pmix relax 100 >/dev/null; echo done $?')" ;;
    7 | 17) echo "healthy $(submit <<<'sleep 5; echo done $?')" ;;
    1 | 9 | 11 | 21) echo "healthy $(submit -N2 <<<'srun true; echo done $?')" ;;
    *) echo "healthy $(submit <<<'sleep 0.5; echo done $?')" ;;
  esac >>submitted
}

# submit_many FIRST LAST KILLS: KILLS says whether daemons die meanwhile.
submit_many() {
  local number daemons=(server agent-n{1,2,3})
  for number in $(seq "$1" "$2"); do
    await "room in the queue" queue_is_below 12
    submit_one "$number"
    if [[ $3 == no ]] || ((RANDOM % 12 != 0)); then continue; fi
    stop_daemon "${daemons[RANDOM % 4]}" KILL
    start_hangsight
  done
  await "the queue to empty" queue_is_below 1
  await "the server to be idle" prints 0 eval 'hangsight status --json | jq .jobs'
}

# stays_flat DAEMON KILOBYTES DESCRIPTORS
stays_flat() {
  local kilobytes descriptors
  read -r kilobytes descriptors < <(footprint "$1")
  echo "$1: $2 to $kilobytes kB, $3 to $descriptors descriptors" >>"$report"
  ((kilobytes < $2 + 8000 && descriptors <= $3 + 2))
}

alone_soak() {
  local kind job server agent report=/proc/$$/fd/1
  RANDOM=1
  submit_many 1 $((jobs_in_all * 6 / 10)) yes
  submit_many $((jobs_in_all * 6 / 10 + 1)) $((jobs_in_all * 7 / 10)) no
  read -ra server < <(footprint server)
  read -ra agent < <(footprint agent-n1)
  submit_many $((jobs_in_all * 7 / 10 + 1)) "$jobs_in_all" no
  stays_flat server "${server[@]}"
  stays_flat agent-n1 "${agent[@]}"

  squeue --noheader --states=all --format='%i %T' >states
  hangsight list -a --limit 20000 --noheader --parsable2 --format job,action,state >incidents
  while read -r kind job; do
    if [[ $kind == healthy ]]; then
      same "$(grep "^$job " states) $(<"slurm-$job.out")" "$job COMPLETED done 0"
    else
      same "$(grep "^$job " states) $(grep "^$job|" incidents)" "$job CANCELLED $job|cancel|closed"
    fi
  done <submitted
  same "$(sinfo --noheader --list-reasons)" ""
  echo "$(wc -l <submitted) jobs, $(grep -c hung submitted) hung, $(wc -l <incidents) incidents" >>"$report"
}
