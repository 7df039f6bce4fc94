from datetime import UTC, date, datetime, timedelta, timezone

import numpy as np
import pandas as pd
import pytest

from ceil import CeilError, CeilWarning
from ceil.io.dates import in_one_format, later_format, read_days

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


@pytest.mark.parametrize(
    "cell",
    [
        "Dienstag, 5. März 2024 um 10:15:00 Mitteleuropäische Normalzeit",
        "mar. 5 mars 2024",
        "martes, 5 de marzo de 2024, 10:15",
        "terça-feira, 5 de março de 2024 às 10:15",
        "вторник, 5 марта 2024 г. в 10:15",
        "2024. március 5., kedd",
        "tiistai 5. maaliskuuta 2024 klo 10.15",
        "Mar 5, 2024 11:15 PM Eastern Time (US & Canada)",
        "Tue Mar 05 23:15:00 Pacific Standard Time 2024",
        "2024-03-05 00:15:00 Europe/Berlin",
        "\u200e5 \u200eMarch \u200e2024, \u200f\u200e10:15",
        "\u200e2024\u200e-\u200e03\u200e-\u200e05",
    ],
)
def test_weekdays_zones_and_direction_marks_leave_the_day_alone(cell):
    assert read([cell]) == [date(2024, 3, 5)]


def test_one_language_reads_the_whole_column():
    assert read(["4. listopada 2024.", "4. studenoga 2024."]) == [
        date(2024, 10, 4),
        date(2024, 11, 4),
    ]
    assert read(["4 listopada 2024", "4 grudnia 2024"]) == [date(2024, 11, 4), date(2024, 12, 4)]


def test_a_quarter_or_half_year_starts_on_its_first_day():
    cells = [
        "2024-Q3",
        "2024Q3",
        "Q3 2024",
        "q3/24",
        "3Q24",
        "T3 2024",
        "3. Quartal 2024",
        "H2 2024",
    ]
    assert read(cells) == [date(2024, 7, 1)] * len(cells)


@pytest.mark.parametrize(
    ("written", "given"),
    [
        ("%G-W%V", None),
        ("KW %V/%G", None),
        ("%G-W%V", "%Y-W%V"),
        ("%Y-W%W", None),
        ("%Y-W%W", "%Y-W%W"),
        ("%W.%Y", "%W.%Y"),
    ],
)
def test_a_week_starts_on_its_monday(written, given):
    days = [date(2024, 12, 1) + timedelta(step) for step in range(70)]
    mondays = [day - timedelta(day.weekday()) for day in days]
    assert read([day.strftime(written) for day in days], given) == mondays


def opened_in_the_other_order(day, pattern):
    return datetime(day.year, day.day, day.month) if day.day <= 12 else day.strftime(pattern)


@pytest.mark.parametrize("named", [False, True])
@pytest.mark.parametrize("pattern", ["%d/%m/%Y", "%m/%d/%y"])
@pytest.mark.parametrize(("first", "count"), [(9, 7), (12, 7), (28, 7), (1, 31), (1, 400)])
def test_days_that_a_spreadsheet_swapped_are_swapped_back(first, count, pattern, named):
    days = [date(2024, 3, first) + timedelta(step) for step in range(count)]
    cells = [opened_in_the_other_order(day, pattern) for day in days]
    with pytest.warns(CeilWarning, match="swapped back"):
        assert read(cells, pattern if named else None) == days


def test_true_dates_beside_later_text_are_not_swapped():
    days = [date(2024, 3, day) for day in range(1, 20)]
    assert read([day if day.day < 13 else f"{day:%d/%m/%Y}" for day in days]) == days


def test_a_week_that_may_be_wholly_swapped_is_pointed_out():
    cells = [datetime(2024, day, 3) for day in range(4, 11)]
    with pytest.warns(CeilWarning, match="all on day 3 of a month.*'%Y-%d-%m'"):
        read(cells)
    assert read(cells, "%Y-%d-%m") == [date(2024, 3, day) for day in range(4, 11)]


@pytest.mark.parametrize(
    ("cells", "earlier", "last", "expected"),
    [
        (["03/12/2024", "03/13/2024"], "dmy", None, "mdy"),
        (["03/12/2024", "03/13/2024"], "%d/%m/%Y", None, "mdy"),
        (["12/03/2024", "13/03/2024"], "%d/%m/%Y", None, "%d/%m/%Y"),
        (["01/04/2024", "07/04/2024"], "dmy", None, "dmy"),
        (["04/01/2024", "04/07/2024"], "dmy", "2024-03-31", "mdy"),
        (["01/04/2024", "01/06/2024"], "dmy", "2024-03-01", "dmy"),
        (["2024-04-01"], "mdy", None, "mdy"),
        (["2024-04-12", "2024-04-13"], "%Y-%d-%m", None, None),
    ],
)
def test_a_later_file_keeps_the_order_unless_it_shows_another(cells, earlier, last, expected):
    assert later_format(cells, "when", earlier, last and np.datetime64(last)) == expected


def test_a_later_week_that_the_earlier_order_scatters_needs_a_format():
    with pytest.raises(CeilError, match=r"2024-01-04 to 2024-07-04.*2024-04-01 to 2024-04-07"):
        later_format(["04/01/2024", "04/07/2024"], "when", "dmy")


def test_two_files_are_respelled_only_as_far_as_their_days_need_it():
    old = ["12/03/2024", "13/03/2024"]
    assert in_one_format(old, "dmy", ["01/04/2024"], "when") == (old, ["01/04/2024"], "dmy")
    new = in_one_format(old, "dmy", ["03/14/2024 4:15 PM", "n/a"], "when")
    assert new == (old, ["2024-03-14 4:15 PM", "n/a"], "dmy")
    half = [datetime(2024, 12, 3), "13/03/2024"]
    both = in_one_format(half, "dmy", ["01/04/2024"], "when")
    assert both == (["2024-03-12", "2024-03-13"], ["2024-04-01"], None)
