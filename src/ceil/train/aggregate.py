"""Data aggregation: merge clusters that are parts of one class, for the classifier's sake."""

from collections.abc import Sequence

import numpy as np

from ceil.base.errors import CeilError
from ceil.base.neighbours import cluster_sums, unit
from ceil.base.own import is_import_path, own_function
from ceil.base.settings import CLOSENESS, AggregateSettings
from ceil.cluster.guidance import Guidance
from ceil.train.exchange import exchange_clusters


def aggregate_clusters(
    vectors: np.ndarray,
    labels: np.ndarray,
    kept: np.ndarray,
    settings: AggregateSettings,
    guidance: Guidance | None = None,
    texts: Sequence[str] = (),
) -> np.ndarray:
    """Each text's training class, numbered from 0; −1 for a text that the filter dropped.

    The pair that is furthest above its threshold merges first, and all is then measured again.
    Two classes always remain: a classifier learns nothing from one. No merge joins two known
    classes, or the ends of a cannot-link.
    """
    if is_import_path(settings.method):
        return _own_aggregation(vectors, labels, kept, settings, texts)
    # Known classes and pairs bind texts to their clusters.
    if settings.method == "spread" and settings.exchange is True and not guidance:
        labels = exchange_clusters(vectors, np.unique(labels, return_inverse=True)[1])
    # One's own filter may leave a cluster with no text.
    present = np.unique(labels[kept])
    labels, n_clusters = np.searchsorted(present, labels).clip(max=len(present) - 1), len(present)
    classes = np.arange(n_clusters)
    if settings.method == "spread":
        vectors = unit(vectors - vectors.mean(axis=0))
    sums = cluster_sums(vectors[kept], labels[kept], n_clusters)
    sizes = np.bincount(labels[kept], minlength=n_clusters)
    barred = np.zeros((n_clusters, n_clusters), dtype=bool)
    if guidance:
        homes = labels[np.unique_all(guidance.of_text).indices]
        barred[np.ix_(homes[: guidance.n_classes], homes[: guidance.n_classes])] = True
        barred[tuple(homes[guidance.apart].T)] = True
        barred |= barred.T

    def excess(rows: np.ndarray) -> np.ndarray:
        """How far these classes' cosines to all others lie above the threshold."""
        centroids = unit(sums)
        threshold: float | np.ndarray = settings.delta
        if settings.method == "spread":
            # The length of a mean of unit vectors is their mean cosine to it.
            cohesion = np.linalg.norm(sums, axis=1) / sizes
            threshold = (settings.closeness or CLOSENESS) * (cohesion[rows, None] + cohesion) / 2
        others = (classes == np.arange(n_clusters)) & (classes != rows[:, None]) & ~barred[rows]
        return np.where(others, centroids[rows] @ centroids.T - threshold, -np.inf)

    above = excess(np.arange(n_clusters))
    for _ in range(0 if settings.method == "none" else n_clusters - 2):
        stays, goes = divmod(int(above.argmax()), n_clusters)
        if above[stays, goes] <= 0:
            break
        classes[classes == goes] = stays
        sums[stays] += sums[goes]
        sizes[stays] += sizes[goes]
        barred[stays] = barred[:, stays] = barred[stays] | barred[goes]
        above[stays] = above[:, stays] = excess(np.array([stays]))[0]
        above[goes] = above[:, goes] = -np.inf
    return np.where(kept, np.unique(classes, return_inverse=True)[1][labels], -1)


def _own_aggregation(
    vectors: np.ndarray,
    labels: np.ndarray,
    kept: np.ndarray,
    settings: AggregateSettings,
    texts: Sequence[str],
) -> np.ndarray:
    where, own = "aggregate.method", settings.method
    merge = own_function("aggregate", settings, texts=texts)
    classes = np.asarray(merge(unit(vectors), labels.copy(), kept.copy()))
    if classes.shape != labels.shape or classes.dtype.kind not in "iu":
        raise CeilError(f"{where}: {own} must return a whole number for each text.")
    taught = kept & (classes >= 0)
    if len(present := np.unique(classes[taught])) < min(2, len(np.unique(labels))):
        raise CeilError(f"{where}: {own} left fewer than two classes to learn. Merge less.")
    return np.where(taught, np.searchsorted(present, classes), -1)
