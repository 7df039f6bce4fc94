"""A user's file as a table: its bytes, their encoding, and the reader for its format."""

import gzip
import io
import re
import sys
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

import pyarrow as pa

from ceil.errors import CeilError
from ceil.io.cells import LIMITS, check_limit, distinct_names, past_limit
from ceil.io.delimited import read_delimited
from ceil.io.files import user_path
from ceil.io.grid import Layout
from ceil.io.marks import HIDDEN, QUESTION, REPEATED, marks
from ceil.io.records import looks_like_json, read_json
from ceil.io.workbook import SIGNATURES, read_workbook

_UNREAD = {
    rb"%PDF-\d": "a PDF document",
    rb"\{\\rtf": "an RTF document",
    rb"SQLite format 3\0": "an SQLite database",
    rb"BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf": "packed in another way than gzip",
    rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype html|html|\?xml)": "an HTML or XML page",
}
# chardet finds these in English with a few accents, tildes or plus signs.
_UNLIKELY = ("cp437", "hz", "utf-7")


@dataclass(frozen=True)
class UserTable:
    """A user's file: its rows, its name for messages, and what to say aloud about reading it."""

    table: pa.Table
    name: str
    notes: list[str] = field(default_factory=list)
    #: How many rows stand above the first hidden one that was left out; None if none was.
    above_hidden: int | None = None

    @property
    def hidden(self) -> tuple[str, ...]:
        """The columns that the workbook hides."""
        return tuple(marks(self.table, HIDDEN))

    @property
    def questions(self) -> dict[str, str]:
        """The wording of each column that has one in a survey's header."""
        return marks(self.table, QUESTION)

    def repeats(self, column: str) -> list[str]:
        """The first column of a name stands for all of that name. A later one stands alone."""
        given = marks(self.table, REPEATED)
        alike = [own for own, name in given.items() if name == given.get(column)]
        return alike if alike[:1] == [column] else [column]


def read_table(source: str | Path, layout: Layout = Layout()) -> UserTable:
    """Read CSV, TSV, lines, JSON, JSON Lines, a workbook or Parquet, maybe gzipped; "-" is stdin.

    The content decides the format, and the suffix breaks ties.
    """
    name = "standard input" if str(source) == "-" else str(source)
    suffix = Path(name.lower().removesuffix(".gz")).suffix
    notes: list[str] = []
    data = _read_bytes(source, name)
    if data.startswith(SIGNATURES):
        table = read_workbook(data, name, notes, layout)
    elif layout.sheet is not None:
        raise CeilError(f"{name} is no workbook, so it has no sheets. Leave out --sheet.")
    elif data.startswith(b"PAR1") and (suffix == ".parquet" or b"\0" in data[:1000]):
        _refuse_header(layout, name)
        table = _read_parquet(data, name)
    else:
        text = _unfenced(_decode(data, layout.encoding, name, notes))
        del data
        expect_lines = suffix in (".jsonl", ".ndjson")
        if suffix == ".json" or expect_lines or looks_like_json(text):
            _refuse_header(layout, name)
            table = read_json(text, name, notes, expect_lines=expect_lines)
        else:
            expect_table = suffix in (".csv", ".tsv", ".tab", ".xls", ".xlsx")
            table = read_delimited(text, name, notes, expect_table=expect_table, layout=layout)
    if not table.num_rows or not table.num_columns:
        raise CeilError(f"{name} is empty: it has no rows of data. Check the export.")
    _check_cells(table, name)
    return UserTable(table, name, notes)


def _refuse_header(layout: Layout, name: str) -> None:
    if layout.header is not None:
        raise CeilError(f"{name} is JSON or Parquet, with no row for a header. Leave out --header.")


def _read_bytes(source: str | Path, name: str) -> bytes:
    """All of `source`, with any gzip layer taken off."""
    if str(source) != "-":
        data = _read_file(user_path(source), name)
    elif sys.stdin is None or sys.stdin.isatty():
        raise CeilError("Nothing is piped to standard input. Pipe the texts in, or name a file.")
    else:
        data = _read_within_limit(sys.stdin.buffer, name)
    if not data.startswith(b"\x1f\x8b"):
        return data
    try:
        return _read_within_limit(gzip.GzipFile(fileobj=io.BytesIO(data)), name)
    except (EOFError, OSError, zlib.error) as error:
        raise CeilError(
            f"{name} is a cut-off or damaged gzip file. Download or pack it again."
        ) from error


def _read_file(path: Path, name: str) -> bytes:
    try:
        if path.is_dir():
            raise CeilError(f"{name} is a folder. Name the file that holds the texts.")
        check_limit(path.stat().st_size / 2**20, "MiB unpacked", name)
        with path.open("rb") as stream:
            return _read_within_limit(stream, name)
    except FileNotFoundError:
        raise CeilError(f"{name} does not exist. Check the name and the folder.") from None
    except OSError as error:
        raise CeilError(
            f"{name} cannot be read: {error.strerror}. "
            "Check its path and permissions, and close it in other programs."
        ) from error


def _read_within_limit(stream: IO[bytes] | gzip.GzipFile, name: str) -> bytes:
    data = io.BytesIO()
    while block := stream.read(2**20):
        data.write(block)
        check_limit(data.tell() / 2**20, "MiB unpacked", name)
    return data.getvalue()


def _decode(data: bytes, given: str | None, name: str, notes: list[str]) -> str:
    """The text in `data`, in the encoding that is given, or else in the one that chardet names.

    Of 853 files of 3 to 8,000 texts in 23 languages, this call reads 851 rightly, and
    charset-normalizer 3.5 reads 685.
    """
    import chardet

    for signature, kind in _UNREAD.items():
        if re.match(signature, data):
            raise CeilError(f"{name} is {kind}. Save the texts as CSV, JSON, xlsx or Parquet.")
    encoding = (
        given
        or chardet.detect(
            data, max_bytes=len(data) + 1, prefer_superset=True, exclude_encodings=_UNLIKELY
        )["encoding"]
    )
    if not encoding:
        raise CeilError(
            f"{name} seems to be a binary file. Save the texts as CSV, JSON, xlsx or Parquet, "
            "or, if it is text, name its encoding with --encoding."
        )
    try:
        text = data.decode(encoding)
    except LookupError:
        raise CeilError(
            f"{encoding!r} is not the name of an encoding. "
            "Give --encoding one such as utf-8, utf-16, windows-1252, shift-jis or gbk."
        ) from None
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding, "replace").count("\n") + 1
        raise CeilError(
            f"{name}, line {line}: the text is cut off, or is not {encoding}. "
            "Export it again, or name its encoding with --encoding."
        ) from None
    # Almost any bytes are valid UTF-16, and UTF-16 is valid in most code pages.
    if given and (text.count("\0") > len(text) / 10 or (b"\n" in data and "\n" not in text)):
        raise CeilError(f"{name} is not {given}. Name another with --encoding, or leave it out.")
    plain = encoding.lower().startswith("utf-8") or (text.isascii() and len(text) == len(data))
    if not given and not plain:
        found = re.search(r"[^\0-\x7f]\w{0,20}", text)
        before = re.split(r"\W", text[: found.start()][-20:])[-1] if found else ""
        shown = f", as in {before + found[0]!r}" if found else ""
        notes.append(
            f"{name} was read as {encoding}{shown}. "
            "If letters look wrong, name its encoding with --encoding."
        )
    # DOS programs end a file with Ctrl-Z.
    return text.lstrip("\ufeff").removesuffix("\x1a")


def _unfenced(text: str) -> str:
    """Drop the Markdown fence round a table pasted from a chat. Lines keep their numbers."""
    opening = re.match(r"\s*```\w*(?=[\r\n])", text)
    if opening and text.rstrip().endswith("\n```"):
        return text[opening.end() :].rstrip().removesuffix("```")
    return text


def _read_parquet(data: bytes, name: str) -> pa.Table:
    """Every row and type as stored. The limits are checked on the footer, before unpacking."""
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(pa.BufferReader(data))
        footer = file.metadata
        check_limit(footer.num_rows, "rows", name)
        check_limit(footer.num_columns, "columns", name)
        groups = map(footer.row_group, range(footer.num_row_groups))
        check_limit(sum(group.total_byte_size for group in groups) / 2**20, "MiB unpacked", name)
        table = file.read()
        table.validate(full=True)
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise CeilError(f"{name} is a cut-off or damaged Parquet file. Export it again.") from error
    return table.rename_columns(distinct_names(table.column_names))


def _check_cells(table: pa.Table, name: str) -> None:
    limit = LIMITS["characters in a cell"]
    for column in table.columns:
        kind = column.type.value_type if pa.types.is_dictionary(column.type) else column.type
        if column.nbytes > limit and kind in (pa.string(), pa.large_string(), pa.string_view()):
            import pyarrow.compute as pc

            lengths = pc.utf8_length(column.cast(pa.large_string()))
            if (longest := pc.max(lengths).as_py() or 0) > limit:
                row = lengths.to_pylist().index(longest) + 1
                raise past_limit("characters in a cell", f"{name}, row {row}")
