from datetime import UTC, date, datetime, timedelta, timezone

import numpy as np
import pandas as pd
import pytest

from ceil import CeilError, CeilWarning
from ceil.io.dates import read_days

pytestmark = pytest.mark.filterwarnings("error")

TIMES = [datetime(2023, 11, 20, 23, 30, 5) + timedelta(hours=53 * step) for step in range(60)]
PATTERNS = [
    "%Y-%m-%d",
    "%Y-%m-%dT%H:%M:%S.%f-05:00",
    "%Y-%m-%dT%H:%M:%SZ",
    "%Y-%m-%d %H:%M:%S UTC",
    "%Y-%m-%d %H:%M:%S+01",
    "%Y/%m/%d %I:%M:%S %p GMT+1",
    "%Y%m%d",
    "%Y%m%d%H%M",
    "%Y%m%d%H%M%S",
    "%Y%m%dT%H%M%SZ",
    "%Y年%m月%d日 %H時%M分",
    "%Y. %m. %d. 오후 %I:%M",
    "%d.%m.%Y",
    "%d.%m.%Y %H.%M",
    "%d/%m/%y",
    "%m/%d/%y %I:%M %p",
    "%m-%d-%Y",
    "%H:%M %d/%m/%Y",
    "%a %d/%m/%Y",
    "%d %B %Y",
    "%d-%b-%y",
    "%d/%b/%y %I:%M %p",
    "%d/%b/%Y:%H:%M:%S -0700",
    "%d%b%Y",
    "%A, %B %dth, %Y at %I:%M %p",
    "%a, %d %b %Y %H:%M:%S EST",
    "%a %b %d %H:%M:%S +0000 %Y",
    "%a %b %d %Y %H:%M:%S GMT+0100 (Central European Standard Time)",
    " '%Y-%m-%d ",
]


def serial(time):
    return (time - datetime(1899, 12, 30)) / timedelta(days=1)


def seconds(time):
    return int(time.replace(tzinfo=UTC).timestamp())


FORMS = {pattern: lambda time, pattern=pattern: time.strftime(pattern) for pattern in PATTERNS} | {
    "datetime": lambda time: time,
    "date": datetime.date,
    "zoned": lambda time: pd.Timestamp(time, tzinfo=timezone(timedelta(hours=-8))),
    "numpy": lambda time: np.datetime64(time, "ns"),
    "serial": serial,
    "serial with a comma": lambda time: f"{serial(time):.4f}".replace(".", ","),
    "seconds": seconds,
    "milliseconds": lambda time: str(1000 * seconds(time)),
    "nanoseconds": lambda time: 1e9 * seconds(time),
}


def read(cells, given=None):
    return read_days(cells, "when", given)[0].tolist()


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_day_that_is_written(form):
    assert read([*map(FORMS[form], TIMES), None]) == [*map(datetime.date, TIMES), None]


def test_forms_and_languages_may_be_mixed():
    cells = [
        "4. März 2024",
        "4 de marzo de 2024",
        "04-mars-24",
        "２０２４/３/４",
        45355,
        "4 Mar 2024",
    ]
    assert read(cells) == [date(2024, 3, 4)] * 6
    assert read(["2024-03", "March 2024", "03/2024", 202403]) == [date(2024, 3, 1)] * 4


def test_days_and_months_that_may_be_swapped_need_a_format():
    cells = ["01/01/2024", "03/04/2024 10:15", "2024-03-20"]
    with pytest.raises(CeilError, match=r"'03/04/2024' may be 3 April or 4 March.*--date-format"):
        read(cells)
    for given in ("dmy", "DD/MM/YYYY hh:mm", "%d/%m/%Y"):
        assert read(cells, given)[1:] == [date(2024, 4, 3), date(2024, 3, 20)]
    assert read(cells, "MDY")[1] == date(2024, 3, 4)
    assert read_days([*cells, "13/04/2024"], "when")[1] == "dmy"
    assert read(cells[:1]) == [date(2024, 1, 1)]
    assert read_days(cells[:1], "when")[1] is None
    assert read(["24-03-15"], "ymd") == [date(2024, 3, 15)]
    assert read(["Mar-24"], "%b-%y") == [date(2024, 3, 1)]


@pytest.mark.parametrize(
    ("cells", "given", "message"),
    [
        (["13/01/2024", "01/14/2024"], None, "day first in '13/01/2024' and the month first"),
        (["13/01/2024", "02/01/2024"], "mdy", "no dates in the format mdy, such as '13/01/2024'"),
        (["24-03-01", "24-03-15"], None, "may have the year first or last"),
        (["2024-01-02"], "european", "no format of dates"),
        (["13/01/2024"], "%Q", "no dates in the format %Q"),
        ([None, " "], None, "is empty"),
        (["email", "chat"], None, "no dates, such as 'email'"),
        (["1", "5", "3"], None, "no dates, such as '1'"),
        (["10:15", "11:30"], None, "no dates"),
        (["Mar-24", "Apr-24"], None, "a pattern such as '%b-%y'"),
        (["1.71E+12"], None, "no dates"),
        ([f"T-{number}" for number in range(50_001)], None, "no dates"),
        ([*(date(2024, month, 3) for month in range(1, 13)), "13/03/2024"], None, "swapped"),
    ],
)
def test_a_column_that_cannot_be_trusted_is_refused(cells, given, message):
    with pytest.raises(CeilError, match=message):
        read(cells, given)


def test_blanks_and_placeholders_are_silent_and_a_few_bad_cells_are_named():
    good, days = [f"{time:%d/%m/%Y}" for time in TIMES], list(map(datetime.date, TIMES))
    blanks = ["", np.nan, pd.NaT, "n/a", "-", 0, "0000-00-00", "1970-01-01", "9999-12-31"]
    assert read(good + blanks) == days + [None] * len(blanks)
    with pytest.warns(CeilWarning, match="3 of 63 rows.*'31/02/2024'; '01/25/2024'; '05/01/2042'"):
        assert read([*good, "31/02/2024", "01/25/2024", "05/01/2042"]) == days + [None] * 3
