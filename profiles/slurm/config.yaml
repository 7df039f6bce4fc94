# snakemake --profile profiles/slurm results/table3.csv. See docs/workflow.md.
executor: slurm
jobs: 100
# Each try asks for its memory and runtime times its number.
retries: 2
keep-going: true
# A run that tunes the encoder is one job. The short jobs go in packs, on at most this many cores.
group-components: {light: 10, read: 20}
cores: 4
latency-wait: 60
slurm-init-seconds-before-status-checks: 10
