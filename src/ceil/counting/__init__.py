"""One set of clusters, counted by segment and over time."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Segments:
    column: str
    #: Each row's index into `values`. Every row has one: empty cells are the value "(blank)".
    codes: np.ndarray
    values: list[str]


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


@dataclass(frozen=True)
class Counts:
    """What `--by` and `--date` add to the rows. The tables are `breakdown.csv` and `trends.csv`."""

    segments: tuple[Segments, ...] = ()
    periods: Periods | None = None
    breakdown: pd.DataFrame | None = None
    trends: pd.DataFrame | None = None
