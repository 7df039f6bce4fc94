# The paper's equations and its Table 2, literally. Meant for GPUs.
# Where the paper is silent (steps, views, length), values follow the recipe with dropout views in
# SCCL's released code, but for the classifier's steps, which are ours.
results: results/paper
seeds: [0, 1, 2, 3, 4]
methods: [BOW, TF-IDF, STCC, Self-Train, HAC_SD, HAC_SD_IC, KMEANS, GMM, GMM_CEIL, SCCL, SCCL_CEIL, CDCC, CDCC_CEIL]

encoder:
  model: sentence-transformers/distilbert-base-nli-stsb-mean-tokens
  prompted: true
  max_length: 32
  count_template: false
  depth: all
  vector: mask
  normalize: false

gmm: {floor: 1.0e-6, tolerance: 1.0e-3}

# That recipe, whole and on every dataset. substitution.yaml has the other one.
sccl:
  <<: &contrastive
    learning_rate: 1.0e-5
    steps: 1000
    passes: 1000
    head_rate: 100
    views: dropout
    temperature: 0.5
    neighbours: 0
    alpha: 1
    restarts: 10
    ward_start: false
  batch_size: 400
  clean_pass: false
  projection: 128
  contrast_weight: 10
  cluster_weight: 0.5
  reduction: mean

cdcc:
  <<: *contrastive
  batch_size: 100
  clean_pass: true
  projection: 0
  contrast_weight: 1
  cluster_weight: 1
  reduction: sum
  category_weight: 1
  theta: 0.7

filter: {method: search}
aggregate: {method: delta}
verbalize: {unit: tokens}
classify: {loss: vocabulary, steps: 300, passes: 300, learning_rate: 1.0e-5, batch_size: 64}

# Table 2, where it differs from the commonest values, which are above.
# Our copy of it has no row names: they are inferred from Table 3's column order.
# mercadona takes MX's numbers, and a template that has an [X].
per_dataset:
  agnews:
    encoder: {template: "[X] This topic is about [MASK] ."}
    filter: {beta: 0.93}
    aggregate: {delta: 1}
    verbalize: {n_words: 15}
  stackoverflow:
    encoder: {template: "[X] [MASK] ."}
    cdcc: {learning_rate: 1.0e-5, batch_size: 400}
    filter: {beta: 0.6}
    aggregate: {delta: 1}
    verbalize: {n_words: 24}
    classify: {learning_rate: 1.0e-5, batch_size: 300}
  biomedical:
    encoder: {template: "[MASK] [X]."}
    filter: {beta: 0.6}
    aggregate: {delta: 1}
    verbalize: {n_words: 20}
  searchsnippets:
    encoder: {template: "[X] is [MASK]."}
    filter: {beta: 0.6}
    aggregate: {delta: 1}
    verbalize: {n_words: 25}
  tweet:
    encoder: {template: "[MASK] [X]."}
    cdcc: {learning_rate: 5.0e-6, batch_size: 100}
    filter: {beta: 0.8}
    aggregate: {delta: 0.98}
    verbalize: {n_words: 9}
    classify: {learning_rate: 5.0e-6, batch_size: 64}
  googlenews_ts:
    encoder: {template: "[X] This topic is about [MASK] ."}
    filter: {beta: 0.76}
    aggregate: {delta: 0.99}
    verbalize: {n_words: 39}
  googlenews_s:
    encoder: {template: "Category : [MASK] [X]"}
    cdcc: {learning_rate: 5.0e-6, batch_size: 400}
    filter: {beta: 0.78}
    aggregate: {delta: 0.98}
    verbalize: {n_words: 35}
    classify: {learning_rate: 5.0e-6, batch_size: 300}
  googlenews_t:
    encoder: {template: "[MASK] [X]."}
    filter: {beta: 0.8}
    aggregate: {delta: 0.95}
    verbalize: {n_words: 10}
  mercadona:
    encoder: {template: "[X] [MASK] ."}
    filter: {beta: 0.6}
    aggregate: {delta: 0.95}
    verbalize: {n_words: 10}
