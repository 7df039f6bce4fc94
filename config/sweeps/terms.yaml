# A clustering loss that acts on unit vectors, and a classifier that trains the clustered vector.
# The `paper` preset clusters the very token that the classifier reads, so that point names a vector.
methods: [CDCC_CEIL]
points:
  - {cdcc.sharpness: 16, cdcc.alpha: 100}
  - {classify.reads: vector, encoder.vector: residual}
