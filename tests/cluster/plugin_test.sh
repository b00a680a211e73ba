# shellcheck shell=bash disable=SC2016,SC2034
# The plugin on a real Slurm, with no daemons. Tasks exit with zero wherever siblings must be seen to end,
# since Slurm may kill the others once one fails.
cluster=(--no-daemons --nodes 3)

private=${CLUSTER_DIR:-}/prefix/lib/hangsight
probe=$private/'$LIB/libhangsight_probe.so'

# The choices of a step, which must be the same on all of its nodes.
choices() {
  step "$1" 'map(.choices) | unique[]'
}

case_needs_only_libc_and_exports_only_what_slurm_calls() {
  same "$(readelf -d "$private/spank_hangsight.so" | sed -n 's/.*NEEDED.*\[\(.*\)\]/\1/p')" libc.so.6
  same "$(nm -D "$private/spank_hangsight.so" | grep -vE ' (w |U .*@GLIBC_|. (slurm_|spank_|plugin_))')" ""
}

case_records_tasks_before_they_run_and_when_they_end() {
  local job before=${EPOCHREALTIME//[.,]/}
  job=$(submit -N2 -n4 --ntasks-per-node=2 -e errors <<'END'
srun bash -c 'echo $SLURM_PROCID $$ $(cut -d" " -f22 /proc/$$/stat) $PPID >>tasks; until [ -e go ]; do sleep 0.1; done'
exit 3
END
  )
  touch tasks
  await "four tasks" prints 4 grep -c . tasks
  await "the file of the script" prints 1 step "$job.batch" length
  same "$(step "$job.0" '.[] | .keeper.pid as $keeper | .tasks[] |
    "\(.number) \(.process.pid) \(.process.start_ticks) \($keeper)"' | sort)" "$(sort tasks)"
  same "$(step "$job.0" 'map([.job.number, .job.restart, .label, .uid, .gid, .size, .script, .finished]) | unique[]')" \
    "[$job,0,\"$job\",$(id -u),$(id -g),4,false,false]"
  same "$(step "$job.0" '[.[].tasks[].status] | unique')" '[null]'
  same "$(step "$job.batch" '.[] | [.script, .size, .output]')" "[true,1,\"$(pwd -P)/slurm-$job.out\"]"

  touch go
  await_step "$job.0" 2
  await_step "$job.batch" 1
  same "$(step "$job.0" "[.[].tasks[] | [.status, .ended > $before]] | unique")" '[[0,true]]'
  same "$(step "$job.batch" '.[].tasks[].status')" $((3 << 8))
  same "$(stat -c %a "$CLUSTER_DIR"/run/n1{,/steps} | xargs)" "755 700"
}

case_records_a_death_by_signal() {
  local job
  job=$(submit <<<'srun -n1 bash -c "kill -KILL \$\$"')
  await_step "$job.0" 1
  same "$(step "$job.0" '.[].tasks[].status')" 9
}

case_records_128_tasks() {
  local job
  job=$(completed -N1 -n128 <<<'srun true')
  await_step "$job.0" 1
  same "$(step "$job.0" '[.[].tasks[] | select(.status == 0).number] == [range(128)]')" true
}

case_a_step_overrides_its_job() {
  local job
  job=$(completed -N2 --hangsight=requeue --hangsight-timeout=2:30 --hangsight-silence=1h <<'END'
srun true
srun --hangsight=report --hangsight-silence=off true
srun true
END
  )
  same "$(choices "$job.batch")" '{"mode":"requeue","silence":3600000,"timeout":150000}'
  same "$(choices "$job.0")" "$(choices "$job.batch")"
  same "$(choices "$job.1")" '{"mode":"report","silence":0,"timeout":150000}'
  same "$(choices "$job.2")" "$(choices "$job.batch")"
}

case_choices_survive_a_cleared_environment() {
  local job id
  job=$(submit -N2 -a7 <<END
#SBATCH --export=NONE --hangsight=report
export SLURM_CONF=$SLURM_CONF
srun /bin/true
env -i SLURM_CONF=$SLURM_CONF $(command -v srun) --jobid=\$SLURM_JOB_ID -N2 /bin/true
END
  )
  await_state "${job}_7" COMPLETED
  for id in batch 0 1; do same "$(choices "${job}_7.$id")" '{"mode":"report"}'; done
  same "$(step "${job}_7.1" length)" 2
}

case_no_kill_is_passed_on() {
  local job
  job=$(completed --no-kill <<<'srun true')
  same "$(choices "$job.batch") $(choices "$job.0")" '{"no_kill":true} {"no_kill":true}'
  job=$(completed --no-kill=off <<<true)
  same "$(choices "$job.batch")" '{}'
}

case_salloc_and_srun_choose_too() {
  local job
  job=$(salloc --quiet -N2 --hangsight=cancel srun printenv SLURM_JOB_ID | uniq)
  same "$(choices "$job.0")" '{"mode":"cancel"}'
  job=$(SBATCH_HANGSIGHT=off srun --quiet --hangsight-timeout=90s printenv SLURM_JOB_ID)
  same "$(choices "$job.0")" '{"mode":"off","timeout":90000}'
}

case_a_flag_overrides_the_standing_choice() {
  local standing flagged
  standing=$(SBATCH_HANGSIGHT=off completed --export=NONE <<<'srun /bin/true')
  flagged=$(SBATCH_HANGSIGHT=off completed --hangsight=cancel <<<'srun true')
  same "$(choices "$standing.batch") $(choices "$standing.0")" '{"mode":"off"} {"mode":"off"}'
  same "$(choices "$flagged.batch") $(choices "$flagged.0")" '{"mode":"cancel"} {"mode":"cancel"}'
}

case_a_nested_job_inherits_nothing() {
  local outer inner
  outer=$(submit -a4 --hangsight=off --hangsight-timeout=5 <<'END'
SLURM_RESTART_COUNT=2 sbatch --parsable --wrap 'srun printenv SLURM_RESTART_COUNT' >inner
END
  )
  await_state "${outer}_4" COMPLETED
  inner=$(<inner)
  await_state "$inner" COMPLETED
  same "$(step "$inner.batch" '.[] | [.label, .job.restart, .choices]')" "[\"$inner\",0,{}]"
  same "$(step "$inner.0" '.[] | [.label, .job.restart, .choices]')" "[\"$inner\",0,{}]"
  # The script still sees what Slurm alone would have given it.
  same "$(grep -x '[0-9]*' "slurm-$inner.out")" 2
}

case_misspelt_values_are_refused_with_the_choices() {
  local modes="off, report, auto, requeue or cancel"
  refused "$modes" sbatch --hangsight=of --wrap true
  refused "$modes" srun --hangsight= true
  refused "$modes" salloc --hangsight=on true
  refused "$modes" submit <<<'#SBATCH --hangsight=never'
  refused "SBATCH_HANGSIGHT=no: expected $modes" env SBATCH_HANGSIGHT=no sbatch --wrap true
  refused H:M:S sbatch --hangsight-timeout=soon --wrap true
  refused "above zero" sbatch --hangsight-timeout=0 --wrap true
  refused "expected off, " sbatch --hangsight-silence=-1 --wrap true
}

case_the_probe_is_prepended_once() {
  local job wanted
  job=$(LD_PRELOAD=libm.so.6 ASAN_OPTIONS=detect_leaks=0 completed -w n2 <<'END'
printenv LD_PRELOAD HANGSIGHT_SOCKET ASAN_OPTIONS >script
srun printenv LD_PRELOAD HANGSIGHT_SOCKET ASAN_OPTIONS >task
grep -m1 -o libhangsight_probe.so /proc/self/maps >loaded
END
  )
  wanted="$probe:libm.so.6 $CLUSTER_DIR/run/n2/agent.socket verify_asan_link_order=0:detect_leaks=0"
  same "$(xargs <script)" "$wanted"
  same "$(xargs <task)" "$wanted"
  same "$(<loaded)" libhangsight_probe.so
}

case_opting_out_removes_an_inherited_probe() {
  local job
  job=$(LD_PRELOAD="libm.so.6 $probe" completed --hangsight=off <<<'printenv LD_PRELOAD >script')
  same "$(<script)" libm.so.6
  same "$(choices "$job.batch")" '{"mode":"off"}'
  completed <<<'srun --hangsight=off env >task'
  same "$(grep -E '^(LD_PRELOAD|HANGSIGHT_SOCKET)=' task)" ""
}

case_array_tasks_have_their_labels_on_every_node() {
  local job task
  job=$(submit -N2 -a1,2 <<<'srun true')
  for task in "${job}_1" "${job}_2"; do
    await_step "$task.0" 2
    same "$(step "$task.0" 'map([.label, .job.number]) | unique[]')" "[\"$task\",$(field "$task" JobID)]"
  done
}

# "NUMBER PID" of each task of a step, as the tasks and then as the files have it.
same_numbering() {
  same "$(step "$1" '.[].tasks[] | "\(.number) \(.process.pid)"' | sort)" "$(sort tasks)"
}

write_waiting_task() {
  touch tasks
  install /dev/stdin task <<'END'
#!/bin/bash
echo "$SLURM_PROCID $$" >>tasks
until [ -e go ]; do sleep 0.1; done
END
}

case_a_heterogeneous_job_goes_by_its_leader() {
  local job
  write_waiting_task
  job=$(submit -n2 -w n2 : -n1 -w n1 <<<'srun --het-group=1 true; srun --het-group=0,1 ./task')
  await "three tasks" prints 3 grep -c . tasks
  await "both parts" prints 2 step "$job.1" length
  await "the file of the script" prints "$job+0" step "$job.batch" '.[].label'
  same "$(step "$job.0" '.[] | [.job.number, .label, .size]')" "[$job,\"$job+1\",1]"
  same "$(step "$job.1" 'map([.job.number, .label, .size]) | unique[]')" "[$job,\"$job+0\",3]"
  same_numbering "$job.1"
  touch go
  await_step "$job.1" 2
  same_numbering "$job.1"
}

case_a_heterogeneous_step_has_one_numbering() {
  local job
  write_waiting_task
  job=$(submit -N2 --ntasks-per-node=2 <<<'srun -N1 -n1 ./task : -N1 -n2 ./task')
  await "three tasks" prints 3 grep -c . tasks
  await "both parts" prints 2 step "$job.0" length
  same "$(step "$job.0" 'map([.label, .size]) | unique[]')" "[\"$job\",3]"
  same_numbering "$job.0"
  touch go
}

case_a_requeued_job_has_its_restart_count_on_every_node() {
  local job
  job=$(submit -N2 <<<'[ -n "$SLURM_RESTART_COUNT" ] || { echo first; exec sleep 999; }; srun true')
  await_output "$job" first
  slurm_driver requeue "$job" 0
  await_state "$job" COMPLETED
  same "$(step "$job.batch" 'map(.job.restart) | sort')" '[0,1]'
  same "$(slurm_driver steps "$CLUSTER_DIR"/run/* |
    jq -c "map(select(.job.number == $job and (.script | not)).job.restart)")" '[1,1]'
}

case_variables_that_describe_another_job_are_ignored() {
  local job
  job=$(completed -w n1 <<'END'
SLURM_ARRAY_JOB_ID=900 SLURM_ARRAY_TASK_ID=1 SLURM_HANGSIGHT_JOB=900,5,900,1,off,, SLURMD_NODENAME=n2 \
  SLURM_JOB_ID_HET_GROUP_0=900 SLURM_RESTART_COUNT=5 srun true
END
  )
  same "$(step "$job.0" '.[] | [.job.number, .job.restart, .label, .choices]')" "[$job,0,\"$job\",{}]"
  contains "$(step "$job.0" '.[].path')" /run/n1/
}

case_a_job_with_no_room_for_files_still_runs() {
  same "$(ulimit -S -f 0 && srun --quiet echo ran 2>/dev/null)" ran
}

alone_files_of_steps_long_gone_are_swept() {
  local steps=$CLUSTER_DIR/run/n3/steps job gone=999999999
  mkdir -p "$steps"
  touch -d '1 hour ago' "$steps"/{"9.0.$gone",".9.1.$gone","9.2.$$",.swept}
  touch "$steps/9.3.$gone"
  job=$(completed -w n3 <<<true)
  await "the sweep" test ! -e "$steps/9.0.$gone" -a ! -e "$steps/.9.1.$gone"
  test -e "$steps/9.2.$$" -a -e "$steps/9.3.$gone"
}

alone_a_missing_probe_is_not_preloaded() {
  local job
  mv "$private/lib64" "$private/hidden"
  job=$(completed <<<'echo "[$LD_PRELOAD]"')
  mv "$private/hidden" "$private/lib64"
  same "$(<"slurm-$job.out")" "[]"
  same "$(step "$job.batch" length)" 1
}

# with_arguments TEXT: for the rest of the case.
with_arguments() {
  cp "$CLUSTER_DIR/plugstack.conf" plugstack.conf
  trap 'cp plugstack.conf "$CLUSTER_DIR/plugstack.conf"' EXIT
  sed -i "s|\$| $1|" "$CLUSTER_DIR/plugstack.conf"
}

alone_a_site_can_forbid_opting_out() {
  local job
  with_arguments optout=no
  refused "does not let jobs opt out" sbatch --hangsight=off --wrap true
  job=$(SBATCH_HANGSIGHT=off completed <<<'SLURM_HANGSIGHT_CHOICES=off,, srun printenv LD_PRELOAD >task')
  same "$(choices "$job.batch") $(choices "$job.0")" "{} {}"
  same "$(<task)" "$probe"
}

alone_a_useless_run_folder_leaves_the_job_as_it_was() {
  local job
  with_arguments "rundir=/dev/null/%n nonsense"
  job=$(submit <<<'echo "[$LD_PRELOAD]"; exit 3')
  await_state "$job" FAILED
  same "$(<"slurm-$job.out")" "[]"
  same "$(exit_code "$job")" 3:0
  same "$(sinfo --noheader --list-reasons)" ""
}
