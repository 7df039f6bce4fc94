"""A fit in which the user's classes lead: names sort the texts, and answers correct that."""

import numpy as np
from scipy import sparse

from ceil.cluster.graph.answers import Draft, Evidence, claim_clusters, learn_answers
from ceil.cluster.graph.names import UNFIT, Descriptions, sort_by_names
from ceil.cluster.graph.network import Network
from ceil.cluster.graph.partition import fill_empty
from ceil.cluster.guidance import Guidance


def learn_classes(
    network: Network,
    words: sparse.csr_array,
    vectors: np.ndarray,
    clusters: np.ndarray,
    guidance: Guidance,
    n_new: int | None,
) -> tuple[np.ndarray, np.ndarray]:
    """Each text's class or new cluster, and its lead there from 0 to 1.

    `clusters` were found with no guidance. Those that no class covers stay: `n_new` of them, or
    with None, as many as there are.
    """
    n_classes, classes = guidance.n_classes, guidance.classes
    labels, support = n_classes + clusters, np.ones(len(clusters))
    if guidance.described.any():
        labels, support = _by_names(network, words, vectors, clusters, guidance, n_new)
    if (answers := np.where(guidance.described, -1, classes)).max() >= 0:
        homes = np.arange(max(labels.max() + 1, n_classes))
        if n_new == 0:
            homes[n_classes:] = -1
        listed = np.unique(classes[guidance.described])
        free = np.arange(len(homes)) >= n_classes
        for own, cluster in claim_clusters(labels, answers, free).items():
            homes[cluster] = homes[cluster] if own in listed else own
        draft = Draft(labels, homes, homes[labels], np.isin(labels, listed))
        evidence = Evidence(answers, np.empty((0, 2), np.int64), answers >= 0)
        labels, support = learn_answers(network, words, vectors, draft, evidence)
    if guidance.ruled is not None:
        labels = np.where(guidance.ruled >= 0, guidance.ruled, labels)
    labels = np.unique_inverse(np.where(classes >= 0, classes, labels)).inverse_indices
    if n_new:  # Answers or words may have taken all of a cluster.
        labels = fill_empty(labels, np.where(classes >= 0, np.inf, support), n_classes + n_new)
    return labels, support


def _by_names(
    network: Network,
    words: sparse.csr_array,
    vectors: np.ndarray,
    clusters: np.ndarray,
    guidance: Guidance,
    n_new: int | None,
) -> tuple[np.ndarray, np.ndarray]:
    """Each text's listed class, or the number of classes plus its cluster."""
    rows = np.flatnonzero(guidance.described & ~np.isin(guidance.classes, guidance.catch_alls))
    named, names = np.unique_inverse(guidance.classes[rows])
    descriptions = Descriptions(names, vectors[rows], words[rows], bool(guidance.catch_alls), rows)
    found, support = sort_by_names(network, words, vectors, clusters, descriptions, n_new)
    numbers = np.append(named, guidance.n_classes + np.arange(clusters.max() + 1))
    return np.where(found == UNFIT, next(iter(guidance.catch_alls), 0), numbers[found]), support
