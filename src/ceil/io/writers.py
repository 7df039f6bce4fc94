"""A user's rows with our columns, in files that are safe to open in a spreadsheet."""

import csv
import datetime
import math
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from decimal import Decimal
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from ceil.base.errors import CeilError
from ceil.base.files import whole_file
from ceil.io.cells import as_text, free_name, to_column
from ceil.io.marks import HIDDEN, marks

_EXCEL_ROWS = 1_048_576
_EXCEL_COLUMNS = 16_384
_EXCEL_CELL = 32_767
_EXCEL_DIGITS = 15
#: In characters, for the columns that a person reads in a form.
_WIDE = 60

_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"\s*[+-]?([0-9]+([.,][0-9]*)*|[.,][0-9]+)([eE][+-]?[0-9]+)?%?\s*")
# What XML cannot hold (it turns a carriage return into a line feed), and what looks like an escape.
_NEEDS_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def add_columns(
    table: pa.Table, new: Mapping[str, Sequence[Any] | np.ndarray | pa.Array]
) -> tuple[pa.Table, list[str]]:
    """Append `new`. An input column of the same name is renamed, and a note says so."""
    taken = {*table.column_names, *new}
    names, renamed = [], {}
    for name in table.column_names:
        kept_as = name
        if name in new:
            kept_as = free_name(f"{name}_input", taken)
            taken.add(kept_as)
            renamed[name] = kept_as
        names.append(kept_as)
    notes = []
    if renamed:
        table = table.rename_columns(names)
        kept = ", ".join(f"{name!r} as {kept_as!r}" for name, kept_as in renamed.items())
        notes.append(f"Where the input has a column of the same name as ours, it is kept: {kept}.")
    for name, values in new.items():
        is_arrow = isinstance(values, pa.Array | pa.ChunkedArray)
        table = table.append_column(name, values if is_arrow else to_column(values))
    return table, notes


def write_csv(table: pa.Table, path: str | Path) -> None:
    """UTF-8 with the mark that Excel needs. An apostrophe keeps a formula from being run."""
    with whole_file(path) as draft, draft.open("w", encoding="utf-8-sig", newline="") as stream:
        plain, quoted = csv.writer(stream), csv.writer(stream, quoting=csv.QUOTE_ALL)
        for row in _rows(table):
            cells = [_csv_cell(value) for value in row]
            # Where Excel splits at semicolons, an unquoted "a;=1+1" would start a formula.
            joined = "".join(cells)
            (quoted if ";" in joined or "\t" in joined else plain).writerow(cells)


def write_xlsx(
    table: pa.Table,
    path: str | Path,
    more: Mapping[str, pa.Table] | None = None,
    hidden: Collection[str] = (),
    choices: Mapping[str, str] | None = None,
) -> None:
    """A sheet named as the file is, and `more` by their names. Every text is stored as text.

    The `hidden` columns of `table` are hidden, as are those that the user's workbook hid. Those in
    `choices` offer the first column of another sheet in a drop-down, and take other words too.
    """
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Alignment
    from openpyxl.utils import get_column_letter
    from openpyxl.worksheet.datavalidation import DataValidation

    first = re.sub(r"\W", " ", Path(path).stem)[:31].strip() or "Sheet1"
    sheets, workbook = {first: table, **(more or {})}, Workbook(write_only=True)
    for own in sheets.values():
        check_fits_excel(own, Path(path).name)

    def cell(sheet: Any, value: object) -> object:
        value = _xlsx_value(value)
        if not isinstance(value, str):
            return value
        text = WriteOnlyCell(sheet, value)
        text.data_type = "s"  # openpyxl takes "=1+1" for a formula and "#N/A" for an error
        if choices:
            text.alignment = Alignment(wrap_text=True, vertical="top")
        return text

    with whole_file(path) as draft:
        for title, own in sheets.items():
            sheet = workbook.create_sheet(title)
            sheet.freeze_panes = "A2"
            unseen = {*marks(own, HIDDEN), *(hidden if own is table else ())}
            for number, name in enumerate(own.column_names, 1):
                if name in unseen:
                    sheet.column_dimensions[get_column_letter(number)].hidden = True
                if choices and name in ("text", "name", "definition", "keywords", *choices):
                    sheet.column_dimensions[get_column_letter(number)].width = _WIDE
                if own is table and (other := (choices or {}).get(name)):
                    listed = f"'{other}'!$A$2:$A${len(sheets[other]) + 1}"
                    cells = "{0}2:{0}{1}".format(get_column_letter(number), len(own) + 1)
                    sheet.data_validations.append(DataValidation("list", listed, sqref=cells))
            for row in _rows(own):
                sheet.append([cell(sheet, value) for value in row])
        workbook.save(draft)


def write_parquet(table: pa.Table, path: str | Path) -> None:
    import pyarrow.parquet as pq

    with whole_file(path) as draft:
        pq.write_table(table, draft)


#: By suffix.
WRITERS = {".csv": write_csv, ".xlsx": write_xlsx, ".parquet": write_parquet}


def unescaped(cell: object) -> object:
    """Without the apostrophe that `write_csv` puts before a formula."""
    marked = isinstance(cell, str) and cell.startswith("'") and _FORMULA.match(cell[1:])
    return str(cell)[1:] if marked else cell


def _rows(table: pa.Table) -> Iterator[Sequence[object]]:
    """The header, then the data."""
    yield table.column_names
    for batch in table.to_batches(max_chunksize=10_000):
        yield from zip(*map(_values, batch.columns), strict=True)


def _values(column: pa.Array) -> list[Any]:
    if pa.types.is_float32(column.type):  # widened directly, 0.9 would show as 0.8999999761581421
        column = column.cast(pa.string()).cast(pa.float64())
    return column.to_pylist()


def _csv_cell(value: object) -> str:
    text = as_text(value)
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def _xlsx_value(value: object) -> object:
    """The value itself where Excel can hold it exactly, else its text."""
    if isinstance(value, float) and math.isfinite(value):
        return value
    if isinstance(value, int | Decimal) and len(Decimal(value).as_tuple().digits) <= _EXCEL_DIGITS:
        return value
    is_time = isinstance(value, datetime.date | datetime.time | datetime.timedelta)
    if is_time and not getattr(value, "tzinfo", None) and getattr(value, "year", 1900) >= 1900:
        return value
    return _NEEDS_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", as_text(value)) or None


def check_fits_excel(table: pa.Table, name: str) -> None:
    """Refuse before writing: openpyxl would cut a long cell silently."""
    way_out = "Write CSV instead."
    if table.num_rows >= _EXCEL_ROWS or table.num_columns > _EXCEL_COLUMNS:
        raise CeilError(
            f"{name} would have {table.num_rows:,} rows and {table.num_columns:,} columns, past "
            f"Excel's limit of {_EXCEL_ROWS - 1:,} rows or {_EXCEL_COLUMNS:,} columns. {way_out}"
        )
    for line, row in enumerate(_rows(table), 1):
        for column, value in enumerate(map(_xlsx_value, row)):
            if isinstance(value, str) and len(value.encode("utf-16-le")) > 2 * _EXCEL_CELL:
                raise CeilError(
                    f"{name}, row {line}: the cell in {table.column_names[column]!r} is past "
                    f"Excel's limit of {_EXCEL_CELL:,} characters. {way_out}"
                )
