"""Which new texts fit no cluster.

Judged on the frozen encoder's vectors: tuning pulls every text towards some cluster.
"""

import numpy as np

from ceil.neighbours import cluster_sums, unit
from ceil.runtime import Arrays

#: The share of texts like the training texts that gets flagged.
_FALSE_ALARMS = 0.03
#: A small cluster's typical cosine is drawn towards everyone's, as if by this many texts.
_PRIOR_TEXTS = 3


def learn_reach(vectors: np.ndarray, labels: np.ndarray) -> Arrays:
    """Each cluster's centroid, and the least cosine to it at which a text still fits."""
    sizes = np.bincount(labels)
    sums = cluster_sums(vectors, labels, len(sizes))
    # Each text against its cluster without it, which is how a new text meets the cluster.
    shared = sizes[labels] > 1
    if not shared.any():
        return {"centroids": unit(sums), "floors": np.zeros(len(sizes), np.float32)}
    cosines, labels = (vectors * unit(sums[labels] - vectors)).sum(axis=1)[shared], labels[shared]
    totals = np.bincount(labels, cosines, len(sizes)) + _PRIOR_TEXTS * cosines.mean()
    typical = totals / (np.bincount(labels, minlength=len(sizes)) + _PRIOR_TEXTS)
    floors = typical + np.quantile(cosines - typical[labels], _FALSE_ALARMS)
    return {"centroids": unit(sums), "floors": floors.astype(np.float32)}


def out_of_reach(reach: Arrays, vectors: np.ndarray) -> np.ndarray:
    """Whether each unit vector is below every cluster's floor."""
    return (vectors @ reach["centroids"].T < reach["floors"]).all(axis=1)
