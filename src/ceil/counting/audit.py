"""What an audit says: corrected shares, their differences, and how right each cluster is."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import ndtri

from ceil.codebook.audit import NO_ANSWER, audited_classes, guesses
from ceil.codebook.model import Model
from ceil.codebook.state import Codebook, Guessed
from ceil.counting.columns import Segments
from ceil.counting.correction import Correction, Estimate, Guesses
from ceil.counting.remarks import HARMLESS_SKIPS, remarks, skipped_share
from ceil.counting.shares import LEVEL, share

_Z = ndtri(1 - LEVEL / 2)
#: Of a column's values, so many are compared in pairs: those with the most audited rows.
_MOST_COMPARED = 12
_DIFFERENCES = ["column", "value", "other", "cluster", "name", "difference", "low", "high", "clear"]


@dataclass(frozen=True)
class _Part:
    """All rows, or those with one value of a column."""

    column: str
    value: str
    inside: np.ndarray


class Audit:
    """The tables of an audit that has some labels. Each is worked out when it is first read."""

    def __init__(
        self, codebook: Codebook, segments: Sequence[Segments], weights: np.ndarray | None
    ) -> None:
        self._codebook, self._segments = codebook, segments
        self._rows = np.flatnonzero(codebook.seen.rows >= 0)
        rows, self._truth, self.other_labels = audited_classes(codebook)
        self._audited, self.n_rows = np.searchsorted(self._rows, rows), len(rows)
        self._weights = np.ones(len(self._rows)) if weights is None else weights[self._rows]

    @classmethod
    def of(
        cls, model: Model, segments: Sequence[Segments], weights: np.ndarray | None
    ) -> "Audit | None":
        is_begun = model.column is None and any(own.label for own in model.codebook.audit)
        return cls(model.codebook, segments, weights) if is_begun else None

    @cached_property
    def shares(self) -> pd.DataFrame:
        return self._table("cluster", self._names, self._as_they_are, self._correction)

    @cached_property
    def theme_shares(self) -> pd.DataFrame:
        """A label that names no cluster is a theme of its own."""
        codebook, n_others = self._codebook, len(self.other_labels)
        themes, places = np.unique_inverse([codebook.clusters[n].theme for n in codebook.live])
        names = [(int(n), codebook.theme_names[n]) for n in themes]
        names += [(-1, name) for name in self.other_labels]
        classes = np.append(places, len(themes) + np.arange(n_others + 1))
        return self._table("theme", names, classes, self._corrected(classes))

    @cached_property
    def differences(self) -> pd.DataFrame:
        """All the intervals hold together with a chance of 95%, so that few findings are false."""
        tables = []
        for segments in self._segments:
            parts = [(own, self._correction.estimate(own.inside)) for own in self._parts(segments)]
            least = sorted(own.n_audited for _, own in parts)[-_MOST_COMPARED:][0]
            parts = [own for own in parts if own[1].n_audited >= least][:_MOST_COMPARED]
            z = self._joint_z(len(parts))
            for (one, first), (other, second) in combinations(parts, 2):
                change, low, high = self._difference(first, second, (one.inside, other.inside), z)
                named = one.column, one.value, other.value, *zip(*self._names, strict=True)
                cells = *named, change, low, high, (low > 0) | (high < 0)
                tables.append(pd.DataFrame(dict(zip(_DIFFERENCES, cells, strict=True))))
        return (
            pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=_DIFFERENCES)
        )

    @cached_property
    def quality(self) -> pd.DataFrame:
        """`mistaken_for` is the cluster that most of its missed rows are in."""
        correction, live = self._correction, self._codebook.live
        guessed, n_live = self._as_they_are[self._unaided[self._audited]], len(live)
        # Guessed × true.
        table = np.zeros((correction.n_classes, correction.n_classes))
        np.add.at(table, guessed, correction.truth * correction.weights[:, None])
        right, errors = table.diagonal()[:n_live], (table - np.diag(table.diagonal()))[:, :n_live]
        names = np.array([*(name for _, name in self._names), NO_ANSWER], object)
        involved = correction.truth | np.equal.outer(guessed, np.arange(len(table)))
        return pd.DataFrame(
            {
                "cluster": live,
                "precision": share(right, table.sum(axis=1)[:n_live]),
                "recall": share(right, table.sum(axis=0)[:n_live]),
                "mistaken_for": np.where(errors.any(axis=0), names[errors.argmax(axis=0)], ""),
                "audited": involved.sum(axis=0)[:n_live],
            }
        )

    @cached_property
    def remarks(self) -> list[str]:
        return remarks(self._codebook, self.other_labels)

    @cached_property
    def share_right(self) -> float:
        """Of the rows that the audit speaks for."""
        own = self._correction
        is_right = own.truth[np.arange(self.n_rows), self._unaided[self._audited]]
        return float(share(own.weights @ is_right, own.weights.sum()))

    def verdicts(self, breakdown: pd.DataFrame) -> pd.Series:
        """Whether the audit bears out each verdict on a value against the other values."""
        found, told = pd.Series("", breakdown.index), breakdown[breakdown["verdict"] != "usual"]
        parts = {(p.column, p.value): p for own in self._segments for p in self._parts(own)}
        for key, cells in told.groupby(["column", "value"]):
            sides = parts[key].inside, ~parts[key].inside
            first, second = map(self._correction.estimate, sides)
            places = np.searchsorted(self._codebook.live, cells["cluster"])
            z = self._joint_z(min(sum(column == key[0] for column, _ in parts), _MOST_COMPARED))
            _, low, high = (own[places] for own in self._difference(first, second, sides, z))
            counted = np.subtract(*(self._counted(own, self._as_they_are) for own in sides))[places]
            is_high = cells["verdict"].str.startswith("high").to_numpy()
            least, most = np.where(is_high, [low, high], [-high, -low])
            words = "borne out", "not borne out"
            found[cells.index] = np.select([least > 0, most < abs(counted)], words, "too few rows")
        return found

    def _joint_z(self, n_values: int) -> float:
        """Bonferroni's, over the columns, the classes and the pairs of one column's values."""
        n_pairs = max(n_values * (n_values - 1) // 2, 1)
        return ndtri(1 - LEVEL / (2 * len(self._segments) * n_pairs * len(self._names)))

    @cached_property
    def _names(self) -> list[tuple[int, str]]:
        codebook = self._codebook
        named = [(int(number), codebook.names[number]) for number in codebook.live]
        return named + [(-1, name) for name in self.other_labels]

    @property
    def _as_they_are(self) -> np.ndarray:
        return np.arange(len(self._names) + 1)

    @cached_property
    def _correction(self) -> Correction:
        return self._corrected(self._as_they_are)

    def _corrected(self, classes: np.ndarray) -> Correction:
        """With each class counted under its entry of `classes`. The last is no answer."""
        guessed, waves = self._guessed, self._codebook.wave_of_rows[self._rows]
        is_known = guessed.is_taught[self._rows]
        own = Guesses(
            classes[self._guessed_places],
            np.nan_to_num(guessed.confidence[self._rows], nan=1),
            self._weights,
            2 * waves + is_known,
            is_known,
            max(skipped_share(self._codebook) - HARMLESS_SKIPS, 0),
        )
        return Correction(own, self._audited, classes[self._truth], classes[-1] + 1)

    @cached_property
    def _guessed(self) -> Guessed:
        return guesses(self._codebook)

    @cached_property
    def _guessed_places(self) -> np.ndarray:
        """Each cluster of that time stands for the one that most of its rows are in now."""
        then = np.unique_inverse(self._guessed.labels[self._rows]).inverse_indices
        counts = np.zeros((then.max() + 1, len(self._codebook.live) + 1))
        np.add.at(counts, (then, self._unaided + 1), 1)
        return counts.argmax(axis=1)[then] - 1

    @cached_property
    def _unaided(self) -> np.ndarray:
        return self._places(self._codebook.unaided.labels[self._codebook.seen.rows[self._rows]])

    def _places(self, labels: np.ndarray) -> np.ndarray:
        """An audited row that was recoded may have emptied the cluster that ceil gave it."""
        live = self._codebook.live
        return np.where(np.isin(labels, live), np.searchsorted(live, labels), -1)

    @cached_property
    def _shown(self) -> np.ndarray:
        return self._places(self._codebook.placement.labels[self._codebook.seen.rows[self._rows]])

    def _counted(self, inside: np.ndarray, classes: np.ndarray) -> np.ndarray:
        sums = np.bincount(classes[self._shown], self._weights * inside, classes[-1] + 1)[:-1]
        return share(sums, sums.sum())

    def _parts(self, segments: Segments) -> Iterator[_Part]:
        places, values = segments.pairs(self._rows)
        for number, value in enumerate(segments.values):
            inside = np.zeros(len(self._rows), bool)
            inside[places[values == number]] = True
            if self._weights[inside].any():
                yield _Part(segments.column, value, inside)

    def _table(
        self, level: str, names: list[tuple[int, str]], classes: np.ndarray, correction: Correction
    ) -> pd.DataFrame:
        everyone, tables = _Part("", "", np.ones(len(self._rows), bool)), []
        for part in (everyone, *(p for own in self._segments for p in self._parts(own))):
            found = correction.estimate(part.inside)
            if correction is not self._correction:  # A theme's share is the sum of its clusters'.
                shares = self._correction.estimate(part.inside).share
                found = replace(found, share=np.bincount(classes[:-1], shares))
            low, high = found.interval(_Z)
            table = pd.DataFrame(names, columns=[level, "name"]).assign(
                counted=self._counted(part.inside, classes), share=found.share, low=low, high=high
            )
            table.insert(0, "column", part.column)
            table.insert(1, "value", part.value)
            tables.append(table.assign(audited=found.n_audited))
        return pd.concat(tables, ignore_index=True)

    def _difference(
        self, first: Estimate, second: Estimate, sides: Sequence[np.ndarray], z: float
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The first share less the second, with Newcombe's interval.

        It also allows for what chance alone would put between two sets of rows of these sizes.
        """
        (low, high), (other_low, other_high) = first.interval(z), second.interval(z)
        one, other, chance = first.share, second.share, 0.0
        for own, inside in zip((one, other), sides, strict=True):
            weights = self._weights[inside]
            chance += z**2 * own * (1 - own) * share(weights @ weights, weights.sum() ** 2)
        below = np.sqrt((one - low) ** 2 + (other_high - other) ** 2 + chance)
        above = np.sqrt((high - one) ** 2 + (other - other_low) ** 2 + chance)
        return one - other, (one - other - below).clip(-1), (one - other + above).clip(max=1)
