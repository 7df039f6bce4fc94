"""A user's file as a table, by the reader for its format."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

import pyarrow as pa

from ceil.base.errors import CeilError
from ceil.io.cells import LIMITS, check_limit, distinct_names, past_limit
from ceil.io.decoding import decode
from ceil.io.delimited import read_delimited
from ceil.io.grid import Layout
from ceil.io.marks import HIDDEN, QUESTION, REPEATED, marked, marks
from ceil.io.markup import is_markup, markup_sheets
from ceil.io.records import looks_like_json, read_json
from ceil.io.unpacking import read_bytes
from ceil.io.workbook import SIGNATURES, read_sheet, read_workbook
from ceil.text.failed_cells import ERROR, NO_RESULT
from ceil.text.words import fold

_UNREAD = {
    rb"%PDF-\d": "a PDF document",
    rb"\{\\rtf": "an RTF document",
    rb"SQLite format 3\0": "an SQLite database",
    rb"BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf": "packed in another way than gzip or zip",
}


@dataclass(frozen=True)
class UserTable:
    """A user's file: its rows, its name for messages, and what to say aloud about reading it."""

    table: pa.Table
    name: str
    notes: list[str] = field(default_factory=list)
    #: How many rows stand above the first hidden one that was left out; None if none was.
    above_hidden: int | None = None
    #: For the rows of a stored model that was fitted on #NAME? and the like, as 0.2.0's were.
    errors_are_texts: bool = False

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
    """Read CSV, TSV, lines, JSON, JSON Lines, a workbook, an HTML table or Parquet.

    It may be gzipped or zipped, and "-" is stdin. The content decides the format, and the suffix
    breaks ties.
    """
    name = "standard input" if str(source) == "-" else str(source)
    notes: list[str] = []
    data, suffix = read_bytes(source, name, notes)
    above_hidden = None
    if data.startswith(SIGNATURES):
        table, above_hidden = read_workbook(data, name, notes, layout)
    elif data.startswith(b"PAR1") and (suffix == ".parquet" or b"\0" in data[:1000]):
        _refuse_sheet(layout, name)
        _refuse_header(layout, name)
        table = _read_parquet(data, name)
    else:
        _refuse_unread(data, name)
        text = _unfenced(decode(data, layout.encoding, name, notes))
        del data
        if is_markup(text, suffix):
            table, above_hidden = read_sheet(markup_sheets(text, suffix, name), name, notes, layout)
        else:
            table = _read_text(text, suffix, name, notes, layout)
    if not table.num_rows or not table.num_columns:
        raise CeilError(f"{name} is empty: it has no rows of data. Check the export.")
    _check_cells(table, name)
    _note_errors(table, name, notes)
    table = _note_repeats(UserTable(table, name, notes), layout.wanted)
    return UserTable(table, name, notes, above_hidden)


def _read_text(text: str, suffix: str, name: str, notes: list[str], layout: Layout) -> pa.Table:
    _refuse_sheet(layout, name)
    expect_lines = suffix in (".jsonl", ".ndjson")
    if suffix == ".json" or expect_lines or looks_like_json(text):
        _refuse_header(layout, name)
        return read_json(text, name, notes, expect_lines=expect_lines)
    expect_table = suffix in (".csv", ".tsv", ".tab", ".xls", ".xlsx")
    return read_delimited(text, name, notes, expect_table=expect_table, layout=layout)


def _refuse_sheet(layout: Layout, name: str) -> None:
    if layout.sheet is not None:
        raise CeilError(f"{name} is no workbook, so it has no sheets. Leave out --sheet.")


def _refuse_header(layout: Layout, name: str) -> None:
    if layout.header is not None:
        raise CeilError(f"{name} is JSON or Parquet, with no row for a header. Leave out --header.")


def _refuse_unread(data: bytes, name: str) -> None:
    for signature, kind in _UNREAD.items():
        if re.match(signature, data):
            raise CeilError(f"{name} is {kind}. Save the texts as CSV, JSON, xlsx or Parquet.")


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
        if column.nbytes > limit and _holds_strings(column):
            import pyarrow.compute as pc

            lengths = pc.utf8_length(column.cast(pa.large_string()))
            if (longest := pc.max(lengths).as_py() or 0) > limit:
                row = lengths.to_pylist().index(longest) + 1
                raise past_limit("characters in a cell", f"{name}, row {row}")


def _holds_strings(column: pa.ChunkedArray) -> bool:
    kind = column.type.value_type if pa.types.is_dictionary(column.type) else column.type
    return kind in (pa.string(), pa.large_string(), pa.string_view())


def _note_repeats(source: UserTable, wanted: Collection[str]) -> pa.Table:
    """Say which columns are read together, or set them apart if `name_1` is wanted."""
    table = source.table
    lacking = set(map(fold, wanted)) - set(map(fold, table.column_names))
    for first, *later in list(map(source.repeats, marks(table, REPEATED))):
        if later and fold(f"{first}_1") in lacking:
            table = marked(table, REPEATED, {own: own for own in (first, *later)})
            table = table.rename_columns({first: f"{first}_1"})
        elif later:
            source.notes.append(
                f"{source.name}: the {len(later) + 1:,} columns named {first!r} are read together."
            )
    return table


def _note_errors(table: pa.Table, name: str, notes: list[str]) -> None:
    import pyarrow.compute as pc

    for title, column in zip(table.column_names, table.columns, strict=True):
        if not _holds_strings(column):
            continue
        cells = pc.utf8_trim_whitespace(column.cast(pa.large_string()))
        failed = cells.filter(pc.match_substring_regex(cells, f"^(?:{ERROR.pattern})$")).to_pylist()
        errors = [cell.partition(" =")[0] for cell in failed if not cell.startswith(NO_RESULT)]
        if errors:
            notes.append(
                f"{name}: cells in {title!r} that hold a spreadsheet's error, such as {errors[0]}, "
                f"count as empty ({len(errors):,}). "
                "A spreadsheet makes errors of texts that start with -, + or =."
            )
        if unsaved := len(failed) - len(errors):
            notes.append(
                f"{name}: formulas in {title!r} with no stored result count as empty "
                f"({unsaved:,}). Open and save the file in a spreadsheet to have them worked out."
            )
