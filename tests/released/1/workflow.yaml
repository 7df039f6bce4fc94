catalog:
  texts: {path: texts.csv, text: text, label: label, k: 3}
datasets: [texts]
methods: [KMEANS, GMM_CEIL]
seeds: [0]
iterations: 1
encoder: {model: encoder, max_length: 32}
filter: {agreement: 0.8}
per_dataset:
  texts: {verbalize: {n_words: 3}}
variants:
  no_filter: {filter: {method: none}}
