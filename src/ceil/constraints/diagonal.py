"""The diagonal transformation: a positive weight for each feature, learned from pairs (§3.1)."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.optimize import minimize
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.preprocessing import normalize
from sklearn.utils import check_random_state

from ceil.base.errors import CeilError
from ceil.constraints.checks import (
    Features,
    check_counts,
    check_features,
    check_labels,
    check_pairs,
)

#: log λ stays within this of 0, so that λ² fits in float32 even with no penalty.
_BOUND = 10.0


class DiagonalMap(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Scales each feature, so that must-link pairs get high cosines and cannot-link pairs low.

    Parameters
    ----------
    penalty : float, default=1e-3
        The cost of Σ (log λ)², which holds λ near 1. 0 is the paper's Eq. 8.
    balanced : bool, default=True
        Weigh the two kinds of pair equally. False weighs each pair equally, as Eq. 8 does.
    max_pairs : int, default=50_000
        The most pairs of each kind that are drawn from labels.
    max_iter : int, default=50
        The most steps of L-BFGS.
    random_state : int, RandomState or None, default=0
        The seed of the draw.

    Attributes
    ----------
    weights_ : ndarray of shape (n_features,)
        λ; 1 for a feature that is in no pair.
    objective_ : ndarray
        Eq. 8 as a weighted mean, less the penalty: at λ = 1, then after each step.

    Examples
    --------
    The pairs agree on the first two features, so the third shrinks:

    >>> X = [[1, 0, 1], [1, 0, 0], [0, 1, 1], [0, 1, 0]]
    >>> model = DiagonalMap().fit(X, must_link=[(0, 1), (2, 3)], cannot_link=[(0, 2)])
    >>> int(model.weights_.argmin())
    2
    """

    def __init__(
        self,
        *,
        penalty: float = 1e-3,
        balanced: bool = True,
        max_pairs: int = 50_000,
        max_iter: int = 50,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.penalty = penalty
        self.balanced = balanced
        self.max_pairs = max_pairs
        self.max_iter = max_iter
        self.random_state = random_state

    def fit(
        self,
        X: Any,
        y: ArrayLike | None = None,
        *,
        must_link: ArrayLike | None = None,
        cannot_link: ArrayLike | None = None,
    ) -> Self:
        """Learn from labels, from pairs, or from both.

        Parameters
        ----------
        X : array or sparse matrix of shape (n_texts, n_features)
            Word counts or encoder vectors.
        y : array-like of shape (n_texts,), optional
            Known labels, with -1 or None for unknown.
        must_link, cannot_link : array-like of shape (n_pairs, 2), optional
            Row numbers. Pairs may contradict each other and the labels, and be all of one kind.

        Returns
        -------
        self
        """
        check_counts(self, "max_pairs", "max_iter")
        if not self.penalty >= 0:
            raise CeilError(f"penalty must be 0 or more, not {self.penalty!r}.")
        X = check_features(self, X, fitting=True)
        cosines = PairCosines(X, *self._pairs(X.shape[0], y, must_link, cannot_link))

        def loss(log_weights: np.ndarray) -> tuple[float, np.ndarray]:
            value, gradient = cosines.objective(log_weights)
            cost = self.penalty * float(log_weights @ log_weights)
            return cost - value, 2 * self.penalty * log_weights - gradient

        start = np.zeros(X.shape[1])
        history = [-loss(start)[0]]
        found = minimize(
            loss,
            start,
            jac=True,
            method="L-BFGS-B",
            bounds=[(-_BOUND, _BOUND)] * len(start),
            callback=lambda intermediate_result: history.append(-intermediate_result.fun),
            options={"maxiter": self.max_iter, "ftol": 1e-6, "gtol": 1e-8},
        )
        self.weights_ = np.exp(found.x).astype(np.float32)
        self.objective_, self.n_iter_ = np.array(history), found.nit
        return self

    def transform(self, X: Any) -> Features:
        """Return Λx of Eq. 7 (texts × features). Sparse features stay sparse."""
        X = check_features(self, X, fitting=False)
        return X @ sparse.diags_array(self.weights_) if sparse.issparse(X) else X * self.weights_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse, tags.transformer_tags.preserves_dtype = True, ["float32"]
        return tags

    def _pairs(
        self, n_texts: int, y: ArrayLike | None, must: ArrayLike | None, cannot: ArrayLike | None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Every pair, and its weight: negative for a cannot-link. Their sizes add up to 1."""
        classes = check_labels(y, n_texts)[1]
        given = check_pairs("must_link", must, n_texts), check_pairs("cannot_link", cannot, n_texts)
        random = np.random.default_rng(check_random_state(self.random_state).randint(2**31))
        drawn = pairs_of_classes(classes, self.max_pairs, random)
        pairs, weights = [], []
        for sign, own, sample, implied in zip(
            (1, -1), given, drawn, count_pairs(classes), strict=True
        ):
            # A pair of the sample also stands for those that were not drawn.
            sizes = np.repeat([1, implied / max(len(sample), 1)], [len(own), len(sample)])
            pairs += [own, sample]
            weights.append(sign * sizes / (sizes.sum() if self.balanced else 1))
        signed = np.concatenate(weights)
        if not len(signed):
            raise CeilError(
                f"DiagonalMap has no pair to learn from among {n_texts} sample(s). Give must_link, "
                "cannot_link, or y with two labelled texts or more."
            )
        return np.concatenate(pairs), signed / np.abs(signed).sum()


class PairCosines:
    """Eq. 8 for some pairs. Dot products and squared lengths are both linear in λ²."""

    def __init__(self, X: Features, pairs: np.ndarray, weights: np.ndarray) -> None:
        texts, ends = np.unique(pairs, return_inverse=True)
        X = normalize(X[texts])
        self._first, self._second = ends.reshape(-1, 2).T
        self._products, self._squares = X[self._first] * X[self._second], X * X
        self._weights = weights

    def objective(self, log_weights: np.ndarray) -> tuple[float, np.ndarray]:
        """Σ weight × cos(Λxᵢ, Λxⱼ), and its gradient in log λ.

        A cannot-link's cosine counts as 0 where it is negative: Eq. 4 asks for no more.
        """
        scales = np.exp(2 * log_weights).astype(np.float32)
        squared = (self._squares @ scales).astype(np.float64)
        squared[squared == 0] = 1  # A row of zeros has a cosine of 0 with everything.
        lengths = np.sqrt(squared[self._first] * squared[self._second])
        cosines = self._products @ scales / lengths
        weights = np.where((self._weights < 0) & (cosines < 0), 0, self._weights)
        terms = weights * cosines
        by_text = sum(np.bincount(end, terms, len(squared)) for end in (self._first, self._second))
        along = self._products.T @ (weights / lengths).astype(np.float32)
        against = self._squares.T @ (by_text / squared).astype(np.float32)
        return float(terms.sum()), (scales * (2 * along - against)).astype(np.float64)


def pairs_of_classes(
    classes: np.ndarray, most: int, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of texts (pairs × 2) in one class, and in two. Class −1 is in no pair.

    Each kind is whole, or an even sample of `most`. Memory does not grow with all pairs' number.
    """
    known = np.flatnonzero(classes >= 0)
    order = known[np.argsort(classes[known], kind="stable")]
    # In this order, a text's later partners of either kind are one run.
    class_ends = np.searchsorted(classes[order], classes[order], side="right")
    together = _draw(np.arange(len(order)) + 1, class_ends, most, random)
    apart = _draw(class_ends, np.full(len(order), len(order)), most, random)
    return order[together], order[apart]


def count_pairs(classes: np.ndarray) -> tuple[int, int]:
    """How many pairs of each kind `pairs_of_classes` draws from."""
    sizes = np.bincount(classes[classes >= 0])
    together, total = int((sizes * (sizes - 1)).sum()) // 2, int(sizes.sum())
    return together, total * (total - 1) // 2 - together


def _draw(
    starts: np.ndarray, ends: np.ndarray, most: int, random: np.random.Generator
) -> np.ndarray:
    """Up to `most` distinct pairs (i, j) with starts[i] ≤ j < ends[i]."""
    before = np.concatenate([[0], np.cumsum(ends - starts)])
    total = int(before[-1])
    drawn = np.arange(total) if total <= most else np.sort(random.choice(total, most, False))
    first = np.searchsorted(before, drawn, side="right") - 1
    return np.stack([first, starts[first] + drawn - before[first]], axis=1)
