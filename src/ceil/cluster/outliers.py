"""Which texts fit no cluster.

Judged on the frozen encoder's vectors: tuning and smoothing pull every text towards some cluster.
"""

import numpy as np

from ceil.base.neighbours import cluster_sums, row_blocks, unit
from ceil.base.runtime import Arrays

#: A text fits if its best cosine to a centroid is this share of the median text's. One floor
#: serves all clusters: strays gather in a loose one, whose own floor would let them pass.
_LEAST_FIT = 0.6
#: Where texts are that varied, the floor drops until no more than this share is flagged.
_MOST_FLAGGED = 0.03


def learn_reach(
    vectors: np.ndarray, labels: np.ndarray, counts: np.ndarray
) -> tuple[Arrays, np.ndarray]:
    """What `out_of_reach` needs, and which of these unit vectors are out of reach themselves."""
    sums = cluster_sums(vectors, labels, labels.max() + 1)
    centroids, fit = unit(sums), np.empty(len(vectors), np.float32)
    for block in row_blocks(len(vectors), max(sums.shape)):
        own, cosines = vectors[block], vectors[block] @ centroids.T
        # Against its cluster without it, which is how a new text meets the cluster.
        cosines[np.arange(len(own)), labels[block]] = (own * unit(sums[labels[block]] - own)).sum(1)
        fit[block] = cosines.max(axis=1)
    floor = min(_LEAST_FIT * np.median(fit), np.quantile(fit, _MOST_FLAGGED, method="higher"))
    # A flood is one text, and is what its cluster is about.
    dominant = (counts > 1) & (2 * counts > np.bincount(labels, counts)[labels])
    reach = {"centroids": centroids, "floors": np.full(len(sums), floor, np.float32)}
    return reach, (fit < floor) & ~dominant


def out_of_reach(reach: Arrays, vectors: np.ndarray) -> np.ndarray:
    """Whether each unit vector is below every cluster's floor."""
    return (vectors @ reach["centroids"].T < reach["floors"]).all(axis=1)
