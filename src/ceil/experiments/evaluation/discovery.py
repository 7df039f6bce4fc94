"""`discovery.csv`: scores on the test split, with some labels known and with none."""

import pandas as pd

from ceil.experiments.splits import labels_of
from ceil.experiments.tables import FilePath, read_about, read_table
from ceil.metrics import score_clusters


def discovery_row(steered: FilePath, unsteered: FilePath, truth: FilePath) -> dict[str, float]:
    """Percentages and seconds of one dataset and seed, from its two files of test clusters."""
    row = {key: read_about(steered)[key] for key in ("known_classes", "labelled_texts")}
    for prefix, path in {"": steered, "no_labels_": unsteered}.items():
        clusters = read_table(path)
        true = labels_of(clusters, read_table(truth))
        scored = pd.notna(true)
        scores = score_clusters(true[scored], clusters["cluster"].to_numpy()[scored])
        row |= {f"{prefix}{name}": round(100 * scores[name], 2) for name in ("acc", "nmi", "ari")}
        row[f"{prefix}seconds"] = round(read_about(path)["seconds"], 1)
    return row
