"""Where each dot lies on its island of the map. The page packs the islands themselves."""

import numpy as np

_FITTED_TEXTS = 1000
_POWER_ITERATIONS = 8


def place_dots(islands: np.ndarray, vectors: np.ndarray, vector_of: np.ndarray) -> np.ndarray:
    """Offsets within the unit disc (dots × 2), along each island's first two principal components.

    `vector_of` has each dot's row of `vectors`, or −1 for a dot that may go anywhere.
    """
    random = np.random.default_rng(0)
    offsets = random.normal(size=(len(islands), 2))
    for dots in np.split(np.argsort(islands, kind="stable"), np.bincount(islands).cumsum()[:-1]):
        known = dots[vector_of[dots] >= 0]
        distinct, index = np.unique_inverse(vector_of[known])
        if len(distinct) > 2:
            # A little noise parts the copies of a text, which would hide each other.
            offsets[known] = _components(vectors[distinct], random)[index] + 0.2 * offsets[known]
        # Mostly by rank, so that neither outliers nor a dense core take up the island.
        length = np.linalg.norm(offsets[dots], axis=1)
        rank = (length.argsort().argsort() + 0.3) / max(len(length), 1)
        radius = 0.75 * np.sqrt(rank) + 0.25 * np.tanh(length / 2)
        offsets[dots] *= (radius / length)[:, None]
    return offsets


def _components(vectors: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Each with a variance of 1. There are thousands of islands, so a rough fit will do."""
    centred = np.pad(vectors - vectors.mean(axis=0), ((0, 0), (0, 1)))  # One column has no plane.
    sample = centred[:: len(centred) // _FITTED_TEXTS + 1]
    axes = random.normal(size=(centred.shape[1], 2)).astype(np.float32)
    for _ in range(_POWER_ITERATIONS):
        axes = np.linalg.qr(sample.T @ (sample @ axes))[0]
    flat = centred @ axes
    return flat / np.maximum(flat.std(axis=0), 1e-6)
