"""One set of clusters, counted by segment and over time."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from ceil.base.errors import CeilError
from ceil.counting.columns import Periods, Segments
from ceil.counting.tables import Tally, assignment_table, uncounted
from ceil.io.arguments import one_a_row

__all__ = [
    "Counts",
    "Periods",
    "Segments",
    "Tally",
    "assignment_table",
    "given_periods",
    "given_segments",
    "uncounted",
]


@dataclass(frozen=True)
class Counts:
    """What `--by` and `--date` add to the rows. The tables are `breakdown.csv` and `trends.csv`."""

    segments: tuple[Segments, ...] = ()
    periods: Periods | None = None
    breakdown: pd.DataFrame | None = None
    trends: pd.DataFrame | None = None

    @classmethod
    def of(cls, tally: Tally, segments: Sequence[Segments], periods: Periods | None) -> "Counts":
        breakdown = tally.breakdown(segments) if segments else None
        return cls(tuple(segments), periods, breakdown, tally.trends(periods) if periods else None)


def given_segments(by: Any, n_rows: int) -> list[Segments]:
    """From one column, or a table or dict of several."""
    if not isinstance(by, pd.DataFrame | Mapping):
        by = {getattr(by, "name", None) or "segment": by}
    if columns := [Segments.of(one_a_row(own, "by", n_rows), str(key)) for key, own in by.items()]:
        return columns
    raise CeilError("by has no column. Give one value for each text.")


def given_periods(dates: Any, date_format: str | None, n_rows: int) -> Periods:
    column = str(getattr(dates, "name", None) or "dates")
    return Periods.of(one_a_row(dates, "dates", n_rows), column, date_format)
