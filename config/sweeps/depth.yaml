# What is tuned. More weights want a lower rate. On a CPU, `all` takes minutes an iteration.
methods: [GMM_CEIL]
iterations: 1
points:
  - {encoder.depth: stream, encoder.layers: 2, encoder.vector: residual}
  - {encoder.depth: top, encoder.layers: 2, classify.learning_rate: 3.0e-4}
  - {encoder.depth: all, classify.learning_rate: 1.0e-4}
