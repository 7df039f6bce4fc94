"""Which reader a file goes to: its content decides, and its suffix breaks ties."""

import re
from dataclasses import dataclass, field
from pathlib import Path

import pyarrow as pa

from ceil.errors import CeilError
from ceil.io import limits
from ceil.io.decoding import decode
from ceil.io.delimited import read_delimited
from ceil.io.parquet import read_parquet
from ceil.io.records import looks_like_json, read_json
from ceil.io.source import STANDARD_INPUT, read_bytes
from ceil.io.workbook import read_workbook

_UNREAD = {
    rb"\xd0\xcf\x11\xe0": "an old or password-protected Office file",
    rb"%PDF-\d": "a PDF document",
    rb"\{\\rtf": "an RTF document",
    rb"SQLite format 3\0": "an SQLite database",
    rb"BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf": "packed in another way than gzip",
    rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype html|html|\?xml)": "an HTML or XML page",
}


@dataclass(frozen=True)
class UserTable:
    """A user's file: its rows, its name for messages, and what to say aloud about reading it."""

    table: pa.Table
    name: str
    notes: list[str] = field(default_factory=list)


def read_table(source: str | Path, *, encoding: str | None = None) -> UserTable:
    """Read CSV, TSV, lines, JSON, JSON Lines, xlsx or Parquet, maybe gzipped; "-" is stdin."""
    name = STANDARD_INPUT if str(source) == "-" else str(source)
    suffix = Path(name.lower().removesuffix(".gz")).suffix
    notes: list[str] = []
    table = _parse(read_bytes(source, name), suffix, encoding, name, notes)
    if not table.num_rows or not table.num_columns:
        raise CeilError(f"{name} is empty: it has no rows of data. Check the export.")
    _check_cells(table, name)
    return UserTable(table, name, notes)


def _parse(data: bytes, suffix: str, encoding: str | None, name: str, notes: list[str]) -> pa.Table:
    if data.startswith(b"PK\x03\x04"):
        return read_workbook(data, name, notes)
    if data.startswith(b"PAR1") and (suffix == ".parquet" or b"\0" in data[:1000]):
        return read_parquet(data, name)
    for signature, kind in _UNREAD.items():
        if re.match(signature, data):
            raise CeilError(f"{name} is {kind}. Save the texts as CSV, JSON, xlsx or Parquet.")
    text = _unfenced(_decode(data, encoding, name) if encoding else decode(data, name, notes))
    expect_lines = suffix in (".jsonl", ".ndjson")
    if suffix == ".json" or expect_lines or looks_like_json(text):
        return read_json(text, name, notes, expect_lines=expect_lines)
    expect_table = suffix in (".csv", ".tsv", ".tab", ".xls", ".xlsx")
    return read_delimited(text, name, notes, expect_table=expect_table)


def _unfenced(text: str) -> str:
    """Drop the Markdown fence round a table pasted from a chat. Lines keep their numbers."""
    opening = re.match(r"\s*```\w*(?=[\r\n])", text)
    if opening and text.rstrip().endswith("\n```"):
        return text[opening.end() :].rstrip().removesuffix("```")
    return text


def _check_cells(table: pa.Table, name: str) -> None:
    import pyarrow.compute as pc

    for column in table.columns:
        kind = column.type.value_type if pa.types.is_dictionary(column.type) else column.type
        if kind in (pa.string(), pa.large_string(), pa.string_view()):
            lengths = pc.utf8_length(column.cast(pa.large_string()))
            row = pc.index(pc.greater(lengths, limits.MAX_CELL_CHARACTERS), True).as_py()
            if row >= 0:
                raise limits.cell_too_long(f"{name}, row {row + 1}")


def _decode(data: bytes, encoding: str, name: str) -> str:
    try:
        return data.decode(encoding).lstrip("\ufeff")
    except LookupError:
        raise CeilError(f"--encoding {encoding!r} is not the name of an encoding.") from None
    except UnicodeError:
        raise CeilError(f"{name} is not {encoding}. Name another with --encoding.") from None
