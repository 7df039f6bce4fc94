"""The day that a cell spells, as its ordinal; 0 where it spells none."""

import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from datetime import date, datetime
from typing import ClassVar

from dateutil import parser

EPOCH, EXCEL_EPOCH = date(1970, 1, 1).toordinal(), date(1899, 12, 30).toordinal()
THREE_NUMBERS = re.compile(
    r"\D*(\d{1,2}|\d{4})[-/.\s年년]+(\d{1,2})[-/.\s月월]+(\d{1,2}|\d{4})(\D.*)?"
)
_YEARS = range(1800, 2200)
_LONGEST = 60
#: dateparser takes 10 ms to turn a cell down, and so many failures in a row show a wrong column.
_MOST_FAILURES = 50

_TIME = re.compile(
    r"(T|\b(at|um|à) |(?<!\d))\d{1,2}(:\d\d(:\d\d([.,]\d+)?)?|(?<= \d\d)\.\d\d(\.\d\d)?(?![\d.]))"
    r"(?i:\s*[ap]\.? ?m\b\.?)?\s*(Z\b|UTC|[A-Z]{2,3}T\b|([A-Z][a-z]+ )+Time\b)?"
    r"\s*([+-]\d\d?:?\d{0,2})?(\s*[(\[].*)?|(?<=\d{8})T?\d{6}Z?$"
)
# What stands before a time, where that is a whole date. The rest is then the zone, in any words.
_WHOLE_DATE = re.compile(r"(.*\d.*(?<!\d)\d{4})\D*|(.*\d{4}\D+\d+.*|.*\d+[-/.]\w+[-/.]\d+.*)")
_NUMBER = re.compile(r"[0-9]+([.,][0-9]+)?|[0-9]\.[0-9]{6,}[eE]\+?[0-9]+")
_PART = r"(?P<unit>[QTHW]|[CK]W|wk|week|quarter)\.? ?(?P<number>\d\d?)"
_PERIODS = [
    re.compile(form, re.IGNORECASE)
    for form in (
        rf"(?P<year>\d{{4}})[-/_., ]*{_PART}(-(?P<weekday>[1-7]))?",
        rf"{_PART}[-/_.,' ]+(?P<year>\d{{4}}|\d\d)",
        r"(?P<number>[1-4])(st|nd|rd|th|\.)? ?(?P<unit>Q|quarter|quartal) ?(?P<year>\d{4}|\d\d)",
    )
]
_PERIOD_MONTHS = {"q": 3, "t": 3, "h": 6}
_WORDED = re.compile(r"(?=.*[^\W\d])(.*\d{4}.*|\D*\d\d?\D+\d\d\D*)")


class _Words(parser.parserinfo):
    """Months in English, German, French, Spanish, Italian, Portuguese and Dutch.

    dateparser knows more languages, but takes seconds to load them and misses "11 set 2024".
    """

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


def day_parts(texts: Iterable[str], pattern: str | None) -> dict[str, str | int]:
    """Each text's day where its other cells have no say in it. Else the text without its time."""
    parts = {text: _day_part(text, pattern) for text in texts}
    spellings = {part for part in parts.values() if isinstance(part, str)}
    days = _periods(spellings)
    return {text: days.get(part, part) for text, part in parts.items()}


def _day_part(text: str, pattern: str | None) -> str | int:
    day = text[: _LONGEST * 2]
    if (time := _TIME.search(day)) and (whole := _WHOLE_DATE.fullmatch(day[: time.start()])):
        day = whole[1] or whole[2]
    day = _TIME.sub(" ", day).strip(" ,:@'\"")
    for form in (text, day) if pattern else ():
        with suppress(ValueError, re.error):
            return _by_pattern(form, pattern or "")
    return _from_number(float(day.replace(",", "."))) if _NUMBER.fullmatch(day) else day


def _by_pattern(text: str, pattern: str) -> int:
    # strptime ignores a week's number unless it has a weekday too.
    if re.search("%[UWV]", pattern) and not re.search("%[aAuwdj]", pattern):
        text, pattern = f"{text} 1", f"{pattern} %u"
    if "%V" in pattern:
        pattern = pattern.replace("%Y", "%G")
    return _ordinal(datetime.strptime(text, pattern))


def _periods(spellings: Iterable[str]) -> dict[str | int, int]:
    """The first day of each quarter, half year and week."""
    matches = [match for text in spellings for form in _PERIODS if (match := form.fullmatch(text))]
    days: dict[str | int, int] = {}
    weeks = {}
    for match in matches:
        year, number = _PARSER.info.convertyear(int(match["year"])), int(match["number"])
        if months := _PERIOD_MONTHS.get(match["unit"][0].lower()):
            with suppress(ValueError):
                days[match[0]] = _ordinal(date(year, 1 + months * (number - 1), 1))
        elif number <= 53 and year in _YEARS:
            weeks[match[0]] = (year, number, int(match.groupdict().get("weekday") or 1))
    try:
        return days | {text: _ordinal(date.fromisocalendar(*week)) for text, week in weeks.items()}
    except ValueError:  # A week 0, or a 53rd that ISO lacks: these count from the first Monday.
        spelled = {text: " ".join(map(str, week)) for text, week in weeks.items()}
        return days | {text: _by_pattern(week, "%Y %W %u") for text, week in spelled.items()}


def _from_number(number: float) -> int:
    """The ranges of the ways to write a date as a number do not meet."""
    if 10_000 <= number < 100_000:
        return EXCEL_EPOCH + int(number)
    for per_second in (1, 10**3, 10**6, 10**9):
        if 1e8 <= number / per_second < 4e9:
            with suppress(ValueError):  # 202403041015 is no count of milliseconds.
                if per_second == 10**3 and 199e9 < number < 210e9:
                    return _ordinal(datetime.strptime(f"{number:.0f}", "%Y%m%d%H%M"))
            return EPOCH + int(number / per_second // 86_400)
    digits = f"{number:.0f}"
    with suppress(ValueError, KeyError):
        if number.is_integer():
            return _ordinal(
                datetime.strptime(digits, {4: "%Y", 6: "%Y%m", 8: "%Y%m%d"}[len(digits)])
            )
    return 0


def respelled(text: str, day: object) -> str:
    """With this day in place of its own, and its time kept."""
    time = _TIME.search(text)
    return f"{day} {time[0].lstrip('Tatumà ').strip()}" if time else str(day)


def day_of(part: str | int, order: str | None) -> int:
    """From numbers in this order, or from the months of `_Words`."""
    if isinstance(part, int):
        return part
    with suppress(ValueError, ArithmeticError):
        if match := THREE_NUMBERS.fullmatch(part):
            # dateutil would silently swap day and month in a cell that does not fit the order.
            order = "ymd" if len(match[1]) == 4 else order
            if not order and int(match[1]) != int(match[2]):
                return 0
            parts = dict(zip(order or "dmy", map(int, match.groups()[:3]), strict=True))
            return _ordinal(date(_PARSER.info.convertyear(parts["y"]), parts["m"], parts["d"]))
        if len(part) <= _LONGEST:
            # A cell with no year gets the default's, which is refused.
            return _ordinal(_PARSER.parse(part, default=datetime(4, 1, 1), ignoretz=True))
    return 0


def worded_days(parts: Iterable[str | int]) -> dict[str, int]:
    """The days of those with a month's name in any language.

    One language reads them all where one can, as "listopada" is October in Croatian and November
    in Polish.
    """
    texts = [
        part
        for part in parts
        if isinstance(part, str)
        and len(part) <= _LONGEST
        and _WORDED.fullmatch(part)
        and not THREE_NUMBERS.fullmatch(part)
    ]
    if not texts:
        return {}
    days, locales = _in_locale(texts, None)
    for locale in locales if len(locales) > 1 else ():
        if len(in_one := _in_locale(days, locale)[0]) == len(days):
            return in_one
    return days


def _in_locale(texts: Collection[str], locale: str | None) -> tuple[dict[str, int], list[str]]:
    from dateparser.date import DateDataParser

    reader = DateDataParser(
        locales=[locale] if locale else None,
        settings={
            "PARSERS": ["absolute-time"],
            "REQUIRE_PARTS": ["month", "year"],
            "PREFER_DAY_OF_MONTH": "first",
            "DATE_ORDER": "DMY",
            "TIMEZONE": "UTC",
        },
    )
    days, locales, failures = {}, set(), 0
    for text in texts:
        if (failures := failures + 1) > _MOST_FAILURES:
            break
        with suppress(ValueError, ArithmeticError):
            found = reader.get_date_data(text)
            # Else it has made up a part, from a weekday or from today's date.
            numbers = [int(number) for number in re.findall(r"\d+", text)]
            if (day := found.date_obj) and (day.day in numbers or numbers == [day.year]):
                days[text], failures = _ordinal(day), 0
                locales.add(found.locale)
    return days, sorted(filter(None, locales))


def _ordinal(day: date) -> int:
    return day.toordinal() if day.year in _YEARS else EPOCH if day.year in (1, 9999) else 0
