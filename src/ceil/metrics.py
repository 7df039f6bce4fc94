"""How well clusters match true labels.

All four scores come from one contingency table. scikit-learn has two of them, but importing it
takes longer than a whole scoring job; the tests hold these against it.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import linear_sum_assignment

METRICS = ("acc", "nmi", "ari", "purity")


def contingency(truth: ArrayLike, clusters: ArrayLike) -> np.ndarray:
    """Counts (clusters × classes). Labels may be any numbers or strings."""
    rows, columns = (np.unique(np.asarray(x), return_inverse=True)[1] for x in (clusters, truth))
    counts = np.zeros((rows.max() + 1, columns.max() + 1))
    np.add.at(counts, (rows, columns), 1)
    return counts


def matched(counts: np.ndarray) -> float:
    """How many texts lie in the best one-to-one matching of clusters and classes."""
    return float(counts[linear_sum_assignment(counts, maximize=True)].sum())


def score_clusters(truth: ArrayLike, clusters: ArrayLike) -> dict[str, float]:
    """Hungarian ACC, NMI (over the entropies' arithmetic mean), ARI and purity, as fractions."""
    counts = contingency(truth, clusters)
    total, sizes, classes = counts.sum(), counts.sum(axis=1), counts.sum(axis=0)

    entropies = _entropy(sizes) + _entropy(classes)
    mutual = max(entropies - _entropy(counts), 0.0)

    expected = _pairs(sizes) * _pairs(classes) / max(_pairs(total), 1)
    most = (_pairs(sizes) + _pairs(classes)) / 2
    return {
        "acc": matched(counts) / float(total),
        "nmi": 2 * mutual / entropies if entropies else 1.0,
        "ari": (_pairs(counts) - expected) / (most - expected) if most > expected else 1.0,
        "purity": float(counts.max(axis=1).sum() / total),
    }


def _entropy(counts: np.ndarray) -> float:
    shares = counts[counts > 0] / counts.sum()
    return float(-(shares * np.log(shares)).sum())


def _pairs(counts: np.ndarray) -> float:
    return float((counts * (counts - 1) / 2).sum())
