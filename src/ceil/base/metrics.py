"""How well clusters match true labels."""

import warnings
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

METRICS = ("acc", "nmi", "ami", "ari", "purity")


def contingency(truth: ArrayLike, clusters: ArrayLike) -> np.ndarray:
    """Counts (clusters × classes). Labels may be any numbers or strings."""
    rows, columns = (np.unique(np.asarray(x), return_inverse=True)[1] for x in (clusters, truth))
    counts = np.zeros((rows.max() + 1, columns.max() + 1))
    np.add.at(counts, (rows, columns), 1)
    return counts


def matched(counts: np.ndarray) -> float:
    """How many texts lie in the best one-to-one matching of clusters and classes."""
    from scipy.optimize import linear_sum_assignment

    return float(counts[linear_sum_assignment(counts, maximize=True)].sum())


def score_clusters(
    truth: ArrayLike, clusters: ArrayLike, names: Iterable[str] = METRICS
) -> dict[str, float]:
    """Hungarian ACC, NMI and AMI (over the entropies' arithmetic mean), ARI and purity, up to 1."""
    from sklearn import metrics  # Fitting uses `contingency`, and must not wait for this import.

    counts = contingency(truth, clusters)
    scores = {
        "acc": lambda: matched(counts) / counts.sum(),
        "nmi": lambda: metrics.normalized_mutual_info_score(truth, clusters),
        "ami": lambda: metrics.adjusted_mutual_info_score(truth, clusters),
        "ari": lambda: metrics.adjusted_rand_score(truth, clusters),
        "purity": lambda: counts.max(axis=1).sum() / counts.sum(),
    }
    with warnings.catch_warnings():
        # Many small classes look to scikit-learn like a regression target.
        warnings.filterwarnings("ignore", "The number of unique classes")
        return {name: float(scores[name]()) for name in names}
