# Eq. 8 as printed and word by word, against cross-entropy over classes.
methods: [GMM_CEIL]
grid:
  classify.loss: [classes, vocabulary, each_word]
