"""From the graph to clusters: merge micro-clusters, take the consensus, and choose K."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ceil.cluster.graph.constraints import steer_micro_clusters
from ceil.cluster.graph.network import Network, build_network, learn_words
from ceil.cluster.graph.partition import (
    cohesion,
    entropy,
    fill_empty,
    matched_share,
    membership,
    micro_clusters,
    unevenness,
)
from ceil.neighbours import unit
from ceil.runtime import track
from ceil.settings import GraphSettings

#: Evidence changes the cost of a merge by a factor of at most exp(this).
_SWAY = 2.0
#: Steps of diffusion and the linkage's size power, from even clusters to skewed ones.
LINKAGES = ((2, 1.0), (3, 0.6), (15, 0.3))
_VOTE_ROUNDS = 2
_CUTS = 3
_MOST_MICRO = 800
_DIFFUSION_STEPS = 3
_SIZE_POWER = 0.7
_PRICE_OF_A_NAT = 0.125
#: A micro-cluster lacks labels if its size would give it this many, and it has under a quarter.
_EXPECTED_LABELS = 3


def diffused_centroids(
    vectors: np.ndarray, edges: sparse.csr_array, micro: np.ndarray, steps: int
) -> np.ndarray:
    """Each micro-cluster's unit centroid, after `steps` of a random walk between them.

    Micro-clusters that many edges join come close, however far apart their own centroids lie.
    """
    members = membership(micro)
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
    """The pairs (kept, absorbed) that merge micro-clusters down to `n_clusters`, cheapest first.

    Groups of a and b texts cost (ab / (a + b)) ** size_power × their means' squared distance.
    Power 1 is Ward's linkage, which evens sizes out; at 0, sizes count for nothing.
    `evidence` against merging two micro-clusters adds up over their groups, and scales the cost.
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
        # Lance and Williams' update; infinite distances mark itself and absorbed micro-clusters.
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
    """Bounded either way, as a text that a pair names may be a stray in its micro-cluster."""
    return np.where(np.isinf(evidence), np.inf, costs * np.exp(_SWAY * np.tanh(evidence)))


def apply_merges(pairs: np.ndarray, n_micro: int) -> np.ndarray:
    """Each micro-cluster's cluster, numbered from 0, after the merges in `pairs`."""
    clusters = np.arange(n_micro)
    for kept, absorbed in pairs[::-1]:
        clusters[absorbed] = clusters[kept]
    return np.unique_inverse(clusters).inverse_indices


@dataclass(frozen=True)
class Consensus:
    labels: np.ndarray
    #: The mean share of texts on which a voter differs from `labels`.
    disagreement: float
    #: The partitions that voted.
    voters: list[np.ndarray]


def count_micro_clusters(n_texts: int, n_clusters: int) -> int:
    """About four micro-clusters a cluster, 200 at least, unless that leaves them too few texts."""
    wanted = min(max(4 * n_clusters, 200), n_clusters + 400)
    return min(wanted, max(n_texts // 4, 2 * n_clusters), n_texts)


def read_out(
    network: Network, n_clusters: int, settings: GraphSettings, rng: np.random.Generator
) -> list[Consensus]:
    """One partition a linkage, each voted by several independent cuts into micro-clusters."""
    n_micro = count_micro_clusters(len(network.vectors), n_clusters)
    cuts = [
        micro_clusters(network.smoothed, n_micro, rng)
        for _ in track(range(settings.readouts), "Clustering")
    ]
    steered = [
        steer_micro_clusters(micro, network.guidance) if network.guidance else (micro, None)
        for micro in cuts
    ]
    candidates = []
    for steps, size_power in LINKAGES if settings.skew else LINKAGES[:1]:
        partitions = []
        for micro, evidence in steered:
            centroids = diffused_centroids(network.vectors, network.edges, micro, steps)
            pairs = merge_order(centroids, np.bincount(micro), size_power, n_clusters, evidence)
            merged = apply_merges(pairs, len(centroids))[micro]
            # Where labels took nearly all texts, fewer micro-clusters than clusters may be left.
            partitions.append(fill_empty(merged, np.zeros(len(merged)), n_clusters))
        labels = vote(partitions, n_clusters)
        disagreement = 1 - np.mean([matched_share(labels, other) for other in partitions])
        candidates.append(Consensus(labels, float(disagreement), partitions))
    return candidates


def choose_consensus(
    candidates: list[Consensus], smoothed: np.ndarray, settings: GraphSettings
) -> Consensus:
    """The candidate of highest cohesion − disagreement − size entropy, each with its weight.

    The first candidate pulls towards equal sizes, so what unevenness it leaves is the data's own.
    The more there is, the more cohesion a candidate may give up for each nat that it saves.
    """
    price = settings.skew * unevenness(candidates[0].labels) ** 2
    return max(
        candidates,
        key=lambda candidate: (
            cohesion(smoothed, candidate.labels)
            - settings.stability * candidate.disagreement
            - price * entropy(candidate.labels)
        ),
    )


def vote(partitions: list[np.ndarray], n_clusters: int) -> np.ndarray:
    """The partition closest to all: k-means on their one-hot labels, started from each."""
    ballots = sparse.hstack([membership(labels) for labels in partitions], format="csr")
    outcomes = []
    for labels in partitions:
        for _ in range(_VOTE_ROUNDS):
            means = (membership(labels).T @ ballots).toarray()
            means /= np.bincount(labels)[:, None]
            closeness = ballots @ means.T - np.square(means).sum(axis=1) / 2
            fit = closeness.max(axis=1)
            labels = fill_empty(closeness.argmax(axis=1), fit, n_clusters)
        outcomes.append((fit.sum(dtype=np.float64), labels))
    return max(outcomes, key=lambda outcome: outcome[0])[1]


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
    n_micro = min(_MOST_MICRO, len(texts) // 2)
    candidates = np.unique(np.geomspace(2, min(n_micro, _MOST_MICRO // 2), 60).round())
    rng = np.random.default_rng(seed)
    merits = [
        _merits(network, micro_clusters(network.smoothed, n_micro, rng), candidates.astype(int))
        for _ in track(range(_CUTS), "Choosing K")
    ]
    k = int(candidates[np.mean(merits, axis=0).argmax()])
    if classes is None or classes.max() < 0:
        return k
    n_known = int(classes.max()) + 1
    micro = micro_clusters(network.smoothed, min(max(k, 2 * n_known), len(texts)), rng)
    return max(k, n_known + _new_classes(micro, classes >= 0, n_known))


def _new_classes(micro: np.ndarray, labelled: np.ndarray, n_known: int) -> int:
    """How many classes of the known ones' size would fill the micro-clusters that lack labels."""
    sizes = np.bincount(micro)
    expected = sizes * labelled.mean()
    bare = (expected >= _EXPECTED_LABELS) & (np.bincount(micro, labelled) < expected / 4)
    return int(min(bare.sum(), np.ceil(n_known * sizes[bare].sum() / sizes[~bare].sum())))


def _merits(network: Network, micro: np.ndarray, candidates: np.ndarray) -> list[float]:
    """At each K: variance explained × (edge share inside clusters)^1.5 − price × size entropy."""
    sizes, members = np.bincount(micro), membership(micro)
    centroids = diffused_centroids(network.vectors, network.edges, micro, _DIFFUSION_STEPS)
    pairs = merge_order(centroids, sizes, _SIZE_POWER, 2)
    links = (members.T @ network.edges @ members).tocoo()
    sums = members.T @ network.smoothed
    merits = []
    for k in candidates:
        clusters = apply_merges(pairs[: len(sizes) - k], len(sizes))
        groups = membership(clusters).T
        explained = (np.square(groups @ sums).sum(axis=1) / (groups @ sizes)).sum() / len(micro)
        inside = links.data[clusters[links.row] == clusters[links.col]].sum() / links.data.sum()
        merits.append(explained * inside**1.5 - _PRICE_OF_A_NAT * entropy(clusters[micro]))
    return merits
