"""A workbook's sheets as the user sees them.

xlsx is read with openpyxl, as python-calamine gives no number formats and so cannot tell that a
cell which holds 1 shows 000001. It reads the rarer xls and ods.
"""

import datetime
import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from ceil.io.grid import NumberedRow, is_empty

# How a workbook stores the characters that XML cannot, and an underscore that would look like one.
_ESCAPE = re.compile(r"_x(00[01][0-9A-F]|005F|FFF[EF])_")
_MERGED = re.compile(rb"""mergeCell\s+ref=["']([A-Z]{1,3})(\d+):[A-Z]{1,3}(\d+)""")
# A number format's digit, quoted text, escaped character or plain separator.
_FORMAT_PART = re.compile(r'(0)|"([^"]*)"|\\(.)|([-+ ()/])')

#: A merged cell's first and last line, and its first column from 0.
Merge = tuple[int, int, int]


@dataclass(frozen=True)
class Sheet:
    title: str
    visible: bool
    #: Each call reads the sheet from its start.
    rows: Callable[[], Iterator[NumberedRow]]


def xlsx_sheets(data: bytes) -> list[Sheet]:
    return [
        Sheet(sheet.title, sheet.sheet_state == "visible", partial(_xlsx_rows, sheet, data))
        for sheet in _open(data, results=False).worksheets
    ]


def other_sheets(data: bytes) -> list[Sheet]:
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    book = CalamineWorkbook.from_filelike(io.BytesIO(data))

    def rows(title: str) -> Iterator[NumberedRow]:
        sheet = book.get_sheet_by_name(title)
        merges = [(a + 1, b + 1, column) for (a, column), (b, _) in sheet.merged_cell_ranges or ()]
        values = ([*map(_plain, row)] for row in sheet.to_python(skip_empty_area=False))
        return _filled_down(values, merges)

    return [
        Sheet(each.name, each.visible == SheetVisibleEnum.Visible, partial(rows, each.name))
        for each in book.sheets_metadata
        if each.typ == SheetTypeEnum.WorkSheet
    ]


def _plain(value: object) -> object:
    """As openpyxl gives it."""
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return int(value)
    return None if value == "" else value


def _filled_down(rows: Iterable[list[object]], merges: Iterable[Merge]) -> Iterator[NumberedRow]:
    """A merged cell's value stands in each of its rows that has any other content."""
    starts = defaultdict(list)
    for first, last, column in merges:
        starts[first].append((column, last))
    running: dict[int, tuple[int, object]] = {}
    for line, values in enumerate(rows, 1):
        running = {column: own for column, own in running.items() if own[0] >= line}
        if running and not is_empty(values):
            values += [None] * (max(running) + 1 - len(values))
            for column, (_, value) in running.items():
                values[column] = value
        running |= {c: (last, values[c]) for c, last in starts.get(line, ()) if c < len(values)}
        yield line, values


def _open(data: bytes, *, results: bool) -> Any:
    from openpyxl import load_workbook

    return load_workbook(io.BytesIO(data), read_only=True, data_only=results, keep_links=False)


def _cells(sheet: Any) -> Iterator[tuple[Any, ...]]:
    sheet.reset_dimensions()  # some programs declare a wrong size
    return sheet.iter_rows()


def _xlsx_rows(sheet: Any, data: bytes) -> Iterator[NumberedRow]:
    from openpyxl.utils import column_index_from_string

    # openpyxl lists merged cells only for a sheet that it has loaded whole, at 50 times its size.
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        found = _MERGED.findall(archive.read(sheet._worksheet_path))
    merges = [(int(a), int(b), column_index_from_string(c.decode()) - 1) for c, a, b in found]
    return _filled_down(_xlsx_values(sheet, data), merges)


def _xlsx_values(sheet: Any, data: bytes) -> Iterator[list[object]]:
    """Formulas' results need a second pass, which starts at the first formula."""
    results = None
    for line, cells in enumerate(_cells(sheet), 1):
        values = [cell.value for cell in cells]
        if any(cell.data_type == "f" for cell in cells):
            results = results or enumerate(_cells(_open(data, results=True)[sheet.title]), 1)
            saved = next(row for number, row in results if number == line)
            values = list(map(_result, values, saved))
        yield list(map(_shown, values, cells))


def _shown(value: object, cell: Any) -> object:
    if isinstance(value, str):
        return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), value)
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value if "h" in cell.number_format.lower() else value.date()
    if type(value) is int and value >= 0 and (mask := _digit_mask(cell.number_format)):
        n_places = mask.count(None)
        digits = f"{value:0{n_places}}"
        spare = len(digits) - n_places  # They go to the first place.
        places = iter([digits[: spare + 1], *digits[spare + 1 :]])
        return "".join(next(places) if part is None else part for part in mask)
    return value


@cache
def _digit_mask(number_format: str) -> list[str | None]:
    """A format for codes, such as 000000 or "T-"0000, with None for each digit; else empty."""
    if _FORMAT_PART.sub("", number_format):
        return []
    mask = [None if part[0] else "".join(part) for part in _FORMAT_PART.findall(number_format)]
    return mask if mask.count(None) > 1 else []


def _result(typed: object, saved: Any) -> object:
    """A formula that was never worked out is most likely a text that starts with "="."""
    if saved.value is None and saved.data_type == "n" and isinstance(typed, str):
        return typed
    return saved.value
