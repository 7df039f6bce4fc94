# Snakemake takes this profile whenever it runs the Snakefile beside profiles/, also under a
# cluster's --profile. So it sets no cap on GPUs: a local run counts its own when it starts, and
# gives each one job at a time (workflow/rules/common.smk).

# Jobs are many and short: solving for the best set to start costs more than it saves.
scheduler: greedy
# A killed run's half-made outputs are made again.
rerun-incomplete: true
