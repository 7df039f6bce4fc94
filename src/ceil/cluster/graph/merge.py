"""Agglomerate pieces under a linkage that runs from Ward's to the centroids' distance."""

import numpy as np
from scipy import sparse

from ceil.cluster.graph.partition import membership
from ceil.neighbours import unit

#: Evidence changes the cost of a merge by a factor of at most exp(this).
_SWAY = 2.0


def diffuse_pieces(
    vectors: np.ndarray, edges: sparse.csr_array, pieces: np.ndarray, steps: int
) -> np.ndarray:
    """Each piece's unit centroid, after `steps` of a random walk between the pieces.

    Pieces that many edges join come close, however far apart their own centroids lie.
    """
    members = membership(pieces)
    links = (members.T @ edges @ members).toarray()
    walk = links / links.sum(axis=1, keepdims=True)
    centroids = unit(members.T @ vectors)
    for _ in range(steps):
        centroids = walk @ centroids
    return unit(centroids)


def merge_order(
    centroids: np.ndarray,
    sizes: np.ndarray,
    size_power: float,
    n_clusters: int,
    evidence: np.ndarray | None = None,
) -> np.ndarray:
    """The pairs (kept, absorbed) that merge pieces down to `n_clusters`, cheapest first.

    Guidance of a and b texts cost (ab / (a + b)) ** size_power × their means' squared distance.
    Power 1 is Ward's linkage, which evens sizes out; at 0, sizes count for nothing.
    `evidence` against merging two pieces adds up over their groups, and scales the cost.
    """
    sizes = sizes.astype(np.float64)
    squares = np.square(centroids, dtype=np.float64).sum(axis=1)
    distances = np.maximum(squares[:, None] + squares - 2 * (centroids @ centroids.T), 0)
    np.fill_diagonal(distances, np.inf)
    costs = (distances / (1 / sizes[:, None] + 1 / sizes) ** size_power).astype(np.float32)
    if evidence is not None:
        evidence = evidence.copy()
        costs = _weighed(costs, evidence)
    pairs = np.empty((max(len(sizes) - n_clusters, 0), 2), np.int64)
    for pair in pairs:
        kept, absorbed = pair[:] = divmod(int(costs.argmin()), len(sizes))
        share = sizes[kept] / (sizes[kept] + sizes[absorbed])
        # Lance and Williams' update; infinite distances mark itself and absorbed pieces.
        merged = share * distances[kept] + (1 - share) * distances[absorbed]
        merged -= share * (1 - share) * distances[kept, absorbed]
        sizes[kept] += sizes[absorbed]
        distances[kept] = distances[:, kept] = merged
        costs[kept] = costs[:, kept] = merged / (1 / sizes[kept] + 1 / sizes) ** size_power
        if evidence is not None:
            evidence[kept] = evidence[:, kept] = evidence[kept] + evidence[absorbed]
            costs[kept] = costs[:, kept] = _weighed(costs[kept], evidence[kept])
        distances[:, absorbed] = costs[absorbed] = costs[:, absorbed] = np.inf
    return pairs


def _weighed(costs: np.ndarray, evidence: np.ndarray) -> np.ndarray:
    """Bounded either way, as a text that a pair names may be a stray in its piece."""
    return np.where(np.isinf(evidence), np.inf, costs * np.exp(_SWAY * np.tanh(evidence)))


def apply_merges(pairs: np.ndarray, n_pieces: int) -> np.ndarray:
    """Each piece's cluster, numbered from 0, after the merges in `pairs`."""
    clusters = np.arange(n_pieces)
    for kept, absorbed in pairs[::-1]:
        clusters[absorbed] = clusters[kept]
    return np.unique_inverse(clusters).inverse_indices
