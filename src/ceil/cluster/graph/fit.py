"""Fit GRAPH to texts, and assign new texts to its clusters."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from ceil.cluster import Clustering
from ceil.cluster.graph.classifier import classify, fit_classifier
from ceil.cluster.graph.lexicon import count_words, learn_words
from ceil.cluster.graph.network import Network, build_network
from ceil.cluster.graph.pieces import cut_pieces
from ceil.cluster.graph.readout import choose_rung, read_out
from ceil.cluster.graph.refine import harden, settle, text_weights
from ceil.cluster.graph.support import agreement, staying_chance
from ceil.cluster.honour import honour
from ceil.guidance import Guidance
from ceil.neighbours import unit
from ceil.settings import GraphSettings

#: Above this K, tables of pieces × pieces and texts × clusters would near n × n.
_MOST_MERGED = 1000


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
            labels = honour(guidance, labels, network.smoothed)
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
