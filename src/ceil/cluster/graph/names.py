"""Sorts texts into categories by their names and descriptions alone."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import softmax

from ceil.base.neighbours import unit
from ceil.cluster.graph.classifier import equalise, follow_scores
from ceil.cluster.graph.network import Network
from ceil.cluster.graph.partition import membership
from ceil.cluster.views import tf_idf

#: Where a text goes that fits no name and no subject of its own.
UNFIT = -1
#: Of the cosines to the names, in standard deviations.
_TEMPERATURE = 0.5
#: The weight of the words that a text shares with a name, beside their vectors' cosine.
_SHARED_WORDS = 0.5
#: The list lacks a cluster's subject if its `_fit_to_names` is under the first of these with as
#: many names as clusters, and the second with hardly any; or under this share of the median fit.
_LEAST_FIT, _LEAST_USUAL_FIT = (0.45, 0.7), 0.72
#: Such a cluster is no subject if its texts are less alike than this share of the median one's.
_LEAST_COHESION = 0.6
#: A name draws no texts where its `name_presence`, over this many nearest ones, is below this.
_NEAREST, _LEAST_PRESENCE = 5, 0.55
_PROBES = 200
#: A lone name is taken to reach this cosine, and each of n names this over √n. The shorter a list,
#: the less likely it is whole, and the less it says that a name is the nearest of them.
_LONE_REACH = 0.75


@dataclass(frozen=True)
class Descriptions:
    """The texts that say what each name means: the name itself, its definition and examples."""

    #: Which name each describes, from 0. Every name has one at least.
    names: np.ndarray
    #: Their unit vectors, and their 0/1 words in the vocabulary of the texts to sort.
    vectors: np.ndarray
    words: sparse.csr_array
    #: Whether the list also has a catch-all.
    catches_all: bool
    #: Those that are among the texts to sort, by their indices there.
    among: np.ndarray


def sort_by_names(
    network: Network,
    words: sparse.csr_array,
    vectors: np.ndarray,
    clusters: np.ndarray,
    descriptions: Descriptions,
    n_new: int | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """Each text's name, or the number of names plus its cluster, or `UNFIT`; and its lead there.

    `clusters` were found with no guidance. Those that no name covers stay: the `n_new` that are
    covered least, or with None, as many as there are.
    """
    members = membership(clusters)
    scores, cover = np.zeros((len(vectors), 0), np.float32), np.zeros(members.shape[1])
    if len(descriptions.names):
        # A given K says that every name has its texts.
        scores, cover = _score(network, words, vectors, members, descriptions, n_new is None)
    # A cluster of descriptions alone would be left empty.
    cover[np.bincount(np.delete(clusters, descriptions.among), minlength=len(cover)) == 0] = np.inf
    order, n_uncovered = np.argsort(cover, kind="stable"), (cover < 1).sum()
    apart = order[: n_uncovered if n_new is None else n_new]
    numbers = scores.shape[1] + apart
    if descriptions.catches_all and n_new is None:
        numbers[_is_loose(vectors, members)[apart]] = UNFIT
    elif descriptions.catches_all:
        apart = order[: max(n_uncovered, len(apart))]
        numbers = np.append(numbers, np.full(len(apart) - len(numbers), UNFIT))

    shares = _spread(network, members[:, apart].toarray())
    numbers = np.append(np.arange(scores.shape[1]), numbers)
    scores = np.hstack([scores * (1 - shares.sum(axis=1, keepdims=True)), shares])
    fixed = np.full(len(vectors), -1)
    if len(descriptions.among):
        fixed[descriptions.among] = descriptions.names
    labels, support = follow_scores(network, words, scores, fixed)
    return numbers[labels], support


def name_presence(vectors: np.ndarray, names: np.ndarray) -> np.ndarray:
    """How far each name's nearest texts stand out from all texts, where a typical text has 1."""

    def lead(probes: np.ndarray, skipped: int) -> np.ndarray:
        cosines = -np.sort(-probes @ vectors.T)[:, skipped:]
        return cosines[:, :_NEAREST].mean(axis=1) - cosines.mean(axis=1)

    if len(vectors) <= 2 * _NEAREST:
        return np.ones(len(names))
    typical = np.median(lead(vectors[:_PROBES], 1))  # Hash order is random.
    return lead(names, 0) / max(typical, 1e-6)


def _score(
    network: Network,
    words: sparse.csr_array,
    vectors: np.ndarray,
    members: sparse.csr_array,
    descriptions: Descriptions,
    may_be_absent: bool,
) -> tuple[np.ndarray, np.ndarray]:
    """Each text's shares of the names; and how well they cover each cluster, where 1 is enough."""
    of_name = membership(descriptions.names).T
    names = unit(of_name @ descriptions.vectors)
    weights = tf_idf(sparse.vstack([words, descriptions.words], format="csr"))
    shared = weights[: len(vectors)] @ unit((of_name @ weights[len(vectors) :]).toarray()).T

    # What all names share says nothing, and nor does a name's likeness to all texts.
    cosines = unit(vectors - vectors.mean(axis=0)) @ unit(names - names.mean(axis=0)).T
    cosines += _SHARED_WORDS * shared
    cosines -= cosines.mean(axis=0)
    odds = cosines / max(float(cosines.std()), 1e-6) / _TEMPERATURE
    shares = _spread(network, softmax(odds, axis=1))
    # Halfway to equal sizes, since a vague name draws too many texts.
    shares *= np.sqrt(equalise(shares).sum(axis=0) / (shares.sum(axis=0) + 1e-6))
    shares /= shares.sum(axis=1, keepdims=True)

    present = np.ones(len(names), bool)
    if may_be_absent:
        present = name_presence(np.delete(vectors, descriptions.among, 0), names) >= _LEAST_PRESENCE
    if not present.any():
        return 0 * shares, np.zeros(members.shape[1])
    sizes = members.sum(axis=0).clip(1)[:, None]
    closeness = unit(members.T @ vectors) @ names.T + members.T @ shared / sizes
    fit = _fit_to_names(closeness[:, present], _LONE_REACH / np.sqrt(len(names)))
    least = np.interp(1 - len(names) / len(fit), (0, 1), _LEAST_FIT)
    return shares * present, fit / max(least, _LEAST_USUAL_FIT * np.median(fit))


def _fit_to_names(cosines: np.ndarray, least: float) -> np.ndarray:
    """Each cluster's best cosine (clusters × names), against what names reach elsewhere.

    An abstract name, such as "Attitude", is far from every cluster, and still has its texts.
    """
    reached = np.maximum(cosines.max(axis=0), least)
    return cosines.max(axis=1) / np.sqrt(reached[cosines.argmax(axis=1)] * np.median(reached))


def _is_loose(vectors: np.ndarray, members: sparse.csr_array) -> np.ndarray:
    """By the mean cosine between two texts of each cluster. One text, as a flood is, is tight."""
    sizes, squares = members.sum(axis=0), np.square(members.T @ vectors).sum(axis=1)
    cohesion = np.where(sizes > 1, (squares - sizes) / (sizes * (sizes - 1)).clip(1), 1)
    return cohesion < _LEAST_COHESION * np.median(cohesion)


def _spread(network: Network, shares: np.ndarray) -> np.ndarray:
    for _ in range(2):
        shares = 0.3 * shares + 0.7 * (network.walk @ shares)
    return shares
