# In this folder: ceil run results/sweeps/ideas.csv
datasets: [example]
methods: [CDCC_CEIL]
seeds: [0, 1, 2]
iterations: 1
# The row to beat has the paper's filter, and CDCC's loss as the paper has it.
filter: {method: search}
