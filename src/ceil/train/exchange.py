"""Trade one cluster for another: join the two halves of a class, and part two that were joined."""

import numpy as np

from ceil.base.neighbours import cluster_sums, unit

#: How much the gap between two groups grows with their size. k-means has 1, and so would rather
#: halve a large class than keep a small one; at 0, any stray text is worth a cluster.
_SIZE_POWER = 0.25
_ROUNDS = 8
_FEWEST_HALVED = 4


def exchange_clusters(vectors: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The labels (from 0, each used) after exchanges, which keep the number of clusters.

    For as long as the two closest clusters are closer than the halves of a third, they merge and
    the third splits. k-means cannot make that move, and tuning only deepens its mistake.
    """
    vectors, labels = unit(vectors - vectors.mean(axis=0)), labels.copy()
    count = int(labels.max()) + 1
    sums, sizes = np.empty((count, vectors.shape[1]), vectors.dtype), np.empty(count, int)
    inner_gaps, halves = np.empty(count), [np.empty(0, int)] * count
    changed = list(range(count))
    for _ in range(count if count > 2 else 0):
        for cluster in changed:
            members = np.flatnonzero(labels == cluster)
            sums[cluster], sizes[cluster] = vectors[members].sum(axis=0), len(members)
            inner_gaps[cluster], side = _halve(vectors[members])
            halves[cluster] = members[side]
        gaps = _gaps(sums, sizes)
        np.fill_diagonal(gaps, np.inf)
        stays, goes = divmod(int(gaps.argmin()), count)
        others = np.delete(np.arange(count), [stays, goes])
        split = int(others[inner_gaps[others].argmax()])
        if inner_gaps[split] <= gaps[stays, goes]:
            break
        labels[labels == goes] = stays
        labels[halves[split]] = goes
        changed = [stays, goes, split]
    return labels


def _gaps(sums: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Ward's cost of merging each pair of groups, with less weight on their sizes."""
    means = sums / sizes[:, None]
    squares = np.square(means).sum(axis=1)
    weights = sizes[:, None] * sizes / (sizes[:, None] + sizes)
    return (squares[:, None] + squares - 2 * means @ means.T).clip(0) * weights**_SIZE_POWER


def _halve(vectors: np.ndarray) -> tuple[float, np.ndarray]:
    """The gap between two halves and which texts are in one: 2-means, from the principal axis."""
    centred = vectors - vectors.mean(axis=0)
    axis = centred[np.square(centred).sum(axis=1).argmax()]
    for _ in range(_ROUNDS):
        axis = unit((centred @ axis @ centred)[None])[0]
    side = centred @ axis > 0
    for remaining in reversed(range(_ROUNDS)):
        if len(vectors) < _FEWEST_HALVED or side.all() or not side.any():
            return 0, side
        sums, sizes = cluster_sums(vectors, side, 2), np.bincount(side)
        if remaining:
            first, second = sums / sizes[:, None]
            side = vectors @ (second - first) > (second @ second - first @ first) / 2
    return float(_gaps(sums, sizes)[0, 1]), side
