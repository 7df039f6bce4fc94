"""From the graph to clusters: merge micro-clusters, take the consensus, and choose K."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from ceil.base.neighbours import unit
from ceil.base.runtime import track
from ceil.base.settings import GraphSettings
from ceil.cluster.graph.constraints import steer_micro_clusters
from ceil.cluster.graph.network import Network
from ceil.cluster.graph.partition import fill_empty, membership, micro_clusters

#: Steps of diffusion and the size power of each linkage, from even clusters to skewed ones.
LINKAGES = ((2, 1.0), (5, 0.5), (15, 0.3))
#: Evidence changes the cost of a merge by a factor of at most exp(this).
_SWAY = 2.0
_VOTE_ROUNDS = 2

#: K is chosen on these numbers of micro-clusters, or on as many as leave them three texts each.
_CHOOSING_COUNTS = np.array([400, 500, 600])
#: The explained variance that e times as many clusters must add.
_PRICE = 0.18
#: About as much as a K's merit differs between two samples of up to so many texts. More have less.
_NOISE, _NOISY_TEXTS = 0.005, 3000
_NEAR = np.log(1.15)
#: A micro-cluster lacks labels if its size would give it this many, and it has under a quarter.
_EXPECTED_LABELS = 3


def diffused_centroids(network: Network, micro: np.ndarray, steps: list[int]) -> list[np.ndarray]:
    """The micro-clusters' unit centroids after each number of `steps` of a walk between them.

    Micro-clusters that many edges join come close, however far apart their own centroids lie.
    """
    members = membership(micro)
    links = (members.T.tocsr() @ network.edges @ members).toarray()
    walk = links / links.sum(axis=1, keepdims=True)
    centroids = [unit(members.T @ network.vectors)]
    for _ in range(max(steps)):
        centroids.append(walk @ centroids[-1])
    return [unit(centroids[count]) for count in steps]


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


def count_micro_clusters(n_texts: int, n_clusters: int) -> int:
    """About four a cluster, 200 at least, unless that leaves them too few texts."""
    wanted = min(max(4 * n_clusters, 200), n_clusters + 400)
    return min(wanted, max(n_texts // 4, 2 * n_clusters), n_texts)


def read_out(network: Network, n_clusters: int, settings: GraphSettings) -> list[list[np.ndarray]]:
    """For each linkage, the partitions that it gives from coarser and finer micro-clusters."""
    n_texts = len(network.vectors)
    scales = 2 ** ((np.arange(settings.readouts) + 0.5) / settings.readouts - 0.5)
    counts = (scales * count_micro_clusters(n_texts, n_clusters)).astype(int)
    linkages = LINKAGES if settings.skew else LINKAGES[:1]
    voters: list[list[np.ndarray]] = [[] for _ in linkages]
    cuts = micro_clusters(network.smoothed, counts.clip(n_clusters, n_texts).tolist())
    for cut in track(cuts, "Clustering"):
        guidance = network.guidance
        micro, evidence = steer_micro_clusters(cut, guidance) if guidance else (cut, None)
        diffused = diffused_centroids(network, micro, [steps for steps, _ in linkages])
        for own, centroids, (_, size_power) in zip(voters, diffused, linkages, strict=True):
            pairs = merge_order(centroids, np.bincount(micro), size_power, n_clusters, evidence)
            merged = apply_merges(pairs, len(centroids))[micro]
            # Where labels took nearly all texts, fewer micro-clusters than clusters may be left.
            own.append(fill_empty(merged, np.zeros(n_texts), n_clusters))
    return voters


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


class Choice(NamedTuple):
    """A K, and the least and the most that fit about as well."""

    best: int
    least: int
    most: int


def choose_count(network: Network) -> Choice:
    """From 2 to 400; 1 below four texts.

    Known classes raise it, to leave room for the texts that are unlike them.
    """
    n_texts, guidance = len(network.vectors), network.guidance
    choice = weigh_counts(explained_curve(network), n_texts) if n_texts >= 4 else Choice(1, 1, 1)
    if not guidance:
        return choice
    count = choice.best
    if n_known := guidance.n_classes:
        [micro] = micro_clusters(network.smoothed, [min(max(count, 2 * n_known), n_texts)])
        count = max(count, n_known + _new_classes(micro, guidance.classes >= 0, n_known))
    return choice._replace(best=min(count, guidance.n_groups))


def explained_curve(network: Network) -> np.ndarray:
    """The variance that 1, 2, 3... clusters explain, as a mean over several micro-clusterings."""
    counts = _CHOOSING_COUNTS * min(1, len(network.vectors) / 3 / _CHOOSING_COUNTS[-1])
    counts = np.maximum(counts.astype(int), 2)
    steps, size_power = LINKAGES[0]
    curves = []
    for micro in track(micro_clusters(network.smoothed, counts.tolist()), "Choosing K"):
        sums, sizes = membership(micro).T @ network.smoothed, np.bincount(micro)
        [centroids] = diffused_centroids(network, micro, [steps])
        gains = []
        for one, other in merge_order(centroids, sizes, size_power, 1):
            gap = sums[one] / sizes[one] - sums[other] / sizes[other]
            gains.append(gap @ gap / (1 / sizes[one] + 1 / sizes[other]))
            sums[one] += sums[other]
            sizes[one] += sizes[other]
        curves.append(np.cumsum([0, *gains[::-1]])[: counts[0]] / len(micro))
    return np.mean(curves, axis=0)


def weigh_counts(curve: np.ndarray, n_texts: int) -> Choice:
    """A K's merit is its explained variance − price × log K, and a little less under √(n/2).

    The best alone would jump between far peaks of nearly one height. So each K counts by its
    chance of being the best in another sample, and the best one near their mean is taken.
    """
    counts, noise = np.arange(2, len(curve) + 1), _NOISE * min(1, _NOISY_TEXTS / n_texts)
    shortfall = np.log(np.sqrt(n_texts / 2) / counts).clip(0)
    merits = curve[1:] - _PRICE * np.log(counts) - noise * np.square(shortfall)
    chances = np.exp((merits - merits.max()) / noise) / counts
    gaps = np.abs(np.log(counts) - np.average(np.log(counts), weights=chances))
    count = int(counts[np.where(gaps <= max(gaps.min(), _NEAR), merits, -np.inf).argmax()])
    close = np.append(counts[merits >= merits.max() - _NOISE], count)
    return Choice(count, int(close.min()), int(close.max()))


def _new_classes(micro: np.ndarray, labelled: np.ndarray, n_known: int) -> int:
    """How many classes of the known ones' size would fill the micro-clusters that lack labels."""
    sizes = np.bincount(micro)
    expected = sizes * labelled.mean()
    bare = (expected >= _EXPECTED_LABELS) & (np.bincount(micro, labelled) < expected / 4)
    return int(min(bare.sum(), np.ceil(n_known * sizes[bare].sum() / sizes[~bare].sum())))
