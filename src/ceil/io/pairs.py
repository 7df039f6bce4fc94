"""A file of pairs: `a`, `b` and `link`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from ceil.base.errors import CeilError, quote, warn_of
from ceil.cluster.guidance import Pair
from ceil.io.cells import is_number_like
from ceil.io.columns import column_texts, find_column
from ceil.io.row_numbers import holds_mangled, refuse_below_hidden
from ceil.io.tables import UserTable
from ceil.text.corpus import Corpus
from ceil.text.words import fold

#: As `ceil suggest` writes them. The last two are optional, and show what `a` and `b` number.
COLUMNS = ("a", "b", "link", "text_a", "text_b")
_MUST = {"must": True, "mustlink": True, "cannot": False, "cannotlink": False}
# As spreadsheets and data frames write a whole number: 1200, 1200.0, 1,200, 1.200 or 1 200.
_NUMBER = re.compile(r"(-?\d{1,18})([.,]00?)?|(?P<grouped>[1-9]\d{0,2}([.,\s]\d{3}){1,2})")


@dataclass(frozen=True)
class _End:
    """One side of a pair, in the ways that it can be read."""

    cell: str
    #: From 0, where the cell is a whole number. It may be out of range.
    row: int | None
    #: A row that holds the cell as its text.
    match: int | None
    #: The text that the file shows beside the number.
    shown: str | None


def read_pairs(
    source: UserTable, corpus: Corpus, above_hidden: int | None = None
) -> tuple[list[Pair], int]:
    """The answered pairs, and how many have no answer. `above_hidden` is the input's."""
    answers = list(_answers(_named(source), corpus))
    stale = [
        (place, end.shown, end.row)
        for place, _, ends in answers
        for end in ends
        if end.row is not None and end.shown and not corpus.holds(end.row, end.shown)
    ]
    # Other words show that rows moved; but a spreadsheet makes "7" of "007", and "3-Apr" of "3/4".
    altered = [own for own in stale if not holds_mangled(corpus, own[2], own[1])]
    moved = any(not is_number_like(text) or _is_elsewhere(text, corpus) for _, text, _ in altered)
    if moved:
        warn_of(f"{source.name} numbers the rows of another input", ["its texts are used instead"])
    else:
        warn_of(
            "Row numbers are used as given, though the row does not hold the text shown beside it",
            [f"{quote(shown)} ({place})" for place, shown, _ in altered],
        )

    pairs, unknown, doubtful = [], [], []
    for place, must, ends in answers:
        for end in ends:
            if end.row is not None and not end.shown and end.match is None:
                refuse_below_hidden(end.row, above_hidden, place)
        if moved:
            ends = [_followed(end, corpus) for end in ends]
        numbered = all(_in_range(end, corpus) for end in ends)
        if any(_is_ambiguous(end, corpus) for end in ends):
            doubtful.append(f"{place} as {'rows' if numbered else 'texts'}")
        first, second = (end.row if numbered else _row(end, place, corpus) for end in ends)
        if first is None or second is None:
            unknown.append(f"{quote(ends[first is not None].cell)} ({place})")
        else:
            pairs.append(Pair((first, second), must, place))
    if unknown and not pairs:
        raise CeilError(
            f"No pair in {source.name} fits the input, which lacks {unknown[0]}. "
            "Give whole texts from the text column, or row numbers from 1."
        )
    warn_of("Pairs that name a text which is not in the input are left out", unknown)
    warn_of("Numbers that are both a row and a text (write '7 for the text 7) were read", doubtful)
    return pairs, source.table.num_rows - len(answers)


def _is_elsewhere(text: str, corpus: Corpus) -> bool:
    return not _NUMBER.fullmatch(text) and corpus.find(text) is not None


def _named(source: UserTable) -> UserTable:
    """Three columns with no header can only be ours."""
    if source.table.column_names == ["column_1", "column_2", "column_3"]:
        return replace(source, table=source.table.rename_columns(list(COLUMNS[:3])))
    for column in COLUMNS[:3]:
        try:
            find_column(source, column)
        except CeilError as error:
            raise CeilError(
                f"{source.name} needs one column {column!r}, but has "
                f"{', '.join(map(quote, source.table.column_names[:10]))}. "
                "Start it with the header a,b,link."
            ) from error
    return source


def _answers(source: UserTable, corpus: Corpus) -> Iterator[tuple[str, bool, list[_End]]]:
    """Each answered pair's place, whether it is a must, and its two ends."""
    present, absent = {*COLUMNS[:3], *source.table.column_names}, [None] * source.table.num_rows
    columns = [column_texts(source, name) if name in present else absent for name in COLUMNS]
    for number, (a, b, link, text_a, text_b) in enumerate(zip(*columns, strict=True), 1):
        place = f"{source.name}, pair {number}"
        if link is None:
            continue
        if fold(link) not in _MUST:
            raise CeilError(
                f"{place}: the link is {quote(link)}. Write must or cannot, or leave it empty."
            )
        if a is None or b is None:
            raise CeilError(
                f"{place}: {'b' if a else 'a'} is empty. Give a row number or a text, "
                "or leave the link empty too."
            )
        yield place, _MUST[fold(link)], [_end(a, text_a, corpus), _end(b, text_b, corpus)]


def _end(cell: str, shown: str | None, corpus: Corpus) -> _End:
    number, match = _NUMBER.fullmatch(cell), corpus.find(cell)
    # Nobody numbers a row "007" where that is one of the texts.
    padded = match is not None and cell.startswith("0")
    row = None
    if number and not padded:
        row = int(number[1] or re.sub(r"\D", "", number["grouped"])) - 1
    return _End(cell, row, None if shown and row is not None else match, shown)


def _followed(end: _End, corpus: Corpus) -> _End:
    """The end by the text that is shown for it, where its number no longer leads there."""
    if end.row is None or not end.shown or corpus.holds(end.row, end.shown):
        return end
    return _End(end.shown, None, corpus.find(end.shown), None)


def _in_range(end: _End, corpus: Corpus) -> bool:
    return end.row is not None and 0 <= end.row < len(corpus.rows)


def _is_ambiguous(end: _End, corpus: Corpus) -> bool:
    if end.row is None or end.match is None:
        return False
    return _in_range(end, corpus) and not corpus.holds(end.row, end.cell)


def _row(end: _End, place: str, corpus: Corpus) -> int | None:
    if end.match is not None or end.row is None:
        return end.match
    if not _in_range(end, corpus):
        # Then the file counts from 0 or is for another input, and its other numbers are wrong too.
        raise CeilError(
            f"{place}: there is no row {end.cell}. Rows are numbered from 1 to {len(corpus.rows)}, "
            "without the header. Correct the numbers, or give the texts themselves."
        )
    return end.row
