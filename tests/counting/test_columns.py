import numpy as np
import pandas as pd
import pytest

from ceil import CeilError, CeilWarning
from ceil.counting import Periods, Segments


def test_spellings_of_a_value_are_one_and_blanks_come_last():
    with pytest.warns(CeilWarning, match="'LIVE CHAT' as 'Live chat'"):
        found = Segments.of([None, " ", np.nan, "Live chat", "Live  chat ", "LIVE CHAT", "a"], "by")
    assert found.values == ["Live chat", "a", "(blank)"]
    assert found.codes.tolist() == [2, 2, 2, 0, 0, 0, 1]


def test_numbers_are_in_their_own_order():
    assert Segments.of([10.0, "10.0", 10, "2", -1.0, 1], "by").values == ["-1", "1", "2", "10"]


def test_a_column_of_ids_is_refused():
    assert len(Segments.of(range(250), "id").values) == 250
    with pytest.raises(CeilError, match="'id' has 251 different values, past the limit of 250"):
        Segments.of(range(251), "id")


@pytest.mark.parametrize(
    ("n_days", "unit", "frequency", "partial"),
    [(35, "day", "D", False), (36, "week", "W", True), (40, "week", "W", False),
     (210, "week", "W", True), (211, "month", "M", True), (232, "month", "M", False)],
)  # fmt: skip
def test_periods_follow_the_span_and_equal_those_of_pandas(n_days, unit, frequency, partial):
    days = pd.date_range("2023-12-13", periods=n_days)[[0, 4, 5, -1]]
    found = Periods.of([*days, None], "when")
    every = pd.period_range(days[0], days[-1], freq=frequency)
    assert (found.unit, found.partial) == (unit, partial)
    assert pd.to_datetime(found.labels).tolist() == every.start_time.tolist()
    assert found.codes.tolist() == [*every.get_indexer(days.to_period(frequency)), -1]


@pytest.mark.parametrize(
    ("days", "unit", "labels"),
    [
        (["2024-03-04", "2024-03-18"], "week", ["2024-03-04", "2024-03-11", "2024-03-18"]),
        (["2024-02-01", "2024-03-01"], "month", ["2024-02", "2024-03"]),
        (["2023-10-01", "2024-04-01"], "quarter", ["2023-10", "2024-01", "2024-04"]),
        (["2022-01-01", "2023-01-01"], "year", ["2022-01", "2023-01"]),
    ],
)
def test_dates_are_counted_no_finer_than_they_were_given(days, unit, labels):
    found = Periods.of(days, "when")
    assert (found.unit, found.labels, found.partial) == (unit, labels, False)
    assert found.codes.tolist() == [0, len(labels) - 1]


def test_what_cannot_be_seen_splits_no_segment():
    cells = ["דואר", "\u200fדואר", "\u202bדואר\u202c", "ד\u00adואר\u200b ", "\u200e", "#N/A"]
    found = Segments.of(cells, "by")
    assert (found.values, found.codes.tolist()) == (["דואר", "(blank)"], [0, 0, 0, 0, 1, 1])
    assert Segments.of(["می\u200cخواهم"], "by").values == ["می\u200cخواهم"]
