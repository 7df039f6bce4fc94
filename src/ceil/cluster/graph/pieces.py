"""Cut the texts into many small, nearly pure pieces."""

import numpy as np

from ceil.cluster.graph.partition import fill_empty, membership
from ceil.neighbours import row_blocks, unit

_ROUNDS = 5
#: Seeding looks at this many texts a piece, which bounds its cost on large inputs.
_SEEDING_SAMPLE = 20


def cut_pieces(vectors: np.ndarray, n_pieces: int, rng: np.random.Generator) -> np.ndarray:
    """Labels of a short spherical k-means, from k-means++ seeds. No piece is empty."""
    sample = vectors[rng.permutation(len(vectors))[: _SEEDING_SAMPLE * n_pieces]]
    centres = sample[_spread_seeds(sample, n_pieces, rng)]
    labels = np.empty(len(vectors), np.int64)
    fit = np.empty(len(vectors), np.float32)
    for _ in range(_ROUNDS):
        for block in row_blocks(len(vectors), n_pieces):
            cosines = vectors[block] @ centres.T
            labels[block] = cosines.argmax(axis=1)
            fit[block] = cosines[np.arange(len(cosines)), labels[block]]
        labels = fill_empty(labels, fit, n_pieces)
        centres = unit(membership(labels).T @ vectors)
    return labels


def _spread_seeds(vectors: np.ndarray, count: int, rng: np.random.Generator) -> list[int]:
    distances = np.full(len(vectors), 2.0)
    seeds = []
    for _ in range(count):
        odds = np.cumsum(np.maximum(distances, 1e-12))
        seeds.append(int(np.searchsorted(odds, rng.random() * odds[-1])))
        np.minimum(distances, 1 - vectors @ vectors[seeds[-1]], out=distances)
    return seeds
