"""Rows of cells, from delimited text or a sheet, to a table with named columns."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest

import pyarrow as pa

from ceil.errors import CeilError
from ceil.io import limits
from ceil.io.cells import as_text, distinct_names, is_usual_name, to_column
from ceil.io.header import find_start

NumberedRow = tuple[int, Sequence[object]]

SAMPLE_ROWS = 200


@dataclass(frozen=True)
class Grid:
    """`header` is empty where the file has none. `rows` leaves out titles and empty rows."""

    header: list[str]
    rows: Iterator[NumberedRow]


def find_grid(rows: Iterable[NumberedRow], name: str, notes: list[str]) -> Grid:
    """Split numbered rows into a header and the data below it."""
    rows = iter(rows)
    head = _head(rows)
    if not head:
        return Grid([], iter(()))
    texts = [[as_text(cell) for cell in cells] for _, cells in head]
    start, has_header = find_start(texts)
    if start:
        title = " ".join(" ".join(texts[0]).split())
        notes.append(f"{name}: skipped the title above line {head[start][0]} ({title[:60]!r}).")
    if not has_header:
        notes.append(f"{name} seems to have no header, so line {head[start][0]} was read as data.")
        return Grid([], _data(chain(head[start:], rows), None, name, notes))
    header = [cell.strip() for cell in texts[start]]
    if len(header) == 1 and not is_usual_name(header[0]):
        notes.append(f"{name}: line {head[start][0]} ({header[0]!r}) was read as the header.")
    repeated = head[start][1] if sum(map(bool, header)) > 1 else None
    return Grid(header, _data(chain(head[start + 1 :], rows), repeated, name, notes))


def to_table(grid: Grid, name: str, batch_rows: int | None = None) -> pa.Table:
    """Build the table. Where all cells are text, `batch_rows` bounds the Python objects held."""
    limits.check_columns(len(grid.header), name)
    parts, batch, count = [], [], 0
    for count, (_, cells) in enumerate(grid.rows, 1):
        limits.check_rows(count, name)
        limits.check_columns(len(cells), name)
        batch.append(cells)
        if len(batch) == batch_rows:
            parts.append(_part(batch, len(grid.header)))
            batch = []
    if not count:
        return pa.table({})
    table = pa.concat_tables([*parts, _part(batch, len(grid.header))], promote_options="default")
    header = grid.header + [""] * (table.num_columns - len(grid.header))
    kept = [i for i, given in enumerate(header) if given or _has_content(table.column(i))]
    names = (
        ["text"] if len(kept) == 1 and not grid.header else distinct_names(header[i] for i in kept)
    )
    return table.select(kept).rename_columns(names)


def check_widths(grid: Grid, name: str, notes: list[str], *, ends_abruptly: bool) -> Grid:
    """In delimited text a long row means an unquoted delimiter, and a short last one a cut."""
    if not grid.header:
        return grid

    def checked() -> Iterator[NumberedRow]:
        width = len(grid.header)
        named = max(position for position, cell in enumerate(grid.header, 1) if cell)
        line, short = 0, []
        for line, cells in grid.rows:
            if len(cells) > width and not _is_empty(cells[width:]):
                raise CeilError(
                    f"{name}, line {line}: {len(cells)} cells where the header has {width}. "
                    "Put double quotes round a text that holds the separator, "
                    "or give every column a name."
                )
            if len(cells) < named:
                short.append(line)
            yield line, cells
        if ends_abruptly and short == [line]:
            raise CeilError(
                f"{name}, line {line}: the file ends in the middle of a row, so it seems cut off. "
                "Export it again, or remove that line."
            )
        if short:
            notes.append(
                f"{name}: rows with fewer cells than the header were filled with blanks "
                f"({len(short):,}, the first on line {short[0]})."
            )

    return Grid(grid.header, checked())


def _is_empty(cells: Sequence[object]) -> bool:
    return not any(cell.strip() if isinstance(cell, str) else cell is not None for cell in cells)


def _has_content(column: pa.ChunkedArray) -> bool:
    return not _is_empty(column.unique().to_pylist())


def _head(rows: Iterator[NumberedRow]) -> list[NumberedRow]:
    """The first rows with content, and one empty row for each gap between them."""
    head: list[NumberedRow] = []
    for row in rows:
        if not _is_empty(row[1]) or (head and not _is_empty(head[-1][1])):
            head.append(row)
        if len(head) == SAMPLE_ROWS:
            break
    return head


def _data(
    rows: Iterable[NumberedRow], header: Sequence[object] | None, name: str, notes: list[str]
) -> Iterator[NumberedRow]:
    repeats = 0
    for row in rows:
        if row[1] == header:
            repeats += 1
        elif not _is_empty(row[1]):
            yield row
    if repeats:
        notes.append(f"{name}: skipped rows that repeat the header ({repeats:,}).")


def _part(rows: list[Sequence[object]], width: int) -> pa.Table:
    columns = list(zip_longest(*rows))
    columns += [(None,) * len(rows)] * (width - len(columns))
    return pa.table({str(index): to_column(column) for index, column in enumerate(columns)})
