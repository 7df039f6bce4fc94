"""A column of dates, as spreadsheets and exports write them, as days."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime
from typing import Any, ClassVar

import numpy as np
from dateutil import parser

from ceil.errors import CeilError, quote, warn_of
from ceil.io.cells import as_text
from ceil.text.corpus import is_missing

_ORDERS = ("dmy", "mdy", "ymd")
#: More than this share of unreadable cells is a wrong column or format, and no slip.
_MOST_UNREAD = 0.2
#: Of the cells that show the order of day and month, this share may show the other as slips.
_MOST_CONTRARY = 0.05
#: More spellings of days than this are no dates, and would take long to try.
_MOST_DAYS = 50_000
_LONGEST = 60
_LISTED = 3
_WAY_OUT = "--date-format (date_format in Python)"

_TIME = re.compile(
    r"(T|\b(at|um|à) |(?<!\d))\d{1,2}:\d\d(:\d\d([.,]\d+)?)?(?i:\s*[ap]\.? ?m\b\.?)?"
    r"\s*(Z|UTC|[A-Z]{2,3}T\b)?\s*([+-]\d\d?:?\d{0,2})?(\s*[(\[].*)?|(?<=\d{8})T?\d{6}Z?$"
)
_NUMBER = re.compile(r"[0-9]+([.,][0-9]+)?|[0-9]\.[0-9]{6,}[eE]\+?[0-9]+")
_THREE_NUMBERS = re.compile(
    r"\D*(\d{1,2}|\d{4})[-/.\s年년]+(\d{1,2})[-/.\s月월]+(\d{1,2}|\d{4})(\D.*)?"
)
_EPOCH, _EXCEL_EPOCH = date(1970, 1, 1).toordinal(), date(1899, 12, 30).toordinal()
#: What programs write for no date: zero in Unix, Excel and SQL Server.
_NO_DATE = {_EPOCH - 1, _EPOCH, _EXCEL_EPOCH, _EXCEL_EPOCH + 1, _EXCEL_EPOCH + 2}
_YEARS = range(1800, 2200)


class _Words(parser.parserinfo):
    """Months in English, German, French, Spanish, Italian, Portuguese and Dutch."""

    JUMP: ClassVar = [*parser.parserinfo.JUMP, "de", "er"]
    MONTHS: ClassVar = [
        (*english, *others.split())
        for english, others in zip(
            parser.parserinfo.MONTHS,
            [
                "januar jänner janvier janv enero ene gennaio gen janeiro januari",
                "februar février févr febrero febbraio fevereiro fev februari",
                "märz mär mrz mars marzo março maart mrt",
                "avril avr abril abr aprile",
                "mai mayo maggio mag maio mei",
                "juni juin junio giugno giu junho",
                "juli juillet juil julio luglio lug julho",
                "août agosto ago augustus",
                "septembre septiembre settembre set setembro",
                "oktober okt octobre octubre ottobre ott outubro out",
                "novembre noviembre novembro",
                "dezember dez décembre déc diciembre dic dicembre dezembro",
            ],
            strict=True,
        )
    ]


_PARSER = parser.parser(_Words())


def read_days(
    cells: Sequence[Any], column: str, given: str | None = None
) -> tuple[np.ndarray, str | None]:
    """Each cell's day as it is written, whatever its time and zone, or NaT; and their format.

    `given` is an order, such as dmy or DD/MM/YYYY, or a `strptime` pattern. Cells that need none
    are read with or without it. The format that is returned reads a later file in the same way.
    """
    texts = ["" if is_missing(cell) else as_text(cell) for cell in cells]
    texts = [unicodedata.normalize("NFKC", text).strip() for text in texts]
    pattern = given if given and "%" in given else None
    keys = {text: _day_part(text, pattern) for text in dict.fromkeys(texts)}
    spellings = Counter(keys[text] for text in texts)
    if len(spellings) > _MOST_DAYS:
        raise CeilError(
            f"The column {column!r} has over {_MOST_DAYS:,} different days, or cells that are no "
            f"dates, such as {quote(texts[0])}. Choose another column."
        )
    if given is None:
        given = order = _find_order(spellings, column)
    else:
        order = None if pattern else _order_of(given)
    found = {key: _day(key, order) if isinstance(key, str) else key for key in spellings}
    numbers = np.array([found[keys[text]] or 0 for text in texts], np.int64)
    # A cell with no digit, such as "n/a", is as good as empty.
    filled = [text for text in texts if re.search(r"[^\D0]", text)]
    unread = [text for text in filled if not found[keys[text]]]
    known = (numbers > 0) & ~np.isin(numbers, list(_NO_DATE))
    if not known.any() or len(unread) > _MOST_UNREAD * len(filled):
        raise _no_dates(column, next(iter(unread), max(texts, default="")), given)
    stray = known & _far_off(numbers, numbers[known])
    unread += [texts[row] for row in np.flatnonzero(stray)]
    warn_of(
        f"Left out of the trends, as {column!r} has no date there or one far from all others "
        f"({len(unread):,} of {len(texts):,} rows)",
        list(map(quote, dict.fromkeys(unread))),
        _LISTED,
    )
    days = (numbers - _EPOCH).astype("datetime64[D]")
    days[~known | stray] = np.datetime64("NaT", "D")
    return days, given


def _day_part(text: str, pattern: str | None) -> str | int:
    """The day's ordinal where that is quick to tell. Else the text without its time, as many
    cells then share it."""
    day = _TIME.sub(" ", text[: _LONGEST * 2]).strip(" ,:@'\"")
    for form in (text, day) if pattern else ():
        with suppress(ValueError, re.error):
            return _ordinal(datetime.strptime(form, pattern or ""))
    return _from_number(float(day.replace(",", "."))) if _NUMBER.fullmatch(day) else day


def _from_number(number: float) -> int:
    """The ranges of the ways to write a date as a number do not meet."""
    if 10_000 <= number < 100_000:
        return _EXCEL_EPOCH + int(number)
    for per_second in (1, 10**3, 10**6, 10**9):
        if 1e8 <= number / per_second < 4e9:
            with suppress(ValueError):  # 202403041015 is no count of milliseconds.
                if per_second == 10**3 and 199e9 < number < 210e9:
                    return _ordinal(datetime.strptime(f"{number:.0f}", "%Y%m%d%H%M"))
            return _EPOCH + int(number / per_second // 86_400)
    digits = f"{number:.0f}"
    with suppress(ValueError, KeyError):
        if number.is_integer():
            return _ordinal(
                datetime.strptime(digits, {4: "%Y", 6: "%Y%m", 8: "%Y%m%d"}[len(digits)])
            )
    return 0


def _day(text: str, order: str | None) -> int:
    """The day's ordinal, or 0."""
    with suppress(ValueError, ArithmeticError):
        if match := _THREE_NUMBERS.fullmatch(text):
            # dateutil would silently swap day and month in a cell that does not fit the order.
            order = "ymd" if len(match[1]) == 4 else order
            if not order and int(match[1]) != int(match[2]):
                return 0
            parts = dict(zip(order or "dmy", map(int, match.groups()[:3]), strict=True))
            return _ordinal(date(_PARSER.info.convertyear(parts["y"]), parts["m"], parts["d"]))
        if len(text) <= _LONGEST:
            # A cell with no year gets the default's, which is refused.
            return _ordinal(_PARSER.parse(text, default=datetime(4, 1, 1), ignoretz=True))
    return 0


def _ordinal(day: date) -> int:
    return day.toordinal() if day.year in _YEARS else _EPOCH if day.year in (1, 9999) else 0


def _order_of(given: str) -> str:
    """From dmy, or from DD/MM/YYYY hh:mm."""
    order = "".join(dict.fromkeys(re.findall("[dmy]", given.lower())))
    if order not in _ORDERS:
        raise CeilError(
            f"{quote(given)} is no format of dates. Give {_WAY_OUT} dmy, mdy, ymd, or a pattern "
            "such as '%d.%m.%Y'."
        )
    return order


def _find_order(spellings: Counter[str | int], column: str) -> str | None:
    """The order of the cells such as 03/04/2024, where they leave only one."""
    matches = [_THREE_NUMBERS.fullmatch(key) for key in spellings if isinstance(key, str)]
    cells = [match[0] for match in matches if match and len(match[1]) < 4]
    read = {order: {c: day for c in cells if (day := _day(c, order))} for order in _ORDERS}
    if not any(read.values()):
        return None

    def rows(some: Any) -> int:
        return sum(spellings[cell] for cell in some)

    def years(order: str) -> int:
        return len({date.fromordinal(day).year for day in read[order].values()})

    # The year comes last in 24/03/15, unless the first number is the one that changes least.
    usual = max(_ORDERS[:2], key=lambda order: rows(read[order]))
    if rows(read["ymd"]) > rows(cells) / 2 and not 0 < years(usual) <= years("ymd"):
        raise CeilError(
            f"In the column {column!r}, {quote(next(iter(read['ymd'])))} may have the year first "
            f"or last. Give {_WAY_OUT}: ymd, dmy or mdy."
        )
    only = {a: [c for c in read[a] if c not in read[b]] for a, b in (_ORDERS[:2], _ORDERS[1::-1])}
    other, order = sorted(only, key=lambda order: rows(only[order]))
    if rows(only[other]) > _MOST_CONTRARY * rows(only[order]):
        raise CeilError(
            f"The column {column!r} has the day first in {quote(only['dmy'][0])} and the month "
            f"first in {quote(only['mdy'][0])}. Export the dates in one form, such as 2024-03-31."
        )
    if only[order]:
        _check_not_half_converted(spellings, only[order], cells, column)
        return order
    for cell, day in read["dmy"].items():
        if day != (swapped := read["mdy"][cell]):
            first, second = map(date.fromordinal, (day, swapped))
            raise CeilError(
                f"In the column {column!r}, {quote(cell)} may be {first.day} {first:%B} or "
                f"{second.day} {second:%B}, and no other cell tells which. Give {_WAY_OUT}: dmy "
                "if the day comes first, or mdy if the month does."
            )
    return None


def _check_not_half_converted(
    spellings: Counter[str | int], telling: list[str], cells: list[str], column: str
) -> None:
    """A spreadsheet that expects the other order swaps days up to 12, and leaves the rest text."""
    typed = {day for key in spellings if (day := _day(key, None) if isinstance(key, str) else key)}
    months_as_days = len(typed) > 5 and all(date.fromordinal(day).day <= 12 for day in typed)
    if months_as_days and len(telling) == len(cells):
        raise CeilError(
            f"In the column {column!r}, only dates after the 12th are text, as {quote(cells[0])} "
            "is. A spreadsheet has likely swapped day and month in the others. Use the file as it "
            f"was exported, or give {_WAY_OUT} to take the cells as they are."
        )


def _far_off(numbers: np.ndarray, known: np.ndarray) -> np.ndarray:
    """One mistyped year would turn a month of days into decades of empty months."""
    first, last = np.quantile(known, [0.02, 0.98], method="nearest")
    margin = max(3 * (last - first), 3 * 365)
    return (numbers < first - margin) | (numbers > last + margin)


def _no_dates(column: str, example: str, given: str | None = None) -> CeilError:
    if not example:
        return CeilError(f"The column {column!r} is empty. Choose another, or none: --date=")
    return CeilError(
        f"The column {column!r} has too many cells that are no dates"
        f"{f' in the format {given}' if given else ''}, such as {quote(example)}. Choose another "
        f"column, or give {_WAY_OUT} dmy, mdy or a pattern such as '%b-%y'."
    )
