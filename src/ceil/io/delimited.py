"""CSV, TSV, and files of one text a line."""

import csv
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice

import pyarrow as pa

from ceil.errors import CeilError
from ceil.io import limits
from ceil.io.cells import ends_in_text_name, is_text_name
from ceil.io.dialect import Dialect, find_dialect, has_literal_quotes, split_lines
from ceil.io.grid import Grid, NumberedRow, check_widths, find_grid, to_table

_BATCH_ROWS = 20_000
_EXCEL_HINT = re.compile(r'"?sep=([^\w\r\n])"?[,;\t]*(?=[\r\n])', re.IGNORECASE)
_FIRST_LINE = re.compile(r'\s*"?([^"\r\n]{0,100})')
_NO_DELIMITER = "\ud800"  # decoded text never holds half a surrogate pair


def read_delimited(text: str, name: str, notes: list[str], *, expect_table: bool) -> pa.Table:
    """Every cell as typed. `expect_table` says that the suffix promises a table."""
    with _cell_limit():
        if hint := _EXCEL_HINT.match(text):
            text = text[hint.end() :]
        dialect = Dialect(hint[1]) if hint else find_dialect(text, expect_table=expect_table)
        _refuse_many_rows(text, dialect or Dialect(_NO_DELIMITER, quoted=expect_table), name)
        first_line = _FIRST_LINE.findall(text[:1000])[0]
        if dialect:
            grid = find_grid(_rows(text, dialect, name), name, notes)
            grid = check_widths(grid, name, notes, ends_abruptly=not text.endswith(("\n", "\r")))
        elif expect_table or is_text_name(first_line) or _is_column_name(first_line):
            dialect = Dialect(_NO_DELIMITER, quoted=not has_literal_quotes(text))
            grid = find_grid(_rows(text, dialect, name), name, notes)
        else:
            grid = Grid([], _lines(text, name))
        return to_table(grid, name, _BATCH_ROWS)


def _is_column_name(line: str) -> bool:
    """`review_text` is one; "Change the text" is a text."""
    return len(line.split()) == 1 and ends_in_text_name(line)


def _refuse_many_rows(text: str, dialect: Dialect, name: str) -> None:
    """Counting rows is several times quicker than building a table only to refuse it."""
    if text.count("\n") > limits.MAX_ROWS:
        with suppress(csv.Error):  # reading the rows reports it, with its line
            rows = islice(filter(any, dialect.reader(text, strict=False)), 1, limits.MAX_ROWS + 2)
            limits.check_rows(sum(1 for _ in rows), name)


@contextmanager
def _cell_limit() -> Iterator[None]:
    before = csv.field_size_limit(limits.MAX_CELL_CHARACTERS)
    try:
        yield
    finally:
        csv.field_size_limit(before)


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
            raise limits.cell_too_long(place) from None
        if "end of data" in str(error):
            raise CeilError(
                f"{place}: a quote is never closed. "
                "Close it, or export the file again if it was cut off."
            ) from None
        raise CeilError(
            f"{place}: a quote is not closed where its cell ends. "
            'Close it, and write a quote inside a quoted text twice ("").'
        ) from None


def _lines(text: str, name: str) -> Iterator[NumberedRow]:
    for number, line in enumerate(split_lines(text), 1):
        line = line.rstrip("\r\n")
        if len(line) > limits.MAX_CELL_CHARACTERS:
            raise limits.cell_too_long(f"{name}, line {number}")
        if line.strip():
            yield number, (line,)
