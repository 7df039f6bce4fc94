"""GRAPH: cluster a nearest-neighbour graph over the texts' vectors and words."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from ceil.cluster import Clustering, Task
from ceil.cluster.graph.classifier import classify, fit_classifier, harden, settle, text_weights
from ceil.cluster.graph.constraints import learn_metric
from ceil.cluster.graph.linkage import choose_consensus, choose_k, read_out
from ceil.cluster.graph.network import Network, build_network, count_words, join_views, learn_words
from ceil.cluster.graph.partition import (
    agreement,
    cohesion,
    micro_clusters,
    staying_chance,
    unevenness,
)
from ceil.guidance import Guidance
from ceil.neighbours import unit
from ceil.settings import GraphSettings

__all__ = ["assign", "choose_k", "cluster", "score"]
#: Above this K, the tables of merge costs and of memberships would near n × n.
_MOST_MERGED = 1000
#: Past this unevenness the credit grows only linearly, or a collapse would score best.
_KNEE = 0.4


def cluster(task: Task, settings: GraphSettings) -> Clustering:
    return fit_graph(task.texts, task.vectors, task.n_clusters, settings, task.seed, task.guidance)


def score(task: Task, labels: np.ndarray, settings: GraphSettings) -> float:
    return partition_score(
        task.texts, unit(task.encoder.encodings.mean), labels, settings, task.guidance
    )


def fit_graph(
    texts: Sequence[str],
    vectors: np.ndarray,
    n_clusters: int,
    settings: GraphSettings,
    seed: int,
    guidance: Guidance | None = None,
) -> Clustering:
    """Exactly `n_clusters` clusters of distinct `texts`, given their `vectors`."""
    vectors = unit(vectors)
    vocabulary, counts = learn_words(texts)
    words = counts.sign()
    if n_clusters == 1:
        labels, support, smoothed = np.zeros(len(texts), np.int64), np.ones(len(texts)), vectors
    else:
        network = build_network(vectors, counts, n_clusters, settings, guidance)
        labels, voters = _partition(network, words, n_clusters, settings, seed)
        if guidance:
            labels = guidance.enforce(labels, network.smoothed)
        support = agreement(labels, voters) * staying_chance(labels, network.walk)
        smoothed = network.smoothed
    state = fit_classifier(vectors, words, labels, text_weights(len(texts), guidance))
    state["vocabulary"] = vocabulary
    state["support"] = (np.bincount(labels, support) / np.bincount(labels)).astype(np.float32)
    confidence = support * classify(state, vectors, words, labels)[1]
    return Clustering(labels, confidence.astype(np.float32), state, unit(smoothed))


def _partition(
    network: Network, words: sparse.csr_array, n_clusters: int, settings: GraphSettings, seed: int
) -> tuple[np.ndarray, list[np.ndarray]]:
    """The labels, and every partition that was considered on the way."""
    rng = np.random.default_rng(seed)
    if n_clusters > min(_MOST_MERGED, len(network.vectors) // 2):
        labels = micro_clusters(network.smoothed, n_clusters, rng)
        return labels, [labels]
    candidates = read_out(network, n_clusters, settings, rng)
    chosen = choose_consensus(candidates, network.smoothed, settings)
    shares = settle(
        network, words, chosen.labels, candidates[len(candidates) // 2].labels, settings
    )
    return harden(shares), [voter for candidate in candidates for voter in candidate.voters]


def assign(
    state: dict[str, np.ndarray], texts: Sequence[str], vectors: np.ndarray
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
    """Cohesion in the frozen joined views, plus a credit for uneven sizes. Higher is better.

    Cohesion alone always prefers splitting a large class to keeping a small one. The credit's
    slope is the squared unevenness, so it vanishes for even sizes. Scores compare between
    partitions of the same texts into the same K.
    """
    uneven = unevenness(labels)
    bent = min(uneven, _KNEE)
    credit = bent**3 / 3 + bent**2 * (uneven - bent)
    views = join_views(frozen_vectors, learn_words(texts)[1], settings.lexical_weight)
    if guidance:
        views = unit(views @ learn_metric(views, guidance))
    return cohesion(views, labels) + credit
