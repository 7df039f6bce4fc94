"""The pairs of texts whose answers would help most."""

import numpy as np
from scipy import sparse

from ceil.base.neighbours import nearest_neighbours, unit
from ceil.base.settings import GraphSettings
from ceil.cluster.graph.linkage import count_micro_clusters, read_out
from ceil.cluster.graph.network import build_network
from ceil.cluster.graph.partition import membership, micro_clusters
from ceil.cluster.guidance import Guidance

#: The doubt that remains where all read-outs agree; an even split among them is 0.25.
_LEAST_DOUBT = 0.05
_MOST_CLUSTERS = 500


def suggest_pairs(
    vectors: np.ndarray, labels: np.ndarray, guidance: Guidance | None, count: int, seed: int
) -> np.ndarray:
    """Up to `count` distinct pairs of texts (pairs × 2), best first, that `guidance` leaves open.

    An answer about the typical texts of two micro-clusters speaks for both. It is worth most where
    they are large and near, and read-outs disagree on whether to merge them.
    """
    if len(vectors) < 2:
        return np.empty((0, 2), np.int64)
    k, settings = int(labels.max()) + 1, GraphSettings()
    network = build_network(vectors, sparse.csr_array((len(vectors), 0)), k, settings, guidance)
    voters = [labels]
    if 1 < k <= min(_MOST_CLUSTERS, len(vectors) // 2):
        voters += [each for linkage in read_out(network, k, settings) for each in linkage]

    n_micro = min(max(count_micro_clusters(len(vectors), k), count // 2, 2), len(vectors))
    order = np.random.default_rng(seed).permutation(len(vectors))
    micro = micro_clusters(network.smoothed[order], [n_micro])[0][np.argsort(order)]
    centroids, sizes = unit(membership(micro).T @ network.vectors), np.bincount(micro)
    by_fit = np.argsort(-(network.vectors * centroids[micro]).sum(axis=1), kind="stable")
    typical = by_fit[np.unique_all(micro[by_fit]).indices]

    near, _ = nearest_neighbours(centroids, 8 + 4 * count // n_micro)
    own, rank = (index.ravel() for index in np.indices(near.shape))
    first, second = typical[own], typical[near.ravel()]
    together = np.mean([voter[first] == voter[second] for voter in voters], axis=0)
    doubt = together * (1 - together) + _LEAST_DOUBT
    worth = doubt / (1 / sizes[own] + 1 / sizes[near.ravel()]) / (1 + rank)
    pairs = np.sort([first, second], axis=0).T[np.argsort(-worth, kind="stable")]
    if guidance:
        ends = guidance.of_text[pairs]
        pairs = pairs[(ends[:, 0] != ends[:, 1]) & ~guidance.parted(*pairs.T)]
    return pairs[np.sort(np.unique(pairs, axis=0, return_index=True)[1])][:count]
