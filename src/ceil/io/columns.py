"""Finding a column by its name, or the text column by what it holds."""

import random
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from statistics import mean
from typing import Any

import pyarrow as pa

from ceil.base.errors import CeilError
from ceil.io.cells import as_text, ends_in_text_name, is_text_name
from ceil.io.marks import REPEATED, marks
from ceil.io.tables import UserTable
from ceil.text.corpus import tidy
from ceil.text.failed_cells import is_error
from ceil.text.words import fold, split_words

_PROFILED_ROWS = 20_000
_SAMPLE = 300
_LISTED = 40
# The names of clusters, where the input is an earlier run's assignments.
_OUR_NAMES = re.compile(r"((second_|sub)?cluster|theme)_name(_input(_[0-9]+)?)?")
# Links, addresses, codes and slugs: many letters, but nothing that a person would call a word.
_CODE = re.compile(r"(?<!\S)(?=\S*[\d@_/])[!-~]+(?!\S)")
_VECTOR = re.compile(r"\s*[\[({]+\s*((np\.float\d+\()?[-+.\de]+[,)\s]+){2}")


def find_column(user_table: UserTable, wanted: str) -> str:
    """The column called `wanted`, or else that asks it, whatever its case and spaces."""
    columns = user_table.table.column_names
    if wanted in columns:
        return wanted
    matches = [column for column in columns if fold(column) == fold(wanted)] or [
        column for column, asked in user_table.questions.items() if fold(asked) == fold(wanted)
    ]
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise CeilError(
            f"{user_table.name} has several columns like {wanted!r}: {_listed(matches)}. "
            "Spell the one that you mean exactly."
        )
    raise CeilError(
        f"{user_table.name} has no column {wanted!r}. Choose from its columns: {_listed(columns)}."
    )


def text_column(
    user_table: UserTable, wanted: str | None, option: str = "--text", besides: Collection[str] = ()
) -> str:
    """The column `wanted`, or else the only one `besides` that looks like text."""
    if wanted is not None:
        return find_column(user_table, wanted)
    columns = user_table.table.column_names
    repeated = marks(user_table.table, REPEATED)
    later = {own for name in repeated for own in user_table.repeats(name)[1:]}
    passed_over, hidden = {*besides, *later}, user_table.hidden
    possible = [name for name in columns if name not in passed_over]
    if len(columns) == 1 and not hidden:
        return columns[0]
    candidates = _candidates(user_table, [n for n in possible if not _OUR_NAMES.fullmatch(n)])
    # Were the hidden ones left out before, a column of categories might pass in their place.
    candidates = [name for name in candidates if name not in hidden]
    if len(candidates) == 1:
        return candidates[0]
    if not candidates:
        raise CeilError(
            f"{user_table.name} has no column that looks like text among {_listed(columns)}. "
            f"Choose one with {option}."
            + (f" Hidden ones count only if named: {_listed(hidden)}." if hidden else "")
        )
    others = [column for column in columns if column not in candidates]
    raise CeilError(
        f"{user_table.name} has {'two' if len(candidates) == 2 else len(candidates)} columns "
        f"that look like text: {_listed(candidates)}. Choose one with {option}."
        + (f" It also has {_listed(others)}." if others else "")
    )


def column_cells(user_table: UserTable, column: str) -> list[Any]:
    """One entry a row, from all the columns of this name.

    Where some row fills them with different values, each entry is a list of a row's values.
    """
    columns = _repeats(user_table, column)
    if len(columns) == 1:
        return columns[0]
    rows = [
        list({key: cell for cell in row if (key := as_text(cell).strip())}.values())
        for row in zip(*columns, strict=True)
    ]
    return rows if max(map(len, rows), default=0) > 1 else [row[0] if row else None for row in rows]


def column_texts(user_table: UserTable, column: str) -> list[str | None]:
    """One entry a row: the cell as text, or None where it is missing or blank.

    Columns of one name are joined, a line each. What a reader cannot see is evened out, so that
    texts that look the same are the same.
    """
    columns = [
        [tidy(as_text(cell)) or None for cell in own] for own in _repeats(user_table, column)
    ]
    if len(columns) == 1:
        return columns[0]
    return [
        "\n".join(dict.fromkeys(filter(None, row))) or None for row in zip(*columns, strict=True)
    ]


def _repeats(user_table: UserTable, column: str, n_rows: int | None = None) -> list[list[Any]]:
    """The cells of each column of this name, with None for a spreadsheet's errors."""
    names = user_table.repeats(find_column(user_table, column))
    columns = [user_table.table[name][:n_rows].to_pylist() for name in names]
    if user_table.errors_are_texts:
        return columns
    return [[None if is_error(cell) else cell for cell in cells] for cells in columns]


@dataclass(frozen=True)
class _Profile:
    name: str
    words: float  # in the average filled cell
    repeats: bool  # a few values over and over, as categories are

    @property
    def is_text(self) -> bool:
        if self.repeats:
            return self.words >= 5
        return self.words >= 2.5 or (self.words >= 1 and ends_in_text_name(self.name))


def _profile(user_table: UserTable, name: str) -> _Profile:
    is_nested = pa.types.is_nested(user_table.table[name].type)
    columns = [] if is_nested else _repeats(user_table, name, _PROFILED_ROWS)
    texts = [cell for own in columns for cell in own if isinstance(cell, str) and cell.strip()]
    sample = random.Random(0).sample(texts, min(len(texts), _SAMPLE))
    words = [_count_words(text[:500]) for text in sample]
    return _Profile(name, mean(words or [0]), repeats=len(set(texts)) <= len(texts) / 4)


def _count_words(text: str) -> int:
    if _VECTOR.match(text):
        return 0
    return sum(not word.isdigit() for word in split_words(_CODE.sub(" ", text)))


def _candidates(user_table: UserTable, names: Sequence[str]) -> list[str]:
    """The columns that pass the strictest test that any passes."""
    profiles = [_profile(user_table, name) for name in names]
    return (
        [p.name for p in profiles if p.is_text or (fold(p.name) == "text" and p.words)]
        or [p.name for p in profiles if is_text_name(p.name)]
        or [p.name for p in profiles if p.words >= 0.5 and not p.repeats]
        or [p.name for p in profiles if p.words >= 0.5]
    )


def _listed(columns: Sequence[str]) -> str:
    shown = [repr(column) for column in columns[:_LISTED]]
    if len(columns) > _LISTED:
        shown.append(f"{len(columns) - _LISTED:,} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))
