"""Sorts texts into the user's classes, from a few labelled texts or from the classes' names."""

import numpy as np
from scipy import sparse
from scipy.special import softmax

from ceil.base.neighbours import unit
from ceil.cluster.graph.classifier import equalise, refine
from ceil.cluster.graph.network import Network
from ceil.cluster.graph.partition import membership
from ceil.cluster.guidance import Guidance
from ceil.cluster.views import tf_idf

_RIDGE = 0.2
#: The log odds that a score of 1 adds in refinement.
_SCORE_EVIDENCE = 40.0
_ROUNDS = 3
#: Of the cosines to the names, in standard deviations.
_NAME_TEMPERATURE = 0.5
#: The weight of the words that a text shares with a name, beside their vectors' cosine.
_SHARED_WORDS = 0.5
#: A cluster with no labelled text is a new one if no class has this mean score in it, and no
#: name this fit.
_LEAST_SCORE = 0.3
_LEAST_NAME_FIT = 0.6
#: So is one with less than this part of its share of the labels.
_LEAST_DENSITY = 1 / 3
#: A name draws no texts where its `name_presence`, over this many nearest ones, is below this.
_NEAREST, _LEAST_PRESENCE = 5, 0.55
_PROBES = 200

#: Questions are chosen among this many texts, or twice as many as are asked for.
_CANDIDATES = 1500
#: A text of confidence 0 counts exp(this) times as much in that choice as a sure one.
_DOUBT = 2.0


def learn_classes(
    network: Network,
    words: sparse.csr_array,
    vectors: np.ndarray,
    clusters: np.ndarray,
    n_new: int | None,
) -> tuple[np.ndarray, np.ndarray]:
    """Each text's class or new cluster, and its score there from 0 to 1.

    `clusters` were found with no guidance. Those that no class covers stay as new clusters: the
    `n_new` that are covered least, or with None, as many as there are.
    """
    guidance = network.guidance
    assert guidance
    centred, members = unit(vectors - vectors.mean(axis=0)), membership(clusters)
    sizes = np.bincount(clusters)
    scores = np.zeros((len(vectors), guidance.n_classes), np.float32)
    cover = np.zeros(len(sizes))
    if guidance.described.any():
        scores, names = _score_names(network, words, vectors, centred, guidance)
        cosines = unit(members.T @ vectors) @ names.T
        if n_new is None:  # A given K says that every name has its texts.
            absent = name_presence(vectors[~guidance.described], names) < _LEAST_PRESENCE
            scores[:, np.unique(guidance.classes[guidance.described])[absent]] = 0
            cosines = cosines[:, ~absent]
        if cosines.size:
            cover = _fit_to_names(cosines) / _LEAST_NAME_FIT
    if len(samples := np.flatnonzero((guidance.classes >= 0) & ~guidance.described)):
        # Ridge regression on what the names got wrong, so that classes with no answer yet stay.
        features, wanted = (
            _features(network, centred),
            membership(guidance.classes[samples], len(scores.T)),
        )
        known = features[samples]
        scatter = known.T @ known + _RIDGE * np.eye(known.shape[1], dtype=np.float32)
        targets = np.hstack([wanted.toarray(), scores[samples]])
        fitted, expected = np.hsplit(features @ np.linalg.solve(scatter, known.T @ targets), 2)
        scores += fitted - expected
        alike = (members.T @ fitted).max(axis=1) / sizes / _LEAST_SCORE
        alike[clusters[samples]] += 1
        density = label_density(clusters, samples) / _LEAST_DENSITY
        cover = np.maximum(cover, np.minimum(alike, density))

    # A cluster of constrained texts alone would be left empty.
    cover[np.bincount(clusters, guidance.classes < 0) == 0] = np.inf
    new = np.argsort(cover, kind="stable")[: (cover < 1).sum() if n_new is None else n_new]
    shares = _spread(network, members[:, new].toarray())
    scores = np.hstack([scores * (1 - shares.sum(axis=1, keepdims=True)), shares])
    start = guidance.place(scores)
    labels = refine(network, words, start, _ROUNDS, _SCORE_EVIDENCE * scores)
    own = np.arange(len(labels)), labels
    lead, scores[own] = scores[own], -np.inf
    return labels, ((1 + lead - scores.max(axis=1, initial=0)) / 2).clip(0, 1)


def name_presence(vectors: np.ndarray, names: np.ndarray) -> np.ndarray:
    """How far each name's nearest texts stand out from all texts, where a typical text has 1."""

    def lead(probes: np.ndarray, skipped: int) -> np.ndarray:
        cosines = -np.sort(-probes @ vectors.T)[:, skipped:]
        return cosines[:, :_NEAREST].mean(axis=1) - cosines.mean(axis=1)

    if len(vectors) <= 2 * _NEAREST:
        return np.ones(len(names))
    typical = np.median(lead(vectors[:_PROBES], 1))  # Hash order is random.
    return lead(names, 0) / max(typical, 1e-6)


def label_density(clusters: np.ndarray, samples: np.ndarray) -> np.ndarray:
    """Each cluster's labelled texts, against the rate at which labelled texts have labelled mates.

    It is about 1 everywhere for labels that are spread over all classes. Where the user has
    labelled some classes only, it is low in the others, however like them they look.
    """
    sizes = np.bincount(clusters)
    counts = np.bincount(clusters[samples], minlength=len(sizes))
    rate = ((counts - 1) / np.maximum(sizes - 1, 1))[clusters[samples]].mean()
    return (counts + 0.5) / (rate * sizes + 0.5)


def choose_questions(
    network: Network, vectors: np.ndarray, confidence: np.ndarray, answered: np.ndarray, count: int
) -> np.ndarray:
    """Up to `count` texts whose labels would teach most, best first, given those `answered`.

    Each takes most off the variance of a Gaussian process over all texts, of which the doubtful
    count more. So it is typical of many, and unlike the texts that were asked before.
    """
    features = _features(network, unit(vectors - vectors.mean(axis=0)))
    size = max(_CANDIDATES, 2 * count)  # Hash order is random.
    candidates, known = np.flatnonzero(~answered)[:size], features[answered][:size]

    def kernel(first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return np.exp(first @ second.T - 1)

    own = features[candidates]
    across, noise = kernel(known, own), _RIDGE * np.eye(len(known), dtype=np.float32)
    covariance = kernel(own, own) - across.T @ np.linalg.solve(kernel(known, known) + noise, across)
    weights = np.exp(-_DOUBT * confidence[candidates], dtype=np.float32)
    gains, variances = weights @ np.square(covariance), covariance.diagonal().copy()
    # The covariance after each answer is the first less the `taken` rows' outer products.
    taken = np.zeros((min(count, len(candidates)), len(candidates)), np.float32)
    chosen: list[int] = []
    for step in range(len(taken)):
        worth, before = gains / (variances + _RIDGE), taken[:step]
        worth[chosen] = -np.inf
        chosen.append(best := int(worth.argmax()))
        row = (covariance[best] - before[:, best] @ before) / np.sqrt(variances[best] + _RIDGE)
        weighed = weights * row
        gains += row * (
            row * (weighed @ row) - 2 * (covariance @ weighed - weighed @ before.T @ before)
        )
        taken[step], variances = row, variances - row**2
    return candidates[chosen]


def _features(network: Network, centred: np.ndarray) -> np.ndarray:
    return unit(np.hstack([0.7 * network.vectors, network.smoothed, 0.7 * centred]))


def _score_names(
    network: Network,
    words: sparse.csr_array,
    vectors: np.ndarray,
    centred: np.ndarray,
    guidance: Guidance,
) -> tuple[np.ndarray, np.ndarray]:
    """Each text's shares of the classes by their names, and the names' unit vectors."""
    described = np.flatnonzero(guidance.described)
    named, classes = np.unique_inverse(guidance.classes[described])
    names = unit(membership(classes).T @ vectors[described])
    # What all names share says nothing, and nor does a name's likeness to all texts.
    cosines = centred @ unit(names - names.mean(axis=0)).T
    weights = tf_idf(words)
    cosines += (
        _SHARED_WORDS * weights @ unit((membership(classes).T @ weights[described]).toarray()).T
    )
    cosines -= cosines.mean(axis=0)
    odds = cosines / max(float(cosines.std()), 1e-6) / _NAME_TEMPERATURE
    shares = _spread(network, softmax(odds, axis=1))
    # Halfway to equal sizes, since a vague name draws too many texts.
    shares *= np.sqrt(equalise(shares).sum(axis=0) / (shares.sum(axis=0) + 1e-6))
    scores = np.zeros((len(vectors), guidance.n_classes), np.float32)
    scores[:, named] = shares / shares.sum(axis=1, keepdims=True)
    return scores, names


def _fit_to_names(cosines: np.ndarray) -> np.ndarray:
    """Each cluster's best cosine (clusters × names), against what names reach elsewhere.

    An abstract name, such as "Miscellaneous", is far from every cluster, and still has its texts.
    """
    reached = np.maximum(cosines.max(axis=0), 1e-6)
    return cosines.max(axis=1) / np.sqrt(reached[cosines.argmax(axis=1)] * np.median(reached))


def _spread(network: Network, shares: np.ndarray) -> np.ndarray:
    for _ in range(2):
        shares = 0.3 * shares + 0.7 * (network.walk @ shares)
    return shares
