"""One vector a text, from the encoder's view of it and from its words."""

import numpy as np
from scipy import sparse

from ceil.neighbours import unit
from ceil.runtime import eigh_alone

_LEXICAL_DIMENSIONS = 256
#: Principal components kept of the joined views.
_DIMENSIONS = 192
_OVERSAMPLING = 16
_POWER_STEPS = 2


def join_views(vectors: np.ndarray, counts: sparse.csr_array, lexical_weight: float) -> np.ndarray:
    """Unit vectors: the principal components of the centred `vectors` beside LSA of the words."""
    views = [unit(vectors - vectors.mean(axis=0))]
    if lexical_weight and counts.nnz:
        lexical = latent_semantics(tf_idf(counts), _LEXICAL_DIMENSIONS)
        views.append(lexical_weight * unit(lexical))
    joined = np.hstack(views)
    joined -= joined.mean(axis=0)
    return unit(joined @ _main_axes(joined.T @ joined, _DIMENSIONS)[1])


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
