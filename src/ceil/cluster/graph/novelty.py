"""Finds the subjects that new texts have and old ones lack.

The graph and its dendrogram are built without knowing which texts are new. So shuffling the marks
"new" and "old" shows what the whole search finds by chance.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import logsumexp

from ceil.base.neighbours import row_blocks, unit
from ceil.cluster.graph.classifier import vector_evidence, word_evidence
from ceil.cluster.graph.linkage import apply_merges, merge_order
from ceil.cluster.graph.network import Network
from ceil.cluster.graph.partition import membership, micro_clusters

#: The chance of a new subject where old and new rows are two random parts of one set.
_LEVEL = 0.05
#: However many were found, the next branch must beat this share of the shuffles.
_MOST_LEVEL = 0.5
_SHUFFLES = 999
LEAST_P = 1 / (1 + _SHUFFLES)
_TEXTS_EACH, _MOST_MICRO = 3, 1000
#: A subject has at most this part of its share of old texts.
_MOST_OLD = 0.5
#: It has only grown if its old neighbours, or all old texts of its cluster, have this part of the
#: surplus of new texts around them that it has itself.
_GROWN_NEIGHBOURS, _GROWN_CLUSTER = 0.75, 0.5
#: It reaches as far as new texts are this many times as common, beside old ones, as elsewhere.
_REACH = 1.25
#: But it takes no text that an old cluster leads by these log odds, and never reaches so far that
#: it would hold this share of the old texts.
_MOST_BEHIND, _MOST_REACHED = 16.0, 0.15
#: Where any shuffle did as well, the surplus around may be chance too. Subjects then get this share
#: of the new texts at most, or this many.
_DOUBTFUL_SHARE, _DOUBTFUL_TEXTS = 0.04, 15
_NEIGHBOUR_EVIDENCE = 4.0
#: Two subjects are one if either has this many links to the other for each within itself.
_LINKED = 0.15
_ROUNDS = 3
_LEAST_TEXTS = 3


def new_subjects(
    network: Network, words: sparse.csr_array, labels: np.ndarray, newness: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each text's new subject or −1, and the p-value of the search that found that subject, or 0.

    `newness` is the share of each text's rows that are new, and only wholly new texts get a
    subject. `labels` are the old clusters, of the new texts too.
    """
    new, labels = newness == 1, np.unique_inverse(labels).inverse_indices
    subjects, p_values = np.full(len(new), -1), np.zeros(len(new))
    if min(new.sum(), (~new).sum()) < _LEAST_TEXTS:
        return subjects, p_values
    tree = _Dendrogram.of(network)
    found = _scan(tree, newness)
    cores = new & (found > 0)
    if not cores.any():
        return subjects, p_values

    # A branch may hold several subjects, and a subject several branches.
    parts = tree.cut(labels.max() + 2)
    cores &= np.bincount(parts, cores)[parts] >= _LEAST_TEXTS
    if not cores.any():
        return subjects, p_values
    subjects[cores] = np.unique_inverse(parts[cores]).inverse_indices
    surplus, is_sure = surplus_nearby(network.walk, newness), found[cores].min() <= LEAST_P
    most = len(new) if is_sure else max(_DOUBTFUL_SHARE * new.sum(), _DOUBTFUL_TEXTS)
    subjects = _widen(network, words, labels, new, surplus, subjects, found > 0, most)
    subjects = _join(network, unit(membership(labels[~new]).T @ network.vectors[~new]), subjects)
    candidates = []
    for subject in np.unique(subjects[cores & (subjects >= 0)]):
        own = subjects == subject
        if own.sum() >= _LEAST_TEXTS and not _has_grown(
            network, surplus, labels, ~new, own & cores
        ):
            candidates.append((found[own & cores].min(), subject))
    # Benjamini and Hochberg's rule, stepping down: the k-th subject may have k times the level.
    for rank, (p_value, subject) in enumerate(sorted(candidates), start=1):
        if p_value > rank * _LEVEL:
            break
        p_values[subjects == subject] = max(p_value / rank, p_values.max(), LEAST_P)
    return np.where(p_values > 0, subjects, -1), p_values


def surplus_nearby(walk: sparse.csr_array, newness: np.ndarray) -> np.ndarray:
    """How much more often than elsewhere two steps from each text end at another, new one.

    The text itself is left out, so that old and new texts compare.
    """
    surplus = newness - newness.mean()
    return walk @ (walk @ surplus) - surplus * (walk * walk.T).sum(axis=1)


@dataclass(frozen=True)
class _Dendrogram:
    #: Each text's leaf, and the pairs of leaves in the order of their merges.
    leaves: np.ndarray
    merges: np.ndarray
    #: The leaves of each branch (branches × leaves).
    branches: sparse.csr_array
    #: Where one step from a leaf's texts leads (leaves × texts).
    steps: sparse.csr_array
    #: The deviation of each branch's sum over those steps, for marks of variance 1.
    spreads: np.ndarray

    @classmethod
    def of(cls, network: Network) -> "_Dendrogram":
        n_texts = len(network.vectors)
        count = int(np.clip(n_texts // _TEXTS_EACH, 2, _MOST_MICRO))
        (leaves,) = micro_clusters(network.smoothed, [count])
        members, sizes = membership(leaves).T.tocsr(), np.bincount(leaves)
        merges = merge_order(unit(members @ network.smoothed), sizes, 1.0, 2)
        holds, latest = list(np.eye(count, dtype=bool)), list(range(count))
        for kept, absorbed in merges.tolist():
            holds.append(holds[latest[kept]] | holds[latest[absorbed]])
            latest[kept] = len(holds) - 1
        branches, steps = sparse.csr_array(np.array(holds), dtype=float), members @ network.walk
        squares = (branches * (branches @ (steps @ steps.T).toarray())).sum(axis=1)
        variances = squares - (branches @ sizes) ** 2 / n_texts
        return cls(leaves, merges, branches, steps, np.sqrt(variances.clip(1e-6)))

    def cut(self, n_clusters: int) -> np.ndarray:
        count = self.branches.shape[1]
        return apply_merges(self.merges[: max(count - n_clusters, 0)], count)[self.leaves]

    def count(self, values: np.ndarray) -> np.ndarray:
        """Each branch's sum of its texts' values."""
        return self.branches @ (membership(self.leaves).T @ values)

    def scores(self, marks: np.ndarray, among: np.ndarray) -> np.ndarray:
        """For each column of marks, the z-score of the new texts one step from each branch.

        Only the texts `among` count. A branch with others, or with too many old ones, gets −∞.
        """
        usual = marks[among].mean(axis=0)
        surplus = self.branches @ (self.steps @ ((marks - usual) * among[:, None]))
        few_old = self.count(1 - marks) <= _MOST_OLD * np.outer(self.count(among), 1 - usual)
        few_old &= self.count(~among)[:, None] == 0
        deviations = np.outer(self.spreads, np.sqrt(usual * (1 - usual)))
        return np.where(few_old, surplus / deviations, -np.inf)


def _scan(tree: _Dendrogram, newness: np.ndarray) -> np.ndarray:
    """For each text in a branch with more new ones than chance gives, its p-value; else 0.

    The best branches are taken in turn. Later ones need less, as most are parts of earlier ones.
    """
    left, random = np.ones(len(newness), bool), np.random.default_rng(0)
    # Texts with old and new rows vary less than whole marks do, so these err on the safe side.
    n_new, by_chance = round(newness.sum()), np.empty(_SHUFFLES)
    for block in row_blocks(_SHUFFLES, len(newness)):
        marks = np.zeros((len(newness), block.stop - block.start), np.float32)
        for column in marks.T:
            column[random.choice(len(newness), n_new, replace=False, shuffle=False)] = 1
        by_chance[block] = _evidence(tree.scores(marks, left))

    found, rank = np.zeros(len(newness)), 1
    while 0 < newness[left].mean() < 1:
        scores = tree.scores(newness[:, None], left)
        p_value = (1 + (by_chance >= _evidence(scores) - 1e-4).sum()) / (1 + _SHUFFLES)
        if p_value > min(rank * _LEVEL, _MOST_LEVEL):
            break
        branch = tree.branches[[scores.argmax()]].toarray()[0, tree.leaves] > 0
        found[branch], left[branch] = p_value, False
        rank += 1
    return found


def _evidence(scores: np.ndarray) -> np.ndarray:
    """A soft maximum over the branches, so that one which its neighbours bear out counts more."""
    return logsumexp(2 * scores, axis=0)


def _widen(
    network: Network,
    words: sparse.csr_array,
    labels: np.ndarray,
    new: np.ndarray,
    surplus: np.ndarray,
    subjects: np.ndarray,
    reached: np.ndarray,
    most: float,
) -> np.ndarray:
    """The subjects, with the new texts around them, and `most` in all.

    All texts are ranked by how they lean to a subject. The old ones cannot belong to it, so they
    show how far down that ranking new texts are still in surplus.
    """
    n_old, n_subjects = labels.max() + 1, subjects.max() + 1

    def standard(values: np.ndarray) -> np.ndarray:
        return values / max(values[~new].std(), 1e-6)

    for _ in range(_ROUNDS):
        shares = membership(np.where(subjects >= 0, n_old + subjects, labels), n_old + n_subjects)
        sizes, shares = shares.sum(axis=0), shares.toarray()
        nearby = network.walk @ shares
        odds = vector_evidence(network.vectors, shares) + word_evidence(words, shares)
        odds += _NEIGHBOUR_EVIDENCE * nearby + np.log(sizes + 1e-30)
        lead = odds[:, n_old:].max(axis=1) - odds[:, :n_old].max(axis=1)
        leaning = standard(lead) + standard(nearby[:, n_old:].sum(axis=1)) + standard(surplus)
        leaning[lead < -_MOST_BEHIND] = -np.inf
        order = np.argsort(-leaning, kind="stable")
        usual = (new & ~reached).sum() / max((~new & ~reached).sum(), 1)
        gains = np.where(new[order], 1, -_REACH * usual).cumsum()
        gains[(~new[order]).cumsum() > _MOST_REACHED * (~new).sum()] = -np.inf
        gains[(new[order].cumsum() > most) | np.isinf(leaning[order])] = -np.inf
        reached = (leaning >= leaning[order[gains.argmax()]]) & np.isfinite(leaning)
        subjects = np.where(reached & new, odds[:, n_old:].argmax(axis=1), -1)
    return subjects


def _join(network: Network, old_centroids: np.ndarray, subjects: np.ndarray) -> np.ndarray:
    """Subjects are one if they are linked, or twice as near to each other as to any old cluster."""
    while len(numbers := np.unique(subjects[subjects >= 0])) > 1:
        members = membership(subjects + 1)[:, numbers + 1]
        links = (members.T @ network.edges @ members).toarray()
        links /= _LINKED * links.diagonal().clip(1e-6)[:, None]
        centroids = unit(members.T @ network.vectors)
        to_old = 1 - (centroids @ old_centroids.T).max(axis=1)
        nearness = np.minimum.outer(to_old, to_old) / (2 - 2 * centroids @ centroids.T).clip(1e-6)
        reasons = np.maximum(links, nearness)
        np.fill_diagonal(reasons, 0)
        if reasons.max() < 1:
            break
        absorbed, kept = numbers[[*divmod(int(reasons.argmax()), len(numbers))]]
        subjects = np.where(subjects == absorbed, kept, subjects)
    return subjects


def _has_grown(
    network: Network,
    surplus: np.ndarray,
    labels: np.ndarray,
    old: np.ndarray,
    core: np.ndarray,
) -> bool:
    """Whether old texts lie in the thick of these new ones. A new subject has them at its edge."""
    links, own = (core @ network.walk) * old, surplus[core].mean()
    by_cluster = np.bincount(labels, surplus * old) / np.bincount(labels, old).clip(1)
    in_neighbours = links @ surplus > _GROWN_NEIGHBOURS * own * links.sum()
    return bool(in_neighbours or by_cluster[labels[core]].mean() > _GROWN_CLUSTER * own)
