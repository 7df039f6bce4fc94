"""Whether a cluster's share differs between two sets of rows."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import gammaln, ndtri

#: The chance of any false finding: in all segments together, and again in all trends.
LEVEL = 0.05
#: With enough rows, any difference is significant. A finding has at least this odds ratio.
_LEAST_ODDS_RATIO = 1.25
#: Copies have made a difference if it is this many times as wide as without them, or if they
#: multiply one side's rows this many times as much as the other's.
_LEAST_WIDENING, _LEAST_SWELLING = 1.25, 2


@dataclass(frozen=True)
class Comparison:
    """2 × 2 tables, in arrays of one shape: `count` of `total` rows, against `other` of `rest`.

    With weights these are sums of them, and `scales` turn each side into its effective sample.
    """

    count: np.ndarray
    total: np.ndarray
    other: np.ndarray
    rest: np.ndarray
    scales: tuple[np.ndarray, np.ndarray] | None = None

    def with_design(self, squares: "Comparison") -> "Comparison":
        """`squares` has the same sums of the squared weights."""
        own = _scale(self.count, self.total, squares.count, squares.total)
        return replace(
            self, scales=(own, _scale(self.other, self.rest, squares.other, squares.rest))
        )

    @property
    def effective(self) -> "Comparison":
        if self.scales is None:
            return self
        own, other = self.scales
        return Comparison(own * self.count, own * self.total, other * self.other, other * self.rest)

    @property
    def sign(self) -> np.ndarray:
        return np.sign(self.count * self.rest - self.other * self.total).astype(np.int64)

    @property
    def change(self) -> np.ndarray:
        return share(self.count, self.total) - share(self.other, self.rest)

    @property
    def is_large(self) -> np.ndarray:
        odds = self.count * (self.rest - self.other), self.other * (self.total - self.count)
        return np.maximum(*odds) >= _LEAST_ODDS_RATIO * np.minimum(*odds)

    def p_values(self, weight: np.ndarray) -> np.ndarray:
        """Fisher's exact test, corrected for a test of this `weight`: twice the smaller mid-p.

        A tail that held all of the table seen would keep far under the level, and miss more.
        """
        if self.scales is not None:
            own = self.effective
            whole = (
                np.rint(n).astype(np.int64) for n in (own.count, own.total, own.other, own.rest)
            )
            return Comparison(*whole).p_values_along(self, weight)
        rows, in_cluster = self.total + self.rest, self.count + self.other
        # A lower tail is the upper tail of the other rows' count.
        count = np.where(self.sign > 0, self.count, self.other)
        total = np.where(self.sign > 0, self.total, self.rest)
        seen, beyond = _hypergeometric(count, rows, in_cluster, total), np.ones(count.shape)
        # For most tables, the term seen is enough to reach 1.
        for at in map(tuple, np.argwhere((self.sign != 0) & (seen < weight))):
            # Ten standard deviations on, no term counts.
            last = min(in_cluster[at], total[at], count[at] + 10 * int(count[at] ** 0.5) + 20)
            larger = np.arange(count[at], last) + 1
            beyond[at] = _hypergeometric(larger, rows[at], in_cluster[at], total[at]).sum()
        return np.minimum((2 * beyond + seen) / weight, 1)

    def p_values_along(self, other: "Comparison", weight: np.ndarray) -> np.ndarray:
        """The same where these tables point the way that the `other` ones do, and else 1."""
        return np.where(self.sign == other.sign, self.p_values(weight), 1)

    def interval(self, level: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Newcombe's, for the first share less the second. It misses with a chance of `level`."""
        z, own = ndtri(1 - level / 2), self.effective
        below, above = wilson_margins(own.count, own.total, z)
        other_below, other_above = wilson_margins(own.other, own.rest, z)
        change = self.change
        return change - np.hypot(below, other_above), change + np.hypot(above, other_below)


@dataclass(frozen=True)
class Findings:
    """Copies are no independent evidence, but to thin them out can itself make a difference. So a
    finding must hold both in every row and with each flood counted once."""

    #: Corrected, and the larger of the two.
    p_values: np.ndarray
    found: np.ndarray
    #: What would be a finding but for floods of copies.
    needs_copies: np.ndarray
    #: Those of them where the copies widen the difference, and do not merely repeat it.
    made_by_copies: np.ndarray

    @classmethod
    def of(
        cls, plain: np.ndarray, every: Comparison, once: Comparison, weight: np.ndarray
    ) -> "Findings":
        """`plain` has the p-values of `every` row."""
        p_values = np.maximum(plain, once.p_values_along(every, weight))
        apparent = (plain <= LEVEL) & every.is_large
        found = apparent & (p_values <= LEVEL) & once.is_large
        widened = np.abs(every.change) >= _LEAST_WIDENING * every.sign * np.nan_to_num(once.change)
        # A side that is little but a flood has the same shares, however often that is counted.
        swelling = every.total * once.rest, every.rest * once.total
        lopsided = np.maximum(*swelling) >= _LEAST_SWELLING * np.minimum(*swelling)
        return cls(p_values, found, apparent & ~found, apparent & ~found & (widened | lopsided))


def share(count: np.ndarray, total: np.ndarray) -> np.ndarray:
    return count / np.where(total > 0, total, np.nan)


def _scale(
    count: np.ndarray, total: np.ndarray, squares: np.ndarray, all_squares: np.ndarray
) -> np.ndarray:
    """Kish's, or less for a cluster whose own rows are heavy, as its share is then less sure."""
    seen, usual = share(count, total), share(all_squares, total)
    own = (1 - seen) * share(squares, count) + seen * share(all_squares - squares, total - count)
    return np.nan_to_num(share(np.ones(count.shape), np.fmax(usual, own)))


def _hypergeometric(
    count: np.ndarray, rows: np.ndarray, marked: np.ndarray, drawn: np.ndarray
) -> np.ndarray:
    """As `scipy.stats.hypergeom.pmf`, whose import alone would double `ceil apply`'s time."""

    def ways(n: np.ndarray, k: np.ndarray) -> np.ndarray:
        return gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1)

    return np.exp(ways(marked, count) + ways(rows - marked, drawn - count) - ways(rows, drawn))


def wilson_margins(
    count: np.ndarray, total: np.ndarray, z: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    seen, centre = share(count, total), (count + z**2 / 2) / (total + z**2)
    half = z * np.sqrt(count * (1 - seen).clip(0) + z**2 / 4) / (total + z**2)
    return seen - centre + half, centre + half - seen
