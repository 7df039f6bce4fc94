# Every stage on the bundled example, in about two minutes on a laptop.
results: results/demo
datasets: [example]
methods: [KMEANS, GMM, GMM_CEIL, CDCC, CDCC_CEIL, GRAPH, GRAPH_CEIL]
seeds: [0]
iterations: 2
