"""Fit GRAPH to texts, and assign new texts to its clusters."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from ceil.clustering.graph.classifier import classify, fit_classifier
from ceil.clustering.graph.lexicon import count_words, learn_words
from ceil.clustering.graph.network import Network, build_network
from ceil.clustering.graph.pieces import cut_pieces
from ceil.clustering.graph.readout import choose_rung, read_out
from ceil.clustering.graph.refine import harden, settle, text_weights
from ceil.clustering.graph.support import agreement, staying_chance
from ceil.clustering.honour import honour
from ceil.clustering.interface import Clustering
from ceil.data.groups import Groups
from ceil.neighbours import unit
from ceil.settings.graph import GraphSettings

#: Above this K, tables of pieces × pieces and texts × clusters would near n × n.
_MOST_MERGED = 1000


def fit_graph(
    texts: Sequence[str],
    vectors: np.ndarray,
    n_clusters: int,
    settings: GraphSettings,
    seed: int,
    groups: Groups | None = None,
) -> Clustering:
    """Exactly `n_clusters` clusters of distinct `texts`, given their `vectors`."""
    vectors = unit(vectors)
    vocabulary, counts = learn_words(texts)
    words = counts.sign()
    if n_clusters == 1:
        labels, support, smoothed = np.zeros(len(texts), np.int64), np.ones(len(texts)), vectors
    else:
        network = build_network(vectors, counts, n_clusters, settings, groups)
        labels, voters = _partition(network, words, n_clusters, settings, seed)
        if groups:
            labels = honour(groups, labels, network.smoothed)
        support = agreement(labels, voters) * staying_chance(labels, network.walk)
        smoothed = network.smoothed
    state = fit_classifier(vectors, words, labels, text_weights(len(texts), groups))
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
        labels = cut_pieces(network.smoothed, n_clusters, rng)
        return labels, [labels]
    rungs = read_out(network, n_clusters, settings, rng)
    chosen = choose_rung(rungs, network.smoothed, settings)
    shares = settle(network, words, chosen.labels, rungs[len(rungs) // 2].labels, settings)
    return harden(shares), [voter for rung in rungs for voter in rung.voters]


def assign_graph(
    state: dict[str, np.ndarray], texts: Sequence[str], vectors: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Labels and confidence for new texts. Each text's result depends on that text alone."""
    words = count_words(texts, state["vocabulary"]).sign()
    labels, sureness = classify(state, unit(vectors), words)
    return labels, state["support"][labels] * sureness
