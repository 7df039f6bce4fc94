"""k-means under the cosine, with Wagstaff's seeding by labelled texts (§4.1)."""

import warnings
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.preprocessing import normalize
from sklearn.utils import check_random_state
from sklearn.utils.extmath import row_norms

from ceil.base.errors import CeilError, CeilWarning
from ceil.base.neighbours import row_blocks, unit
from ceil.constraints.checks import Features, check_counts, check_features, check_labels

#: Texts that k-means++ tries for each new centre, and the most centres that it draws for at once.
_TRIALS, _BATCH = 4, 16
#: In float32, a text this close to a centre lies on it.
_ON_CENTRE = 1e-5


class CosineKMeans(ClusterMixin, BaseEstimator):
    """Gives each text the centre with the highest cosine. A centre is its texts' mean direction.

    Parameters
    ----------
    n_clusters : int, default=8
        The clusters to make, the known classes' among them.
    seeded : bool, default=True
        Start a cluster from each class in `y`, and pin its labelled texts there.
        False ignores `y`, which a Pipeline hands to every step.
    n_init : int, default=3
        Starts; the one with the least inertia wins.
    max_iter : int, default=100
        The most rounds of a start.
    tol : float, default=1e-3
        A start ends when a round moves no more than this share of the texts.
    random_state : int, RandomState or None, default=0
        The seed of the starts.

    Attributes
    ----------
    labels_ : ndarray of shape (n_texts,)
        Each text's cluster.
    classes_ : ndarray
        The known labels in order: cluster i is that of `classes_[i]`.
    cluster_centers_ : ndarray of shape (n_clusters, n_features)
        Unit vectors.
    inertia_ : float
        The sum of 1 − cosine between each text and its centre.

    Examples
    --------
    One class is known, and the other is found:

    >>> X = [[1, 0], [9, 1], [0, 1], [1, 9]]
    >>> CosineKMeans(2).fit_predict(X, [None, None, "login", None]).tolist()
    [1, 1, 0, 0]
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        seeded: bool = True,
        n_init: int = 3,
        max_iter: int = 100,
        tol: float = 1e-3,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.seeded = seeded
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state

    def fit(self, X: Any, y: ArrayLike | None = None) -> Self:
        """Cluster the rows of `X`.

        Parameters
        ----------
        X : array or sparse matrix of shape (n_texts, n_features)
            Word counts or encoder vectors.
        y : array-like of shape (n_texts,), optional
            Known labels, with -1 or None for unknown.

        Returns
        -------
        self
        """
        check_counts(self, "n_clusters", "n_init", "max_iter")
        X = normalize(check_features(self, X, fitting=True))
        names, pins = check_labels(y if self.seeded else None, X.shape[0])
        most = len(names) + int((pins < 0).sum())
        if not len(names) <= self.n_clusters <= most:
            raise CeilError(
                f"n_clusters is {self.n_clusters}, but there are {len(names)} known classes and "
                f"{most - len(names)} unlabelled texts. Ask for {max(len(names), 1)} to {most}."
            )
        random = check_random_state(self.random_state)
        starts = (self._start(X, pins, random) for _ in range(self.n_init))
        best = min(starts, key=lambda start: start[0])
        self.inertia_, self.labels_, self.cluster_centers_, self.n_iter_ = best
        self.classes_ = names
        if (found := len(np.unique(self.labels_))) < self.n_clusters:
            warnings.warn(
                f"The texts point in too few directions: {found} of the {self.n_clusters} "
                "clusters are used.",
                CeilWarning,
                stacklevel=2,
            )
        return self

    def fit_predict(self, X: Any, y: ArrayLike | None = None) -> np.ndarray:
        """Fit, and return `labels_`. Unlike scikit-learn's own, it passes `y` on."""
        return self.fit(X, y).labels_

    def predict(self, X: Any) -> np.ndarray:
        """Return the number of each text's nearest centre. Nothing is pinned here."""
        return _nearest(normalize(check_features(self, X, fitting=False)), self.cluster_centers_)[0]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _start(
        self, X: Features, pins: np.ndarray, random: np.random.RandomState
    ) -> tuple[float, np.ndarray, np.ndarray, int]:
        """Inertia, labels, centres and rounds of one start."""
        pinned, free, labels = np.flatnonzero(pins >= 0), pins < 0, pins.copy()
        held = _sums(X[pinned], pins[pinned], self.n_clusters)
        X = X[np.flatnonzero(free)]
        movable = row_norms(X) > 0  # A row of zeros has no direction to give a centre.
        centres = unit(held)
        _add_centres(X, movable, centres, pins.max() + 1, random)
        (own, cosines), rounds = _nearest(X, centres), 0
        while rounds < self.max_iter:
            rounds, before = rounds + 1, own
            centres = unit(held + _sums(X, own, self.n_clusters))
            # An empty cluster restarts from a text that its centre serves worst.
            empty = np.flatnonzero(~centres.any(axis=1))
            astray = np.flatnonzero(movable & (cosines < 1 - _ON_CENTRE))
            worst = astray[np.argsort(cosines[astray], kind="stable")[: len(empty)]]
            centres[empty[: len(worst)]] = _dense(X[worst])
            own, cosines = _nearest(X, centres)
            if not len(worst) and (own != before).sum() <= self.tol * len(own):
                break
        labels[free] = own
        inertia = len(labels) - cosines.sum(dtype=float) - (held * centres).sum(dtype=float)
        return float(inertia), labels, centres, rounds


def _add_centres(
    X: Features, movable: np.ndarray, centres: np.ndarray, taken: int, random: np.random.RandomState
) -> None:
    """Fill `centres[taken:]` by greedy k-means++. scikit-learn's cannot keep earlier centres."""
    gaps = (1 - _nearest(X, centres[:taken])[1] if taken else np.float32(2)) * movable
    while taken < len(centres):
        chances = np.cumsum(gaps * (gaps > _ON_CENTRE), dtype=float)
        if not chances[-1]:
            return
        # Once a new centre changes the chances little, one pass over the texts serves several.
        batch = min(1 + taken // 8, _BATCH, len(centres) - taken)
        drawn = np.searchsorted(chances, chances[-1] * random.random((batch, _TRIALS)), "right")
        distances = 1 - np.ascontiguousarray(_dense(X[drawn.ravel()]) @ X.T)
        for trials, own in zip(drawn, np.split(distances, batch), strict=True):
            left = np.minimum(gaps, own)
            best = left.sum(axis=1).argmin()
            if gaps[trials[best]] > _ON_CENTRE:
                centres[taken], gaps = _dense(X[[trials[best]]]), left[best]
                taken += 1


def _nearest(X: Features, centres: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each unit row's nearest centre, and its cosine with it. An unused centre gets no text."""
    labels, cosines = np.zeros(X.shape[0], np.int64), np.zeros(X.shape[0], np.float32)
    used = np.flatnonzero(centres.any(axis=1))
    columns = np.ascontiguousarray(centres[used].T)
    for block in row_blocks(X.shape[0] if len(used) else 0, len(used)):
        similar = X[block] @ columns
        best = similar.argmax(axis=1)
        labels[block], cosines[block] = used[best], similar[np.arange(len(best)), best]
    return labels, cosines


def _sums(X: Features, labels: np.ndarray, n_clusters: int) -> np.ndarray:
    members = sparse.eye_array(n_clusters, dtype=np.float32, format="csr")[labels]
    return _dense(members.T.tocsr() @ X)


def _dense(X: Any) -> np.ndarray:
    return X.toarray() if sparse.issparse(X) else X
