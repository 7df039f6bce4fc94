# Between the default and `paper`: the default encoder with all six of its layers tuned, and one
# configuration for all datasets. The embeddings stay frozen, so they are cached.
results: results/deep
datasets: [agnews, stackoverflow, biomedical, searchsnippets, tweet, googlenews_ts, googlenews_s, googlenews_t]
methods: [CDCC, CDCC_CEIL]
seeds: [0]
iterations: 3

compute: {mixed_vectors: true}
encoder: {depth: top, layers: 6, vector: mean}
# The centres keep the default preset's rate.
sccl: &contrastive {steps: 50, learning_rate: 1.0e-4, head_rate: 6}
cdcc: *contrastive
aggregate: {closeness: 0.93}
classify: {steps: 20, learning_rate: 1.0e-4, reads: vector}
