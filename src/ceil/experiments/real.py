"""`real.csv`: the estimator with no K, as `ceil cluster` fits it, beside other clusterers."""

from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.cluster import AgglomerativeClustering, KMeans, SpectralClustering

from ceil.base.errors import CeilError
from ceil.base.metrics import score_clusters
from ceil.base.neighbours import cluster_sums, unit
from ceil.estimator import CEIL
from ceil.experiments.config import AVERAGE
from ceil.experiments.tables import read_about, read_table
from ceil.text.language import needs_multilingual

#: Each text's cluster in what a method has `chosen`, in its other levels, and at the `true_k`.
Clusters = dict[str, np.ndarray]


def ceil_clusters(model: CEIL, texts: Sequence[str], true_k: int | None) -> Clusters:
    """Fits `model`."""
    model.fit(texts)
    clusters = {"chosen": model.labels_, "themes": model.themes_, "finest": model.subclusters_}
    if true_k:
        clusters["true_k"] = clone(model).set_params(n_clusters=true_k).fit_predict(texts)
    return clusters


def peer_clusters(peer: str, model: CEIL, texts: Sequence[str], true_k: int | None) -> Clusters:
    """On the uncleaned texts, by the encoder that `model` takes for them. K is √(n/2) if needed."""
    if peer in {"bertopic", "evoc"} and not find_spec(peer):
        raise CeilError(f"peers: {peer} is not installed. Run `make install-peers`.")
    # The cheapest fit that chooses the encoder.
    vectors = model.set_params(n_clusters=2, method="KMEANS", raw=True).fit_transform(texts)
    seed = model.random_state
    if peer == "bertopic":
        from bertopic import BERTopic

        topics = BERTopic(language="multilingual" if needs_multilingual(texts) else "english")
        topics.umap_model.random_state = seed
        return {"chosen": _with_outliers(topics.fit_transform(texts, vectors)[0], vectors)}
    if peer == "evoc":
        from evoc import EVoC

        evoc = EVoC(random_state=seed).fit(vectors)
        layers = {f"layer{number}": layer for number, layer in enumerate(evoc.cluster_layers_)}
        levels = {"chosen": evoc.labels_} | layers
        return {name: _with_outliers(labels, vectors) for name, labels in levels.items()}
    clusterer = {
        "kmeans": KMeans(n_init=10, random_state=seed),
        "ward": AgglomerativeClustering(),
        "spectral": SpectralClustering(affinity="nearest_neighbors", random_state=seed),
    }[peer]
    counts = {"chosen": round((len(texts) / 2) ** 0.5), "true_k": true_k}
    return {
        name: clusterer.set_params(n_clusters=k).fit_predict(vectors)
        for name, k in counts.items()
        if k
    }


def _with_outliers(labels: Sequence[int], vectors: np.ndarray) -> np.ndarray:
    """Each outlier goes to the nearest centroid."""
    clusters = np.asarray(labels)
    centroids = unit(cluster_sums(vectors, clusters, max(clusters.max(), 0) + 1))
    return np.where(clusters < 0, (vectors @ centroids.T).argmax(axis=1), clusters)


def score_run(path: str, truth_path: str) -> dict[str, float]:
    """In per cent. Non-answers are scored as one more cluster, but do not count towards `k`."""
    names, classes = np.unique_inverse(read_table(truth_path)["label"].to_pylist())
    table = read_table(path).drop_columns("id")
    clusters = {name: table[name].to_numpy() for name in table.column_names}
    acc = {name: score_clusters(classes, own, ["acc"])["acc"] for name, own in clusters.items()}
    at_given_k, chosen = acc.pop("true_k", np.nan), clusters["chosen"]
    return {
        "classes": len(names),
        "k": len(np.unique(chosen[chosen >= 0])),
        "ami": 100 * score_clusters(classes, chosen, ["ami"])["ami"],
        "acc": 100 * acc["chosen"],
        "acc_best_level": 100 * max(acc.values()),
        "acc_true_k": 100 * at_given_k if read_about(path)["k"] == len(names) else np.nan,
    }


def real_table(runs: Sequence[Mapping[str, Any]]) -> pd.DataFrame:
    """Means over the seeds; then over the datasets, for each method that ran on all of them."""
    by_row = pd.DataFrame(runs).groupby(["dataset", "sample", "method"], sort=False)
    rows = by_row.mean().reset_index()
    complete = rows.groupby("method").filter(lambda own: len(own) == rows["dataset"].nunique())
    by_method = complete.drop(columns=["dataset", "sample"]).groupby("method", sort=False)
    means = by_method.agg(lambda column: column.mean(skipna=False)).reset_index()
    samples = " and ".join(sorted(set(rows["sample"])))
    return pd.concat([rows, means.assign(dataset=AVERAGE, sample=samples)]).round(2)
