# Needs the extra `cluster`. Copy this folder, and write your scheduler's submit command.
executor: cluster-generic
cluster-generic-submit-cmd: >-
  sbatch --parsable --cpus-per-task={threads} --mem={resources.mem_mb}
  --time={resources.runtime} --output=.snakemake/job-%j.log
cluster-generic-cancel-cmd: scancel
# PBS Pro: qsub -V -l select=1:ncpus={threads}:mem={resources.mem_mb}mb -l walltime={resources.runtime}:00
# LSF:     bsub -n {threads} -M {resources.mem_mb}MB -W {resources.runtime}
# Add cluster-generic-status-cmd, to notice a job that dies with no warning, as on a failed node.
# One that the scheduler ends with a signal is noticed: its shell lives on to mark the failure.
precommand: "trap : TERM INT XCPU USR2"
jobs: 50
cores: 2 # the most that one submission asks for
local-cores: 1
group-components: [table=5, study=5] # small tables, and studies, in one submission
retries: 2 # each retry doubles the memory and the run time
latency-wait: 30
scheduler: greedy
rerun-incomplete: true
nolock: true
