"""The shares, changes and differences that a command prints."""

from typing import Any

import pandas as pd

from ceil.cli.counts import BREAKDOWN, DIFFERENCES, SHARES, TRENDS
from ceil.cli.terminal import plural, printable
from ceil.counting import Audit, Counts

_LISTED, _LARGEST = 5, 10


def print_findings(counts: Counts) -> None:
    """The largest changes and differences that the tests bear out."""
    if counts.audited:
        _print_audit(counts.audited)
    elif counts.weights and counts.summary is not None:
        rows = _largest_first(counts.summary, "share").itertuples()
        lines = [f"{_title(row)}: {row.share:.1%}" for row in rows]
        heading = f"Shares, weighted by {printable(counts.weights.column)}"
        _print_list(heading, lines, "the report", _LARGEST)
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
                + (f" as counted; the audit: {row.audit}" if counts.audited else "")
                for row in _largest_first(found, "difference").itertuples()
            ]
            _print_list(f"By {printable(column)}", lines, BREAKDOWN)
            if not lines:
                print(f"No cluster's share clearly differs by {printable(column)}.\n")
        told = breakdown["cluster"][breakdown["verdict"] != "usual"]
        _print_floods(breakdown[~breakdown["cluster"].isin(told)], BREAKDOWN)


def _print_audit(audit: Audit) -> None:
    overall = _largest_first(audit.shares[audit.shares["column"] == ""], "share")
    lines = [
        f"{row.share:4.0%}  {f'{row.low:.0%} to {row.high:.0%}':11}  counted {row.counted:3.0%}  "
        + printable(row.name)
        for row in overall.itertuples()
    ]
    heading = f"Shares after an audit of {plural(audit.n_rows, 'row')}, with 95% intervals"
    _print_list(heading, lines, SHARES, _LARGEST)
    clear = _largest_first(audit.differences[audit.differences["clear"].astype(bool)], "difference")
    lines = [
        printable(
            f"{row.name}: {100 * row.difference:+.0f} points ({100 * row.low:+.0f} to "
            f"{100 * row.high:+.0f}) in {row.value} against {row.other}"
        )
        for row in clear.itertuples()
    ]
    heading = "Differences that the audit shows, with intervals that all hold together at 95%"
    _print_list(heading, lines, DIFFERENCES)
    right = f"ceil agrees with the audit's label on {audit.share_right:.0%} of the rows."
    print(right, *map(printable, audit.remarks), sep="\n", end="\n\n")


def _largest_first(table: pd.DataFrame, column: str) -> pd.DataFrame:
    return table.sort_values(column, key=abs, ascending=False, kind="stable")


def _title(row: Any) -> str:
    group = f"{row.group or '(no group)'}: " if hasattr(row, "group") else ""
    return printable(f"{row.cluster:7}  {group}{row.name}")


def _print_list(heading: str, lines: list[str], file: str, most: int = _LISTED) -> None:
    if lines:
        more = [f"and {len(lines) - most:,} more in {file}"] * (len(lines) > most)
        print(f"{heading}:", *lines[:most], *more, sep="\n  ", end="\n\n")


def _print_floods(table: pd.DataFrame, file: str) -> None:
    if count := table["cluster"][table["copies"]].nunique():
        print(
            f"Left out: {plural(count, 'cluster')} whose difference is clear only if every copy "
            f"of a text counts as evidence. See the column `copies` in {file}.\n"
        )
