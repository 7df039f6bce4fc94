"""The sheets of xls and ods workbooks.

python-calamine reads their values. It leaves errors blank and knows nothing of what is hidden,
so those come from xlrd and from the XML.
"""

import io
import re
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any

from ceil.io.cells import LIMITS
from ceil.io.grid import NumberedRow
from ceil.io.sheets import Hidden, Merge, Sheet, as_code, filled_down
from ceil.text.failed_cells import formula_cell, is_error

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
_TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"
_MOST_LINES = 2**20
_CODE = re.compile(r"0\d+")


@dataclass
class _Details:
    """What python-calamine leaves out of a sheet."""

    hidden_lines: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    merges: list[Merge] = field(default_factory=list)
    #: Errors and codes, by line and then by column.
    cells: dict[int, dict[int, str]] = field(default_factory=dict)


def xls_sheets(data: bytes) -> list[Sheet]:
    return _sheets(data, cache(partial(_xls_details, data)))


def ods_sheets(data: bytes) -> list[Sheet]:
    return _sheets(data, cache(partial(_ods_details, data)))


def _sheets(data: bytes, details_of: Callable[[str], _Details]) -> list[Sheet]:
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    book = CalamineWorkbook.from_filelike(io.BytesIO(data))

    def rows(title: str) -> Iterator[NumberedRow]:
        sheet, details = book.get_sheet_by_name(title), details_of(title)
        merges = [(a + 1, b + 1, column) for (a, column), (b, _) in sheet.merged_cell_ranges or ()]
        values = [[*map(_plain, row)] for row in sheet.to_python(skip_empty_area=False)]
        values += [[] for _ in range(max(details.cells, default=0) - len(values))]
        for line, cells in details.cells.items():
            row = values[line - 1]
            row += [None] * (max(cells) + 1 - len(row))
            for column, cell in cells.items():
                row[column] = cell
        return filled_down(values, merges or details.merges)

    def hidden(title: str) -> Hidden:
        return Hidden(details_of(title).hidden_lines, details_of(title).hidden_columns)

    return [
        Sheet(
            each.name,
            each.visible == SheetVisibleEnum.Visible,
            partial(rows, each.name),
            partial(hidden, each.name),
        )
        for each in book.sheets_metadata
        if each.typ == SheetTypeEnum.WorkSheet
    ]


def _plain(value: object) -> object:
    """As openpyxl gives it."""
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return int(value)
    return None if value == "" else value


def _xls_details(data: bytes, title: str) -> _Details:
    import xlrd

    book = xlrd.open_workbook(
        file_contents=data,
        formatting_info=True,
        on_demand=True,
        ragged_rows=True,
        ignore_workbook_corruption=True,
        logfile=io.StringIO(),
    )
    sheet = book.sheet_by_name(title)
    details = _Details(
        {row + 1 for row, info in sheet.rowinfo_map.items() if info.hidden},
        {column for column, info in sheet.colinfo_map.items() if info.hidden or not info.width},
    )
    for line, cells in enumerate(sheet.get_rows(), 1):
        for column, cell in enumerate(cells):
            shown: object = None
            if cell.ctype == xlrd.XL_CELL_ERROR:
                shown = xlrd.error_text_from_code.get(cell.value, "#N/A")
            elif cell.ctype == xlrd.XL_CELL_NUMBER and cell.value.is_integer():
                style = book.format_map.get(book.xf_list[cell.xf_index].format_key)
                shown = as_code(int(cell.value), (style and style.format_str) or "")
            if isinstance(shown, str):
                details.cells.setdefault(line, {})[column] = shown
    return details


def _ods_details(data: bytes, title: str) -> _Details:
    from lxml import etree

    details, line, column, is_wanted = _Details(), 1, 0, False
    tags = [f"{_TABLE}table{part}" for part in ("", "-row", "-column")]
    with zipfile.ZipFile(io.BytesIO(data)) as archive, archive.open("content.xml") as xml:
        nodes = etree.iterparse(
            xml, ("start", "end"), tag=tags, resolve_entities=False, recover=True
        )
        for event, node in nodes:
            if node.tag == tags[0]:
                if is_wanted:
                    break
                is_wanted = event == "start" and node.get(f"{_TABLE}name") == title
            elif event == "end":
                unseen = node.get(f"{_TABLE}visibility", "visible") != "visible"
                if is_wanted and node.tag == tags[1]:
                    lines = range(line, line := line + _count(node, "rows-repeated"))
                    _note_ods_row(
                        details, node, lines[: max(_MOST_LINES + 1 - lines[0], 0)], unseen
                    )
                elif is_wanted:
                    span = slice(column, column := column + _count(node, "columns-repeated"))
                    details.hidden_columns.update(range(LIMITS["columns"])[span] if unseen else ())
                node.clear()
    return details


def _count(node: Any, what: str) -> int:
    return int(node.get(f"{_TABLE}number-{what}", 1))


def _note_ods_row(details: _Details, row: Any, lines: range, unseen: bool) -> None:
    details.hidden_lines.update(lines if unseen else ())
    shown: dict[int, str] = {}
    column = 0
    for cell in row:
        span = slice(column, column := column + _count(cell, "columns-repeated"))
        if (depth := _count(cell, "rows-spanned")) > 1:
            details.merges.append((lines.start, lines.start + depth - 1, span.start))
        if text := _ods_text(cell):
            shown |= dict.fromkeys(range(LIMITS["columns"])[span], text)
    details.cells.update(dict.fromkeys(lines, shown) if shown else {})


def _ods_text(cell: Any) -> str | None:
    """An error, a formula with no result or a padded code; None for any other cell."""
    formula, kind = cell.get(f"{_TABLE}formula"), cell.get(f"{_OFFICE}value-type")
    if not formula and kind != "float":
        return None
    text = cell.findtext(f"{_TEXT}p")
    if formula and (is_error(text) or (text is None and kind is None)):
        return formula_cell(re.sub(r"^\w+:", "", formula), text)
    return text if text and _CODE.fullmatch(text) else None
