"""An iteration's clusters as a file, and back."""

import numpy as np

from ceil.cluster import Clustering
from ceil.cluster.step import NUMBERS, Step
from ceil.experiments.tables import FilePath, TextTables, read_about, read_weights


def write_clusters(tables: TextTables, step: Step, path: FilePath, seconds: float) -> None:
    found = step.clustering
    numbers = found.state.get(NUMBERS, np.empty(0)).tolist()
    about = {"accepted": step.accepted, "score": step.score, "numbers": numbers}
    columns = {"cluster": found.labels, "confidence": found.confidence}
    tables.write(path, columns, seconds=seconds, **about)


def read_clustering(tables: TextTables, path: FilePath, *, as_found: bool = False) -> Clustering:
    """Numbered by size, or `as_found` by the clusterer."""
    labels = tables.read(path, "cluster")
    if as_found:
        labels = np.argsort(read_about(path)["numbers"])[labels]
    return Clustering(labels, tables.read(path, "confidence"), state={})


def read_step(tables: TextTables, clusters: FilePath, weights: FilePath | None) -> Step:
    about, tuned = read_about(clusters), read_weights(weights) if weights else {}
    return Step(read_clustering(tables, clusters), tuned, about["accepted"], about["score"])
