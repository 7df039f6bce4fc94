"""Whether paired differences could be chance: Student's t, and Holm's correction."""

from typing import NamedTuple

import numpy as np
from scipy.stats import t as student

#: Differences, in points, that lie closer than this part by rounding alone.
_ROUNDING = 1e-9


class PairedTest(NamedTuple):
    mean: float
    #: The ends of the mean's 95% interval.
    low: float = np.nan
    high: float = np.nan
    #: Two-sided, for a true mean of 0.
    p: float = np.nan


def paired_test(differences: np.ndarray) -> PairedTest:
    """One difference, or equal ones, show nothing of their spread, and so get only a mean."""
    mean, count = float(differences.mean()), len(differences)
    if not np.ptp(differences) > _ROUNDING:
        return PairedTest(mean)
    error = float(differences.std(ddof=1) / np.sqrt(count))
    reach = float(student.ppf(0.975, count - 1)) * error
    p = 2 * float(student.sf(abs(mean) / error, count - 1))
    return PairedTest(mean, mean - reach, mean + reach, p)


def holm(p_values: np.ndarray) -> np.ndarray:
    """Holm's adjusted p-values. A NaN stands for no test, and stays one."""
    order = np.argsort(p_values)[: np.count_nonzero(~np.isnan(p_values))]
    adjusted = np.full(len(p_values), np.nan)
    scaled = p_values[order] * np.arange(len(order), 0, -1)
    adjusted[order] = np.maximum.accumulate(scaled).clip(max=1)
    return adjusted
