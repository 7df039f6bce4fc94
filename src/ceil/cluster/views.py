"""One vector a text, from its encoder's vector and its words."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from scipy import sparse

from ceil.base.neighbours import unit
from ceil.base.runtime import eigh_alone
from ceil.text.corpus import text_hashes
from ceil.text.words import split_words

_MOST_WORDS = 30_000
_LEXICAL_DIMENSIONS = 256
#: Principal components kept of the joined views.
_DIMENSIONS = 192
_OVERSAMPLING = 16
_POWER_STEPS = 2
_WIDEST, _MOST_AXES = 1300, 768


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
    hashes, columns, ends = _list_all(tuple(texts))
    known, places = np.isin(hashes, vocabulary)[columns], np.searchsorted(vocabulary, hashes)
    cuts = np.append(0, known.cumsum())[ends[1:-1]]
    return np.split(places[columns[known]], cuts), np.diff(ends)


def _count_all(texts: Sequence[str]) -> tuple[np.ndarray, sparse.csr_array]:
    hashes, columns, ends = _list_all(tuple(texts))
    ones = np.ones(len(columns), np.float32)
    counts = sparse.csr_array((ones, columns, ends), shape=(len(texts), len(hashes)), copy=True)
    counts.sum_duplicates()
    return hashes, counts


@lru_cache(maxsize=1)  # One step after another asks for the same texts' words.
def _list_all(texts: tuple[str, ...]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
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
    return unit(joined @ _leading(*principal_axes(joined), _DIMENSIONS)[1])


def principal_axes(
    rows: np.ndarray, spanning: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The eigenvalues of the rows' scatter, rising, and its eigenvectors (width × axes).

    That costs the cube of the width. So very wide rows get only the axes within the main span of
    `spanning`, or else of themselves; exactly so where those are few.
    """
    if rows.shape[1] <= _WIDEST:
        return eigh_alone(rows.T @ rows)
    sample = (rows if spanning is None else spanning)[: 4 * _MOST_AXES]
    basis = np.linalg.qr(sample.T @ (sample @ sample[:_MOST_AXES].T))[0]
    inside = rows @ basis
    variances, axes = eigh_alone(inside.T @ inside)
    return variances, basis @ axes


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
        variances, axes = _leading(*eigh_alone(basis.T @ basis), width)
        spanned = variances > 1e-10 * variances[0]
        basis = (basis @ (axes[:, spanned] / np.sqrt(variances[spanned]))).astype(np.float32)
    projected = weights @ basis
    return projected @ _leading(*principal_axes(projected), dimensions)[1]


def _leading(variances: np.ndarray, axes: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    return variances[::-1][:count], np.ascontiguousarray(axes[:, ::-1][:, :count])
