"""Data aggregation: merge clusters that are parts of one class, for the classifier's sake."""

import numpy as np

from ceil.neighbours import cluster_sums, unit
from ceil.settings.stages import AggregateSettings


def aggregate_clusters(
    vectors: np.ndarray, labels: np.ndarray, kept: np.ndarray, settings: AggregateSettings
) -> np.ndarray:
    """Each text's training class, numbered from 0; −1 for a text that the filter dropped.

    The closest pair of centroids merges first, and the merged centroid replaces both.
    Two classes always remain: a classifier learns nothing from one.
    """
    n_clusters = labels.max() + 1
    classes = np.arange(n_clusters)
    if settings.method != "none":
        if settings.centred:
            vectors = vectors - vectors.mean(axis=0)
        sums = cluster_sums(vectors[kept], labels[kept], n_clusters)
        similar = unit(sums) @ unit(sums).T
        np.fill_diagonal(similar, -np.inf)
        for _ in range(n_clusters - 2):
            stays, goes = np.unravel_index(similar.argmax(), similar.shape)
            if similar[stays, goes] <= settings.delta:
                break
            classes[classes == goes] = stays
            sums[stays] += sums[goes]
            others = (classes == np.arange(n_clusters)) & (classes != stays)
            similar[stays] = similar[:, stays] = np.where(
                others, unit(sums) @ unit(sums[stays]), -np.inf
            )
            similar[goes] = similar[:, goes] = -np.inf
    return np.where(kept, np.unique(classes, return_inverse=True)[1][labels], -1)
