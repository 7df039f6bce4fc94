"""Corrects a draft's clusters by labelled texts. Where the two agree, nothing moves.

Each cluster's answers vote on what all of it is. A Gaussian process then spreads what the votes
got wrong to the texts nearby, and EM settles the texts that either has left in doubt.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ceil.base.neighbours import row_blocks, unit
from ceil.cluster.graph.classifier import follow_scores
from ceil.cluster.graph.network import Network
from ceil.cluster.graph.partition import membership
from ceil.cluster.graph.questions import text_features
from ceil.cluster.views import tf_idf

#: The vote that a cluster casts for staying what it is.
_OWN_VOTE = 0.5
#: After this many answers against the draft, the votes count half.
_PATIENCE = 10
_NOISE, _WORDS_SHARE = 0.05, 0.2
#: A text stays where it is if its own cluster still has this score.
_SURE = 0.9
#: A cluster with less than this part of its share of the labels is of a class that has none.
_LEAST_DENSITY = 1 / 3
_FEW_ANSWERS = 50
#: A cluster is held in place by every sixth of its most central texts.
_ANCHORS = slice(0, 30, 6)
#: So many answers in a cluster outweigh the user's word for it.
_OVERRULING = 3
#: The Gaussian process takes this many answers at most, from all classes in turn.
_MOST_SPREAD = 3000


@dataclass(frozen=True)
class Draft:
    """The clusters that answers correct. Each array has one entry a text, but for `homes`."""

    parts: np.ndarray
    #: Each part's cluster, as merged ones share it. With −1, its texts must find another.
    homes: np.ndarray
    #: Where the texts are now, after any earlier answers.
    present: np.ndarray
    #: Whether the user has named that cluster, and so seen it as it is.
    vouched: np.ndarray


@dataclass(frozen=True)
class Evidence:
    """What is known of each text."""

    #: Its cluster, or −1.
    labels: np.ndarray
    #: Pairs of a text and a cluster that it is not in (pairs × 2).
    barred: np.ndarray
    #: Whether its label speaks for its part. A correction does not: it was picked for being wrong.
    votes: np.ndarray


def claim_clusters(clusters: np.ndarray, classes: np.ndarray, free: np.ndarray) -> dict[int, int]:
    """By class, the largest `free` cluster in which it has most of the labels.

    `classes` has each text's, or −1. No two get one cluster, and a class may get none.
    """
    from scipy.optimize import linear_sum_assignment  # Late, as `ceil apply` starts without it.

    labelled = classes >= 0
    votes = np.zeros((len(free), classes.max(initial=0) + 1))
    np.add.at(votes, (clusters[labelled], classes[labelled]), 1)
    leading = (votes == votes.max(axis=1, keepdims=True)) & free[:, None]
    sizes = np.bincount(clusters, minlength=len(free))[:, None]
    worth = leading * sizes * votes / (votes.sum(axis=1, keepdims=True) + 1)
    matches = zip(*linear_sum_assignment(worth, maximize=True), strict=True)
    return {int(own): int(cluster) for cluster, own in matches if worth[cluster, own] > 0}


def learn_answers(
    network: Network, words: sparse.csr_array, vectors: np.ndarray, draft: Draft, evidence: Evidence
) -> tuple[np.ndarray, np.ndarray]:
    """Each text's cluster, and its lead there from 0 to 1."""
    features, drafted = text_features(network, vectors), draft.homes[draft.parts]
    votes, unconvinced = _credible(network, draft, evidence)
    anchors = _anchors(features, draft, evidence, votes, unconvinced)
    labels = np.where(evidence.labels >= 0, evidence.labels, anchors)
    trust = 1 / (1 + (votes & (labels != drafted)).sum() / _PATIENCE)

    # Only the clusters that can occur get a column.
    numbers = np.setdiff1d(np.append(drafted, labels), [-1])
    labels = np.where(labels >= 0, np.searchsorted(numbers, labels), -1)
    own_votes = _OWN_VOTE * (draft.homes[:, None] == numbers)
    voters = np.flatnonzero(votes | (anchors >= 0))
    counts = own_votes.astype(np.float32)
    np.add.at(counts, (draft.parts[voters], labels[voters]), 1)
    has_votes = np.bincount(draft.parts, votes, len(draft.homes)) > 0
    strength = np.where(has_votes, trust, 1).astype(np.float32)[:, None]

    # An answer's own vote is left out, or it would seem to have been foreseen.
    known = _from_all_classes(labels)
    wanted, parts = membership(labels[known], len(numbers)).toarray(), draft.parts[known]
    foreseen = strength[parts] * _shares(counts[parts] - wanted * np.isin(known, voters)[:, None])
    scores = (strength * _shares(counts))[draft.parts]
    scores += _spread(features, tf_idf(words), known, wanted - foreseen)

    barred = np.zeros(scores.shape, bool)
    np.logical_or.at(barred, evidence.barred[:, 0], evidence.barred[:, 1:] == numbers)
    stays = (drafted[:, None] == numbers) & (scores >= _SURE) & ~barred
    fixed = np.where(stays.any(axis=1), stays.argmax(axis=1), -1)
    fixed = np.where(evidence.labels >= 0, labels, fixed)
    found, support = follow_scores(network, words, scores, fixed, barred)
    return numbers[found], support


def label_density(clusters: np.ndarray, samples: np.ndarray) -> np.ndarray:
    """Each cluster's labelled texts, against the rate at which labelled texts have labelled mates.

    It is about 1 everywhere for labels that are spread over all classes. Where the user has
    labelled some classes only, it is low in the others, however like them they look.
    """
    sizes = np.bincount(clusters)
    counts = np.bincount(clusters[samples], minlength=len(sizes))
    rate = ((counts - 1) / np.maximum(sizes - 1, 1))[clusters[samples]].mean()
    return (counts + 0.5) / (rate * sizes + 0.5)


def _credible(network: Network, draft: Draft, evidence: Evidence) -> tuple[np.ndarray, np.ndarray]:
    """The answers that vote; and those that would, but are likelier strays than typical.

    Such are the few in a part that lacks its share of the labels; and among few answers, one that
    no other in its part seconds, and that would join the part to a cluster which is unlike it.
    """
    votes, parts = evidence.votes & (evidence.labels >= 0), draft.parts
    if not votes.any():
        return votes, votes
    strays = label_density(parts, np.flatnonzero(votes))[parts] < _LEAST_DENSITY
    drafted = draft.homes[parts]
    for text in np.flatnonzero(votes) if votes.sum() < _FEW_ANSWERS else ():
        own, label = parts == parts[text], evidence.labels[text]
        if (votes & own & (evidence.labels == label)).sum() == 1:
            strays[text] |= (own @ network.vectors) @ ((drafted == label) @ network.vectors) < 0
    strays &= votes & (drafted >= 0) & (drafted != evidence.labels)
    return votes & ~strays, strays


def _anchors(
    features: np.ndarray, draft: Draft, evidence: Evidence, votes: np.ndarray, strays: np.ndarray
) -> np.ndarray:
    """A label or −1 for each text: central ones of the parts that one answer must not carry off."""
    parts, is_said = draft.parts, evidence.labels >= 0
    is_said[evidence.barred[:, 0]] = True
    corrected = np.isin(parts, parts[(evidence.labels >= 0) & ~evidence.votes])
    is_open = np.bincount(parts, votes)[parts] < _OVERRULING
    held = np.where((draft.vouched | corrected) & is_open, draft.present, -1)
    held = np.where(np.isin(parts, parts[strays]) & (held < 0), draft.homes[parts], held)
    anchors, candidates = np.full(len(parts), -1), (held >= 0) & ~is_said
    for part, cluster in np.unique([parts[candidates], held[candidates]], axis=1).T:
        texts = np.flatnonzero(candidates & (parts == part) & (held == cluster))
        central = np.argsort(-features[texts] @ unit(features[texts].sum(axis=0)), kind="stable")
        anchors[texts[central[_ANCHORS]]] = cluster
    return anchors


def _from_all_classes(labels: np.ndarray) -> np.ndarray:
    known = np.flatnonzero(labels >= 0)
    known = known[np.argsort(labels[known], kind="stable")]
    ranks = np.arange(len(known)) - np.searchsorted(labels[known], labels[known])
    return known[np.argsort(ranks, kind="stable")[:_MOST_SPREAD]]


def _shares(counts: np.ndarray) -> np.ndarray:
    return counts / counts.sum(axis=1, keepdims=True).clip(1e-6)


def _spread(
    features: np.ndarray, weights: sparse.csr_array, known: np.ndarray, errors: np.ndarray
) -> np.ndarray:
    """For every text, the posterior mean of a Gaussian process on the `known` texts' `errors`."""
    known_features, known_weights = features[known].T, weights[known].T.tocsr()

    def kernel(texts: np.ndarray | slice) -> np.ndarray:
        shared = (weights[texts] @ known_weights).toarray()
        cosines = (1 - _WORDS_SHARE) * (features[texts] @ known_features) + _WORDS_SHARE * shared
        return np.exp(cosines - 1)

    pulls = np.linalg.solve(kernel(known) + _NOISE * np.eye(len(known), dtype=np.float32), errors)
    return np.vstack([kernel(block) @ pulls for block in row_blocks(len(features), len(known))])
