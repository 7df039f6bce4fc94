"""From vectors and words to one vector a text, its nearest-neighbour graph, and smoothing."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ceil.cluster.graph.constraints import learn_metric, steer_edges
from ceil.guidance import Guidance
from ceil.neighbours import nearest_neighbours, relative_gaps, unit
from ceil.runtime import eigh_alone
from ceil.settings import GraphSettings
from ceil.text.corpus import text_hashes
from ceil.text.words import split_words

_MOST_WORDS = 30_000
_LEXICAL_DIMENSIONS = 256
#: Principal components kept of the joined views.
_DIMENSIONS = 192
_OVERSAMPLING = 16
_POWER_STEPS = 2
#: The share of a vector that stays in place in a step, so that pairs do not just swap.
_STAY = 0.2
#: A text has √n/2 neighbours, but this many where √n allows.
_FEW_NEIGHBOURS = 11
#: Fewer texts than this share few words but grammar words, so their words count for less.
_ENOUGH_FOR_WORDS = 1000


def learn_words(texts: Sequence[str]) -> tuple[np.ndarray, sparse.csr_array]:
    """The sorted hashes of words that two texts or more share, and their counts in each text."""
    hashes, counts = _count_all(texts)
    n_texts = np.bincount(counts.indices, minlength=len(hashes))
    commonest = np.argsort(-n_texts, kind="stable")[:_MOST_WORDS]
    kept = commonest[n_texts[commonest] >= 2]
    kept = kept[np.argsort(hashes[kept])]
    return hashes[kept], counts[:, kept].sorted_indices()


def count_words(texts: Sequence[str], vocabulary: np.ndarray) -> sparse.csr_array:
    """Counts (texts × vocabulary). Unknown words are left out."""
    hashes, counts = _count_all(texts)
    known = np.flatnonzero(np.isin(hashes, vocabulary))
    found = counts[:, known].tocoo()
    columns = np.searchsorted(vocabulary, hashes[known])[found.col]
    return sparse.csr_array((found.data, (found.row, columns)), (len(texts), len(vocabulary)))


def word_sequences(
    texts: Sequence[str], vocabulary: np.ndarray
) -> tuple[list[np.ndarray], np.ndarray]:
    """Each text's known words in order, as indices into `vocabulary`; and its count of all."""
    hashes, columns, ends = _list_all(texts)
    known, places = np.isin(hashes, vocabulary)[columns], np.searchsorted(vocabulary, hashes)
    cuts = np.append(0, known.cumsum())[ends[1:-1]]
    return np.split(places[columns[known]], cuts), np.diff(ends)


def _count_all(texts: Sequence[str]) -> tuple[np.ndarray, sparse.csr_array]:
    hashes, columns, ends = _list_all(texts)
    ones = np.ones(len(columns), np.float32)
    counts = sparse.csr_array((ones, columns, ends), shape=(len(texts), len(hashes)))
    counts.sum_duplicates()
    return hashes, counts


def _list_all(texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The distinct words' hashes, every word's index into them, and each text's bounds in those."""
    index: dict[str, int] = {}
    columns: list[int] = []
    ends = [0]
    for text in texts:
        columns += [index.setdefault(word, len(index)) for word in split_words(text)]
        ends.append(len(columns))
    # Read as little-endian and signed: saved vocabularies and the columns' order depend on it.
    hashes = text_hashes(list(index)).astype(">u8").view("<i8").astype(np.int64)
    return hashes, np.array(columns, np.int32), np.array(ends, np.int32)


def join_views(vectors: np.ndarray, counts: sparse.csr_array, lexical_weight: float) -> np.ndarray:
    """Unit vectors: the principal components of the centred `vectors` beside LSA of the words."""
    views = [unit(vectors - vectors.mean(axis=0))]
    if lexical_weight and counts.nnz:
        lexical = latent_semantics(tf_idf(counts), _LEXICAL_DIMENSIONS)
        views.append(lexical_weight * unit(lexical))
    joined = np.hstack(views)
    joined -= joined.mean(axis=0)
    return unit(joined @ _main_axes(joined.T @ joined, _DIMENSIONS)[1])


# scikit-learn has this and `latent_semantics`, but importing it takes four times as long as
# running both on 11,000 texts, and GRAPH's jobs in the workflow need it for nothing else.
def tf_idf(counts: sparse.csr_array) -> sparse.csr_array:
    """Unit rows of (1 + log count) × (1 + log((1 + texts) / (1 + texts with the word)))."""
    n_texts, n_words = counts.shape
    rarity = 1 + np.log((1 + n_texts) / (1 + np.bincount(counts.indices, minlength=n_words)))
    weights = counts.copy()
    weights.data = ((1 + np.log(counts.data)) * rarity[counts.indices]).astype(np.float32)
    weights.data /= np.repeat(np.sqrt(weights.power(2).sum(axis=1)), np.diff(weights.indptr))
    return weights


def latent_semantics(weights: sparse.csr_array, dimensions: int) -> np.ndarray:
    """The rows of `weights` on its leading right singular vectors, by subspace iteration."""
    # The start is the same for every seed: it is a numerical device, and scores of partitions
    # from different iterations must be taken in one space.
    width = min(dimensions + _OVERSAMPLING, *weights.shape)
    basis = np.random.default_rng(0).standard_normal((weights.shape[1], width), np.float32)
    for _ in range(_POWER_STEPS + 1):
        basis = (weights.T @ (weights @ basis)).astype(np.float64)
        variances, axes = _main_axes(basis.T @ basis, width)
        spanned = variances > 1e-10 * variances[0]
        basis = (basis @ (axes[:, spanned] / np.sqrt(variances[spanned]))).astype(np.float32)
    projected = weights @ basis
    return projected @ _main_axes(projected.T @ projected, dimensions)[1]


def _main_axes(scatter: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    variances, axes = eigh_alone(scatter)
    return variances[::-1][:count], np.ascontiguousarray(axes[:, ::-1][:, :count])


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
) -> Network:
    """Join the views of two texts or more, and link each to at most a cluster's worth of others."""
    joined = join_views(vectors, counts, settings.lexical_weight * word_trust(len(vectors)))
    if guidance:
        joined = unit(joined @ learn_metric(joined, guidance))
    # Small inputs get fewer neighbours, or their small clusters would be smoothed away.
    root = len(joined) ** 0.5
    most = min(max(root / 2, min(root, _FEW_NEIGHBOURS)), len(joined) / max(n_clusters, 1))
    k = min(settings.neighbours, max(int(most), 2))
    edges = link_neighbours(joined, k, settings.sharpness)
    if guidance:
        edges = steer_edges(edges, guidance)
    walk = sparse.diags_array(1 / edges.sum(axis=1)).tocsr() @ edges
    return Network(joined, edges, walk, smooth(joined, walk, settings.smoothing), guidance)


def word_trust(n_texts: int) -> float:
    """How much shared words say about so many texts, from 0 to 1."""
    return float(min(n_texts / _ENOUGH_FOR_WORDS, 1) ** 0.5)


def link_neighbours(vectors: np.ndarray, k: int, sharpness: float) -> sparse.csr_array:
    """Symmetric edge weights (texts × texts) from each text to its k nearest.

    A text's nearest neighbour weighs 1, and the k-th of a typical text exp(−sharpness). A text
    of a class smaller than k is thus held by its few close neighbours, on any encoder's scale.
    """
    indices, cosines = nearest_neighbours(vectors, k)
    n_texts, k = indices.shape
    weights = np.exp(-sharpness * relative_gaps(cosines))
    starts = np.arange(n_texts + 1) * k
    edges = sparse.csr_array((weights.ravel(), indices.ravel(), starts), (n_texts, n_texts))
    return edges + edges.T


def smooth(vectors: np.ndarray, walk: sparse.csr_array, steps: int) -> np.ndarray:
    """Unit vectors after `steps` of averaging each with its neighbours."""
    for _ in range(steps):
        vectors = _STAY * vectors + (1 - _STAY) * (walk @ vectors)
    return unit(vectors)
