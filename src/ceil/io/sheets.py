"""A sheet as the user sees it, whichever format holds it."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cache

from ceil.io.grid import NumberedRow, is_empty

# A number format's digit, quoted text, escaped character or plain separator.
_FORMAT_PART = re.compile(r'(0)|"([^"]*)"|\\(.)|([-+ ()/])')

#: A merged cell's first and last line, and its first column from 0.
Merge = tuple[int, int, int]


@dataclass(frozen=True)
class Hidden:
    """What is hidden by hand, by a filter or in a collapsed group."""

    #: From 1.
    lines: Collection[int] = ()
    #: From 0.
    columns: Collection[int] = ()


@dataclass(frozen=True)
class Sheet:
    title: str
    visible: bool
    #: Each call reads the sheet from its start, hidden rows too.
    rows: Callable[[], Iterator[NumberedRow]]
    hidden: Callable[[], Hidden]


def filled_down(rows: Iterable[list[object]], merges: Iterable[Merge]) -> Iterator[NumberedRow]:
    """A merged cell's value stands in each of its rows that has any other content."""
    starts = defaultdict(list)
    for first, last, column in merges:
        starts[first].append((column, last))
    running: dict[int, tuple[int, object]] = {}
    for line, values in enumerate(rows, 1):
        running = {column: own for column, own in running.items() if own[0] >= line}
        if running and not is_empty(values):
            values += [None] * (max(running) + 1 - len(values))
            for column, (_, value) in running.items():
                values[column] = value
        running |= {c: (last, values[c]) for c, last in starts.get(line, ()) if c < len(values)}
        yield line, values


def as_code(number: int, number_format: str) -> int | str:
    """The text that a format for codes, such as 000000 or "T-"0000, shows; else the number."""
    if number < 0 or not (mask := _digit_mask(number_format)):
        return number
    n_places = mask.count(None)
    digits = f"{number:0{n_places}}"
    spare = len(digits) - n_places  # They go to the first place.
    places = iter([digits[: spare + 1], *digits[spare + 1 :]])
    return "".join(next(places) if part is None else part for part in mask)


@cache
def _digit_mask(number_format: str) -> list[str | None]:
    """With None for each digit; empty if it is no format for codes."""
    if _FORMAT_PART.sub("", number_format):
        return []
    mask = [None if part[0] else "".join(part) for part in _FORMAT_PART.findall(number_format)]
    return mask if mask.count(None) > 1 else []
