"""Which character separates the cells of a text file, if any does."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ceil.io.cells import is_text_name
from ceil.io.grid import SAMPLE_ROWS
from ceil.io.header import MAX_TITLE_ROWS, is_label, named_header

if TYPE_CHECKING:
    from _csv import Reader

_DELIMITERS = "\t;,|"
_SAMPLE = 2**18
# A cell such as `"Free" shipping was not`, which no writer that quotes its cells produces.
_LITERAL_QUOTE = re.compile(r'(?:^|[\t\r\n])"[^"\t\r\n]+" *[^"\s]')


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    quoted: bool = True
    padded: bool = False  # a space follows every delimiter

    def reader(self, text: str, *, strict: bool) -> "Reader":
        return csv.reader(
            split_lines(text),
            delimiter=self.delimiter,
            quoting=csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE,
            skipinitialspace=self.padded,
            strict=strict,
        )


def split_lines(text: str) -> Iterator[str]:
    """Lines with their ends, a block at a time: StringIO holds four bytes for each character."""
    start = 0
    while start < len(text):
        end = text.find("\n", start + _SAMPLE) + 1 or len(text)
        yield from io.StringIO(text[start:end], newline="")
        start = end


def has_literal_quotes(text: str) -> bool:
    return '"' in text and bool(_LITERAL_QUOTE.search(text))


def find_dialect(text: str, *, expect_table: bool) -> Dialect | None:
    """The dialect that gives the most regular table, or None for one text a line."""
    best, best_score = None, (False, 0.0)
    for delimiter in _DELIMITERS:
        if delimiter not in text[:_SAMPLE]:
            continue
        dialect = Dialect(delimiter, quoted=delimiter != "\t" or not has_literal_quotes(text))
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
