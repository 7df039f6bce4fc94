# Laid over paper.yaml: SCCL's other recipe, whose views have words replaced by two masked LMs.
#   snakemake --configfile config/presets/paper.yaml config/presets/substitution.yaml
results: results/substitution
sccl:
  <<: &views {views: substitution, noise: 0.2, steps: 3000, passes: 3000, learning_rate: 1.0e-5}
  batch_size: 400
  clean_pass: true
  cluster_weight: 1
cdcc: *views
