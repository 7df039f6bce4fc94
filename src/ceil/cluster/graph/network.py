"""The texts' nearest-neighbour graph, and smoothing over it."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ceil.base.neighbours import nearest_neighbours, relative_gaps, unit
from ceil.base.runtime import side_by_side
from ceil.base.settings import GraphSettings
from ceil.cluster.graph.constraints import learn_metric, steer_edges
from ceil.cluster.guidance import Guidance
from ceil.cluster.views import join_views

#: The share of a vector that stays in place in a step, so that pairs do not just swap.
_STAY = 0.2
#: A text has √n/2 neighbours, but this many where √n allows.
_FEW_NEIGHBOURS = 11
#: Fewer texts than this share few words but grammar words, so their words count for less.
_ENOUGH_FOR_WORDS = 1000
#: Dimensions that are smoothed at a time, which then stay in the processor's cache.
_COLUMNS = 48


@dataclass(frozen=True)
class Network:
    #: The joined views (texts × dimensions), of unit length.
    vectors: np.ndarray
    #: Symmetric weights (texts × texts).
    edges: sparse.csr_array
    #: The edges with each row scaled to sum to 1.
    walk: sparse.csr_array
    #: The vectors averaged over the graph, of unit length.
    smoothed: np.ndarray
    #: The constraints that shaped it.
    guidance: Guidance | None = None


def build_network(
    vectors: np.ndarray,
    counts: sparse.csr_array,
    n_clusters: int,
    settings: GraphSettings,
    guidance: Guidance | None = None,
    *,
    rough: bool = False,
) -> Network:
    """Join the views of two texts or more, and link each to at most a cluster's worth of others.

    `rough` neighbours are quicker to find, and do where clusters are only corrected or scored.
    """
    joined = join_views(vectors, counts, settings.lexical_weight * word_trust(len(vectors)))
    if guidance:
        joined = unit(joined @ learn_metric(joined, guidance))
    # Small inputs get fewer neighbours, or their small clusters would be smoothed away.
    root = len(joined) ** 0.5
    most = min(max(root / 2, min(root, _FEW_NEIGHBOURS)), len(joined) / max(n_clusters, 1))
    k = min(settings.neighbours, max(int(most), 2))
    edges = link_neighbours(joined, k, settings.sharpness, rough=rough)
    if guidance:
        edges = steer_edges(edges, guidance)
    walk = sparse.diags_array(1 / edges.sum(axis=1)).tocsr() @ edges
    return Network(joined, edges, walk, smooth(joined, walk, settings.smoothing), guidance)


def word_trust(n_texts: int) -> float:
    """How much shared words say about so many texts, from 0 to 1."""
    return float(min(n_texts / _ENOUGH_FOR_WORDS, 1) ** 0.5)


def link_neighbours(
    vectors: np.ndarray, k: int, sharpness: float, *, rough: bool = False
) -> sparse.csr_array:
    """Symmetric edge weights (texts × texts) from each text to its k nearest.

    A text's nearest neighbour weighs 1, and the k-th of a typical text exp(−sharpness). A text
    of a class smaller than k is thus held by its few close neighbours, on any encoder's scale.
    """
    indices, cosines = nearest_neighbours(vectors, k, rough=rough)
    n_texts, k = indices.shape
    weights = np.exp(-sharpness * relative_gaps(cosines))
    starts = np.arange(n_texts + 1) * k
    edges = sparse.csr_array((weights.ravel(), indices.ravel(), starts), (n_texts, n_texts))
    return edges + edges.T


def smooth(vectors: np.ndarray, walk: sparse.csr_array, steps: int) -> np.ndarray:
    """Unit vectors after `steps` of averaging each with its neighbours."""
    smoothed = np.empty(vectors.shape, np.float32)

    def run(columns: slice) -> None:
        part = np.ascontiguousarray(vectors[:, columns])
        for _ in range(steps):
            part = _STAY * part + (1 - _STAY) * (walk @ part)
        smoothed[:, columns] = part

    starts = range(0, vectors.shape[1], _COLUMNS)
    side_by_side(run, [slice(start, start + _COLUMNS) for start in starts], "Smoothing")
    return unit(smoothed)
