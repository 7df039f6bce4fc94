"""The sheets of an xlsx workbook.

It is read with openpyxl, as python-calamine gives no number formats and so cannot tell that a cell
which holds 1 shows 000001.
"""

import datetime
import io
import re
import zipfile
from collections.abc import Iterator
from functools import partial
from typing import Any

from ceil.io.cells import LIMITS
from ceil.io.grid import NumberedRow
from ceil.io.sheets import Hidden, Sheet, as_code, filled_down
from ceil.text.failed_cells import formula_cell

WORKBOOK = re.compile(r"xl/workbook\d*\.xml")
# How a workbook stores the characters that XML cannot, and an underscore that would look like one.
_ESCAPE = re.compile(r"_x(00[01][0-9A-F]|005F|FFF[EF])_")
# openpyxl tells what is merged or hidden only of a sheet that it has loaded whole, at 50 times
# its size. So these are looked up in the XML.
_MERGED = re.compile(rb"""mergeCell\s+ref=["']([A-Z]{1,3})(\d+):[A-Z]{1,3}(\d+)""")
_ROW_OR_COLUMN = re.compile(rb"<(?:\w+:)?(row|col)\b([^>]*)>")
_UNSEEN = re.compile(rb"""\s(hidden=["'](1|true)|(ht|width)=["']0(\.0*)?)["']""")
_PLACE = re.compile(rb"""\s(r|min|max)=["'](\d+)""")
_NOT_WORKED_OUT = re.compile(rb"""fullCalcOnLoad=["'](1|true)""")


def xlsx_sheets(data: bytes) -> list[Sheet]:
    return [
        Sheet(
            sheet.title,
            sheet.sheet_state == "visible",
            partial(_rows, sheet, data),
            partial(_hidden, sheet, data),
        )
        for sheet in _open(data, results=False).worksheets
    ]


def _open(data: bytes, *, results: bool) -> Any:
    from openpyxl import load_workbook

    return load_workbook(io.BytesIO(data), read_only=True, data_only=results, keep_links=False)


def _xml(data: bytes, path: str | None = None) -> bytes:
    """A sheet's, or with no `path` the workbook's."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return archive.read(path or next(filter(WORKBOOK.fullmatch, archive.namelist())))


def _hidden(sheet: Any, data: bytes) -> Hidden:
    lines, line = set(), 0
    columns: set[int] = set()
    for tag in _ROW_OR_COLUMN.finditer(_xml(data, sheet._worksheet_path)):
        place, unseen = dict(_PLACE.findall(tag[2])), _UNSEEN.search(tag[2])
        if tag[1] == b"row":
            line = int(place.get(b"r", line + 1))
            if unseen:
                lines.add(line)
        elif unseen:
            columns.update(range(LIMITS["columns"])[int(place[b"min"]) - 1 : int(place[b"max"])])
    return Hidden(lines, columns)


def _cells(sheet: Any) -> Iterator[tuple[Any, ...]]:
    sheet.reset_dimensions()  # some programs declare a wrong size
    return sheet.iter_rows()


def _rows(sheet: Any, data: bytes) -> Iterator[NumberedRow]:
    from openpyxl.utils import column_index_from_string

    found = _MERGED.findall(_xml(data, sheet._worksheet_path))
    merges = [(int(a), int(b), column_index_from_string(c.decode()) - 1) for c, a, b in found]
    return filled_down(_values(sheet, data), merges)


def _values(sheet: Any, data: bytes) -> Iterator[list[object]]:
    """Formulas' results need a second pass, which starts at the first formula."""
    results = None
    result = partial(_result, zero_is_none=bool(_NOT_WORKED_OUT.search(_xml(data))))
    for line, cells in enumerate(_cells(sheet), 1):
        values = [cell.value for cell in cells]
        if any(cell.data_type == "f" for cell in cells):
            results = results or enumerate(_cells(_open(data, results=True)[sheet.title]), 1)
            saved = next(row for number, row in results if number == line)
            values = list(map(result, cells, saved))
        yield list(map(_shown, values, cells))


def _result(cell: Any, saved: Any, *, zero_is_none: bool) -> object:
    """XlsxWriter stores 0 for every formula, and asks that they be worked out on opening."""
    if cell.data_type != "f":
        return saved.value
    formula = str(getattr(cell.value, "text", cell.value))  # An array formula is an object.
    if saved.data_type == "e":
        return formula_cell(formula, saved.value)
    if saved.data_type == "n" and (saved.value is None or (zero_is_none and saved.value == 0)):
        return formula_cell(formula, None)
    return saved.value


def _shown(value: object, cell: Any) -> object:
    if isinstance(value, str):
        return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), value)
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value if "h" in cell.number_format.lower() else value.date()
    return as_code(value, cell.number_format) if type(value) is int else value
