hangsight.conf(5)

# NAME

hangsight.conf - settings of Hangsight's server, agents and command

# DESCRIPTION

*hangsight*(1) and *hangsightd*(8) read the file given with *--config*, else the
one that *HANGSIGHT_CONF* names, else _PREFIX/etc/hangsight/hangsight.conf_,
which is _/etc/hangsight/hangsight.conf_ for the prefix _/usr_. Only the last
may be missing. Use the same file on every host.

Lines hold _Key_=_Value_, with keys in any letter case. A # starts a comment. A
value with a space or a # needs quotes. A key may be set once. Paths are
absolute.

A _TIME_ is Slurm's (15 is minutes; M:S, H:M:S, D-H, D-H:M, D-H:M:S) or a whole
number with a unit (90s, 15m, 2h, 7d).

# WHERE THINGS ARE

A change to one of these needs a restart. For the rest, SIGHUP is enough.

*Server*=_HOST_[:_PORT_]
	Where the server is reached. It listens on every address, or on loopback
	alone if this is localhost or a loopback address. Default: localhost:6830.

*ServerUser*=_USER_
	The name or uid that the server runs as. Agents and the command talk to no
	other. Default: root.

*MungeSocket*=_PATH_
	Default: MUNGE's own.

*Database*=_PATH_
	The server's SQLite file, on a local disk. Default:
	/var/lib/hangsight/incidents.db.

*SpoolDir*=_PATH_
	An agent's undelivered evidence. %n is the node's name. Default:
	/var/spool/hangsight.

*RunDir*=_PATH_
	The plugin's step files; it must equal the plugin's rundir=. %n is the
	node's name. Default: /run/hangsight.

# STALLS

*Timeout*=_TIME_
	Time without progress before a job is examined. Default: 15.

*SilenceLimit*=_TIME_|off
	A job that writes no output and no file for so long is acted on, whatever it
	is doing. Default: off.

*Action*=report|auto|requeue|cancel
	The default, auto, requeues when a node may be at fault, and otherwise
	cancels.

*MaxRequeues*=_COUNT_
	For each job. After that it is cancelled. Default: 2.

*MaxActions*=_COUNT_/_TIME_|off
	Past so many actions in that time across the cluster, stalls are only
	reported. Default: off.

*WarningSignal*=_SIGNAL_|off
	Sent to the job before an action, so that it can checkpoint. Default: off.

*WarningWait*=_TIME_
	Between that signal and the action. Default: 1.

# RULES

A line with any of *Partition*=, *QOS*=, *Account*= and *User*= is a rule. Each
takes names with commas between, and a job must match every key on the line. The
rest of the line sets *Timeout*, *SilenceLimit* or *Action*, which here may also
be off. Each setting comes from the last matching rule that has it.

```
Partition=debug,short Timeout=2
Account=chemistry User=ada Action=report
```

# WHAT USERS MAY DO

A job's own options override the defaults and the rules, within these bounds. An
interactive job is only reported on, unless it chooses an action or a silence
limit itself.

*AllowActions*=_LIST_|none
	The values of *--hangsight* that count. Without off, users also cannot
	lengthen or lift the site's silence limit. Default:
	off,report,auto,requeue,cancel.

*MinTimeout*=_TIME_
	A job's shorter timeout or silence limit is raised to this. Default: 1s.

*MaxTimeout*=_TIME_|off
	A job's longer timeout is lowered to this. Default: off.

*AdminGroup*=_GROUP_
	The name or gid of a group whose members see every user's incidents, as root
	and SlurmUser do.

# NOTICES AND RECORDS

*NotifyProgram*=_PATH_
	Run on the server for each incident, which it gets as JSON on standard
	input.

*NotifyTimeout*=_TIME_
	After which that program is killed. Default: 30s.

*PurgeAfter*=_TIME_|off
	Older incidents are removed. Default: off.

*MaxDatabaseSize*=_SIZE_|off
	A number with K, M, G or T. Past it, the oldest incidents are removed.
	Default: off.

# SEE ALSO

*hangsight*(1), *hangsightd*(8)
