"""The tables of the experiments with known labels.

`constrained.csv` has the modified-cosine paper's Tables 1, 2, 4 and 5, and `pair_distances.csv` its
Tables 3 and 6. `discovery.csv` has scores on a test split, with some labels known and with none.

In the first, `requested` is the number of clusters asked for, and `used` those that hold an
unlabelled text. `merged` are left once those with one dominant class are merged, and `discovered`
are those of them whose class was unseen. A method with `+W` is seeded by the labelled texts. Only
the unlabelled texts are scored.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from sklearn.preprocessing import normalize

from ceil.base.errors import CeilError
from ceil.base.metrics import contingency, score_clusters
from ceil.base.runtime import derive_seed
from ceil.constraints.checks import Features
from ceil.constraints.diagonal import pairs_of_classes
from ceil.experiments.config import UNMAPPED
from ceil.experiments.splits import labels_of
from ceil.experiments.tables import FilePath, read_about, read_table

_KEYS = ["dataset", "features", "method", "requested"]
_COLUMNS = [
    *_KEYS,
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
    runs = pd.DataFrame(rows).groupby(_KEYS, sort=False)
    table = runs.mean().assign(n_seeds=runs.size(), purity_std=runs["purity"].std())
    return table.reset_index().reindex(columns=_COLUMNS).round(2)


def pair_distances(
    texts: Sequence[str],
    images: Mapping[str, Features],
    labels: np.ndarray,
    truth: np.ndarray,
    seed: int,
    count: int,
) -> pd.DataFrame:
    """1 − cosine before and after each map, for `count` pairs in one unseen class and in two.

    The second kind tells a map that parts classes from one that only shrinks every distance.
    """
    classes = pd.factorize(truth)[0]
    classes[pd.Series(truth).isin(set(labels))] = -1
    random = np.random.default_rng(derive_seed(seed, 0, "pairs"))
    first, second = np.concatenate(pairs_of_classes(classes, count, random)).T
    if not len(first) or len(images) < 2:
        raise CeilError(
            "There are no pairs from unseen classes, or no maps, to measure. "
            "Lower constrained.known, or add to constrained.maps."
        )
    distances = {
        name: (1 - (normalize(X[first]) * normalize(X[second])).sum(axis=1, dtype=float)).clip(0)
        for name, X in images.items()
    }
    before = distances.pop(UNMAPPED)
    about = {
        "same_class": classes[first] == classes[second],
        "class_a": truth[first],
        "class_b": truth[second],
        "text_a": [texts[i] for i in first],
        "text_b": [texts[i] for i in second],
    }
    return pd.concat(
        pd.DataFrame({"map": name, "before": before, "after": after, **about})
        for name, after in distances.items()
    ).round(4)


def discovery_row(steered: FilePath, unsteered: FilePath, truth: FilePath) -> dict[str, float]:
    """Percentages and seconds of one dataset and seed, from its two files of test clusters."""
    row = {key: read_about(steered)[key] for key in ("known_classes", "labelled_texts")}
    for prefix, path in {"": steered, "no_labels_": unsteered}.items():
        clusters = read_table(path)
        true = labels_of(clusters, read_table(truth))
        scored = pd.notna(true)
        scores = score_clusters(
            true[scored], clusters["cluster"].to_numpy()[scored], ("acc", "nmi", "ari")
        )
        row |= {f"{prefix}{name}": round(100 * score, 2) for name, score in scores.items()}
        row[f"{prefix}seconds"] = round(read_about(path)["seconds"], 1)
    return row
