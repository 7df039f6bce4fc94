"""JSON and JSON Lines."""

import json
import re
from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from ceil.base.errors import CeilError
from ceil.io.cells import (
    LIMITS,
    check_limit,
    distinct_names,
    free_name,
    is_text_name,
    past_limit,
    to_column,
    whole_characters,
)
from ceil.io.grid import find_grid, to_table

# Stricter than a bracket, with which a line such as "[urgent] call me" starts too.
_START = re.compile(
    r'\s*(?:\[\s*)*(?:\{\s*(?:"[^"\n]*"\s*:|\}\s*[,\]\n])|\[\s*(?:"|null\b|\]\s*$))'
)
_CONTENT = re.compile(r"\S")


def looks_like_json(text: str) -> bool:
    return bool(_START.match(text[:1000]))


def read_json(text: str, name: str, notes: list[str], *, expect_lines: bool) -> pa.Table:
    """One row for each record. Nested objects become columns such as `user.name`."""
    values = list(_values(text, name))
    one_document = len(values) == 1 and not (expect_lines and isinstance(values[0], dict))
    records = _records(values[0], name, notes) if one_document else values
    check_limit(len(records), "rows", name)
    if records and all(isinstance(record, list) for record in records):
        if any(isinstance(cell, dict) for record in records for cell in record):
            return _table([cell for record in records for cell in record], name)
        return to_table(find_grid(enumerate(records, 1), name, notes), name)
    return _table(records, name)


def _values(text: str, name: str) -> Iterator[Any]:
    """The JSON values in `text`, one after another."""
    decoder = json.JSONDecoder(object_pairs_hook=_keep_repeated_keys, strict=False)
    end = count = 0
    while start := _CONTENT.search(text, end):
        try:
            value, end = decoder.raw_decode(text, start.start())
        except RecursionError:
            raise past_limit("levels of JSON nesting", name) from None
        except ValueError as error:
            raise _malformed(error, text, start.start(), name) from None
        _check_depth(value, name)
        check_limit(count := count + 1, "rows", name)
        yield value


def _malformed(error: ValueError, text: str, start: int, name: str) -> CeilError:
    position = min(getattr(error, "pos", start), len(text.rstrip()))
    line = text.count("\n", 0, position) + 1
    cause = getattr(error, "msg", "a number is too long").removesuffix(" at").lower()
    return CeilError(
        f"{name}, line {line}: not valid JSON ({cause.removesuffix(' starting')}). "
        "Mend it there, or export the file again if it was cut off."
    )


def _keep_repeated_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) == len(pairs):
        return record
    keys, values = zip(*pairs, strict=True)
    return dict(zip(distinct_names(keys), values, strict=True))


def _check_depth(value: Any, name: str) -> None:
    level = [value]
    for _ in range(LIMITS["levels of JSON nesting"] + 1):
        level = [item for item in level if isinstance(item, list | dict)]
        if not level:
            return
        level = [x for item in level for x in (item.values() if isinstance(item, dict) else item)]
    raise past_limit("levels of JSON nesting", name)


def _records(document: Any, name: str, notes: list[str]) -> list[Any]:
    """The rows of a single JSON document, in the shapes that APIs and data frames write."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    values = list(document.values())
    if not values:
        return []
    if (rows := _frame_rows(document)) is not None:
        return rows
    lists = {key: value for key, value in document.items() if isinstance(value, list) and value}
    tables = {key: value for key, value in lists.items() if isinstance(value[0], dict | list)}
    if not tables and any(isinstance(v, str) and is_text_name(k) for k, v in document.items()):
        named = {key: value for key, value in lists.items() if is_text_name(key)}
        if not named:
            return [document]
    if len(found := tables or lists) > 1:
        raise CeilError(
            f"{name} holds several lists: {', '.join(map(repr, found))}. "
            "Save the one with the texts as a file of its own."
        )
    if found:
        ((key, records),) = found.items()
        notes.append(f"{name}: read the list under {key!r}.")
        return records
    inner = [value for value in values if isinstance(value, dict)]
    if len(inner) == 1 and any(isinstance(value, list | dict) for value in inner[0].values()):
        return _records(inner[0], name, notes)
    if len(inner) == len(values) or all(isinstance(value, str) for value in values):
        return [{"key": key, **_as_record(value)} for key, value in document.items()]
    return [document]


def _frame_rows(document: dict[str, Any]) -> list[Any] | None:
    """The rows of a data frame that was written by column, or with its header apart."""
    values = list(document.values())
    header, data = document.get("columns"), document.get("data")
    if isinstance(header, list) and isinstance(data, list):
        if all(isinstance(row, list) and len(row) == len(header) for row in data):
            names = distinct_names(map(str, header))
            return [dict(zip(names, row, strict=True)) for row in data]
        return None
    if all(isinstance(value, dict) and value and all(map(str.isdigit, value)) for value in values):
        index = dict.fromkeys(key for value in values for key in value)
        return [{column: cells.get(key) for column, cells in document.items()} for key in index]
    if all(
        isinstance(value, list) and len(value) == len(values[0]) for value in values
    ) and not any(value and isinstance(value[0], dict | list) for value in values[:1]):
        return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    return None


def _as_record(value: Any) -> dict[str, Any]:
    if isinstance(value, dict):
        return value
    return {} if value is None else {"text": value}


def _flatten(record: dict[str, Any], prefix: str, flat: dict[str, Any]) -> dict[str, Any]:
    for key, value in record.items():
        column = prefix + key
        if isinstance(value, dict) and value:
            _flatten(value, f"{column}.", flat)
        else:
            flat[free_name(column, set(flat)) if column in flat else column] = value
    return flat


def _table(records: list[Any], name: str) -> pa.Table:
    rows = [_flatten(_as_record(record), "", {}) for record in records]
    keys = dict.fromkeys(key for row in rows for key in row)
    check_limit(len(keys), "columns", name)
    columns = [to_column([row.get(key) for row in rows]) for key in keys]
    return pa.table(columns, names=distinct_names(map(whole_characters, keys)))
