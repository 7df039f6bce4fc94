"""HAC_SD (Rakib et al., 2020): agglomeration on similarities sparsified by their distribution."""

from collections.abc import Iterator

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ceil.cluster import Clustering, Task
from ceil.experiments.baselines.word_vectors import embed_words
from ceil.experiments.baselines.words import Words, filled
from ceil.neighbours import cluster_sums, row_blocks, unit
from ceil.settings import BaselineSettings


def cluster(task: Task, settings: BaselineSettings) -> Clustering:
    words = Words.of(task.texts, settings.drop_stop_words)
    known, table = embed_words(words, settings.word_vectors, task.seed)
    return agglomerate(unit(known.counts @ table), task.n_clusters)


def agglomerate(vectors: np.ndarray, n_clusters: int) -> Clustering:
    """Ward's clusters of unit `vectors`. Confidence is the cosine to the cluster's mean."""
    labels = np.arange(len(vectors))
    if len(vectors) > n_clusters:
        labels = cut(linkage(sparsified_distances(vectors, n_clusters), "ward"), n_clusters)
    centres = unit(cluster_sums(vectors, labels, n_clusters))
    return filled(labels, (vectors * centres[labels]).sum(axis=1), n_clusters)


def sparsified_distances(vectors: np.ndarray, n_clusters: int) -> np.ndarray:
    """Condensed distances: 1 − cosine for the n(⌊n/K⌋ − 1) best pairs, and 1 for the others.

    Pairs that tie with the last of the best are kept too.
    """
    n_texts = len(vectors)
    n_pairs = n_texts * (n_texts - 1) // 2
    n_dropped = n_pairs - min(n_texts * max(n_texts // n_clusters - 1, 1), n_pairs)
    scores = np.empty(n_pairs, np.float32)
    for pairs, _, score in _scored_pairs(vectors):
        scores[pairs] = score
    scores.partition(n_dropped)
    least = scores[n_dropped]
    # Scoring the pairs again is cheap, and spares holding scores beside distances.
    del scores
    distances = np.empty(n_pairs)
    for pairs, cosine, score in _scored_pairs(vectors):
        distances[pairs] = 1 - cosine.clip(0, 1) * (score >= least)
    return distances


def cut(merges: np.ndarray, n_clusters: int) -> np.ndarray:
    """Labels after all but the last K − 1 merges. SciPy's `fcluster` gives fewer on ties."""
    n_texts = len(merges) + 1
    children = merges[: n_texts - n_clusters, :2].astype(np.int64).ravel()
    parents = n_texts + np.arange(len(children)) // 2
    n_nodes = 2 * n_texts - n_clusters
    tree = coo_array((np.ones(len(children)), (children, parents)), (n_nodes, n_nodes))
    return connected_components(tree, directed=False)[1][:n_texts]


def _scored_pairs(vectors: np.ndarray) -> Iterator[tuple[slice, np.ndarray, np.ndarray]]:
    """For each text i and all j > i: their places in condensed form, cosines, max(z_ij, z_ji)."""
    n_texts = len(vectors)
    means, deviations = _row_moments(vectors)
    start = 0
    for block in row_blocks(n_texts, n_texts):
        for i, row in enumerate(vectors[block] @ vectors[block.start :].T, start=block.start):
            cosines = row[i + 1 - block.start :]
            own = (cosines - means[i]) / deviations[i]
            others = (cosines - means[i + 1 :]) / deviations[i + 1 :]
            yield slice(start, start + len(cosines)), cosines, np.maximum(own, others)
            start += len(cosines)


def _row_moments(vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean and deviation of each text's cosines with the others, without forming them."""
    exact, n_others = vectors.astype(np.float64), len(vectors) - 1
    own = (exact**2).sum(axis=1)
    means = (exact @ exact.sum(axis=0) - own) / n_others
    squares = ((exact @ (exact.T @ exact) * exact).sum(axis=1) - own**2) / n_others
    return means.astype(np.float32), np.sqrt((squares - means**2).clip(1e-12)).astype(np.float32)
