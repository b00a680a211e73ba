#!/bin/bash
# Keeps a job COMPLETING for as long as a case wants.
while [[ -e ${SLURM_CONF%/*}/hold-$SLURM_JOB_ID ]]; do /bin/sleep 0.1; done
