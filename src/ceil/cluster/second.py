"""A second cluster, for a text that has two subjects."""

import numpy as np

from ceil.neighbours import cluster_sums, row_blocks, unit
from ceil.runtime import Arrays, eigh_alone

#: A second cluster counts for less where it is like the first, or where the first fits well.
_DISCOUNT = 0.3
#: A text has one if its evidence is this many robust deviations above the median text's.
_DEVIATIONS = 1.8
_MOST_TEXTS = 5000


def learn_second(vectors: np.ndarray, labels: np.ndarray) -> Arrays:
    """What `second_clusters` needs, from unit vectors and their clusters.

    Texts of one cluster differ in phrasing, so shrinking those directions leaves the subjects.
    """
    centre, sizes = vectors.mean(axis=0), np.bincount(labels)
    centred = unit(vectors - centre)
    means = (cluster_sums(centred, labels, len(sizes)) / sizes[:, None]).astype(np.float32)
    residuals = centred[:_MOST_TEXTS] - means[labels[:_MOST_TEXTS]]
    variances, axes = eigh_alone(residuals.T @ residuals)
    metric = (axes / np.sqrt(variances.clip(0) + variances.mean() + 1e-6)).astype(np.float32)
    arrays = {"centre": centre, "metric": metric, "centroids": unit(means @ metric)}
    arrays["numbers"] = np.arange(len(sizes))
    evidence = _best_others(arrays, labels[:_MOST_TEXTS], vectors[:_MOST_TEXTS])[1]
    evidence = evidence if len(sizes) > 1 else np.zeros(1)
    deviation = 1.4826 * np.median(np.abs(evidence - np.median(evidence)))
    return arrays | {"least": np.array([max(np.median(evidence) + _DEVIATIONS * deviation, 0)])}


def second_clusters(arrays: Arrays, labels: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """For unit vectors in these clusters, the cluster of their second subject, or −1."""
    others, evidence = _best_others(arrays, labels, vectors)
    return np.where(evidence > arrays["least"], others, -1)


def _best_others(
    arrays: Arrays, labels: np.ndarray, vectors: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The cluster that best explains what a text's own leaves over, and how well it does."""
    centroids, numbers = arrays["centroids"], arrays["numbers"]
    others, evidence = np.empty(len(labels), np.int64), np.empty(len(labels), np.float32)
    for block in row_blocks(len(labels), max(centroids.shape)):
        cosines = unit(unit(vectors[block] - arrays["centre"]) @ arrays["metric"]) @ centroids.T
        # A merged cluster has several centroids.
        own, rows = numbers == labels[block, None], np.arange(len(cosines))
        first = np.where(own, cosines, -np.inf).argmax(axis=1)
        fit, alike = cosines[rows, first, None], centroids[first] @ centroids.T
        rest = np.where(own, -np.inf, cosines - fit * alike)
        best = (rest / np.sqrt(np.maximum(1 - alike**2, 1e-3))).argmax(axis=1)
        others[block] = numbers[best]
        evidence[block] = rest[rows, best] - _DISCOUNT * (alike[rows, best] + fit[:, 0])
    return others, evidence
