# What encoding on 8-bit integers costs.
methods: [GRAPH]
fixed: {encoder.depth: stream, encoder.vector: residual}
grid:
  encoder.int8: [true]
