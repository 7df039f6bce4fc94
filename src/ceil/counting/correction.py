"""Shares of classes, from a guess for every row and the truth for a random few.

The guesses are turned into probabilities, whose mean over all rows is then corrected by their mean
error on the audited ones. That is unbiased however bad they are. docs/method.md has the method.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ceil.counting.shares import wilson_margins

#: The errors in a guessed class count against so many audited rows that have none.
_SHRINKING = 3


@dataclass(frozen=True)
class Estimate:
    """The classes' shares in some rows, of those that give an answer."""

    share: np.ndarray
    n_audited: int
    #: Of the rows that the audit speaks for: their shares; the size of a plain sample that would
    #: be as exact; and which classes it has met there.
    checked: np.ndarray
    size: np.ndarray
    met: np.ndarray
    #: Those rows' part of all, and each class's part through rows that a person has labelled.
    covered: float
    known: np.ndarray

    def interval(self, z: float) -> tuple[np.ndarray, np.ndarray]:
        """Wilson's. Rows that nobody has checked may be of any class."""
        below, above = wilson_margins(self.checked * self.size, self.size, np.array(z))
        low = np.where(self.met, self.checked - below, 0)
        high = np.where(self.met.sum() > self.met, self.checked + above, 1)
        unknown = 1 - self.covered - self.known.sum()
        low, high = self.known + self.covered * low, self.known + self.covered * high + unknown
        return low.clip(0, self.share), high.clip(self.share, 1)


@dataclass(frozen=True)
class Guesses:
    """One entry for each row with a text. The last class is "no answer"."""

    classes: np.ndarray
    confidence: np.ndarray
    weights: np.ndarray
    #: Rows of one stratum were as likely to be drawn.
    strata: np.ndarray
    #: Whether the class is a person's own, which is trusted where the audit has no such row.
    is_known: np.ndarray
    #: The part of the rows that the audit does not speak for, as it has skipped their like.
    unseen: float = 0.0


class Correction:
    def __init__(self, guesses: Guesses, audited: np.ndarray, truth: np.ndarray, n_classes: int):
        """`audited` are indices into the guesses, and `truth` has their classes."""
        self.guesses, self.audited, self.n_classes = guesses, audited, n_classes
        self.truth = np.equal.outer(truth, np.arange(n_classes))
        sizes = np.bincount(guesses.strata)
        n_drawn = np.bincount(guesses.strata[audited], minlength=len(sizes))
        self.is_covered = n_drawn[guesses.strata] > 0
        #: What each audited row stands for.
        self.weights = (guesses.weights * (sizes / n_drawn.clip(1))[guesses.strata])[audited]

        guessed = guesses.classes[audited]
        self._trust = _chance_of_being_right(guesses.confidence, audited, guessed == truth)
        missed = self.truth[guessed != truth].sum(axis=0)
        self._otherwise = missed / max(missed.sum(), 1)
        trust = self._trust[audited, None]
        errors = self.truth - trust * np.equal.outer(guessed, np.arange(n_classes))
        errors -= (1 - trust) * self._otherwise
        sums, counts = np.zeros((n_classes, n_classes)), np.bincount(guessed, minlength=n_classes)
        np.add.at(sums, guessed, errors)
        self._shifts = sums / (counts + _SHRINKING)[:, None]
        # An audited row's own truth is left out of its probabilities, or its error would shrink.
        own_shifts = (sums[guessed] - errors) / (counts[guessed] - 1 + _SHRINKING)[:, None]
        self._errors, self._left_out = errors - own_shifts, own_shifts - self._shifts[guessed]

    def estimate(self, inside: np.ndarray) -> Estimate:
        """For the rows where `inside` is true."""
        weights, is_covered = self.guesses.weights * inside, self.is_covered
        some = np.flatnonzero(inside[self.audited] & (self.weights > 0))
        if not len(some):
            is_covered = np.zeros_like(is_covered)
        trusted = self.guesses.is_known & ~self.is_covered
        known, rest = self._sums(weights * trusted), weights * ~(is_covered | trusted)
        sums, size = np.zeros(self.n_classes), np.ones(self.n_classes - 1)
        if len(some):
            sums, size = self._corrected(weights * is_covered, some)
        sums, known, rest = sums[:-1], known[:-1], self._expected(rest)[:-1].clip(0)
        total = max(sums.sum() + known.sum() + rest.sum(), np.finfo(float).tiny)
        return Estimate(
            (sums + known + rest) / total,
            len(some),
            sums / max(sums.sum(), np.finfo(float).tiny),
            size,
            self.truth[some, :-1].any(axis=0),
            (1 - self.guesses.unseen) * sums.sum() / total,
            known / total,
        )

    def _corrected(self, weights: np.ndarray, some: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each class's weight, and the effective sample for its share of the answers."""
        parts, errors = self.weights[some] / self.weights[some].sum(), self._errors[some]
        expected = self._expected(weights) + weights[self.audited[some]] @ self._left_out[some]
        means = expected / weights.sum() + parts @ errors
        answered = means[:-1].clip(0).sum()
        if answered <= 0:
            return np.zeros(self.n_classes), np.ones(self.n_classes - 1)
        shares, n = means[:-1].clip(0) / answered, 1 / (parts @ parts)
        errors = errors[:, :-1] + shares * errors[:, -1:]
        variance = np.square(parts) @ np.square(errors - parts @ errors) * n / max(n - 1, 1)
        # As if one more error were seen, since a class with none may still have some.
        variance, n = (variance + 1 / n**2) / answered**2, n * answered
        shrunk = (shares * n + 1) / (n + 2)
        return weights.sum() * means.clip(0), shrunk * (1 - shrunk) / variance

    def _expected(self, weights: np.ndarray) -> np.ndarray:
        """The weighted sum of the rows' probabilities."""
        doubt = weights @ (1 - self._trust)
        shifts = self._sums(weights) @ self._shifts
        return self._sums(weights * self._trust) + doubt * self._otherwise + shifts

    def _sums(self, weights: np.ndarray) -> np.ndarray:
        return np.bincount(self.guesses.classes, weights, self.n_classes)


def _chance_of_being_right(
    confidence: np.ndarray, audited: np.ndarray, is_right: np.ndarray
) -> np.ndarray:
    """A straight line over the rank of the confidence."""
    ranks = pd.Series(confidence).rank(pct=True).to_numpy()
    ranks = ranks - ranks[audited].mean()
    # One row more at the usual distance keeps the line flat while there are few.
    slope = ranks[audited] @ is_right / (ranks[audited] @ ranks[audited] + 1 / 12)
    return (is_right.mean() + slope * ranks).clip(0, 1)
