"""Data filtering: which texts are sure enough of their cluster to teach the classifier."""

from collections.abc import Sequence

import numpy as np

from ceil.base.errors import CeilError
from ceil.base.neighbours import nearest_neighbours, row_blocks, unit
from ceil.base.own import is_import_path, own_function
from ceil.base.settings import FilterSettings
from ceil.cluster.guidance import Guidance

#: The most texts that arrows run from, so that a huge cluster costs time linear in its size.
_MOST_SOURCES = 5000


def filter_clusters(
    vectors: np.ndarray,
    labels: np.ndarray,
    settings: FilterSettings,
    guidance: Guidance | None = None,
    voters: np.ndarray | None = None,
    texts: Sequence[str] = (),
) -> np.ndarray:
    """Whether each text is kept. All constrained ones are; and by ceil's filters, one a cluster.

    `voters` (texts × neighbours) take the place of the nearest neighbours in `vectors`.
    """
    kept = np.ones(len(labels), dtype=bool)
    if settings.method == "none" or len(labels) == 1:
        return kept
    vectors = unit(vectors)
    if is_import_path(settings.method):
        kept = _own_filter(vectors, labels, settings, texts)
        return kept | guidance.bound if guidance else kept
    if settings.method == "neighbours":
        if voters is None:
            voters, _ = nearest_neighbours(vectors, settings.neighbours)
        agreement = (labels[voters] == labels[:, None]).mean(axis=1)
    for cluster in np.unique(labels):
        members = np.flatnonzero(labels == cluster)
        if settings.method == "search":
            kept[members] = graph_search(vectors[members], settings)
        else:
            shares = agreement[members]
            kept[members] = shares >= min(
                settings.agreement, np.quantile(shares, 1 - settings.least)
            )
    return kept | guidance.bound if guidance else kept


def _own_filter(
    vectors: np.ndarray, labels: np.ndarray, settings: FilterSettings, texts: Sequence[str]
) -> np.ndarray:
    keep = own_function("filter", settings, texts=texts)
    kept = np.asarray(keep(vectors, labels.copy()))
    if kept.shape != labels.shape or kept.dtype != bool:
        raise CeilError(f"filter.method: {settings.method} must return a boolean for each text.")
    if len(np.unique(labels[kept])) < min(2, len(np.unique(labels))):
        raise CeilError(
            f"filter.method: {settings.method} kept texts of fewer than two clusters, from which "
            "no classifier can learn. Loosen it."
        )
    return kept


def graph_search(vectors: np.ndarray, settings: FilterSettings) -> np.ndarray:
    """The paper's filter (section 3.3) on one cluster's unit vectors.

    Texts with a cosine above β are adjacent. Arrows run from the best-connected text, and from
    each of its neighbours, to all of their neighbours. A text that is reached stays if more
    arrows point at it than at most others: its in-degree is above (or at least) the mode.
    """
    if len(vectors) == 1:
        return np.ones(1, dtype=bool)
    beta = settings.beta
    centre = _arrows_from(np.arange(len(vectors)), vectors, beta).argmax()
    reached = _arrows_from(np.array([centre]), vectors, beta) > 0
    reached[centre] = True
    in_degree = _arrows_from(np.flatnonzero(reached), vectors, beta)
    reached |= in_degree > 0
    mode = np.bincount(in_degree[reached]).argmax()  # The smallest of equal modes.
    at_least, above = reached & (in_degree >= mode), reached & (in_degree > mode)
    return above if settings.mode == "above" and above.any() else at_least


def _arrows_from(sources: np.ndarray, vectors: np.ndarray, beta: float) -> np.ndarray:
    """How many of `sources`, or of a sample of very many, each text is adjacent to."""
    sampled, sources = len(sources) > _MOST_SOURCES, sources[:_MOST_SOURCES]
    counts = np.zeros(len(vectors), dtype=np.int64)
    for block in row_blocks(len(sources), len(vectors)):
        adjacent = vectors[sources[block]] @ vectors.T > beta
        if not sampled:  # Or the sample's texts alone would lack an arrow, and could set the mode.
            adjacent[np.arange(len(adjacent)), sources[block]] = False
        counts += adjacent.sum(axis=0)
    return counts
