"""From the graph to K clusters: cut, merge as evenly as the data asks, and vote."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ceil.cluster.graph.merge import apply_merges, diffuse_pieces, merge_order
from ceil.cluster.graph.network import Network
from ceil.cluster.graph.partition import (
    cohesion,
    entropy,
    fill_empty,
    matched_share,
    membership,
    unevenness,
)
from ceil.cluster.graph.pieces import cut_pieces
from ceil.cluster.graph.steer import steer_pieces
from ceil.runtime import track
from ceil.settings import GraphSettings

#: Steps of diffusion and the linkage's size power, from even clusters to skewed ones.
LADDER = ((2, 1.0), (3, 0.6), (15, 0.3))
_VOTE_ROUNDS = 2


@dataclass(frozen=True)
class Rung:
    labels: np.ndarray
    #: The mean share of texts on which a voter differs from `labels`.
    dissent: float
    #: The partitions that voted.
    voters: list[np.ndarray]


def count_pieces(n_texts: int, n_clusters: int) -> int:
    """About four pieces a cluster, 200 at least, unless that leaves them too few texts."""
    wanted = min(max(4 * n_clusters, 200), n_clusters + 400)
    return min(wanted, max(n_texts // 4, 2 * n_clusters), n_texts)


def read_out(
    network: Network, n_clusters: int, settings: GraphSettings, rng: np.random.Generator
) -> list[Rung]:
    """One partition a rung of the ladder, each voted by several independent cuts into pieces."""
    n_pieces = count_pieces(len(network.vectors), n_clusters)
    cuts = [
        cut_pieces(network.smoothed, n_pieces, rng)
        for _ in track(range(settings.readouts), "Clustering")
    ]
    steered = [
        steer_pieces(pieces, network.guidance) if network.guidance else (pieces, None)
        for pieces in cuts
    ]
    rungs = []
    for steps, size_power in LADDER if settings.skew else LADDER[:1]:
        partitions = []
        for pieces, evidence in steered:
            centroids = diffuse_pieces(network.vectors, network.edges, pieces, steps)
            pairs = merge_order(centroids, np.bincount(pieces), size_power, n_clusters, evidence)
            merged = apply_merges(pairs, len(centroids))[pieces]
            # Where labels took nearly all texts, fewer pieces than clusters may be left.
            partitions.append(fill_empty(merged, np.zeros(len(merged)), n_clusters))
        labels = vote(partitions, n_clusters)
        dissent = 1 - np.mean([matched_share(labels, other) for other in partitions])
        rungs.append(Rung(labels, float(dissent), partitions))
    return rungs


def choose_rung(rungs: list[Rung], smoothed: np.ndarray, settings: GraphSettings) -> Rung:
    """The rung of highest cohesion − dissent − size entropy, each with its weight.

    The first rung pulls towards equal sizes, so what unevenness it leaves is the data's own.
    The more there is, the more cohesion a rung may give up for each nat that it saves.
    """
    price = settings.skew * unevenness(rungs[0].labels) ** 2
    return max(
        rungs,
        key=lambda rung: (
            cohesion(smoothed, rung.labels)
            - settings.stability * rung.dissent
            - price * entropy(rung.labels)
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
