hangsight_library(slurm USES hangsight_os)
