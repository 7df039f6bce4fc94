"""`constrained.csv`: the modified-cosine paper's Tables 1, 2, 4 and 5."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ceil.experiments.splits import labels_of
from ceil.metrics import contingency

KEYS = ["dataset", "features", "method", "requested"]
COLUMNS = [
    *KEYS,
    *("n_seeds", "purity", "purity_std", "merged", "discovered", "used"),
    *("svm_accuracy", "tfidf_accuracy", "known_classes", "labelled_percent"),
]


def score_runs(
    clusters: pa.Table, classified: pa.Table, labels: pa.Table, truth: pa.Table
) -> Iterator[dict[str, Any]]:
    """A row for each `method/requested` column of `clusters`, scored on the unlabelled texts."""
    given, true = labels_of(clusters, labels), labels_of(clusters, truth)
    scored, known = pd.isna(given) & pd.notna(true), set(given) - {None}
    names, classes = np.unique(true[scored], return_inverse=True)
    shared = {"known_classes": len(known), "labelled_percent": 100 * pd.notna(given).mean()}
    for name in classified.column_names[1:]:
        right = np.array(classified[name].to_pylist(), dtype=object) == true
        shared[f"{name}_accuracy"] = 100 * right[scored].mean()
    for column in clusters.column_names[1:]:
        method, requested = column.split("/")
        counts = contingency(classes, clusters[column].to_numpy()[scored])
        dominant = set(names[counts.argmax(axis=1)])
        yield shared | {
            "method": method,
            "requested": int(requested),
            "purity": 100 * counts.max(axis=1).sum() / counts.sum(),
            "merged": len(dominant),
            "discovered": len(dominant - known),
            "used": len(counts),
        }


def constrained_table(rows: Iterable[dict[str, Any]]) -> pd.DataFrame:
    """Means over seeds of `score_runs`'s rows, each of which has its dataset and features."""
    runs = pd.DataFrame(rows).groupby(KEYS, sort=False)
    table = runs.mean().assign(n_seeds=runs.size(), purity_std=runs["purity"].std())
    return table.reset_index().reindex(columns=COLUMNS).round(2)
