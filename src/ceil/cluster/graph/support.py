"""How firmly the graph and the read-outs back each text's cluster."""

import numpy as np
from scipy import sparse

from ceil.cluster.graph.partition import membership

_WALK_STEPS = 3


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
