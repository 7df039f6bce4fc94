"""A column of dates, as spreadsheets and exports write them, as days."""

import re
import unicodedata
import warnings
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from datetime import date, datetime
from typing import Any

import numpy as np

from ceil.base.errors import CeilError, CeilWarning, quote, warn_of
from ceil.io.cells import as_text
from ceil.io.days import (
    EPOCH,
    EXCEL_EPOCH,
    THREE_NUMBERS,
    day_of,
    day_parts,
    respelled,
    worded_days,
)
from ceil.text.corpus import is_missing
from ceil.text.failed_cells import is_error
from ceil.text.words import without_direction_marks

_ORDERS = ("dmy", "mdy", "ymd")
#: More than this share of unreadable cells is a wrong column or format, and no slip.
_MOST_UNREAD = 0.2
#: Of the cells that show the order of day and month, this share may show the other as slips.
_MOST_CONTRARY = 0.05
#: More spellings of days than this are no dates, and would take long to try.
_MOST_DAYS = 50_000
_LISTED = 3
_WAY_OUT = "--date-format (date_format in Python)"

#: What programs write for no date: zero in Unix, Excel and SQL Server.
_NO_DATE = {EPOCH - 1, EPOCH, EXCEL_EPOCH, EXCEL_EPOCH + 1, EXCEL_EPOCH + 2}
_MONTH = 31

#: How many rows hold each day, or each spelling of one.
_Spellings = Counter[str | int]


def read_days(
    cells: Sequence[Any], column: str, given: str | None = None
) -> tuple[np.ndarray, str | None]:
    """Each cell's day as it is written, whatever its time and zone, or NaT; and their format.

    `given` is an order, such as dmy or DD/MM/YYYY, or a `strptime` pattern. Cells that need none
    are read with or without it. The format that is returned reads a later file in the same way.
    """
    pattern = given if given and "%" in given else None
    texts, keys, spellings = _spell(cells, column, pattern)
    if given is None:
        given = order = _find_order(spellings, column)
        if not given:
            _warn_if_all_converted(cells, column)
    else:
        order = None if pattern else _order_of(given)
    found = {key: day_of(key, order) for key in spellings}
    found |= worded_days(key for key, day in found.items() if not day).items()
    numbers = np.array([found[keys[text]] for text in texts], np.int64)
    if given:
        numbers = _swapped_back(texts, numbers, column)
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
    days = (numbers - EPOCH).astype("datetime64[D]")
    days[~known | stray] = np.datetime64("NaT", "D")
    return days, given


def in_one_format(
    old: list[Any], earlier: str | None, new: list[Any], column: str, given: str | None = None
) -> tuple[list[Any], list[Any], str | None]:
    """Two files' cells, and a format that gives each of them the day that its own file does.

    The new cells are written year first if that takes it, and then the old ones too.
    """
    with warnings.catch_warnings(action="ignore", category=CeilWarning):
        old_days = read_days(old, column, earlier)[0]
        later = given or later_format(new, column, earlier, np.nanmax(old_days))
    with warnings.catch_warnings(record=True, action="always", category=CeilWarning) as caught:
        new_days, later = read_days(new, column, later)
    days, shared = np.append(old_days, new_days), earlier or later

    def agree(cells: list[Any]) -> bool:
        with suppress(CeilError), warnings.catch_warnings(action="ignore", category=CeilWarning):
            return np.array_equal(read_days(cells, column, shared)[0], days, equal_nan=True)
        return False

    if agree(old + new):
        return old, new, shared
    for warning in caught or ():  # The cells that it is about will not be read again.
        warnings.warn(warning.message, stacklevel=2)
    new = _year_first(new, new_days)
    return (old, new, shared) if agree(old + new) else (_year_first(old, old_days), new, None)


def _year_first(cells: list[Any], days: np.ndarray) -> list[str | None]:
    texts = ["" if is_missing(cell) else as_text(cell) for cell in cells]
    return [
        text or None if np.isnat(day) else respelled(text, day)
        for text, day in zip(texts, days, strict=True)
    ]


def later_format(
    cells: Sequence[Any], column: str, earlier: str | None, after: np.datetime64 | None = None
) -> str | None:
    """The format of a later file's dates, for `read_days`: the `earlier` one, unless they deny it.

    `after` is the last of the earlier days.
    """
    spellings = _spell(cells, column, None)[2]
    numbered = _in_need_of_order(spellings)
    order = earlier and _order_of(earlier, strict=False)
    if not numbered and earlier and "%" in earlier:
        # A pattern that fits only some cells is no longer the file's.
        by_pattern = _spell(cells, column, earlier)[2]
        return None if any(isinstance(k, str) and day_of(k, None) for k in by_pattern) else earlier
    if not numbered or order == "ymd":
        return earlier
    read = {own: [day_of(cell, own) for cell in numbered] for own in _ORDERS[:2]}
    if not order or list(map(bool, read["dmy"])) != list(map(bool, read["mdy"])):
        own = _find_order(spellings, column)
        return earlier if own in (order, None) else own
    (other,) = set(read) - {order}
    usual, swapped = ([day for day in read[own] if day] or [0] for own in (order, other))
    # A run of days, read in the wrong order, is one day in each of several months.
    if np.ptp(usual) <= 4 * np.ptp(swapped) or np.ptp(swapped) > 12:
        return earlier
    if after is not None and not np.isnat(after):
        last = EPOCH + int(after.astype("datetime64[D]").astype(int))
        fits = [abs(max(swapped) - last) <= _MONTH and max(swapped) > last, min(usual) > last]
        if fits[0] and not 0 < min(usual) - last <= _MONTH:
            return other
        if fits == [False, True] and min(usual) - last <= _MONTH:
            return earlier
    raise CeilError(
        f"The new dates in {column!r} run from {_range(usual)} in the earlier order of day and "
        f"month ({order}), and from {_range(swapped)} in the other ({other}). Give {_WAY_OUT} "
        "the one that is right."
    )


def _spell(
    cells: Sequence[Any], column: str, pattern: str | None
) -> tuple[list[str], dict[str, str | int], _Spellings]:
    """The cells as texts, each text's day or spelling of one, and how many rows hold those."""
    texts = ["" if is_missing(cell) or is_error(cell) else as_text(cell) for cell in cells]
    texts = [without_direction_marks(unicodedata.normalize("NFKC", text)).strip() for text in texts]
    keys = day_parts(dict.fromkeys(texts), pattern)
    spellings = Counter(keys[text] for text in texts)
    if len(spellings) > _MOST_DAYS:
        raise CeilError(
            f"The column {column!r} has over {_MOST_DAYS:,} different days, or cells that are no "
            f"dates, such as {quote(texts[0])}. Choose another column."
        )
    return texts, keys, spellings


def _in_need_of_order(spellings: Iterable[str | int]) -> list[str]:
    """Those such as 03/04/2024."""
    matches = [THREE_NUMBERS.fullmatch(key) for key in spellings if isinstance(key, str)]
    return [match[0] for match in matches if match and len(match[1]) < 4]


def _range(days: Collection[int]) -> str:
    return " to ".join(str(date.fromordinal(day)) for day in (min(days), max(days)))


def _order_of(given: str, *, strict: bool = True) -> str | None:
    """From dmy, or from DD/MM/YYYY hh:mm."""
    letters = "".join(re.findall("%-?([dmyY])", given)) if "%" in given else given
    order = "".join(dict.fromkeys(re.findall("[dmy]", letters.lower())))
    if order not in _ORDERS and strict:
        raise CeilError(
            f"{quote(given)} is no format of dates. Give {_WAY_OUT} dmy, mdy, ymd, or a pattern "
            "such as '%d.%m.%Y'."
        )
    return order if order in _ORDERS else None


def _find_order(spellings: _Spellings, column: str) -> str | None:
    """The order of the cells such as 03/04/2024, where they leave only one."""
    cells = _in_need_of_order(spellings)
    read = {order: {c: day for c in cells if (day := day_of(c, order))} for order in _ORDERS}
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


def _swapped_back(texts: list[str], numbers: np.ndarray, column: str) -> np.ndarray:
    """A spreadsheet that expects the other order swaps days up to 12, and leaves the rest text."""
    parts = day_parts(dict.fromkeys(texts), None)
    numbered = set(_in_need_of_order(parts.values()))
    is_text = np.array([parts[text] in numbered for text in texts], bool)
    dated = (numbers > 0) & ~np.isin(numbers, list(_NO_DATE))
    days = {int(number): date.fromordinal(number) for number in np.unique(numbers[dated])}
    swapped = {
        number: date(day.year, day.day, day.month).toordinal()
        for number, day in days.items()
        if day.day <= 12
    }
    early, left, made = np.isin(numbers, list(swapped)), dated & is_text, dated & ~is_text
    if not left.any() or not made.any():
        return numbers
    if max(early[left].mean(), 1 - early[made].mean()) > _MOST_CONTRARY:
        return numbers
    # The right reading lies among the days that stayed text.
    first, last = numbers[left].min() - _MONTH, numbers[left].max() + _MONTH
    moved = [
        int(number) for number in np.unique(numbers[made & early]) if swapped[number] != number
    ]
    gain = sum(int(first <= swapped[n] <= last) - int(first <= n <= last) for n in moved)
    if gain < 0 or not moved:
        return numbers
    example = f"{days[moved[0]]} for {date.fromordinal(swapped[moved[0]])}"
    if gain == 0 and len(moved) <= 5:
        warn_of(
            f"In the column {column!r}, only dates after the 12th are text. The others are taken "
            "as they are, but check that no spreadsheet has swapped their day and month",
            [example],
        )
        return numbers
    warn_of(
        f"In the column {column!r}, only dates after the 12th are text, so a spreadsheet has "
        f"swapped day and month in the others ({(made & np.isin(numbers, moved)).sum():,} rows). "
        "They are swapped back for counting",
        [f"it has {example}"],
    )
    return np.where(made, [swapped.get(number, number) for number in numbers.tolist()], numbers)


def _warn_if_all_converted(cells: Sequence[Any], column: str) -> None:
    """With no day after the 12th, no cell is left as text to tell a swap from monthly dates."""
    days = {date(c.year, c.month, c.day) for c in cells if type(c) in (date, datetime)}
    if (
        len(days) > 2
        and len({(day.year, day.day) for day in days}) == 1
        and 1 < min(days).day <= 12
    ):
        warn_of(
            f"The dates in {column!r} are all on day {min(days).day} of a month, as when a "
            f"spreadsheet has swapped day and month. If it has, give {_WAY_OUT} '%Y-%d-%m'",
            [_range([day.toordinal() for day in days])],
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
