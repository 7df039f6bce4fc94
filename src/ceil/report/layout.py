"""A quick 2-D map: each cluster is an island, and similar islands lie together."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import orthogonal_procrustes
from scipy.spatial import KDTree
from sklearn.utils.extmath import randomized_svd

_LANDMARKS = 300
_FITTED_TEXTS = 1000
_NEIGHBOURS = 12
_ROUNDS = 75
_SHORE = 1.15


@dataclass(frozen=True)
class Layout:
    """Positions within the unit square."""

    points: np.ndarray
    """texts × 2"""
    centres: np.ndarray
    """clusters × 2"""
    radii: np.ndarray


def lay_out(vectors: np.ndarray, labels: np.ndarray, n_clusters: int, seed: int) -> Layout:
    """Place cluster centres by t-SNE, and each cluster's texts around its centre by PCA."""
    random = np.random.default_rng(seed)
    sizes = np.bincount(labels, minlength=n_clusters)
    members = np.split(np.argsort(labels, kind="stable"), sizes.cumsum()[:-1])
    means = np.array([vectors[rows].sum(axis=0) / max(len(rows), 1) for rows in members])
    radii = np.sqrt((sizes + 1) / (sizes + 1).sum())
    centres = _pack(_place_centres(means, random), radii * _SHORE)

    points = np.empty((len(labels), 2))
    near = KDTree(centres).query(centres, k=[*range(1, min(n_clusters, 7) + 1)])[1]
    for cluster, rows in enumerate(members):
        offsets = _island(
            vectors[rows] - means[cluster],
            means[near[cluster]] - means[cluster],
            centres[near[cluster]] - centres[cluster],
            random,
        )
        points[rows] = centres[cluster] + radii[cluster] * offsets

    low = (centres - radii[:, None] * _SHORE).min(axis=0)
    extent = ((centres + radii[:, None] * _SHORE).max(axis=0) - low).max()
    return Layout((points - low) / extent, (centres - low) / extent, radii / extent)


def assign_colours(centres: np.ndarray, n_colours: int) -> list[int]:
    """For each cluster in turn, the colour whose nearest use is farthest away."""
    nearest_use = np.full((len(centres), n_colours), np.inf)
    colours = []
    for cluster, centre in enumerate(centres):
        colour = int(nearest_use[cluster].argmax())
        colours.append(colour)
        distances = np.hypot(*(centres - centre).T)
        np.minimum(nearest_use[:, colour], distances, out=nearest_use[:, colour])
    return colours


def _place_centres(means: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """t-SNE of the first clusters, which are the largest; the others go beside their nearest."""
    if len(means) == 1:
        return np.zeros((1, 2))
    unit = means / np.maximum(np.linalg.norm(means, axis=1, keepdims=True), 1e-12)
    landmarks = unit[:_LANDMARKS]
    placed = _components(landmarks - landmarks.mean(axis=0))
    placed = placed / max(placed.std(), 1e-12) + random.normal(0, 0.01, placed.shape)
    if len(landmarks) > 12:
        from sklearn.manifold import TSNE

        perplexity = min(12, len(landmarks) / 4)
        tsne = TSNE(perplexity=perplexity, init=placed * 1e-4, max_iter=400, method="exact")
        placed = tsne.fit_transform(landmarks).astype(float)
    placed = (placed - placed.mean(axis=0)) / placed.std(axis=0).max()
    placed = placed @ np.linalg.svd(placed.T @ placed)[0]
    others = placed[(unit[_LANDMARKS:] @ landmarks.T).argmax(axis=1)]
    return np.vstack([placed, others + random.normal(0, 0.1, others.shape)])


def _pack(centres: np.ndarray, radii: np.ndarray) -> np.ndarray:
    """Draw discs together and push overlapping ones apart, until they just touch."""
    count = len(centres)
    if count == 1:
        return centres
    # Ranks along each axis close the wide gaps that t-SNE leaves.
    ranks = centres.argsort(axis=0).argsort(axis=0) / (count - 1) - 0.5
    centres = (0.3 * centres + 1.6 * ranks) * [1.05, 0.95]
    own = np.arange(count)[:, None]
    largest = np.argsort(-radii, kind="stable")[:_NEIGHBOURS]
    for step in range(3 * _ROUNDS):
        # Discs still jammed long after the squeeze are given room.
        centres *= 0.994 if step < _ROUNDS else 1 if step < 1.5 * _ROUNDS else 1.004
        near = KDTree(centres).query(centres, k=[*range(2, min(count, _NEIGHBOURS) + 1)])[1]
        # A large disc can cover a small one without its centre being among the nearest.
        near = np.hstack([near, np.broadcast_to(largest, (count, len(largest)))])
        away = centres[:, None] - centres[near]
        distance = np.maximum(np.linalg.norm(away, axis=2), 1e-9)
        reach = radii[:, None] + radii[near]
        push = np.maximum(reach - distance, 0) * radii[near] / reach
        if step >= _ROUNDS and ((distance > 0.97 * reach) | (near == own)).all():
            break
        centres += 0.5 * (away * (push / distance)[..., None]).sum(axis=1)
    return centres


def _island(
    residuals: np.ndarray, towards: np.ndarray, bearings: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """Offsets within the unit disc, turned so that texts face the neighbours they resemble.

    `towards` leads to the neighbouring clusters among the vectors, and `bearings` on the map.
    """
    if len(residuals) < 2:
        return np.zeros((len(residuals), 2))
    flat = _components(residuals)
    # A little noise parts texts that would hide each other.
    flat = flat / np.maximum(flat.std(axis=0), 1e-6) + random.normal(0, 0.15, flat.shape)
    flat = flat @ orthogonal_procrustes(flat, residuals @ (towards.T @ bearings))[0]
    # Mostly by rank, so that neither outliers nor a dense core take up the island.
    length = np.linalg.norm(flat, axis=1)
    rank = (length.argsort().argsort() + 0.5) / len(length)
    radius = 0.6 * np.sqrt(rank) + 0.5 * np.tanh(length / 2)
    return flat * (radius / length)[:, None]


def _components(centred: np.ndarray) -> np.ndarray:
    """The first two principal components, with zeros where there are fewer."""
    sample = centred[:: len(centred) // _FITTED_TEXTS + 1]
    if min(sample.shape) <= 20:
        axes = np.linalg.svd(sample, full_matrices=False)[2][:2]
    else:
        axes = randomized_svd(sample, 2, n_iter=3, random_state=0)[2]
    return np.pad(centred @ axes.T, ((0, 0), (0, 2 - len(axes)))).astype(float)
