# Laid over paper.yaml: Eq. 8 as printed, all of Table 2, and the 1,000 steps of SCCL's released code.
# It needs GPUs, and has never run at full size.
#   snakemake --configfile config/presets/paper.yaml config/presets/literal.yaml
results: results/literal
compute: {mixed_vectors: false}
gmm: {floor: 1.0e-6, tolerance: 1.0e-3}
sccl: {steps: 1000, learning_rate: 1.0e-5, batch_size: 400}
cdcc: {steps: 1000, learning_rate: 1.0e-5}
classify: {loss: vocabulary, steps: 300, learning_rate: 1.0e-5}

per_dataset:
  agnews:
    filter: {beta: 0.93}
  stackoverflow:
    cdcc: {batch_size: 400}
    classify: {batch_size: 300}
  tweet:
    cdcc: {learning_rate: 5.0e-6}
    filter: {beta: 0.8}
    aggregate: {delta: 0.98}
    classify: {learning_rate: 5.0e-6}
  googlenews_ts:
    filter: {beta: 0.76}
    aggregate: {delta: 0.99}
  googlenews_s:
    cdcc: {learning_rate: 5.0e-6, batch_size: 400}
    filter: {beta: 0.78}
    aggregate: {delta: 0.98}
    classify: {learning_rate: 5.0e-6, batch_size: 300}
  googlenews_t:
    filter: {beta: 0.8}
