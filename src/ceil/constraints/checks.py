"""What the maps and cosine k-means accept as features, labels and pairs."""

from numbers import Integral
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted, validate_data

from ceil.base.errors import CeilError

#: Texts × features: sparse word counts, or dense vectors.
Features: TypeAlias = np.ndarray | sparse.csr_array


def check_features(estimator: BaseEstimator, X: Any, *, fitting: bool) -> Features:
    """`X` in float32. Outside `fit`, it must have the features that `fit` saw."""
    if not fitting:
        check_is_fitted(estimator)
    try:
        X = validate_data(estimator, X, reset=fitting, accept_sparse="csr", dtype=np.float32)
    except ValueError as error:
        raise CeilError(
            f"{type(estimator).__name__} takes a matrix of numbers with a row for each text, such "
            f"as word counts or encoder vectors. {error}"
        ) from error
    return sparse.csr_array(X) if sparse.issparse(X) else X


def check_labels(y: ArrayLike | None, n_texts: int) -> tuple[np.ndarray, np.ndarray]:
    """The known labels in order, and each text's index among them; −1 for −1, None and NaN."""
    if y is None:
        return np.array([]), np.full(n_texts, -1)
    labels = np.array(y, dtype=object)
    if labels.shape != (n_texts,):
        raise CeilError(
            f"y has the shape {labels.shape}, but there are {n_texts} texts. Give one label for "
            "each, with -1 where it is unknown."
        )
    labels[pd.isna(labels)] = None
    # NumPy turns a −1 among strings into a string.
    labels[(labels == -1) | (labels == "-1")] = None
    if len({isinstance(label, str) for label in labels if label is not None}) > 1:
        raise CeilError("y mixes strings and numbers. Use one kind, and -1 for unknown labels.")
    classes, names = pd.factorize(labels, sort=True)
    return np.array(names.tolist()), classes


def check_two_classes(estimator: BaseEstimator, names: np.ndarray) -> None:
    if len(names) < 2:
        raise CeilError(
            f"{type(estimator).__name__} needs labelled texts of two classes or more, but y has "
            f"{len(names)} class(es). Label more texts, or give pairs to DiagonalMap."
        )


def check_pairs(name: str, pairs: ArrayLike | None, n_texts: int) -> np.ndarray:
    """Row numbers (pairs × 2)."""
    rows = np.array([] if pairs is None else pairs, dtype=object)
    if not rows.size:
        return np.empty((0, 2), np.int64)
    if rows.shape[1:] != (2,) or not all(isinstance(row, Integral) for row in rows.flat):
        raise CeilError(f"{name} must be pairs of row numbers, such as [(0, 5), (2, 3)].")
    rows = rows.astype(np.int64)
    if len(outside := np.flatnonzero(((rows < 0) | (rows >= n_texts)).any(axis=1))):
        raise CeilError(
            f"{name}[{outside[0]}] is {rows[outside[0]].tolist()}, but there are {n_texts} texts. "
            f"Use row numbers from 0 to {n_texts - 1}."
        )
    return rows


def check_counts(estimator: BaseEstimator, *names: str) -> None:
    for name in names:
        value = getattr(estimator, name)
        if not isinstance(value, Integral) or isinstance(value, bool) or int(value) < 1:
            raise CeilError(f"{name} must be a whole number from 1 up, not {value!r}.")
