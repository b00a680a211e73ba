# shellcheck shell=bash disable=SC2016,SC2034
# Runs the commands that the manual shows, with a real incident for its 41 and a running job for its 8123.
cluster=(--set Timeout=3s --slurm 'PartitionName=debug Nodes=ALL')
repository=$(dirname "$(realpath "${BASH_SOURCE[0]}")")/../..
pages=("$repository"/{README.md,docs/*.md})
# shellcheck source=tests/mpi_settings.sh
source "$repository/tests/mpi_settings.sh"

# Whole lines of code blocks, and the commands in the text that have no placeholder.
shown_commands() {
  {
    grep -hE '^ *(hangsight|sbatch|srun) ' "${pages[@]}"
    grep -ohE '`hangsight [a-z][^`]*`' "${pages[@]}" | tr -d '`' | grep -vE '\b[A-Z]{2,}\b|^hangsight (run|pause$|backup$)'
  } | sed -E 's/^ +//; s/ +#.*//; s/\\\|/|/' | sort -u
}

# One on each line.
shown_queries() {
  awk '/^```/ { if (sql) print ""; sql = /sql/; next } sql { printf "%s ", $0 }' "${pages[@]}"
}

alone_commands_and_queries_work() {
  local hung running id line ran=0
  hung=$(submit -N2 -n2 <<<'srun --mpi=pmix halo_deadlock')
  running=$(submit <<<'sleep 1h')
  await_state "$hung" CANCELLED
  await_state "$running" RUNNING
  id=$(incidents "$hung" '.[0].id')
  printf '#!/bin/sh\n' | tee job.sh tool solver >/dev/null
  chmod +x tool solver
  export XDG_STATE_HOME=$PWD

  while read -r line; do
    line=${line//41/$id}
    bash -o pipefail -c "${line//8123/$running}" </dev/null >last.out 2>&1 || fail "this failed: $line"
    ran=$((ran + 1))
  done < <(shown_commands)
  while read -r line; do
    hangsight sql "$line" >last.out 2>&1 || fail "this failed: $line"
    ran=$((ran + 1))
  done < <(shown_queries)
  ((ran > 20))
}
