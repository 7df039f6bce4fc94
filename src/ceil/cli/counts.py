"""`--by`, `--date` and `--weight`: their columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ceil.base.errors import CeilError
from ceil.cli.run import Run
from ceil.cli.terminal import plural, say
from ceil.counting import SOURCE, Counts, Periods, Segments, Weights
from ceil.io.columns import column_cells, find_column
from ceil.io.tables import UserTable

BREAKDOWN, TRENDS = "breakdown.csv", "trends.csv"
SHARES, THEME_SHARES, DIFFERENCES = "shares.csv", "theme_shares.csv", "differences.csv"
_MOST_COLUMNS = 20


@dataclass(frozen=True)
class CountBy:
    by: Sequence[str] = ()
    date: str | None = None
    date_format: str | None = None
    weight: str | None = None

    def or_as_in(self, run: Run) -> "CountBy":
        """With the run's columns where the command names none. An empty name turns them off."""
        by = list(filter(None, self.by or run.by))
        if run.added and SOURCE not in run.columns:  # The waves are counted anyway.
            by = [name for name in by if name != SOURCE]
        weight = run.weight if self.weight is None else self.weight or None
        if self.date is None:
            return CountBy(by, run.date, self.date_format or run.date_format, weight)
        return CountBy(by, self.date or None, self.date_format, weight)

    @property
    def columns(self) -> list[str]:
        return list(filter(None, [*self.by, self.date, self.weight]))

    @property
    def files(self) -> list[str]:
        return [BREAKDOWN] * any(self.by) + [TRENDS] * bool(self.date)

    def read(self, source: UserTable) -> Counts:
        """The columns alone. Read them before the work, so that a bad one is refused at once."""
        if self.date_format and not self.date:
            raise CeilError("--date-format needs a column of dates. Name it with --date.")
        names = dict.fromkeys(find_column(source, name) for name in self.by if name)
        if len(names) > _MOST_COLUMNS:
            raise CeilError(
                f"--by names {len(names):,} columns, past the limit of {_MOST_COLUMNS}. Choose "
                "fewer; `ceil apply --by` counts a finished run by others."
            )
        segments = tuple(Segments.of(column_cells(source, name), name) for name in names)
        for own in segments:
            if own.combinations:
                say(
                    f"Cells of {own.column!r} hold several of {len(own.values):,} values. A row "
                    "counts under each of its own."
                )
            # As ceil and pandas save a repeated name. But Q1_2 may as well be another question.
            second = {f"{own.column}_2", f"{own.column}.1"} - set(source.repeats(own.column))
            for other in sorted(second & set(source.table.column_names) - set(source.questions)):
                say(f"{other!r} is not counted with {own.column!r}. Name both alike for that.")
        weights = None
        if self.weight:
            name = find_column(source, self.weight)
            weights = Weights.of(column_cells(source, name), name, first_number=1)
        if not self.date:
            return Counts(segments, None, weights)
        name = find_column(source, self.date)
        periods = Periods.of(column_cells(source, name), name, self.date_format)
        undated = int((periods.codes < 0).sum())
        say(
            f"The dates in {name!r} run from {np.nanmin(periods.days)} to "
            f"{np.nanmax(periods.days)}, and are counted by {periods.unit}."
            + f" Without a date: {plural(undated, 'row')}."
            * bool(undated)
        )
        return Counts(segments, periods, weights)


def noted(counts: Counts) -> dict[str, Any]:
    """What `run.json` keeps for later commands."""
    periods = counts.periods
    return {
        "by": [own.column for own in counts.segments],
        "date": periods and periods.column,
        "date_format": periods and periods.date_format,
        "weight": counts.weights and counts.weights.column,
    }
