# Eq. 8 as printed, against cross-entropy over classes.
methods: [GMM_CEIL]
grid:
  classify.loss: [classes, vocabulary]
