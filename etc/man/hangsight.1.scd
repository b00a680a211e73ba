hangsight(1)

# NAME

hangsight - find out why jobs hung

# SYNOPSIS

*hangsight* [*--config* _FILE_] [*--database* _FILE_] _COMMAND_ [_OPTION_...]

# DESCRIPTION

When a job stalls, Hangsight saves every rank's stacks and MPI state as an
_incident_, and names the rank and the node at fault. This command shows those
incidents. Users see their own; root, SlurmUser and the site's AdminGroup see
all.

*hangsight* _COMMAND_ *--help* lists all of a command's options, with examples.

# COMMANDS

*list* [*-j* _JOB_] [*-u* _USER_] [*-a*] [*-N* _NODES_] [*-S* _TIME_] [*-E* _TIME_] [*--kind* _KIND_] [*--json*]
	Incidents, newest first. The filters follow *sacct*(1).

*show* _ID_ [*-r* _RANKS_] [*--all*] [*--json* | *--html* _FILE_ | *--dot* | *--folded*]
	One incident, with the verdict first. *-j* _JOB_ in place of _ID_ takes the
	job's latest.

*signatures* [*--json*]
	Faults that recur, and whether each follows a rank, a node, an MPI library
	or a program.

*summary*
	Totals of the incidents, and of the core-hours lost and saved.

*export* _ID_ [*-o* _FILE_] [*--anonymous*]
	Write one incident to a file that *--database* opens anywhere.

*jobs*
	What is being watched now, and under which policy.

*snapshot* _JOB_ [*--samples* _N_]
	Capture a running job now, store it and show it.

*status*
	Say what the server watches. It fails if the server does not answer.

*run* [*--timeout* _TIME_] [*--silence* _TIME_] [*--action* report|cancel] *--* _COMMAND_...
	Watch one command on this machine, with no Slurm, server or root.

# COMMANDS FOR ADMINS

*nodes* [*--json*]
	The nodes that incidents blame, most suspect first.

*doctor* [*--test* [*--partition* _NAME_]]
	Check the installation, and say how to mend it. With *--test*, also submit a
	job that hangs, and follow it.

*pause*, *resume*
	Only report on hung jobs, and act on them again.

*sql* _QUERY_
	Run one SELECT statement.

*metrics*
	Print figures in Prometheus's text format.

*backup* _FILE_
	Copy the database while the server runs, on its host.

# OPTIONS

*--config* _FILE_
	Read this *hangsight.conf*(5), in place of *HANGSIGHT_CONF* or the installed
	one.

*--database* _FILE_
	Use this file, with no server.

*-V*, *--version*
	Print the version.

# OPTIONS OF SBATCH, SRUN AND SALLOC

*--hangsight*=off|report|auto|requeue|cancel
	What to do when the job hangs. *SBATCH_HANGSIGHT*=off in the environment is
	a standing opt-out, which this overrides.

*--hangsight-timeout*=_TIME_
	Time without progress before the job is examined.

*--hangsight-silence*=_TIME_
	Act on the job if it writes no output and no file for so long.

A _TIME_ is Slurm's (15 is minutes; M:S, H:M:S, D-H, D-H:M, D-H:M:S) or a whole
number with a unit (90s, 15m, 2h, 7d).

# EXIT STATUS

0 when done, 1 on failure and 2 on wrong usage. *run* exits with its command's
status, or with 124 if it stopped the command as hung.

# SEE ALSO

*hangsightd*(8), *hangsight.conf*(5), *sbatch*(1)
