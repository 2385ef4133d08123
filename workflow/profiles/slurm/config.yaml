# Needs the extra `slurm`. Copy this folder to set your own account or partition.
executor: slurm
jobs: 50
cores: 2 # the most that one submission asks for
local-cores: 1
group-components: [table=5, study=5] # small tables, and studies, in one submission
retries: 2 # each retry doubles the memory and the run time
latency-wait: 30
scheduler: greedy
rerun-incomplete: true
nolock: true
slurm-status-command: squeue # works without accounting; with it, sacct is lighter on the controller
slurm-init-seconds-before-status-checks: 5
# default-resources:
#   slurm_account: my-account
#   slurm_partition: my-partition
