# Snakemake takes this profile whenever it runs the Snakefile beside profiles/.
# Jobs are many and short: solving for the best set to start costs more than it saves.
scheduler: greedy
# A killed run's half-made outputs are made again.
rerun-incomplete: true
