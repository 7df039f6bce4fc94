"""k-means++ and Lloyd's iteration on dense vectors: scikit-learn's steps and draws, but faster.

Table 3 runs k-means a hundred times a dataset. scikit-learn reads all vectors once for each centre
of each start, and measures every distance again in every round.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

_MOST_ROUNDS = 300
#: It stops when the centres' squared shifts add up to this share of the mean variance.
_TOLERANCE = 1e-4
#: As a share of the vectors' spread, more than float32 is wrong by in a distance or its square.
_SLACK = 1e-4
#: Vectors that are copied or converted at a time, which then stay in the cache.
_BLOCK = 512


@dataclass(frozen=True)
class Partition:
    labels: np.ndarray
    centres: np.ndarray
    #: The sum of the squared distances to the centres.
    inertia: float


class Points:
    """Vectors (texts × width), made ready for several runs of k-means."""

    def __init__(self, vectors: np.ndarray) -> None:
        self.vectors, self.mean = vectors, vectors.mean(axis=0)
        # Centred, the products below lose fewer digits.
        self.centred = vectors - self.mean
        self.squares = np.einsum("ij,ij->i", self.centred, self.centred, dtype=np.float64)

    def k_means(self, n_clusters: int, n_starts: int, seed: int) -> list[Partition]:
        """Where each start from k-means++ ends."""
        starts = self.plus_plus(n_clusters, n_starts, seed)
        return [self.lloyd(self.vectors[rows]) for rows in starts]

    def plus_plus(self, n_clusters: int, n_starts: int, seed: int) -> np.ndarray:
        """The rows (starts × clusters) that greedy k-means++ takes as centres, all starts at once.

        Each centre is the best of a few texts, drawn by their squared distance to those before.
        """
        rough = np.ascontiguousarray(self.centred.T, np.float32)
        squares, slack = self.squares.astype(np.float32), np.float32(_SLACK * self.squares.max())
        n_texts, n_trials = len(squares), 2 + int(np.log(n_clusters))
        draws = np.random.RandomState(seed).random((n_starts, 1 + (n_clusters - 1) * n_trials))
        chosen = np.empty((n_starts, n_clusters), np.int64)
        closest = np.full((n_starts, n_texts), np.inf, self.centred.dtype)
        trials = (draws[:, :1] * n_texts).astype(np.int64)
        for number in range(n_clusters):
            squared = (-2 * self.centred[trials.ravel()].astype(np.float32)) @ rough + squares
            squared = squared.reshape(n_starts, -1, n_texts)
            squared += squares[trials][..., None]
            best = (
                np.minimum(squared, closest[:, None], dtype=np.float32).sum(axis=2).argmin(axis=1)
            )
            for start, trial in enumerate(best):
                row = chosen[start, number] = trials[start, trial]
                # Later draws depend on these distances' last digits.
                near = np.flatnonzero(squared[start, trial] <= closest[start] + slack)
                closest[start, near] = self._exact(row, near).clip(0, closest[start, near])
            marks = draws[:, 1 + number * n_trials :][:, :n_trials]
            marks = marks * (closest @ np.ones_like(closest[0]))[:, None]
            trials = np.stack(list(map(np.searchsorted, closest.cumsum(axis=1), marks)))
            trials = trials.clip(max=n_texts - 1)
        return chosen

    def lloyd(self, centres: np.ndarray) -> Partition:
        """Move each centre to the mean of its nearest texts, until they settle.

        A text is measured again only once the centres have moved by enough to change its
        nearest (Elkan, 2003).
        """
        points, centres = self.centred, centres - self.mean
        variance, n_clusters = self.squares.mean(), len(centres)
        labels, own, others = self._measure(np.arange(len(points)), centres)
        sums = _sums(points, labels, n_clusters)
        for _ in range(_MOST_ROUNDS):
            before, centres = centres, self._means(sums, labels, centres)
            shifts = np.linalg.norm(centres - before, axis=1)
            own += shifts[labels]
            others -= shifts[:, None]
            unsure = np.flatnonzero(others.min(axis=0) <= own + _SLACK * variance**0.5)
            found, own[unsure], others[:, unsure] = self._measure(unsure, centres)
            changed = found != labels[unsure]
            moved, found = unsure[changed], found[changed]
            sums += _sums(points[moved], found, n_clusters)
            sums -= _sums(points[moved], labels[moved], n_clusters)
            labels[moved] = found
            if shifts @ shifts <= _TOLERANCE * variance / points.shape[1]:
                break
        sizes = np.bincount(labels, minlength=n_clusters)[:, None]
        inertia = self.squares.sum() - ((2 * sums - sizes * centres) * centres).sum()
        return Partition(labels, centres + self.mean, float(inertia))

    def _exact(self, row: int, others: np.ndarray) -> np.ndarray:
        """Squared distances from one text to others, in float64."""
        products = self._times(others, -2 * self.centred[row].astype(np.float64))
        return products + (self.squares[row] + self.squares[others])

    def _times(self, rows: np.ndarray, factor: np.ndarray) -> np.ndarray:
        parts = np.array_split(rows, 1 + len(rows) // _BLOCK)
        return np.concatenate([self.centred[part] @ factor for part in parts])

    def _measure(
        self, rows: np.ndarray, centres: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each row's nearest centre, and its distance to that and the others (clusters × rows)."""
        squared = self._times(rows, -2 * centres.T)
        squared += np.square(centres).sum(axis=1)
        labels = squared.argmin(axis=1)
        squared += self.squares[rows, None].astype(squared.dtype)
        distances = np.sqrt(squared.clip(0, out=squared), out=squared)
        places = np.arange(len(labels)), labels
        own, distances[places] = distances[places], np.inf
        return labels, own, np.ascontiguousarray(distances.T)

    def _means(self, sums: np.ndarray, labels: np.ndarray, centres: np.ndarray) -> np.ndarray:
        """A cluster with no text takes one of those that lie farthest from their centres."""
        sizes = np.bincount(labels, minlength=len(sums))
        if len(empty := np.flatnonzero(sizes == 0)):
            sums, gaps = sums.copy(), np.square(self.centred - centres[labels]).sum(axis=1)
            for cluster, row in zip(empty, np.argsort(-gaps, kind="stable"), strict=False):
                if gaps[row] and sizes[labels[row]] > 1:
                    sums[labels[row]] -= self.centred[row]
                    sizes[labels[row]] -= 1
                    sums[cluster], sizes[cluster] = self.centred[row], 1
        means = (sums / sizes.clip(1)[:, None]).astype(centres.dtype)
        return np.where(sizes[:, None] > 0, means, centres)


def _sums(points: np.ndarray, labels: np.ndarray, n_clusters: int) -> np.ndarray:
    """In float64, where adding and taking away texts leaves no trace."""
    sums = np.zeros((n_clusters, points.shape[1]))
    for start in range(0, len(labels), _BLOCK):
        own = labels[start : start + _BLOCK]
        members = np.ones(len(own)), own, np.arange(len(own) + 1)
        sums += sparse.csc_array(members, (n_clusters, len(own))) @ points[start : start + _BLOCK]
    return sums
