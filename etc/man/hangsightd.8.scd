hangsightd(8)

# NAME

hangsightd - watch a Slurm cluster for hung jobs

# SYNOPSIS

*hangsightd server* [*--config* _FILE_]++
*hangsightd agent* [*--config* _FILE_] [*--node* _NAME_]

# DESCRIPTION

An *agent* runs on each compute node, as Slurm's SlurmdUser. It samples the jobs
that the SPANK plugin has recorded there, and captures their stacks and MPI
state when the server asks. It spools what it cannot deliver.

The *server* runs once in a cluster, on a host with *scontrol*(1) and
*scancel*(1). It decides which jobs have stalled, finds the cause, stores the
incident, and only then requeues or cancels the job. It also answers
*hangsight*(1).

Both run in the foreground and need *munged*(8). Jobs run on unharmed while
either is down. Their systemd units are hangsight-agent and hangsight-server.

# OPTIONS

*--config* _FILE_
	Read this file, in place of *HANGSIGHT_CONF* or the installed one.

*--node* _NAME_
	Slurm's name for the agent's node, where it is not its short host name.

# SIGNALS

*SIGHUP*
	Read the configuration again. If it has a mistake, say so and keep the old
	settings.

*SIGTERM*
	Stop.

# FILES

_/etc/hangsight/hangsight.conf_
	The settings, which can move each of the files below.

_/var/lib/hangsight/incidents.db_
	The server's SQLite database. Removing the packages keeps it.

_/var/spool/hangsight_
	An agent's undelivered evidence.

_/run/hangsight_
	The plugin's records of running steps, from which an agent that restarts
	finds its jobs again.

# SEE ALSO

*hangsight*(1), *hangsight.conf*(5), *spank*(7)
