"""Rows of cells, from delimited text or a sheet, to a table: its title, header and data."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, dropwhile, islice, takewhile, zip_longest
from statistics import median, median_high

import pyarrow as pa

from ceil.base.errors import CeilError
from ceil.io.cells import (
    LIMITS,
    as_text,
    check_limit,
    distinct_names,
    ends_in_text_name,
    fold,
    is_number_like,
    is_text_name,
    is_usual_name,
    to_column,
)
from ceil.io.marks import HIDDEN, QUESTION, REPEATED, marked
from ceil.io.surveys import whole_header

Row = Sequence[str]
NumberedRow = tuple[int, Sequence[object]]

SAMPLE_ROWS = 200
MAX_TITLE_ROWS = 20


@dataclass(frozen=True)
class Layout:
    """What the user or the command knows of a file."""

    #: The character encoding; None detects it.
    encoding: str | None = None
    #: A workbook's sheet, by its name or its number from 1; None chooses one.
    sheet: str | None = None
    #: The header's line, from 1; 0 for no header; None finds it.
    header: int | None = None
    #: Names of columns that the user has asked for.
    wanted: Collection[str] = ()
    #: A single column has a header only if it is one of these, as `fold` spells them.
    heads: Collection[str] = ()
    #: Whether to take in the rows that a workbook hides.
    hidden: bool = False


@dataclass(frozen=True)
class Grid:
    """`header` is empty where the file has none. `rows` leaves out titles and empty rows."""

    header: list[str]
    rows: Iterator[NumberedRow]
    #: Each column's wording, where a survey's header has a row for it.
    questions: Row = ()
    #: The columns, from 0, that the sheet hides.
    hidden: Collection[int] = ()


def find_grid(
    rows: Iterable[NumberedRow], name: str, notes: list[str], layout: Layout = Layout()
) -> Grid:
    """Split numbered rows into a header and the data below it."""
    rows = iter(rows)
    if layout.header:
        rows = dropwhile(lambda row: row[0] < (layout.header or 0), rows)
    head = _head(rows)
    if layout.header and (not head or head[0][0] != layout.header):
        raise CeilError(
            f"{name} has no row that starts on line {layout.header:,}. "
            "Give --header the number of the row that names the columns, counted from 1."
        )
    if not head:
        return Grid([], iter(()))
    texts = [[as_text(cell) for cell in cells] for _, cells in head]
    guessed = layout.header is None
    start, has_header = _find_start(texts, layout) if guessed else (0, bool(layout.header))
    if start:
        title = " ".join(" ".join(texts[0]).split())
        notes.append(f"{name}: skipped the title above line {head[start][0]} ({title[:60]!r}).")
    if not has_header:
        if guessed:
            notes.append(
                f"{name} seems to have no header, so line {head[start][0]} was read as data."
            )
        return Grid([], _data(chain(head[start:], rows), None, name, notes))
    header, depth, questions = whole_header(texts[start:], layout.wanted, guessed)
    head = [row for row in head[start:] if not is_empty(row[1])]
    if depth > 1:
        lines = " and ".join(str(line) for line, _ in head[1:depth])
        notes.append(
            f"{name}: line{'s' * (depth > 2)} {lines} belong{'s' * (depth == 2)} to a survey's "
            "header, and not to the answers. --header says where the header is."
        )
    if guessed and len(header) == 1 and not is_usual_name(header[0]):
        notes.append(f"{name}: line {head[0][0]} ({header[0]!r}) was read as the header.")
    repeated = head[0][1] if sum(map(bool, header)) > 1 else None
    return Grid(header, _data(chain(head[depth:], rows), repeated, name, notes), questions)


def to_table(grid: Grid, name: str, batch_rows: int | None = None) -> pa.Table:
    """Build the table. Where all cells are text, `batch_rows` bounds the Python objects held."""
    check_limit(len(grid.header), "columns", name)
    parts, count = [], 0
    while batch := [cells for _, cells in islice(grid.rows, batch_rows or LIMITS["rows"] + 1)]:
        check_limit(count := count + len(batch), "rows", name)
        check_limit(max(map(len, batch)), "columns", name)
        columns = list(zip_longest(*batch))
        columns += [(None,) * len(batch)] * (len(grid.header) - len(columns))
        parts.append(pa.table({str(i): to_column(cells) for i, cells in enumerate(columns)}))
    if not parts:
        return pa.table({})
    table = pa.concat_tables(parts, promote_options="default")
    header = grid.header + [""] * (table.num_columns - len(grid.header))
    kept = [i for i, given in enumerate(header) if given or _has_content(table.column(i))]
    names = (
        ["text"] if len(kept) == 1 and not grid.header else distinct_names(header[i] for i in kept)
    )
    table = table.select(kept).rename_columns(names)
    return _with_marks(table, grid, dict(zip(names, kept, strict=True)))


def _with_marks(table: pa.Table, grid: Grid, places: dict[str, int]) -> pa.Table:
    """Columns of one name are no repeats if one is hidden, or if they ask different questions."""
    questions = dict(enumerate(grid.questions))
    alike = {
        name: f"{grid.header[place]}\n{questions.get(place, '')}"
        for name, place in places.items()
        if place < len(grid.header) and grid.header[place] and place not in grid.hidden
    }
    counts = Counter(alike.values())
    table = marked(table, REPEATED, {name: key for name, key in alike.items() if counts[key] > 1})
    table = marked(table, HIDDEN, {name: "yes" for name, i in places.items() if i in grid.hidden})
    return marked(table, QUESTION, {n: questions[i] for n, i in places.items() if questions.get(i)})


def is_empty(cells: Sequence[object]) -> bool:
    for cell in cells:  # noqa: SIM110 - this runs on every row, and `any` takes thrice as long
        if cell.strip() if isinstance(cell, str) else cell is not None:
            return False
    return True


def _has_content(column: pa.ChunkedArray) -> bool:
    return not is_empty(column.unique().to_pylist())


def _head(rows: Iterator[NumberedRow]) -> list[NumberedRow]:
    """The first rows with content, and one empty row for each gap between them."""
    head: list[NumberedRow] = []
    for row in rows:
        if not is_empty(row[1]) or (head and not is_empty(head[-1][1])):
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
        elif not is_empty(row[1]):
            yield row
    if repeats:
        notes.append(f"{name}: skipped rows that repeat the header ({repeats:,}).")


def _find_start(rows: Sequence[Row], layout: Layout) -> tuple[int, bool]:
    """The index of the table's first row among a file's first rows, and whether it is a header."""
    start, has_header = _guess_start(rows, layout.heads)
    wanted = set(map(fold, layout.wanted))
    if has_header and wanted <= set(map(fold, whole_header(rows[start:], wanted, True)[0])):
        return start, True
    for index, row in enumerate(rows[:MAX_TITLE_ROWS] if wanted else ()):
        # Below the table's start, the name may be a mere value, as "Feedback" is of a category.
        if wanted <= set(map(fold, row)) and (
            index <= start or _header_votes(row, rows[index + 1 :]) == (True, False)
        ):
            return index, True
    return start, has_header


def _guess_start(rows: Sequence[Row], heads: Collection[str]) -> tuple[int, bool]:
    used = [index for index, row in enumerate(rows) if _filled(row)]
    if len({column for row in rows for column, cell in enumerate(row) if cell.strip()}) == 1:
        cells = {index: _filled(rows[index])[0].strip() for index in used}
        return _start_of_names(cells, heads) if heads else _start_of_list(cells)
    if whole_header(rows, (), True)[1] > 1:
        return 0, True
    if (named := named_header(rows)) is not None:
        return named, True
    usual = median_high(len(_filled(rows[index])) for index in used)
    start = next((i for i in used[:MAX_TITLE_ROWS] if not _is_title(rows, i, usual)), used[0])
    return start, _is_header(rows[start], [rows[index] for index in used if index > start])


def named_header(rows: Sequence[Row]) -> int | None:
    """The fullest row of names, one of them a usual one, that has only a title above it."""
    used = [index for index, row in enumerate(rows) if _filled(row)][:MAX_TITLE_ROWS]
    best, best_size = None, 0
    for position, index in enumerate(used):
        cells = _filled(rows[index])
        if len(cells) <= best_size or len(rows[index]) < 2 or not _has_usual_name(rows, index):
            continue
        if best is not None and not all(map(is_label, cells)):
            continue
        if len(cells) == 1 and not _spans_the_table(rows, index):
            continue
        if all(_is_above(rows, earlier, index) for earlier in used[:position]):
            best, best_size = index, len(cells)
    return best


def is_label(cell: str) -> bool:
    """Whether a cell could name a column: a few words, and no sentence or number."""
    cell = cell.strip()
    return (
        len(cell) <= 40
        and len(cell.split()) <= 4
        and any(map(str.isalpha, cell))
        and not cell.endswith(("?", "!", "。", "？", "！"))
    ) or cell == "#"


def _filled(row: Row) -> list[str]:
    return [cell for cell in row if cell.strip()]


def _has_usual_name(rows: Sequence[Row], index: int) -> bool:
    """Categories are also called "question" or "feedback", but they recur or sit by a sentence."""
    row = rows[index]
    others = [other for other in rows if other != row]
    names = [column for column, cell in enumerate(row) if is_usual_name(cell)]
    return (
        bool(names)
        and (len(names) > 1 or all(map(is_label, _filled(row))))
        and not all(any(other[c : c + 1] == row[c : c + 1] for other in others) for c in names)
    )


def _spans_the_table(rows: Sequence[Row], index: int) -> bool:
    """Whether a lone name heads the rows below it, rather than being a title such as "Feedback"."""
    below = [row for row in rows[index + 1 :] if _filled(row)]
    return not below or not _is_header(below[0], below[1:])


def _is_above(rows: Sequence[Row], index: int, header: int) -> bool:
    """Whether a row reads as part of a title, given where the header is."""
    cells = _filled(rows[index])
    return (
        len(cells) < max(2, len(_filled(rows[header])))
        or _is_phrase(cells)
        or not all(map(_filled, rows[index:header]))
    )


def _is_phrase(cells: Row) -> bool:
    """A comment, "Exported:" with its value, or a title that was split at its commas."""
    return (
        cells[0].startswith("# ")
        or cells[0].rstrip().endswith(":")
        or all(cell.startswith(" ") for cell in cells[1:])
    )


def _is_title(rows: Sequence[Row], index: int, usual: int) -> bool:
    row = rows[index]
    cells = _filled(row)
    if len(row) == 2 and not row[0] and usual == 2:  # the header over a data frame's index
        return False
    if len(cells) < usual and len(cells) <= max(1, usual / 3):
        return True
    below = [other for other in rows[index + 1 :] if _filled(other)]
    if len(below) < 2:
        return False
    header_follows, data_follows = _header_votes(below[0], below[1:])
    if not _filled(rows[index + 1]):
        return len(cells) < usual or (header_follows and not data_follows)
    # The upper row of a header in two rows, which names groups of columns.
    return header_follows and not data_follows and len(cells) < len(_filled(below[0]))


def _header_votes(first: Row, below: Sequence[Row]) -> tuple[bool, bool]:
    """Whether some column says that `first` is a header, and whether some says that it is data."""
    header = data = False
    for column, cell in enumerate(first):
        values = [row[column] for row in below if row != first and len(row) > column]
        shapes = [re.sub(r"\d+", "0", value.strip()) for value in _filled(values)]
        if not shapes or not cell.strip():
            continue
        shape = re.sub(r"\d+", "0", cell.strip())
        header |= "0" not in shape and all(map(is_number_like, shapes))
        data |= shape in shapes
    return header, data


def _is_header(first: Row, below: Sequence[Row]) -> bool:
    header, data = _header_votes(first, below)
    cells = _filled(first)
    if header or cells == [str(number) for number in range(len(cells))]:
        return True
    # A survey's header asks whole questions.
    return not data and (
        any(map(is_usual_name, cells))
        or all(is_label(cell) or cell.rstrip().endswith("?") for cell in cells)
    )


def _start_of_names(cells: dict[int, str], heads: Collection[str]) -> tuple[int, bool]:
    """In a list of names, any row looks like a header. So only one of `heads` counts as that."""
    header = next((row for row in list(cells)[:4] if fold(cells[row]) in heads), None)
    return (min(cells), False) if header is None else (header, True)


def _start_of_list(cells: dict[int, str]) -> tuple[int, bool]:
    """With one column, given by row, there are only the wording and the gaps to go by."""
    rows, texts = list(cells), list(cells.values())
    for row in rows[:4]:
        if is_text_name(cells[row]) and texts.count(cells[row]) == 1:
            return row, True
    if _heads_list(texts):
        return rows[0], True
    # A title is made of comments, or ends at the only gap.
    gaps = [place for place in range(1, len(rows)) if rows[place] > rows[place - 1] + 1]
    comments = len(list(takewhile(lambda text: text.startswith("# "), texts[:-1])))
    title = comments or (gaps[0] if len(gaps) == 1 and gaps[0] < 4 else 0)
    return (rows[title], True) if _heads_list(texts[title:]) else (rows[0], False)


def _heads_list(texts: list[str]) -> bool:
    first, *rest = texts
    if is_usual_name(first):
        return True
    if not rest or not is_label(first):
        return False
    words = len(first.split())
    stands_out = words == 1 and median(len(text.split()) for text in rest) >= 3
    return stands_out or (words <= 2 and ends_in_text_name(first))
