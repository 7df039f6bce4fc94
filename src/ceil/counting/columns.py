"""Users' columns as the segments, periods and weights that rows are counted by."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy import sparse

from ceil.base.errors import CeilError, quote, warn_of
from ceil.counting.ticks import NUMBER, ticks
from ceil.io.spellings import spelling, usual_spellings
from ceil.text.corpus import is_missing

BLANK = "(blank)"
#: Room for every country.
MOST_VALUES = 250
#: The longest spans, in days, that are counted by days and by weeks.
_DAYS, _WEEKS = 35, 210
_NO_WEIGHT = "", "na", "n/a", "nan", "null", "#null!", "."
_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}


@dataclass(frozen=True)
class Segments:
    column: str
    #: Each row's index into `values`, or into `combinations` where there are any. Every row has
    #: one: empty cells are the value "(blank)".
    codes: np.ndarray
    values: list[str]
    #: Where some row has several values: each set of them that occurs, as indices into `values`.
    combinations: list[tuple[int, ...]] | None = None

    @classmethod
    def of(cls, cells: Iterable[Any], column: str) -> "Segments":
        """Spellings that differ only in case or spaces are one value, under the commonest."""
        ticked = [own or (BLANK,) for own in ticks(cells)]
        names = usual_spellings((text for own in ticked for text in own), column)
        sets = {own: frozenset(names[text] for text in own) for own in set(ticked)}
        sizes = Counter(name for own in ticked for name in sets[own])
        if len(sizes) > MOST_VALUES:
            raise CeilError(
                f"The column {column!r} has {len(sizes):,} different values, past the limit of "
                f"{MOST_VALUES} for counting by it. Choose a column of a few kinds, such as a "
                "channel. For dates, there is --date."
            )
        values = sorted(sizes.keys() - {BLANK}, key=lambda name: (-sizes[name], name))
        if all(map(NUMBER.fullmatch, values)):  # As ratings are.
            values.sort(key=lambda name: float(name.replace(",", ".")))
        values += [BLANK] * (BLANK in sizes)
        indices = {own: tuple(sorted(map(values.index, found))) for own, found in sets.items()}
        combinations = sorted(set(indices.values()))
        numbers = {own: number for number, own in enumerate(combinations)}
        codes = np.array([numbers[indices[own]] for own in ticked], np.int64)
        several = any(len(own) > 1 for own in combinations)
        return cls(column, codes, values, combinations if several else None)

    def pairs(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For every value of each of these rows: the row's place among them, and the value."""
        return self._membership[self.codes[rows]].nonzero()

    @cached_property
    def _membership(self) -> sparse.csr_array:
        """Which values each code stands for (codes × values)."""
        sets = self.combinations or [(value,) for value in range(len(self.values))]
        values, starts = [value for own in sets for value in own], np.cumsum([0, *map(len, sets)])
        shape = len(sets), len(self.values)
        return sparse.csr_array((np.ones(len(values), bool), values, starts), shape)


@dataclass(frozen=True)
class Periods:
    column: str
    #: Each row's index into `labels`, or −1 where it has no date.
    codes: np.ndarray
    #: Without gaps: 2024-03-04 for a day or the week from that Monday; else a month, 2024-03.
    labels: list[str]
    unit: Literal["day", "week", "month", "quarter", "year"]
    #: Each row's day, or NaT.
    days: np.ndarray
    #: Whether the dates end before the last period does.
    partial: bool
    #: As given or as found, where the cells need one.
    date_format: str | None = None

    @classmethod
    def of(cls, cells: Iterable[Any], column: str, date_format: str | None = None) -> "Periods":
        from ceil.io.dates import read_days

        days, date_format = read_days(list(cells), column, date_format)
        first, last = np.nanmin(days), np.nanmax(days)
        span = (last - first).astype(int) + 1
        units: list[Any] = ["day", "week", *_MONTHS_IN][int(span > _DAYS) + int(span > _WEEKS) :]
        # Dates that name whole weeks, months or quarters are counted no finer.
        distinct = np.unique(days[~np.isnat(days)])
        named = [own for own in units if (_start(distinct, own) == distinct).all() and span > 1]
        unit = named[-1] if named else units[0]
        starts = np.unique(_start(np.arange(first, last + 1), unit))
        codes = np.where(np.isnat(days), -1, np.searchsorted(starts, _start(days, unit)))
        partial = not named and bool(_start(last + 1, unit) == starts[-1])
        return cls(column, codes, starts.astype(str).tolist(), unit, days, partial, date_format)


@dataclass(frozen=True)
class Weights:
    column: str
    #: For each row, with a mean of 1.
    values: np.ndarray

    @classmethod
    def of(cls, cells: Iterable[Any], column: str, first_number: int = 0) -> "Weights":
        """A decimal comma is read as a point. A row with no weight counts in no share."""
        texts = pd.Series(["" if is_missing(own) else spelling(own) for own in cells], dtype=str)
        values = pd.to_numeric(texts.str.replace(",", "."), errors="coerce").to_numpy(float)
        is_blank = texts.str.casefold().isin(_NO_WEIGHT).to_numpy()
        # Beside 950.5, a spreadsheet's 1,250 is no 1.25.
        is_mixed = texts.str.contains(",") & texts.str.contains(".", regex=False).any()
        is_mixed |= texts.str.contains(",") & _may_be_thousands(texts, values)
        if (
            is_bad := ~is_blank & (~np.isfinite(values) | (values < 0) | is_mixed.to_numpy())
        ).any():
            row = int(is_bad.argmax())
            raise CeilError(
                f"The column {column!r} has {quote(texts[row])} in row {row + first_number}. A "
                "weight is a plain number, 0 or more, with no thousands separator."
            )
        if not (values := np.where(is_blank, 0, values)).any():
            raise CeilError(f"The column {column!r} has no weight above 0.")
        blank = [f"row {row + first_number}" for row in np.flatnonzero(is_blank)]
        warn_of(f"Rows with no weight in {column!r} count in no share", blank, 5)
        values = values / values.max()
        if len(values) >= 100 and (part := 1 / values.sum()) > 0.2:
            heaviest = f"row {values.argmax() + first_number}, with {part:.0%}"
            warn_of(f"One row has much of all the weight in {column!r}. Check it", [heaviest])
        return cls(column, values / values.mean())


def _may_be_thousands(texts: pd.Series, values: np.ndarray) -> bool:
    """As 1,250 is beside 950."""
    has_comma = texts.str.contains(",").to_numpy()
    is_grouped = texts[has_comma].str.fullmatch(r"[1-9][0-9]{0,2},[0-9]{3}").all()
    return bool(is_grouped and (values[~has_comma] >= 100).any())


def _start(days: Any, unit: str) -> Any:
    if unit == "week":
        return np.busday_offset(days, 0, "backward", weekmask="Mon")
    if unit in _MONTHS_IN:
        return days.astype(f"datetime64[{_MONTHS_IN[unit]}M]").astype("datetime64[M]")
    return days
