hangsight_add_folders(core os codec config page node capture wire store slurm agent server daemon)
