"""CSV, TSV, and files of one text a line."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import pyarrow as pa

from ceil.base.errors import CeilError
from ceil.io.cells import LIMITS, check_limit, ends_in_text_name, is_text_name, past_limit
from ceil.io.grid import (
    MAX_TITLE_ROWS,
    SAMPLE_ROWS,
    Grid,
    Layout,
    NumberedRow,
    find_grid,
    is_empty,
    is_label,
    named_header,
    to_table,
)

_BATCH_ROWS = 5_000
_EXCEL_HINT = re.compile(r'"?sep=([^\w\r\n])"?[,;\t]*(?=[\r\n])', re.IGNORECASE)
_FIRST_LINE = re.compile(r'\s*"?([^"\r\n]{0,100})')
_NO_DELIMITER = "\ud800"  # decoded text never holds half a surrogate pair
_DELIMITERS = "\t;,|"
_SAMPLE = 2**18
# A cell such as `"Free" shipping was not`, which no writer that quotes its cells produces.
_LITERAL_QUOTE = re.compile(r'(?:^|[\t\r\n])"[^"\t\r\n]+" *[^"\s]')


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    quoted: bool = True
    padded: bool = False  # a space follows every delimiter

    def reader(self, text: str, *, strict: bool) -> Any:
        return csv.reader(
            _split_lines(text),
            delimiter=self.delimiter,
            quoting=csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE,
            skipinitialspace=self.padded,
            strict=strict,
        )


def read_delimited(
    text: str, name: str, notes: list[str], *, expect_table: bool, layout: Layout
) -> pa.Table:
    """Every cell as typed. `expect_table` says that the suffix promises a table."""
    usual_limit = csv.field_size_limit(LIMITS["characters in a cell"])
    try:
        return to_table(_grid(text, name, notes, expect_table, layout), name, _BATCH_ROWS)
    finally:
        csv.field_size_limit(usual_limit)


def _grid(text: str, name: str, notes: list[str], expect_table: bool, layout: Layout) -> Grid:
    if hint := _EXCEL_HINT.match(text):
        text = text[hint.end() :]
    title = sum(map(len, islice(_split_lines(text), max((layout.header or 0) - 1, 0))))
    dialect = Dialect(hint[1]) if hint else _find_dialect(text[title:], expect_table)
    _refuse_many_rows(text, dialect or Dialect(_NO_DELIMITER, quoted=expect_table), name)
    if dialect:
        grid = find_grid(_rows(text, dialect, name), name, notes, layout)
        rows = _whole_rows(grid, name, notes, ends_abruptly=not text.endswith(("\n", "\r")))
        return replace(grid, rows=rows) if grid.header else grid
    first = _FIRST_LINE.findall(text[:1000])[0]
    # `review_text` names a column; "Change the text" is a text.
    if (
        expect_table
        or layout.heads
        or layout.header
        or is_text_name(first)
        or (len(first.split()) == 1 and ends_in_text_name(first))
    ):
        dialect = Dialect(_NO_DELIMITER, quoted=not _has_literal_quotes(text))
        return find_grid(_rows(text, dialect, name), name, notes, layout)
    lines = enumerate(_split_lines(text), 1)
    return Grid([], ((number, [line.rstrip("\r\n")]) for number, line in lines if line.strip()))


def _refuse_many_rows(text: str, dialect: Dialect, name: str) -> None:
    """Counting rows is several times quicker than building a table only to refuse it."""
    if text.count("\n") > LIMITS["rows"]:
        with suppress(csv.Error):  # reading the rows reports it, with its line
            rows = islice(filter(any, dialect.reader(text, strict=False)), 1, LIMITS["rows"] + 2)
            check_limit(sum(1 for _ in rows), "rows", name)


def _rows(text: str, dialect: Dialect, name: str) -> Iterator[NumberedRow]:
    """Each row with the line on which it starts."""
    reader = dialect.reader(text, strict=True)
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        place = f"{name}, line {line}"
        if "field limit" in str(error):
            raise past_limit("characters in a cell", place) from None
        if "end of data" in str(error):
            raise CeilError(
                f"{place}: a quote is never closed. "
                "Close it, or export the file again if it was cut off."
            ) from None
        raise CeilError(
            f"{place}: a quote is not closed where its cell ends. "
            'Close it, and write a quote inside a quoted text twice ("").'
        ) from None


def _whole_rows(
    grid: Grid, name: str, notes: list[str], *, ends_abruptly: bool
) -> Iterator[NumberedRow]:
    """A long row means an unquoted delimiter, and a short last one a cut."""
    width = len(grid.header)
    named = max(position for position, cell in enumerate(grid.header, 1) if cell)
    line, short = 0, []
    for line, cells in grid.rows:
        if len(cells) > width and not is_empty(cells[width:]):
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


def _split_lines(text: str) -> Iterator[str]:
    """Lines with their ends, a block at a time: StringIO holds four bytes for each character."""
    start = 0
    while start < len(text):
        end = text.find("\n", start + _SAMPLE) + 1 or len(text)
        yield from io.StringIO(text[start:end], newline="")
        start = end


def _has_literal_quotes(text: str) -> bool:
    return '"' in text and bool(_LITERAL_QUOTE.search(text))


def _find_dialect(text: str, expect_table: bool) -> Dialect | None:
    """The dialect that gives the most regular table, or None for one text a line.

    No library does as well on tables of text. Of 231 files of 5 to 300 real texts in
    ten layouts, this splits all rightly, CleverCSV 0.8.5 splits 205 and `csv.Sniffer` 197, both
    given the same four delimiters. CleverCSV fails on 24 of the 42 unquoted lists of texts.
    """
    best, best_score = None, (False, 0.0)
    for delimiter in _DELIMITERS:
        if delimiter not in text[:_SAMPLE]:
            continue
        dialect = Dialect(delimiter, quoted=delimiter != "\t" or not _has_literal_quotes(text))
        split = [row for row in _sample(text, dialect) if len(row) > 1 and row[1]]
        spaced = sum(row[1].startswith(" ") for row in split)
        if delimiter != "\t" and len(split) > 1 and spaced == len(split):
            dialect = Dialect(delimiter, padded=True)
        is_punctuation = delimiter in ",;" and spaced > len(split) / 2
        score = _score(_sample(text, dialect), expect_table, is_punctuation)
        # Texts are full of commas and hardly ever hold tabs, so a tie goes to the earlier one.
        if score and score > best_score:
            best, best_score = dialect, score
    return best


def _sample(text: str, dialect: Dialect) -> list[list[str]]:
    rows: list[list[str]] = []
    with suppress(csv.Error):  # reading the whole file reports it, with its line
        for row in dialect.reader(text[:_SAMPLE], strict=False):
            if row or (rows and rows[-1]):
                rows.append(row)
            if len(rows) == SAMPLE_ROWS:
                return rows
    return rows[:-1] if len(text) > _SAMPLE and len(rows) > 1 else rows


def _score(
    rows: list[list[str]], expect_table: bool, is_punctuation: bool
) -> tuple[bool, float] | None:
    """Whether the header is recognised, and the share of rows that fit; None if it is no table."""
    named = named_header(rows)
    used = [row for row in rows[named or 0 :] if "".join(row).strip()]
    widths = Counter(len(row) for row in used if len(row) > 1)
    if not widths:
        return None
    width = widths.most_common(1)[0][0] if named is None else len(used[0])
    titles = next(index for index, row in enumerate(used) if len(row) == width)
    first, body = used[titles], used[titles:]
    share = widths[width] / len(body)
    if named is not None and (share > 0.5 or not is_punctuation or (expect_table and not named)):
        return True, share
    if titles > min(MAX_TITLE_ROWS, len(body) - 1):
        return None
    is_header = all(map(is_label, first))
    numbered = len(body) > 1 and all(row[0].strip().isdigit() for row in body[1:])
    if titles == 1 and len(used[0]) == 1 and is_text_name(used[0][0]):
        fits = is_header and numbered and share == 1  # else the first line heads a single column
    elif is_punctuation:
        fits = share == 1 and (numbered or (expect_table and is_header))
    else:
        fits = share >= 0.8 or (expect_table and is_header and not titles)
    return (False, share) if fits else None
