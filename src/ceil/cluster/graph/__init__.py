"""GRAPH: cluster a nearest-neighbour graph over the texts' vectors and words.

network.py builds the graph, linkage.py chooses K and merges micro-clusters, and classifier.py
refines the result and assigns new texts. names.py and answers.py sort texts into the user's
classes. No step draws a random number.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse

from ceil.base.neighbours import unit
from ceil.base.runtime import Arrays
from ceil.base.settings import GraphSettings
from ceil.cluster import CLOSE_COUNTS, Clustering, Task
from ceil.cluster.graph.classifier import (
    balance,
    classify,
    fit_classifier,
    follow_neighbours,
    refine,
    text_weights,
)
from ceil.cluster.graph.learning import learn_classes
from ceil.cluster.graph.linkage import choose_count, read_out, vote
from ceil.cluster.graph.network import Network, build_network
from ceil.cluster.graph.partition import (
    agreement,
    cohesion,
    explained,
    fill_empty,
    micro_clusters,
    modularity,
    staying_chance,
)
from ceil.cluster.guidance import Guidance
from ceil.cluster.views import count_words, learn_words

#: Above this K, the tables of merge costs and of memberships would near n × n.
_MOST_MERGED = 1000
#: Equal sizes must keep this share of the explained variance, and the second with no K given.
_EVEN_FIT, _EVEN_FIT_CHOSEN = 0.935, 0.96
#: Fewer copies than this are no flood, however small the input.
_LEAST_FLOOD = 10


def cluster(task: Task, settings: GraphSettings) -> Clustering:
    """The task's clusters. Where its K is 0, one graph serves to choose K and to cluster."""
    return fit_graph(
        task.texts, task.vectors, task.n_clusters, settings, task.guidance, task.counts
    )


def choose_k(
    texts: Sequence[str],
    vectors: np.ndarray,
    settings: GraphSettings,
    guidance: Guidance | None = None,
) -> int:
    """How many clusters the texts fall into, for methods that cannot tell."""
    if len(texts) == 1:
        return 1
    network = build_network(unit(vectors), learn_words(texts)[1], 0, settings, guidance)
    return choose_count(network).best


def score(task: Task, labels: np.ndarray, settings: GraphSettings) -> float:
    """`partition_score` in the vectors that the task's encoder gave before it was tuned."""
    frozen = task.vectors if task.encoder is None else task.encoder.encodings.mean
    return partition_score(task.texts, unit(frozen), labels, settings, task.guidance)


def fit_graph(
    texts: Sequence[str],
    vectors: np.ndarray,
    n_clusters: int,
    settings: GraphSettings,
    guidance: Guidance | None = None,
    counts: np.ndarray | None = None,
) -> Clustering:
    """Exactly `n_clusters` clusters of distinct `texts`, or with 0, as many as suit them.

    Every text weighs the same. `counts`, the rows that each stands for, only mark floods.
    """
    vectors = unit(vectors)
    vocabulary, word_counts = learn_words(texts)
    words, close = word_counts.sign(), list[int]()
    if len(texts) == 1:
        labels, support, smoothed = np.zeros(1, np.int64), np.ones(1), vectors
    elif guidance and guidance.leads(n_clusters):
        # With no pairs this is the unguided graph, so that a few labels change little else.
        steering = guidance if guidance.pairs else None
        network = build_network(vectors, word_counts, 0, settings, steering)
        unguided, smoothed = replace(network, guidance=None), network.smoothed
        count = max(choose_count(unguided).best, n_clusters)
        clusters = _find_clusters(unguided, words, count, counts, settings, is_given=False)[0]
        n_new = n_clusters - guidance.n_classes if n_clusters else None
        labels, support = learn_classes(unguided, words, vectors, clusters, guidance, n_new)
    else:
        network = build_network(vectors, word_counts, n_clusters, settings, guidance)
        count, smoothed = n_clusters, network.smoothed
        if not n_clusters:
            count, *close = choose_count(network)
        labels, support = _find_clusters(network, words, count, counts, settings, bool(n_clusters))
    weights = text_weights(len(texts), guidance)
    state, confidence = _state(vocabulary, words, vectors, labels, support, weights)
    state |= {CLOSE_COUNTS: np.array(close)} if close else {}
    return Clustering(labels, confidence, state, smoothed)


def learn_state(
    texts: Sequence[str], vectors: np.ndarray, labels: np.ndarray, support: np.ndarray
) -> tuple[Arrays, np.ndarray]:
    """What `assign` needs for clusters that were found otherwise, and the texts' confidence."""
    vocabulary, counts = learn_words(texts)
    weights = text_weights(len(texts), None)
    return _state(vocabulary, counts.sign(), unit(vectors), labels, support, weights)


def _state(
    vocabulary: np.ndarray,
    words: sparse.csr_array,
    vectors: np.ndarray,
    labels: np.ndarray,
    support: np.ndarray,
    weights: np.ndarray,
) -> tuple[Arrays, np.ndarray]:
    state = fit_classifier(vectors, words, labels, weights)
    state["vocabulary"] = vocabulary
    state["support"] = (np.bincount(labels, support) / np.bincount(labels)).astype(np.float32)
    return state, (support * classify(state, vectors, words, labels)[1]).astype(np.float32)


def _find_clusters(
    network: Network,
    words: sparse.csr_array,
    n_clusters: int,
    counts: np.ndarray | None,
    settings: GraphSettings,
    is_given: bool,
) -> tuple[np.ndarray, np.ndarray]:
    """The labels, and each one's support. Floods add to the clusters, unless their K `is_given`."""
    n_texts = len(network.vectors)
    floods = _floods(network, np.ones(n_texts) if counts is None else counts, n_clusters)
    n_clusters -= len(floods) * is_given
    labels, voters = _partition(network, words, n_clusters, settings, is_given)
    labels[floods] = n_clusters + np.arange(len(floods))
    labels = fill_empty(labels, np.zeros(n_texts), n_clusters + len(floods))
    if guidance := network.guidance:
        labels = guidance.enforce(labels, network.smoothed)
    support = agreement(labels, voters) * staying_chance(labels, network.walk)
    support[floods] = 1
    return labels, support


def _floods(network: Network, counts: np.ndarray, n_clusters: int) -> np.ndarray:
    """The texts that get a cluster each: as many rows as a cluster has, and no close neighbours.

    A much-repeated text in the thick of a subject stays with it. Floods take half of K at most.
    """
    closeness = np.einsum("ij,ij->i", network.vectors, network.walk @ network.vectors)
    found = counts >= np.maximum((counts.sum() - counts) / n_clusters, _LEAST_FLOOD)
    found &= closeness < np.median(closeness)
    room = min(n_clusters // 2, len(counts) - n_clusters)
    if guidance := network.guidance:
        found &= ~guidance.bound
        room = min(room, n_clusters - max(guidance.n_classes, 2), guidance.n_groups - n_clusters)
    return np.flatnonzero(found)[np.argsort(-counts[found], kind="stable")][: max(room, 0)]


def _partition(
    network: Network,
    words: sparse.csr_array,
    n_clusters: int,
    settings: GraphSettings,
    is_given: bool,
) -> tuple[np.ndarray, list[np.ndarray]]:
    """The labels, and every partition that was considered on the way.

    A chosen K is rarely the number of classes. Some borders then run through a class, and would
    follow the sample's accidents. So equal sizes must fit better, and neighbours decide last.
    """
    if not 1 < n_clusters <= min(_MOST_MERGED, len(network.vectors) // 2):
        voters = micro_clusters(network.smoothed, [n_clusters])
        return voters[0].copy(), voters
    by_linkage = read_out(network, n_clusters, settings)
    candidates = [vote(voters, n_clusters) for voters in by_linkage]
    everyone = [voter for voters in by_linkage for voter in voters]
    fits = np.array([explained(network.smoothed, labels) for labels in candidates])
    labels = None
    if settings.balance and settings.refinements:
        labels = balance(network, words, candidates[0], settings.refinements)
    least = (_EVEN_FIT if is_given else _EVEN_FIT_CHOSEN) * fits.max()
    if labels is None or explained(network.smoothed, labels) <= least:
        # Ward's linkage explains most, but to do so it splits large classes and merges small ones.
        most_skewed = np.flatnonzero(fits >= fits.max() * (1 - settings.skew / 100))[-1]
        labels = refine(network, words, candidates[most_skewed], settings.refinements)
    return labels if is_given else follow_neighbours(network, labels), everyone


def assign(
    state: Arrays, texts: Sequence[str], vectors: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Labels and confidence for new texts, each of which depends on its text alone."""
    words = count_words(texts, state["vocabulary"]).sign()
    labels, sureness = classify(state, unit(vectors), words)
    return labels, state["support"][labels] * sureness


def partition_score(
    texts: Sequence[str],
    frozen_vectors: np.ndarray,
    labels: np.ndarray,
    settings: GraphSettings,
    guidance: Guidance | None = None,
) -> float:
    """Cohesion in the frozen joined views, plus modularity in their graph. Higher is better.

    Cohesion alone prefers to split a large class, and modularity alone to swallow small ones.
    Scores compare between partitions of the same texts.
    """
    if len(texts) == 1:
        return 0.0
    words, n_clusters = learn_words(texts)[1], int(labels.max()) + 1
    network = build_network(frozen_vectors, words, n_clusters, settings, guidance, rough=True)
    return cohesion(network.vectors, labels) + modularity(labels, network.walk)
