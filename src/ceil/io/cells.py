"""What all readers share: the limits, cells as text and as Arrow columns, and column names."""

import datetime
import json
import math
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa

from ceil.base.errors import CeilError
from ceil.text.words import fold

#: The most that a file may hold.
LIMITS = {
    "rows": 5_000_000,
    "columns": 16_384,
    "characters in a cell": 1_000_000,
    "MiB unpacked": 1024,
    "levels of JSON nesting": 64,
}
_WAYS_OUT = {
    "rows": "Cluster a sample, then assign the rest in parts with `ceil predict`.",
    "columns": "Put each text in a row of its own, and keep only the columns that you need.",
    "characters in a cell": "Shorten it, or close its quote if one was left open.",
    "MiB unpacked": "Split it, or leave out the columns that you do not need.",
    "levels of JSON nesting": "Export a flat list of records.",
}

_HALF_PAIR = re.compile("[\ud800-\udfff]")
_TEXT_NAME = re.compile(
    r"(text|message|msg|body|content|comment|description|sentence|utterance|review|feedback"
    r"|tweet|title|headline|subject|summary|question|answer|response|document|snippet|note"
    r"|complaint|prompt|verbatim|texte|texto|testo|tekst|nachricht|kommentar|beschreibung"
    r"|mensaje|mensagem|messaggio|comentario|commentaire|bericht)s?|query|queries"
    r"|descripción|текст|сообщение|文本|内容|テキスト|本文|텍스트"
)
_OTHER_NAME = re.compile(
    r"id|ticket|label|category|class|cluster|date|time|timestamp|name|status|rating|score"
    r"|user|username|author|email"
)


def past_limit(unit: str, place: str) -> CeilError:
    return CeilError(f"{place} is past the limit of {LIMITS[unit]:,} {unit}. {_WAYS_OUT[unit]}")


def check_limit(count: float, unit: str, place: str) -> None:
    if count > LIMITS[unit]:
        raise past_limit(unit, place)


def as_text(value: object) -> str:
    """A cell as a person would type it; a missing one is empty."""
    if isinstance(value, str):
        return value
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=as_text)
    if isinstance(value, datetime.datetime) and value.timetz() == datetime.time():
        return value.date().isoformat()
    return str(value)


def whole_characters(text: str) -> str:
    """Replace halves of surrogate pairs, which JSON can hold and Arrow cannot."""
    return _HALF_PAIR.sub("\ufffd", text)


def to_column(values: Sequence[Any] | np.ndarray) -> pa.Array:
    """The values in their own type where they share one that Parquet can store, else as text.

    None and NaN are missing. Numbers and texts are laid out here because `pa.array` imports pandas
    wherever it is installed, which takes longer than reading most files.
    """
    if isinstance(values, np.ndarray) and values.dtype.kind in "iuf":
        kind = pa.from_numpy_dtype(values.dtype)
        return _from_buffers(kind, ~np.isnan(values), values.flatten())
    kinds = set(map(type, values)) - {type(None)}
    present = np.array([value is not None for value in values], bool)
    with suppress(pa.ArrowException, OverflowError, UnicodeError):
        if kinds in ({int}, {float}):
            dtype = np.dtype(np.int64 if int in kinds else np.float64)
            numbers = np.array([0 if value is None else value for value in values], dtype)
            return _from_buffers(pa.from_numpy_dtype(dtype), present & ~np.isnan(numbers), numbers)
        if str not in kinds and (len(kinds) == 1 or kinds == {int, float}):
            column = pa.array(values, from_pandas=True)
            if "struct<>" not in str(column.type):
                return column
    try:
        encoded = list(map(str.encode, values))
    except (TypeError, UnicodeError):
        encoded = [whole_characters(as_text(value)).encode() for value in values]
    ends = np.cumsum([0, *map(len, encoded)], dtype=np.int64)
    if ends[-1] >= 2**31:
        return _from_buffers(pa.large_string(), present, ends, b"".join(encoded))
    return _from_buffers(pa.string(), present, ends.astype(np.int32), b"".join(encoded))


def _from_buffers(kind: pa.DataType, present: np.ndarray, *buffers: np.ndarray | bytes) -> pa.Array:
    layout = (np.packbits(present, bitorder="little"), *buffers)
    return pa.Array.from_buffers(kind, len(present), list(map(pa.py_buffer, layout)))


def is_text_name(name: str) -> bool:
    """Whether columns of text usually go by this name."""
    return bool(_TEXT_NAME.fullmatch(fold(name)))


def ends_in_text_name(name: str) -> bool:
    """Whether the last word is such a name, as in `review_text` or `Customer comment`."""
    return is_text_name(re.split(r"[\s_.\-]+", name.strip())[-1])


def is_usual_name(name: str) -> bool:
    return is_text_name(name) or bool(_OTHER_NAME.fullmatch(fold(name)))


def is_number_like(cell: str) -> bool:
    """Whether a cell is a number, a code or a date."""
    numbers = len(re.findall(r"\d+", cell))
    return numbers > 0 and len(cell.split()) < 3 + numbers


def free_name(name: str, taken: set[str]) -> str:
    """`name`, or the first of `name_2`, `name_3`... that is not taken."""
    candidate, number = name, 1
    while candidate in taken:
        number += 1
        candidate = f"{name}_{number}"
    return candidate


def distinct_names(header: Iterable[str]) -> list[str]:
    """A name for every column: blank ones get their position, repeated ones a number."""
    given = list(header)
    taken = set(given)
    names: dict[str, None] = {}
    for position, name in enumerate(given, 1):
        if not name.strip() or name in names:
            name = free_name(name if name.strip() else f"column_{position}", taken)
            taken.add(name)
        names[name] = None
    return list(names)
