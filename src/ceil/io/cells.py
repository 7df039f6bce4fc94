"""Python values to Arrow columns, and back to text."""

import datetime
import json
import math
import re
from collections.abc import Sequence
from contextlib import suppress

import pyarrow as pa

_HALF_PAIR = re.compile("[\ud800-\udfff]")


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


def to_column(values: Sequence[object]) -> pa.Array:
    """The values in their own type where they share one that Parquet can store, else as text."""
    kinds = set(map(type, values)) - {type(None)}
    if len(kinds) == 1 or kinds == {int, float}:
        with suppress(pa.ArrowException, OverflowError, UnicodeError):
            column = pa.array(values)
            if "struct<>" not in str(column.type):
                return column
    texts = [None if value is None else whole_characters(as_text(value)) for value in values]
    return pa.array(texts, pa.string())
