"""How many clusters the texts fall into."""

from collections.abc import Sequence

import numpy as np

from ceil.cluster.graph.lexicon import learn_words
from ceil.cluster.graph.merge import apply_merges, diffuse_pieces, merge_order
from ceil.cluster.graph.network import Network, build_network
from ceil.cluster.graph.partition import entropy, membership
from ceil.cluster.graph.pieces import cut_pieces
from ceil.runtime import track
from ceil.settings import GraphSettings

_CUTS = 3
_MOST_PIECES = 800
_DIFFUSION_STEPS = 3
_SIZE_POWER = 0.7
_PRICE_OF_A_NAT = 0.125
#: A piece lacks labels if its size would give it this many, and it has under a quarter of them.
_EXPECTED_LABELS = 3


def choose_k(
    texts: Sequence[str],
    vectors: np.ndarray,
    settings: GraphSettings,
    seed: int,
    classes: np.ndarray | None = None,
) -> int:
    """The K, from 2 to 400, that explains most while cutting few edges. 1 below four texts.

    Known `classes` (−1 for unknown) raise it, to leave room for the texts that are unlike them.
    """
    if len(texts) < 4:
        return 1
    # A guess of 2√n clusters only serves to give small inputs fewer neighbours.
    guess = int(2 * np.sqrt(len(texts)))
    network = build_network(vectors, learn_words(texts)[1], guess, settings)
    n_pieces = min(_MOST_PIECES, len(texts) // 2)
    candidates = np.unique(np.geomspace(2, min(n_pieces, _MOST_PIECES // 2), 60).round())
    rng = np.random.default_rng(seed)
    merits = [
        _merits(network, cut_pieces(network.smoothed, n_pieces, rng), candidates.astype(int))
        for _ in track(range(_CUTS), "Choosing K")
    ]
    k = int(candidates[np.mean(merits, axis=0).argmax()])
    if classes is None or classes.max() < 0:
        return k
    n_known = int(classes.max()) + 1
    pieces = cut_pieces(network.smoothed, min(max(k, 2 * n_known), len(texts)), rng)
    return max(k, n_known + _new_classes(pieces, classes >= 0, n_known))


def _new_classes(pieces: np.ndarray, labelled: np.ndarray, n_known: int) -> int:
    """How many classes of the known ones' size would fill the pieces that lack labels."""
    sizes = np.bincount(pieces)
    expected = sizes * labelled.mean()
    bare = (expected >= _EXPECTED_LABELS) & (np.bincount(pieces, labelled) < expected / 4)
    return int(min(bare.sum(), np.ceil(n_known * sizes[bare].sum() / sizes[~bare].sum())))


def _merits(network: Network, pieces: np.ndarray, candidates: np.ndarray) -> list[float]:
    """At each K: variance explained × (edge share inside clusters)^1.5 − price × size entropy."""
    sizes, members = np.bincount(pieces), membership(pieces)
    centroids = diffuse_pieces(network.vectors, network.edges, pieces, _DIFFUSION_STEPS)
    pairs = merge_order(centroids, sizes, _SIZE_POWER, 2)
    links = (members.T @ network.edges @ members).tocoo()
    sums = members.T @ network.smoothed
    merits = []
    for k in candidates:
        clusters = apply_merges(pairs[: len(sizes) - k], len(sizes))
        groups = membership(clusters).T
        explained = (np.square(groups @ sums).sum(axis=1) / (groups @ sizes)).sum() / len(pieces)
        inside = links.data[clusters[links.row] == clusters[links.col]].sum() / links.data.sum()
        merits.append(explained * inside**1.5 - _PRICE_OF_A_NAT * entropy(clusters[pieces]))
    return merits
