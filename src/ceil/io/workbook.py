"""A workbook's table: that of the sheet which the user names, or which holds the texts."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice

import pyarrow as pa

from ceil.base.errors import CeilError
from ceil.io.cells import as_text, check_limit, ends_in_text_name
from ceil.io.grid import SAMPLE_ROWS, Grid, Layout, NumberedRow, find_grid, is_empty, to_table
from ceil.io.sheets import Sheet
from ceil.io.xls_ods import ods_sheets, xls_sheets
from ceil.io.xlsx import WORKBOOK, xlsx_sheets
from ceil.text.words import fold

_ZIP, _OLE = SIGNATURES = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
#: Titles of sheets that explain the others.
_COVER = re.compile(
    "codebook|(data)?dictionary|variables|legend|key|readme|instructions|about|info|metadata|cover"
)


def read_workbook(
    data: bytes, name: str, notes: list[str], layout: Layout
) -> tuple[pa.Table, int | None]:
    try:
        with warnings.catch_warnings():
            # About styles and extensions, which play no part in the values.
            warnings.filterwarnings("ignore", module="openpyxl")
            return read_sheet(_sheets(data, name), name, notes, layout)
    except (CeilError, MemoryError, KeyboardInterrupt):
        raise
    except BaseException as error:  # Each library raises its own, and Rust's are no `Exception`.
        kind = "password-protected or damaged Office file"
        kind = kind if data.startswith(_OLE) else "cut-off or damaged workbook"
        raise CeilError(f"{name} is a {kind}. Save it again as xlsx or CSV.") from error


def read_sheet(
    sheets: list[Sheet], name: str, notes: list[str], layout: Layout
) -> tuple[pa.Table, int | None]:
    """The table, and how many of its rows stand above the first hidden one that it leaves out."""
    if layout.sheet is None:
        sheet = _best_sheet(sheets, name, notes, layout)
    else:
        sheet = _named_sheet(sheets, layout.sheet, name)
    # The header serves even if it is hidden.
    grid, hidden = find_grid(sheet.rows(), name, notes, layout), sheet.hidden()
    left_out: list[int] = []

    def shown() -> Iterator[NumberedRow]:
        for position, row in enumerate(grid.rows):
            if layout.hidden or row[0] not in hidden.lines:
                yield row
            else:
                left_out.append(position)

    table = to_table(replace(grid, rows=shown(), hidden=hidden.columns), name)
    if not left_out:
        return table, None
    if not table.num_rows:
        raise CeilError(f"All the rows of {name} are hidden. --hidden-rows takes them in.")
    notes.append(
        f"{name}: left out {len(left_out):,} hidden row{'s' * (len(left_out) > 1)} of "
        f"{len(left_out) + table.num_rows:,}. --hidden-rows takes them in."
    )
    return table, left_out[0]


def _sheets(data: bytes, name: str) -> list[Sheet]:
    if data.startswith(_OLE):
        return xls_sheets(data)
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = archive.infolist()
    # zipfile never unpacks more than a member declares.
    check_limit(sum(member.file_size for member in members) / 2**20, "MiB unpacked", name)
    if any(WORKBOOK.fullmatch(member.filename) for member in members):
        return xlsx_sheets(data)
    if b"opendocument.spreadsheet" in data[:200]:
        return ods_sheets(data)
    raise CeilError(
        f"{name} is another kind of document than xlsx, xls or ods. Save it as xlsx or CSV."
    )


def _named_sheet(sheets: list[Sheet], wanted: str, name: str) -> Sheet:
    choices = {str(number): sheet for number, sheet in enumerate(_visible(sheets), 1)}
    choices |= {fold(sheet.title): sheet for sheet in sheets}
    choices |= {sheet.title: sheet for sheet in sheets}
    if sheet := choices.get(wanted) or choices.get(fold(wanted)):
        return sheet
    titles = ", ".join(repr(sheet.title) for sheet in sheets)
    raise CeilError(f"{name} has no sheet {wanted!r}. Give --sheet one of {titles}.")


def _visible(sheets: list[Sheet]) -> list[Sheet]:
    return [sheet for sheet in sheets if sheet.visible]


def _best_sheet(sheets: list[Sheet], name: str, notes: list[str], layout: Layout) -> Sheet:
    """Of those with the wanted columns that explain no other: the first with a column named like
    text, or else the longest."""
    hidden = ", ".join(repr(sheet.title) for sheet in sheets if not sheet.visible)
    sheets = _visible(sheets)
    if hidden and all(is_empty(row) for sheet in sheets for _, row in sheet.rows()):
        raise CeilError(f"{name} has data only on hidden sheets. Give --sheet one of {hidden}.")
    if len(sheets) == 1:
        return sheets[0]
    tops = [_top(sheet, name, layout) for sheet in sheets]
    names = [set(map(fold, top.column_names)) for top in tops]

    def rank(index: int) -> tuple[bool, bool, bool]:
        top = tops[index]
        listed = {fold(as_text(cell)) for own in top.columns[:2] for cell in own.to_pylist()}
        explains = any(len(own & listed - names[index]) >= max(len(own) / 2, 2) for own in names)
        # One column under "Notes" or "Summary" is as likely a cover sheet.
        named = any(map(ends_in_text_name, top.column_names)) and min(top.shape) > 1
        ours = "cluster_name" in top.column_names  # ceil's own rows, beside their breakdown.
        return (
            top.num_rows > 0 and set(map(fold, layout.wanted)) <= names[index],
            ours or not (explains or _COVER.fullmatch(fold(sheets[index].title))),
            ours or named,
        )

    ranks = list(map(rank, range(len(sheets))))
    best, *equal = (sheet for sheet, own in zip(sheets, ranks, strict=True) if own == max(ranks))
    if equal and not max(ranks)[-1]:
        best = max(
            best, *equal, key=lambda sheet: sum(not is_empty(row) for _, row in sheet.rows())
        )
    others = ", ".join(repr(sheet.title) for sheet in sheets if sheet is not best)
    notes.append(
        f"{name}: read the sheet {best.title!r} and not {others}. --sheet chooses another."
    )
    return best


def _top(sheet: Sheet, name: str, layout: Layout) -> pa.Table:
    """A sheet's first rows; none if it has no header where the user says."""
    with suppress(CeilError):
        grid = find_grid(sheet.rows(), name, [], layout)
        return to_table(Grid(grid.header, islice(grid.rows, SAMPLE_ROWS)), name)
    return pa.table({})
