# A clustering loss that acts on unit vectors, and a classifier that trains the clustered vector.
methods: [CDCC_CEIL]
points:
  - {cdcc.sharpness: 16, cdcc.alpha: 100}
  - {classify.reads: vector}
