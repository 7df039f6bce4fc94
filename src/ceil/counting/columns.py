"""Users' columns as the segments and the periods that rows are counted by."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from ceil.errors import CeilError, warn_of
from ceil.io.cells import as_text, whole_characters
from ceil.text.corpus import is_missing, tidy

BLANK = "(blank)"
#: Room for every country.
MOST_VALUES = 250
#: The longest spans, in days, that are counted by days and by weeks.
_DAYS, _WEEKS = 35, 210
_LISTED = 5
_WHOLE = re.compile(r"-?[0-9]+\.0")
_NUMBER = re.compile(r"-?[0-9]+([.,][0-9]+)?")


@dataclass(frozen=True)
class Segments:
    column: str
    #: Each row's index into `values`. Every row has one: empty cells are the value "(blank)".
    codes: np.ndarray
    values: list[str]

    @classmethod
    def of(cls, cells: Iterable[Any], column: str) -> "Segments":
        """Spellings that differ only in case or spaces are one value, under the commonest."""
        texts = list(map(_spelling, cells))
        usual: dict[str, str] = {}
        names, sizes = {}, Counter[str]()
        for text, size in sorted(Counter(texts).items(), key=lambda own: (-own[1], own[0])):
            key = unicodedata.normalize("NFKC", text).casefold()
            names[text] = usual.setdefault(key, text)
            sizes[names[text]] += size
        if len(sizes) > MOST_VALUES:
            raise CeilError(
                f"The column {column!r} has {len(sizes):,} different values, past the limit of "
                f"{MOST_VALUES} for counting by it. Choose a column of a few kinds, such as a "
                "channel. For dates, there is --date."
            )
        warn_of(
            f"Values of {column!r} that differ only in case are counted as one",
            [f"{text!r} as {name!r}" for text, name in names.items() if text != name],
            _LISTED,
        )
        values = sorted(sizes.keys() - {BLANK}, key=lambda name: (-sizes[name], name))
        if all(map(_NUMBER.fullmatch, values)):  # As ratings are.
            values.sort(key=lambda name: float(name.replace(",", ".")))
        values += [BLANK] * (BLANK in sizes)
        codes = {text: values.index(name) for text, name in names.items()}
        return cls(column, np.array([codes[text] for text in texts], np.int64), values)


@dataclass(frozen=True)
class Periods:
    column: str
    #: Each row's index into `labels`, or −1 where it has no date.
    codes: np.ndarray
    #: Without gaps: 2024-03-04 for a day and for the week from that Monday, 2024-03 for a month.
    labels: list[str]
    unit: Literal["day", "week", "month"]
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
        unit: Any = "day" if span <= _DAYS else "week" if span <= _WEEKS else "month"
        starts = np.unique(_start(np.arange(first, last + 1), unit))
        codes = np.where(np.isnat(days), -1, np.searchsorted(starts, _start(days, unit)))
        partial = bool(_start(last + 1, unit) == starts[-1])
        return cls(column, codes, starts.astype(str).tolist(), unit, days, partial, date_format)


def _start(days: Any, unit: str) -> Any:
    if unit == "week":
        return np.busday_offset(days, 0, "backward", weekmask="Mon")
    return days.astype("datetime64[M]") if unit == "month" else days


def _spelling(cell: Any) -> str:
    text = "" if is_missing(cell) else tidy(whole_characters(as_text(cell)))
    if _WHOLE.fullmatch(text):  # Gaps turn integers into floats.
        return text.removesuffix(".0")
    return " ".join(text.split()) or BLANK
