"""Measures and repairs of a partition, given as one label a text."""

import numpy as np
from scipy import sparse
from scipy.optimize import linear_sum_assignment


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
