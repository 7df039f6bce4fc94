"""Finds the subjects that new texts have and old ones lack."""

import numpy as np
from scipy import sparse
from scipy.special import xlogy

from ceil.cluster.graph.classifier import vector_evidence, word_evidence
from ceil.cluster.graph.linkage import merge_order
from ceil.cluster.graph.network import Network
from ceil.cluster.graph.partition import membership, micro_clusters
from ceil.neighbours import unit

_TEXTS_EACH, _MOST_MICRO = 5, 1000
#: A subject's surplus of new texts has this log likelihood ratio, which chance reaches in about
#: one update of five. A higher one misses subjects of a dozen texts.
_SIGNIFICANT = 5.0
#: And it has at most this part of its share of old texts: else it has only grown.
_MOST_OLD = 0.5
#: New texts lean to a new subject by these log odds; or by less, so that the same rule would take
#: no more than this share of the old texts, which are the control.
_LEANING, _FALSE_ALARMS = 8.0, 0.07
#: The log odds for each deviation by which a text's surroundings are newer than an old text's.
_NOVELTY_EVIDENCE = 5.0
_NEIGHBOUR_EVIDENCE = 4.0
_ROUNDS = 3
_LEAST_TEXTS = 3


def new_subjects(
    network: Network, words: sparse.csr_array, labels: np.ndarray, new: np.ndarray
) -> np.ndarray:
    """Each text's new subject, from 0 with each used, or −1. Only `new` texts get one.

    `labels` are the old clusters, of the new texts too.
    """
    subjects = np.where(new, _scan(network, new), -1)
    labels = np.unique_inverse(labels).inverse_indices
    n_old, n_subjects = labels.max() + 1, subjects.max() + 1
    novelty = surplus_nearby(network.walk, new)
    novelty /= max(novelty[~new].std(), 1e-6)
    for _ in range(_ROUNDS if n_subjects else 0):
        shares = membership(np.where(subjects >= 0, n_old + subjects, labels), n_old + n_subjects)
        sizes, shares = shares.sum(axis=0), shares.toarray()
        odds = vector_evidence(network.vectors, shares) + word_evidence(words, shares)
        odds += _NEIGHBOUR_EVIDENCE * (network.walk @ shares) + np.log(sizes + 1e-30)
        odds[:, n_old:] += _NOVELTY_EVIDENCE * novelty[:, None]
        shortfall = odds[~new, :n_old].max(axis=1) - odds[~new, n_old:].max(axis=1)
        odds[:, n_old:] += min(_LEANING, np.quantile(shortfall, _FALSE_ALARMS))
        subjects = np.where(new, np.maximum(odds.argmax(axis=1) - n_old, -1), -1)
    subjects[np.bincount(subjects + 1)[subjects + 1] < _LEAST_TEXTS] = -1
    return np.unique_inverse(np.append(subjects, -1)).inverse_indices[:-1] - 1


def surplus_nearby(walk: sparse.csr_array, new: np.ndarray) -> np.ndarray:
    """How much more often than elsewhere two steps from each text end at another, new one.

    The text itself is left out, so that old texts show what chance gives.
    """
    surplus = new - new.mean()
    return walk @ (walk @ surplus) - surplus * (walk * walk.T).sum(axis=1)


def _scan(network: Network, new: np.ndarray) -> np.ndarray:
    """A scan statistic over the branches of a dendrogram: each text's subject, or −1."""
    count = int(np.clip(len(new) // _TEXTS_EACH, 2, _MOST_MICRO))
    (micro,) = micro_clusters(network.smoothed, [count])
    centroids, sizes = unit(membership(micro).T @ network.smoothed), np.bincount(micro)
    branches, latest = list(np.eye(count, dtype=bool)), list(range(count))
    for kept, absorbed in merge_order(centroids, sizes, 1.0, 2).tolist():
        branches.append(branches[latest[kept]] | branches[latest[absorbed]])
        latest[kept] = len(branches) - 1
    holds = np.array(branches)
    n_new, n_all = holds @ np.bincount(micro, new), holds @ sizes
    subjects, free, share = np.full(len(new), -1), np.ones(len(holds), bool), n_new / n_all
    while 0 < (usual := new[subjects < 0].mean()) < 1:
        ratios = xlogy(n_new, share / usual) + xlogy(n_all - n_new, (1 - share) / (1 - usual))
        ratios *= free & (1 - share <= _MOST_OLD * (1 - usual))
        if ratios[best := ratios.argmax()] < _SIGNIFICANT:
            break
        subjects[holds[best][micro]] = subjects.max() + 1
        free &= ~holds[:, holds[best]].any(axis=1)
    return subjects
