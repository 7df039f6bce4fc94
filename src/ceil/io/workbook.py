"""Excel workbooks.

They are read with openpyxl. python-calamine gives no number formats, so it cannot tell that a cell
which holds 1 shows 000001.
"""

import io
import re
import warnings
import zipfile
from collections.abc import Collection, Iterator
from typing import Any

import pyarrow as pa

from ceil.errors import CeilError
from ceil.io.cells import check_limit, ends_in_text_name
from ceil.io.grid import NumberedRow, find_grid, to_table

# How a workbook stores the characters that XML cannot, and an underscore that would look like one.
_ESCAPE = re.compile(r"_x(00[01][0-9A-F]|005F|FFF[EF])_")


def read_workbook(data: bytes, name: str, notes: list[str], heads: Collection[str]) -> pa.Table:
    """The first sheet that has a column named like text, or else the longest."""
    try:
        _check_archive(data, name)
        with warnings.catch_warnings():
            # About styles and extensions, which play no part in the values.
            warnings.filterwarnings("ignore", module="openpyxl")
            return _best_sheet(data, name, notes, heads)
    except (CeilError, MemoryError):
        raise
    except Exception as error:  # zipfile, the XML parser and openpyxl each raise their own
        raise CeilError(
            f"{name} is a cut-off or damaged workbook. Save it again as xlsx or CSV."
        ) from error


def _check_archive(data: bytes, name: str) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = archive.infolist()
    # zipfile never unpacks more than a member declares.
    check_limit(sum(member.file_size for member in members) / 2**20, "MiB unpacked", name)
    if not any(re.fullmatch(r"xl/workbook\d*\.xml", member.filename) for member in members):
        raise CeilError(
            f"{name} is a zip archive but no xlsx workbook. Unpack it, or save it as xlsx or CSV."
        )


def _open(data: bytes, *, results: bool) -> Any:
    from openpyxl import load_workbook

    return load_workbook(io.BytesIO(data), read_only=True, data_only=results, keep_links=False)


def _best_sheet(data: bytes, name: str, notes: list[str], heads: Collection[str]) -> pa.Table:
    sheets = _open(data, results=False).worksheets
    sheets = [sheet for sheet in sheets if sheet.sheet_state == "visible"] or sheets
    read = []
    for sheet in sheets:
        sheet_notes: list[str] = []
        grid = find_grid(_rows(sheet, data), name, sheet_notes, heads)
        table = to_table(grid, name)
        # One column under "Notes" or "Summary" is as likely a cover sheet.
        named = any(map(ends_in_text_name, grid.header)) and min(table.shape) > 1
        named |= "cluster_name" in grid.header  # ceil's own rows, whose breakdown may be longer.
        read.append(((named, table.num_rows), sheet.title, table, sheet_notes))
        if named:
            break
    _, title, table, sheet_notes = max(read, key=lambda entry: entry[0])
    if others := [repr(sheet.title) for sheet in sheets if sheet.title != title]:
        notes.append(
            f"{name}: read the sheet {title!r} and not {', '.join(others)}. "
            "To read another, save it as a file of its own."
        )
    notes += sheet_notes
    return table


def _cells(sheet: Any) -> Iterator[tuple[Any, ...]]:
    sheet.reset_dimensions()  # some programs declare a wrong size
    return sheet.iter_rows()


def _rows(sheet: Any, data: bytes) -> Iterator[NumberedRow]:
    """Values by row. Formulas' results need a second pass, which starts at the first formula."""
    results = None
    for line, cells in enumerate(_cells(sheet), 1):
        values = [cell.value for cell in cells]
        if any(cell.data_type == "f" for cell in cells):
            results = results or enumerate(_cells(_open(data, results=True)[sheet.title]), 1)
            saved = next(row for number, row in results if number == line)
            values = list(map(_result, values, saved))
        yield line, [_unescape(value) if isinstance(value, str) else value for value in values]


def _result(typed: object, saved: Any) -> object:
    """A formula that was never worked out is most likely a text that starts with "="."""
    if saved.value is None and saved.data_type == "n" and isinstance(typed, str):
        return typed
    return saved.value


def _unescape(text: str) -> str:
    return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), text)
