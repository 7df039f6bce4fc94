# A ceil workflow. `ceil run` in this folder builds results/table3.csv and results/scores.parquet.
# `ceil run --dry-run` shows what it would do. Every key is in ceil's docs/config.md.

# `example` is bundled. These are downloaded: agnews, stackoverflow, biomedical, searchsnippets,
# tweet, googlenews_ts, googlenews_s, googlenews_t, mercadona, banking77, clinc150.
datasets: [example]
methods: [KMEANS, GRAPH, GRAPH_CEIL]
seeds: [0]
iterations: 2

# To add any scikit-learn clusterer, name it here and list WARD or WARD_CEIL under `methods`.
# clusterers:
#   WARD: {class: sklearn.cluster.AgglomerativeClustering, parameters: {linkage: ward}}

# To add your own file, describe it here and list its name under `datasets`.
# catalog:
#   tickets:
#     path: tickets.csv
#     text: subject    # The column of texts.
#     label: queue     # True labels, for scoring only. Leave it out if you have none.
#     k: 20            # Leave it out to have it chosen.
#     language: en     # Anything else takes the multilingual encoder.
