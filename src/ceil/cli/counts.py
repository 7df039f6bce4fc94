"""`--by` and `--date`: their columns, and the findings that a command prints."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ceil.base.errors import CeilError
from ceil.cli.run import Run
from ceil.cli.terminal import plural, printable, say
from ceil.counting import Counts, Periods, Segments
from ceil.io.columns import column_cells, find_column
from ceil.io.tables import UserTable

BREAKDOWN, TRENDS = "breakdown.csv", "trends.csv"
_LISTED = 5
_MOST_COLUMNS = 20


@dataclass(frozen=True)
class CountBy:
    by: Sequence[str] = ()
    date: str | None = None
    date_format: str | None = None

    def or_as_in(self, run: Run) -> "CountBy":
        """With the run's columns where the command names none. An empty name turns them off."""
        by = list(filter(None, self.by or run.by))
        if self.date is None:
            return CountBy(by, run.date, self.date_format or run.date_format)
        return CountBy(by, self.date or None, self.date_format)

    @property
    def columns(self) -> list[str]:
        return list(filter(None, [*self.by, self.date]))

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
        if not self.date:
            return Counts(segments)
        name = find_column(source, self.date)
        periods = Periods.of(column_cells(source, name), name, self.date_format)
        undated = int((periods.codes < 0).sum())
        say(
            f"The dates in {name!r} run from {np.nanmin(periods.days)} to "
            f"{np.nanmax(periods.days)}, and are counted by {periods.unit}."
            + f" Without a date: {plural(undated, 'row')}."
            * bool(undated)
        )
        return Counts(segments, periods)


def noted(counts: Counts) -> dict[str, Any]:
    """What `run.json` keeps for later commands."""
    periods = counts.periods
    return {
        "by": [own.column for own in counts.segments],
        "date": periods and periods.column,
        "date_format": periods and periods.date_format,
    }


def print_findings(counts: Counts) -> None:
    """The largest changes and differences that the tests bear out."""
    if (trends := counts.trends) is not None:
        for trend in ("rising", "rose through copies", "falling", "fell through copies"):
            rows = _largest_first(trends[trends["trend"] == trend], "change")
            lines = [
                f"{_title(row)}: {row.share_before:.1%} before {row.since}, "
                f"{row.share_after:.1%} since"
                for row in rows.itertuples()
            ]
            _print_list(f"{trend.capitalize()}, as a share of the texts", lines, TRENDS)
        if (trends["since"] == "").all():
            print("There are no trends to tell, as the texts are all of one day.\n")
        elif (trends["trend"] == "steady").all():
            print("No cluster is clearly rising or falling.\n")
        _print_floods(trends[trends["trend"] == "steady"], TRENDS)
    if (breakdown := counts.breakdown) is not None:
        for column, cells in breakdown.groupby("column", sort=False):
            found = cells[cells["verdict"] != "usual"]
            # What is high in one value is low in the others, which is no more news.
            high = found["verdict"].str.startswith("high")
            found = found[high | ~found["cluster"].isin(found["cluster"][high])]
            lines = [
                f"{_title(row)}: {row.verdict} in {printable(row.value)}, {row.share:.1%} against "
                f"{row.overall_share:.1%} overall"
                for row in _largest_first(found, "difference").itertuples()
            ]
            _print_list(f"By {printable(column)}", lines, BREAKDOWN)
            if not lines:
                print(f"No cluster's share clearly differs by {printable(column)}.\n")
        told = breakdown["cluster"][breakdown["verdict"] != "usual"]
        _print_floods(breakdown[~breakdown["cluster"].isin(told)], BREAKDOWN)


def _largest_first(table: pd.DataFrame, column: str) -> pd.DataFrame:
    return table.sort_values(column, key=abs, ascending=False, kind="stable")


def _title(row: Any) -> str:
    group = f"{row.group or '(no group)'}: " if hasattr(row, "group") else ""
    return printable(f"{row.cluster:7}  {group}{row.name}")


def _print_list(heading: str, lines: list[str], file: str) -> None:
    if lines:
        more = [f"and {len(lines) - _LISTED:,} more in {file}"] * (len(lines) > _LISTED)
        print(f"{heading}:", *lines[:_LISTED], *more, sep="\n  ", end="\n\n")


def _print_floods(table: pd.DataFrame, file: str) -> None:
    if count := table["cluster"][table["copies"]].nunique():
        print(
            f"Left out: {plural(count, 'cluster')} whose difference is clear only if every copy "
            f"of a text counts as evidence. See the column `copies` in {file}.\n"
        )
