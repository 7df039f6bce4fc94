"""One set of clusters, counted by segment and over time, and corrected by an audit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from ceil.base.errors import CeilError
from ceil.codebook.model import Model
from ceil.counting.audit import Audit
from ceil.counting.columns import Periods, Segments, Weights
from ceil.counting.tables import Tally, assignment_table, uncounted
from ceil.io.arguments import one_a_row
from ceil.io.cells import free_name

__all__ = [
    "SOURCE",
    "Audit",
    "Counts",
    "Periods",
    "Segments",
    "Tally",
    "Weights",
    "assignment_table",
    "check_scales",
    "given_periods",
    "given_segments",
    "given_weights",
    "uncounted",
    "with_waves",
]


#: The column that names each row's file after an update.
SOURCE = "source"
_MOST_UNEVEN = 20


@dataclass(frozen=True)
class Counts:
    """The columns that rows are counted by, and the tables that come of them and of an audit."""

    segments: tuple[Segments, ...] = ()
    periods: Periods | None = None
    weights: Weights | None = None
    summary: pd.DataFrame | None = None
    breakdown: pd.DataFrame | None = None
    trends: pd.DataFrame | None = None
    audited: Audit | None = None

    @classmethod
    def of(
        cls,
        tally: Tally,
        segments: Sequence[Segments],
        periods: Periods | None,
        weights: Weights | None = None,
    ) -> "Counts":
        tally, model, audited = tally.weighted(weights), tally.model, None
        if tally.is_fitted:
            check_scales(model, weights)
            segments = with_waves(model, segments)
            audited = Audit.of(model, segments, tally.weights)
        breakdown = tally.breakdown(segments) if segments else None
        if breakdown is not None and audited:
            breakdown["audit"] = audited.verdicts(breakdown)
        trends = tally.trends(periods) if periods else None
        return cls(tuple(segments), periods, weights, tally.summary(), breakdown, trends, audited)


def with_waves(model: Model, segments: Sequence[Segments]) -> list[Segments]:
    """After an update, the waves are one more column."""
    if model.sources is None:
        return list(segments)
    codebook, column = model.codebook, free_name(SOURCE, {own.column for own in segments})
    names = [own.name for own in codebook.waves]
    return [*segments, Segments(column, codebook.wave_of_rows, names)]


def check_scales(model: Model, weights: Weights | None) -> None:
    """Weights that sum to a population would drown those of a wave that sum to its rows."""
    if weights is None or model.sources is None:
        return
    means = pd.Series(weights.values).where(weights.values > 0).groupby(model.sources).mean()
    if means.max() > _MOST_UNEVEN * means.min():
        raise CeilError(
            f"The weights in {weights.column!r} are {means.max() / means.min():,.0f} times as "
            f"large in {means.idxmax()} as in {means.idxmin()}, which would hardly count. Put "
            "both on one scale."
        )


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


def given_weights(weights: Any, n_rows: int) -> Weights | None:
    if weights is None:
        return None
    column = str(getattr(weights, "name", None) or "weights")
    return Weights.of(one_a_row(weights, "weights", n_rows), column)
