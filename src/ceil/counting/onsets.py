"""When a change began. The tests look at five cuts in time, which may all miss that day."""

import numpy as np
from scipy.special import xlogy

#: A day whose log-likelihood is this far under the best is outside a change point's 95% set.
_RULED_OUT = 3.7


def onset(days: np.ndarray, is_own: np.ndarray, cuts: np.ndarray, tested: int) -> np.datetime64:
    """The `tested` one of the `cuts`, unless a day between its neighbours fits clearly better.

    `days` has each row's, and `is_own` whether it is in the cluster.
    """
    distinct, index = np.unique_inverse(days)
    own, every = (np.bincount(index, weights) for weights in (is_own, None))
    before, n_before = own.cumsum()[:-1], every.cumsum()[:-1]
    after, n_after = own.sum() - before, every.sum() - n_before
    fit = _likelihood(before, n_before) + _likelihood(after, n_after)
    starts, rises = distinct[1:], after / n_after > before / n_before
    if (place := np.searchsorted(starts, cuts[tested])) == len(starts):
        return cuts[tested]
    between = np.isin(np.searchsorted(cuts, starts), [tested, tested + 1])
    best = np.where(between & (rises == rises[place]), fit, -np.inf).argmax()
    return starts[best] if fit[best] > fit[place] + _RULED_OUT else cuts[tested]


def _likelihood(count: np.ndarray, total: np.ndarray) -> np.ndarray:
    return xlogy(count, count / total) + xlogy(total - count, 1 - count / total)
