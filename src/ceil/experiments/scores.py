"""The rows of `scores.parquet`: a run's clusters against the true labels."""

from collections.abc import Mapping
from typing import Any

import pyarrow as pa

from ceil.base.metrics import score_clusters

SCHEMA = pa.schema(
    {
        **dict.fromkeys(("dataset", "method", "variant"), pa.string()),
        **dict.fromkeys(("seed", "iteration"), pa.int64()),
        **dict.fromkeys(("acc", "nmi", "ari", "purity"), pa.float64()),
        "n_clusters": pa.int64(),
        "accepted": pa.bool_(),
        "seconds": pa.float64(),
        "ami": pa.float64(),
    }
)


def score_row(clusters: pa.Table, truth: pa.Table | None, **known: Any) -> pa.Table:
    """One row, on the ids that have a true label. With none, the scores are empty."""
    found = dict(zip(clusters["id"].to_pylist(), clusters["cluster"].to_pylist(), strict=True))
    labelled = truth.drop_null().to_pydict() if truth else {"id": []}
    scores: Mapping[str, float] = {}
    if labelled["id"]:
        scores = score_clusters(labelled["label"], [found[i] for i in labelled["id"]])
    row = {**known, **scores, "n_clusters": len(set(found.values()))}
    return pa.Table.from_pylist([row], SCHEMA)
