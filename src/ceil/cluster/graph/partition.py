"""Partitions, given as one label a text: micro-clusters, measures and repairs."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from ceil.base.neighbours import row_blocks, unit

_LLOYD_ROUNDS = 4
#: Seeding looks at this many texts a centre, which bounds its cost on large inputs.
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


def modularity(labels: np.ndarray, walk: sparse.csr_array) -> float:
    """The share of steps that stay in their cluster, less what its size alone would give."""
    members, shares = membership(labels), np.bincount(labels) / len(labels)
    return float((walk @ members).multiply(members).sum() / len(labels) - shares @ shares)


def unevenness(labels: np.ndarray) -> float:
    """Nats by which the sizes' entropy falls short of that of a draw from equal classes."""
    shares = np.unique_counts(labels).counts / len(labels)
    by_chance = (len(shares) - 1) / (2 * len(labels))
    return max(float(shares @ np.log(shares * len(shares))) - by_chance, 0.0)


def explained(vectors: np.ndarray, labels: np.ndarray) -> float:
    """The share of unit vectors' squared length that their clusters' means account for."""
    squares = np.square(membership(labels).T @ vectors).sum(axis=1)
    return float((squares / np.bincount(labels)).sum() / len(labels))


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


def micro_clusters(vectors: np.ndarray, counts: Sequence[int]) -> list[np.ndarray]:
    """For each of `counts`, the labels of a short spherical k-means. No micro-cluster is empty.

    Each centre starts at the text that is farthest from those before it. A tight class thus gets
    few centres however large it is, a small class gets one of its own, and no seed is needed.
    """
    sample = vectors[: _SEEDING_SAMPLE * max(counts)]  # Hash order is random.
    closeness, starts = sample @ sample.mean(axis=0), []
    for _ in range(max(counts)):
        starts.append(int(closeness.argmin()))
        np.maximum(closeness, sample @ sample[starts[-1]], out=closeness)
    return [_lloyd(vectors, sample[starts[:count]]) for count in counts]


def _lloyd(vectors: np.ndarray, centres: np.ndarray) -> np.ndarray:
    labels = np.empty(len(vectors), np.int64)
    fit = np.empty(len(vectors), np.float32)
    for _ in range(_LLOYD_ROUNDS):
        for block in row_blocks(len(vectors), len(centres)):
            cosines = vectors[block] @ centres.T
            labels[block] = cosines.argmax(axis=1)
            fit[block] = cosines[np.arange(len(cosines)), labels[block]]
        labels = fill_empty(labels, fit, len(centres))
        centres = unit(membership(labels).T @ vectors)
    return labels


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
