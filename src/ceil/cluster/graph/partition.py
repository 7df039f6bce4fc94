"""Partitions, given as one label a text: micro-clusters, measures and repairs."""

import numpy as np
from scipy import sparse
from scipy.optimize import linear_sum_assignment

from ceil.neighbours import row_blocks, unit

_ROUNDS = 5
#: Seeding looks at this many texts a micro-cluster, which bounds its cost on large inputs.
_SEEDING_SAMPLE = 20
_WALK_STEPS = 3


def membership(labels: np.ndarray, n_clusters: int | None = None) -> sparse.csr_array:
    """One-hot rows (texts × clusters)."""
    shape = (len(labels), n_clusters or labels.max() + 1)
    ones = np.ones(len(labels), np.float32)
    return sparse.csr_array((ones, labels, np.arange(len(labels) + 1)), shape)


def cohesion(vectors: np.ndarray, labels: np.ndarray) -> float:
    """The logarithm of the mean cosine between a unit vector and its cluster's centroid."""
    lengths = np.linalg.norm(membership(labels).T @ vectors, axis=1)
    return float(np.log(max(lengths.sum(dtype=np.float64) / len(labels), 1e-12)))


def entropy(labels: np.ndarray) -> float:
    """The entropy of the clusters' sizes, in nats."""
    shares = np.unique_counts(labels).counts / len(labels)
    return float(-(shares * np.log(shares)).sum())


def unevenness(labels: np.ndarray) -> float:
    """Nats by which the sizes' entropy falls short of that of a draw from equal classes."""
    n_clusters = len(np.unique(labels))
    by_chance = (n_clusters - 1) / (2 * len(labels))
    return max(float(np.log(n_clusters)) - entropy(labels) - by_chance, 0.0)


def matched_share(labels: np.ndarray, others: np.ndarray) -> float:
    """The share of texts on which two partitions agree, once their clusters are best paired."""
    table = (membership(labels).T @ membership(others)).toarray()
    return float(table[linear_sum_assignment(table, maximize=True)].sum() / len(labels))


def fill_empty(labels: np.ndarray, fit: np.ndarray, n_clusters: int) -> np.ndarray:
    """Give each empty cluster the text of lowest `fit` that another cluster can spare."""
    sizes = np.bincount(labels, minlength=n_clusters)
    if sizes.all():
        return labels
    labels = labels.copy()
    worst_first = iter(np.argsort(fit, kind="stable"))
    for cluster in np.flatnonzero(sizes == 0):
        text = next(text for text in worst_first if sizes[labels[text]] > 1)
        sizes[labels[text]] -= 1
        labels[text] = cluster
    return labels


def micro_clusters(vectors: np.ndarray, n_micro: int, rng: np.random.Generator) -> np.ndarray:
    """Labels of a short spherical k-means, from k-means++ seeds. No micro-cluster is empty."""
    sample = vectors[rng.permutation(len(vectors))[: _SEEDING_SAMPLE * n_micro]]
    centres = sample[_spread_seeds(sample, n_micro, rng)]
    labels = np.empty(len(vectors), np.int64)
    fit = np.empty(len(vectors), np.float32)
    for _ in range(_ROUNDS):
        for block in row_blocks(len(vectors), n_micro):
            cosines = vectors[block] @ centres.T
            labels[block] = cosines.argmax(axis=1)
            fit[block] = cosines[np.arange(len(cosines)), labels[block]]
        labels = fill_empty(labels, fit, n_micro)
        centres = unit(membership(labels).T @ vectors)
    return labels


def _spread_seeds(vectors: np.ndarray, count: int, rng: np.random.Generator) -> list[int]:
    distances = np.full(len(vectors), 2.0)
    seeds = []
    for _ in range(count):
        odds = np.cumsum(np.maximum(distances, 1e-12))
        seeds.append(int(np.searchsorted(odds, rng.random() * odds[-1])))
        np.minimum(distances, 1 - vectors @ vectors[seeds[-1]], out=distances)
    return seeds


def agreement(labels: np.ndarray, voters: list[np.ndarray]) -> np.ndarray:
    """For each text, the mean Jaccard overlap of its cluster with its cluster in each voter."""
    overlaps = []
    for other in voters:
        pairs = np.unique_all(labels * (other.max() + 1) + other)
        shared = pairs.counts[pairs.inverse_indices]
        overlaps.append(shared / (np.bincount(labels)[labels] + np.bincount(other)[other] - shared))
    return np.mean(overlaps, axis=0)


def staying_chance(labels: np.ndarray, walk: sparse.csr_array) -> np.ndarray:
    """For each text, the chance that a short random walk from it ends in its own cluster."""
    members = ends = membership(labels)
    for _ in range(_WALK_STEPS):
        ends = walk @ ends
    return np.minimum(ends.multiply(members).sum(axis=1), 1)
