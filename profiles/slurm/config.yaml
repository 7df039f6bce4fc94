# snakemake --profile profiles/slurm results/table3.csv. See docs/workflow.md.
executor: slurm
jobs: 100
# Each try asks for its memory and runtime times its number.
retries: 2
keep-going: true
# An iteration's short steps share a job: one on a CPU, and one on a GPU.
groups:
  filter: supervise
  aggregate: supervise
  verbalize: supervise
  classify: tune
  embed: tune
latency-wait: 60
# Most jobs take under a minute.
slurm-init-seconds-before-status-checks: 10
