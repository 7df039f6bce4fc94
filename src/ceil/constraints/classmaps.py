"""SVMap (§3.2) and the TF-IDF map (§3.3): a text's image is its score for each known class."""

from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.svm import LinearSVC

from ceil.base.errors import CeilError
from ceil.constraints.checks import Features, check_features, check_labels, check_two_classes


class ClassMap(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator, ABC):
    components_: np.ndarray

    def fit(self, X: Any, y: ArrayLike | None = None) -> Self:
        """Learn from the rows that have a label, which must be of two classes or more.

        Parameters
        ----------
        X : array or sparse matrix of shape (n_texts, n_features)
            Word counts or encoder vectors.
        y : array-like of shape (n_texts,)
            Known labels, with -1 or None for unknown.

        Returns
        -------
        self
        """
        X = self._check(X, fitting=True)
        names, classes = check_labels(y, X.shape[0])
        check_two_classes(self, names)
        known = np.flatnonzero(classes >= 0)
        self._learn(X[known], classes[known], len(names))
        self.classes_, self._n_features_out = names, len(names)
        return self

    def transform(self, X: Any) -> np.ndarray:
        """Return the images (texts × known classes)."""
        return self._check(X, fitting=False) @ self.components_.T

    def predict(self, X: Any) -> np.ndarray:
        """Return the known class that the map's classifier gives each text."""
        best = self._scores(self.transform(X)).argmax(axis=1)
        return self.classes_[best]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse, tags.transformer_tags.preserves_dtype = True, ["float32"]
        return tags

    def _check(self, X: Any, *, fitting: bool) -> Features:
        return check_features(self, X, fitting=fitting)

    def _scores(self, images: np.ndarray) -> np.ndarray:
        return images

    @abstractmethod
    def _learn(self, X: Features, classes: np.ndarray, n_classes: int) -> None:
        """Set `components_` (classes × features) from the labelled rows."""


class SVMap(ClassMap):
    """Maps x to Sx, where each row of S is an SVM that parts one known class from the rest.

    Parameters
    ----------
    C : float, default=1.0
        The SVMs' cost of a margin error, for features scaled to a mean squared length of 1.
    random_state : int, RandomState or None, default=0
        The seed of the solver.

    Attributes
    ----------
    classes_ : ndarray
        The known labels, in order.
    components_ : ndarray of shape (n_classes, n_features)
        S.
    intercept_ : ndarray of shape (n_classes,)
        The biases. `predict` adds them; the map, being linear, does not.

    Examples
    --------
    >>> X = [[1, 0, 0], [0, 1, 0], [3, 0, 1]]
    >>> model = SVMap().fit(X, ["billing", "login", None])
    >>> model.transform(X).shape
    (3, 2)
    >>> model.predict(X).tolist()
    ['billing', 'login', 'billing']
    """

    def __init__(
        self, *, C: float = 1.0, random_state: int | np.random.RandomState | None = 0
    ) -> None:
        self.C = C
        self.random_state = random_state

    def _scores(self, images: np.ndarray) -> np.ndarray:
        return images + self.intercept_

    def _learn(self, X: Features, classes: np.ndarray, n_classes: int) -> None:
        if not self.C > 0:
            raise CeilError(f"C must be above 0, not {self.C!r}.")
        length = float((X * X).sum() / X.shape[0]) ** 0.5 or 1.0
        svm = LinearSVC(C=self.C, dual=True, random_state=self.random_state)
        svm.fit(X / length, classes)
        # Two classes share one SVM, which speaks for the second.
        signs = np.array([-1, 1] if n_classes == 2 else [1])
        self.components_ = (signs[:, None] * svm.coef_ / length).astype(np.float32)
        self.intercept_ = (signs * svm.intercept_).astype(np.float32)


class TfidfMap(ClassMap):
    """Maps word counts x to Tx, where each class's texts are one document of T.

    T[class, word] = (the word's count in the class ÷ all counts in the class)
    × log(classes ÷ classes that use the word). It has no parameters.

    Attributes
    ----------
    classes_ : ndarray
        The known labels, in order.
    components_ : ndarray of shape (n_classes, n_words)
        T.

    Examples
    --------
    Both classes use the last word, so it counts for nothing, and the first for ½ log 2:

    >>> model = TfidfMap().fit([[1, 0, 1], [0, 1, 1]], ["billing", "login"])
    >>> print(model.transform([[1, 0, 5]]).round(2))
    [[0.35 0.  ]]
    """

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = True
        return tags

    def _check(self, X: Any, *, fitting: bool) -> Features:
        counts = super()._check(X, fitting=fitting)
        if counts.min() < 0:
            raise CeilError(
                "Negative values in data passed to TfidfMap, which takes word counts only. "
                "For encoder vectors, use SVMap or DiagonalMap."
            )
        return counts

    def _learn(self, X: Features, classes: np.ndarray, n_classes: int) -> None:
        members = sparse.eye_array(n_classes, format="csr")[classes].T
        counts = (members @ sparse.csr_array(X)).toarray()
        totals = counts.sum(axis=1, keepdims=True)
        frequency = counts / np.where(totals > 0, totals, 1)
        rarity = np.log(n_classes / np.maximum((counts > 0).sum(axis=0), 1))
        self.components_ = (frequency * rarity).astype(np.float32)
