"""From features or labels to exactly K clusters."""

import numpy as np
from scipy import sparse

from ceil.cluster import Clustering
from ceil.cluster.graph.partition import fill_empty
from ceil.cluster.kmeans import kmeans


def read_out(
    features: np.ndarray | sparse.csr_array, n_clusters: int, restarts: int, seed: int
) -> Clustering:
    """k-means. Distinct texts can share their features, and may form fewer than K points."""
    # k-means++ would otherwise convert the whole matrix again for every centre.
    features = features.astype(np.float64)
    direction = np.random.default_rng(0).standard_normal(features.shape[1])
    n_points = len(np.unique((features @ direction).round(3)))
    if min(n_clusters, n_points) == 1:
        n_texts = features.shape[0]
        return filled(np.zeros(n_texts), np.full(n_texts, n_clusters == 1), n_clusters)
    found = kmeans(features, min(n_clusters, n_points), restarts, seed)
    return filled(found.labels, found.confidence, n_clusters)


def filled(labels: np.ndarray, confidence: np.ndarray, n_clusters: int) -> Clustering:
    """Exactly K clusters. A text that moves to fill an empty one has no confidence."""
    labels, confidence = labels.astype(np.int64), confidence.astype(np.float32).clip(0, 1)
    found = fill_empty(labels, confidence, n_clusters)
    return Clustering(found, confidence * (found == labels), state={})
