"""Cells with several values, as a survey's "tick all that apply" or a ticket's labels."""

import ast
import csv
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import pairwise
from typing import Any

import numpy as np

from ceil.io.spellings import spelling, value_key

NUMBER = re.compile(r"-?[0-9]+([.,][0-9]+)?")
#: SharePoint writes ";#", and Wenjuanxing "┋".
#: An entity such as "&amp;" and whatever is in brackets stay whole.
_SEMICOLON = re.compile(r"&#?\w+;|\([^()]*\)|([;；؛┋]#?)")
#: Beside "(10, 20]", the cell "[0, 10]" is no list.
_HALF_OPEN = re.compile(r"\([^()]*,.*\]|\[.*,[^()]*\)")
#: As PostgreSQL writes one. An object in JSON has a colon, and a GUID no comma to part it.
_ARRAY = re.compile(r'\{("[^"]*"|[^{}":])*\}')
#: One value may hold these too, so the column has to show that they part several.
_DOUBTFUL = [re.compile(f"({marks})") for marks in (r"[\r\n]+", r"\|", "[,，、،]")]


def ticks(cells: Iterable[Any]) -> list[tuple[str, ...]]:
    """Each cell's values, as `spelling` gives them. An empty cell has none."""
    given = list(map(_hashable, cells))
    rows = Counter(given)
    are_ranges = any(isinstance(cell, str) and _HALF_OPEN.fullmatch(cell) for cell in rows)
    lists = {cell: own for cell in rows if not are_ranges and (own := _listed(cell)) is not None}
    parts = {cell: _at_semicolons(cell) for cell in rows if cell not in lists}
    for separator in _DOUBTFUL:
        counts = Counter[str]()
        for cell, own in parts.items():
            counts.update(dict.fromkeys(own, rows[cell]))
        if split := _split_if_shown(counts, separator):
            parts = {
                cell: [bit for part in own for bit in split[part]] for cell, own in parts.items()
            }
    values = {
        cell: tuple(filter(None, map(spelling, own))) for cell, own in (parts | lists).items()
    }
    return [values[cell] for cell in given]


def _hashable(cell: Any) -> str | tuple[str, ...]:
    if isinstance(cell, list | tuple | set | frozenset | np.ndarray):
        return tuple(map(spelling, cell))
    return cell if isinstance(cell, str) else spelling(cell)


def _listed(cell: Any) -> Any:
    """The items of a list, or of one that was written as JSON, by Python or by a database."""
    if isinstance(cell, tuple):
        return [part for item in cell for part in _at_semicolons(item)]
    if (text := spelling(cell)).startswith("[") and text.endswith("]"):
        for read in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                return read(text)
    if _ARRAY.fullmatch(text):
        return next(csv.reader([text[1:-1]], escapechar="\\"), [])
    return None


def _at_semicolons(text: Any) -> list[str]:
    cuts = [found.span() for found in _SEMICOLON.finditer(text) if found[1]]
    return [text[start:end] for (_, start), (end, _) in pairwise([(0, 0), *cuts, (len(text), 0)])]


def _split_if_shown(rows: Mapping[str, int], separator: re.Pattern[str]) -> dict[str, list[str]]:
    """Each text's options; or nothing, unless the parts of most texts are seen to recombine.

    `rows` has each text's number of rows. In "Spa, Golf" both are options if other cells open with
    "Golf", and end in "Spa" or go on from it to something else. Not so in "Washington, DC".
    """
    if not any(map(separator.search, rows)):
        return {}
    if all(NUMBER.fullmatch(text) for text in map(spelling, rows) if text):  # As "1,5" is.
        return {}
    pieces = {text: separator.split(text) for text in rows}
    keys = {text: [value_key(spelling(p)) for p in own[::2]] for text, own in pieces.items()}
    filled = {text: found for text, own in keys.items() if (found := list(filter(None, own)))}
    openers, closers = ({own[place] for own in filled.values()} for place in (0, -1))
    followers = defaultdict(set)
    for own in filled.values():
        for first, second in pairwise(own):
            followers[first].add(second)
    # The start of an option that holds the separator itself, as "Yes" in "Yes, by phone".
    unfinished = {key for key, own in followers.items() if key not in closers and not own & openers}

    def recombines(first: str, second: str) -> bool:
        return second in openers and (first in closers or len(followers[first]) > 1)

    several = [text for text, own in filled.items() if not unfinished.issuperset(own[:-1])]
    shown = [text for text in several if any(recombines(*own) for own in pairwise(filled[text]))]
    if 2 * sum(rows[text] for text in shown) <= sum(rows[text] for text in several):
        return {}
    options = {}
    for text, own in pieces.items():
        options[text] = found = [own[0]]
        for before, mark, piece in zip(keys[text], own[1::2], own[2::2], strict=False):
            found[-1:] = [found[-1] + mark + piece] if before in unfinished else [found[-1], piece]
    return options
