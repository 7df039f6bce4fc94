"""Classify texts by vector and words: by EM to refine clusters, and linearly for new texts."""

from dataclasses import replace

import numpy as np
from scipy import sparse
from scipy.special import expit, softmax

from ceil.base.neighbours import row_blocks, unit
from ceil.base.runtime import Arrays, track
from ceil.cluster.graph.network import Network, word_trust
from ceil.cluster.graph.partition import fill_empty, membership, unevenness
from ceil.cluster.guidance import Guidance
from ceil.cluster.views import principal_axes

#: A vector's dimensions are far from independent: they count as this many.
VECTOR_EVIDENCE = 25.0
#: Nor are a text's words: n of them count as this many times √n.
WORD_EVIDENCE = 2.5
#: Added to every count of a word in a cluster.
PSEUDO_COUNT = 0.1
#: The log odds that unanimous neighbours add.
_NEIGHBOUR_EVIDENCE = 10.0
#: Softens memberships while sizes are held equal, so that whole groups of texts can move.
_HELD_TEMPERATURE = 3.0
_SINKHORN_STEPS = 10
#: Sizes count as equal where their entropy is within this share of the most that it can be.
_EVEN = 0.01
#: Nor may it fall short by more than this many times what a draw from equal classes would.
_BEYOND_CHANCE = 10
_LABEL_WEIGHT = 10
#: More than in refinement: the vector also speaks for the neighbours that a new text lacks.
_VECTOR_EVIDENCE = 60.0
#: The clusters' shared covariance gains this many times its mean variance in every direction.
_SHRINKAGE = 3.0
#: In all directions together, so that clusters of one text still have some.
_LEAST_VARIANCE = 0.01
#: A lead of this many log odds counts as 73% sure.
_LEAD_SCALE = 8.0
#: The log odds that a score of 1 adds in `follow_scores`, and those of what is certain.
_SCORE_EVIDENCE, _CERTAIN = 40.0, 1e4
_FOLLOWING_ROUNDS = 3
_FEWEST_LEFT = 4


def refine(
    network: Network, words: sparse.csr_array, labels: np.ndarray, rounds: int
) -> np.ndarray:
    """The labels after `rounds` of EM."""
    return _harden(_em(network, words, membership(labels).toarray(), rounds))


def follow_neighbours(network: Network, labels: np.ndarray) -> np.ndarray:
    """For each text, the cluster in which two steps from it most often end.

    A cluster that is smaller than a neighbourhood would be outvoted whole, so one that would be
    left with a few texts keeps them all.
    """
    ends = (network.walk @ (network.walk @ membership(labels).toarray())).argmax(axis=1)
    staying = np.bincount(labels, ends == labels)
    return np.where(staying[labels] < _FEWEST_LEFT, labels, ends)


def follow_scores(
    network: Network,
    words: sparse.csr_array,
    scores: np.ndarray,
    fixed: np.ndarray,
    barred: np.ndarray | bool = False,
) -> tuple[np.ndarray, np.ndarray]:
    """Labels by EM from `scores` (texts × clusters), and each one's lead in them from 0 to 1.

    A text keeps its `fixed` label unless that is −1, and avoids the clusters that are `barred`.
    """
    prior = _SCORE_EVIDENCE * scores - np.float32(_CERTAIN) * barred
    prior[np.flatnonzero(fixed >= 0), fixed[fixed >= 0]] += _CERTAIN
    used, start = np.unique_inverse(prior.argmax(axis=1))
    shares, free = membership(start).toarray(), replace(network, guidance=None)
    labels = used[_em(free, words, shares, _FOLLOWING_ROUNDS, prior=prior[:, used]).argmax(axis=1)]
    is_own = labels[:, None] == np.arange(scores.shape[1])
    lead = scores[is_own] - scores.max(axis=1, where=~is_own, initial=0)
    return labels, ((1 + lead) / 2).clip(0, 1)


def balance(
    network: Network, words: sparse.csr_array, labels: np.ndarray, rounds: int
) -> np.ndarray | None:
    """Labels from EM that holds the sizes equal and then lets go, or None if they drift apart.

    Plain EM lets a cluster with vague borders keep its neighbours' texts. Equal sizes free them,
    but only suit classes that are about equal.
    """
    held = membership(labels).toarray()
    # The first, short spell shows most uneven classes for what they are, and saves the second.
    for spell in (2 * rounds, 4 * rounds):
        held = _em(network, words, held, spell, equal_sizes=True)
        labels = _harden(_em(network, words, held, rounds))
        if unevenness(labels) > _EVEN * np.log(held.shape[1]):
            return None
    # Large classes can differ by little and still beyond doubt.
    by_chance = (held.shape[1] - 1) / (2 * len(labels))
    return labels if unevenness(labels) <= _BEYOND_CHANCE * by_chance else None


def _em(
    network: Network,
    words: sparse.csr_array,
    shares: np.ndarray,
    rounds: int,
    equal_sizes: bool = False,
    prior: np.ndarray | float = 0,
) -> np.ndarray:
    """Memberships (texts × clusters) after `rounds` of EM from `shares`. `prior` adds log odds."""
    weights = text_weights(len(shares), network.guidance)[:, None]
    for _ in track(range(rounds), "Refining"):
        weighed = shares * weights
        odds = vector_evidence(network.vectors, weighed)
        odds += word_trust(len(shares)) * word_evidence(words, weighed)
        odds += _NEIGHBOUR_EVIDENCE * (network.walk @ shares) + prior
        if equal_sizes:
            shares = equalise(softmax(odds / _HELD_TEMPERATURE, axis=1))
        else:
            shares = softmax(odds + np.log(shares.sum(axis=0) + 1e-3), axis=1)
        if guidance := network.guidance:
            bound = guidance.bound
            shares[bound] = membership(guidance.place(odds)[bound], shares.shape[1]).toarray()
        # Denormal numbers would make the next round's products many times slower.
        shares[shares < 1e-12] = 0
    return shares


def text_weights(n_texts: int, guidance: Guidance | None) -> np.ndarray:
    """Labelled texts count more in what a cluster is like, so that it cannot drift from them."""
    if guidance is None:
        return np.ones(n_texts, np.float32)
    return np.where(guidance.classes >= 0, _LABEL_WEIGHT, 1).astype(np.float32)


def vector_evidence(vectors: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Log odds (texts × clusters) under spherical Gaussians of one variance."""
    sizes = shares.sum(axis=0) + 1e-3
    means = shares.T @ vectors / sizes[:, None]
    squares = np.square(means).sum(axis=1)
    variance = max(1 - float(squares @ sizes) / round(float(shares.sum())), 0.01)
    return (vectors @ means.T - squares / 2) * (VECTOR_EVIDENCE / variance)


def word_evidence(words: sparse.csr_array, shares: np.ndarray) -> np.ndarray:
    """Naive Bayes log odds (texts × clusters) from 0/1 `words`.

    A text's own words are taken out of its likeliest cluster, or its rare ones would hold it there.
    """
    if not words.nnz:
        return np.zeros_like(shares)
    counts = words.T @ shares + PSEUDO_COUNT
    odds = words @ np.log(counts)
    lengths = np.diff(words.indptr)
    texts, own = np.arange(len(shares)), shares.argmax(axis=1)
    rows = np.repeat(texts, lengths)
    others = np.maximum(counts[words.indices, own[rows]] - shares[texts, own][rows], PSEUDO_COUNT)
    odds[texts, own] = np.bincount(rows, np.log(others), minlength=len(shares))
    n_words = lengths[:, None].astype(np.float32)
    odds -= n_words * np.log(counts.sum(axis=0))
    return odds * (WORD_EVIDENCE / np.sqrt(np.maximum(n_words, 1)))


def equalise(shares: np.ndarray) -> np.ndarray:
    """Rescale the clusters until each holds about an equal share of the texts (Sinkhorn)."""
    shares = shares + 1e-12
    scales = np.ones(shares.shape[1], np.float32)
    for _ in range(_SINKHORN_STEPS):
        scales = 1 / ((1 / (shares @ scales)) @ shares)
        scales /= scales.max()
    shares *= scales
    return shares / shares.sum(axis=1, keepdims=True)


def _harden(shares: np.ndarray) -> np.ndarray:
    """Each text's likeliest cluster, with no cluster left empty."""
    return fill_empty(shares.argmax(axis=1), shares.max(axis=1), shares.shape[1])


def fit_classifier(
    vectors: np.ndarray, words: sparse.csr_array, labels: np.ndarray, weights: np.ndarray
) -> Arrays:
    """Linear discriminants of the centred `vectors` and naive Bayes on 0/1 `words`, as arrays."""
    centre = vectors.mean(axis=0)
    members, sizes = membership(labels), np.bincount(labels, weights)
    members.data = weights
    centred = unit(vectors - centre)
    means = (members.T @ centred / sizes[:, None]).astype(np.float32)
    residuals = centred - means[labels]
    variances, axes = principal_axes(residuals * np.sqrt(weights / weights.sum())[:, None])
    # The directions that have no axis follow, with no variance of their own.
    width, n_axes = axes.shape
    variances = np.pad(variances.clip(0), (0, width - n_axes)) + _LEAST_VARIANCE / width
    precisions = 1 / (variances + _SHRINKAGE * variances.mean())
    precisions *= _VECTOR_EVIDENCE / (precisions @ variances)
    rest = precisions[-1]
    directions = rest * means + (means @ axes * (precisions[:n_axes] - rest)) @ axes.T
    counts = (words.T @ members).tocsr()
    totals = counts.sum(axis=0) + PSEUDO_COUNT * max(words.shape[1], 1)
    return {
        "centre": centre,
        "weights": directions.astype(np.float32),
        "biases": (np.log(sizes) - (directions * means).sum(axis=1) / 2).astype(np.float32),
        # Log counts over the pseudo-count's, so that the words × clusters table stays sparse.
        "word_weights": np.log1p(counts.data / PSEUDO_COUNT).astype(np.float32),
        "word_clusters": counts.indices.astype(np.int32),
        "word_starts": counts.indptr.astype(np.int32),
        "word_costs": np.log(totals).astype(np.float32),
    }


def classify(
    state: Arrays,
    vectors: np.ndarray,
    words: sparse.csr_array,
    labels: np.ndarray | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """Each text's best cluster, or the given one, and its lead over the rest, squashed to 0–1."""
    n_clusters = len(state["biases"])
    table = sparse.csr_array(
        (state["word_weights"], state["word_clusters"], state["word_starts"]),
        shape=(words.shape[1], n_clusters),
    )
    # In float64, the order in which BLAS sums a batch does not show in a float32 result.
    weights = state["weights"].astype(np.float64).T
    chosen = np.empty(len(vectors), np.int64)
    leads = np.empty(len(vectors))
    for block in row_blocks(len(vectors), n_clusters):
        lengths = np.diff(words[block].indptr)[:, None]
        lexical = (words[block] @ table).toarray() - lengths * state["word_costs"]
        odds = unit(vectors[block] - state["centre"]) @ weights + state["biases"]
        odds += lexical * WORD_EVIDENCE / np.sqrt(np.maximum(lengths, 1))
        chosen[block] = odds.argmax(axis=1) if labels is None else labels[block]
        own = np.arange(len(odds)), chosen[block]
        leads[block] = odds[own]
        odds[own] = -np.inf
        leads[block] -= odds.max(axis=1)
    return chosen, expit(leads / _LEAD_SCALE).astype(np.float32)
