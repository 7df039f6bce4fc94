"""Headers of two or three rows, as survey tools write them.

Qualtrics has short names, then the questions, and in CSV a row of JSON with each `ImportId`.
SurveyMonkey has the questions, then each one's options or the kind of its answer.
"""

from collections.abc import Collection, Sequence

from ceil.io.cells import is_number_like
from ceil.text.words import fold

Row = Sequence[str]

#: What SurveyMonkey writes under a question that has one column.
_KINDS = {"response", "openendedresponse"}


def whole_header(
    rows: Sequence[Row], wanted: Collection[str], guess: bool
) -> tuple[list[str], int, Row]:
    """The columns' names, how many of the `rows` with content the header takes, and its questions.

    A `wanted` name in the second row outranks the first's. With no `guess`, only rows of import
    ids follow the first.
    """
    rows = [row for row in rows if "".join(row).strip()]
    first, second, third = ([cell.strip() for cell in row] for row in [*rows, [], []][:3])
    width = max(len(first), len(second))
    upper, lower = ([*row, *[""] * (width - len(row))] for row in (first, second))
    if _holds_import_ids(second):
        return first, 2, ()
    depth = 2 + _holds_import_ids(third)
    numeric = _numeric_columns(rows[depth:], width) if guess else []
    if depth == 3 or _holds_questions(upper, lower, numeric):
        names, questions = upper, lower
    elif _holds_options(upper, lower, numeric):
        names, questions = _with_options(upper, lower), []
    else:
        return first, 1, ()
    missing = set(map(fold, wanted)) - set(map(fold, names))
    names = [b if fold(b) in missing else a for a, b in zip(names, lower, strict=True)]
    return names, depth, questions


def _holds_import_ids(row: Row) -> bool:
    return "".join(row).replace("'", '"').startswith('{"ImportId"')


def _numeric_columns(rows: Sequence[Row], width: int) -> list[int]:
    """Those with a number, a code or a date in every row, of which there must be two."""
    return [
        column
        for column in range(width if len(rows) > 1 else 0)
        if all(column < len(row) and is_number_like(row[column]) for row in rows)
    ]


def _holds_questions(upper: Row, lower: Row, numeric: list[int]) -> bool:
    """A full row that repeats some names, and has words where all later rows have numbers."""
    pairs = list(zip(upper, lower, strict=True))
    echoes = sum(bool(a) and fold(a) == fold(b) for a, b in pairs)
    worded = {lower[column] for column in numeric if not is_number_like(lower[column])}
    return (
        upper != lower
        and all(a and b for a, b in pairs if a or b)
        and len(worded) > len(numeric) / 2
        and (echoes > 0 or len(worded) > 2)
    )


def _holds_options(upper: Row, lower: Row, numeric: list[int]) -> bool:
    """A row that is blank under the respondent's numbers, and filled under blanks or questions."""
    blank = any(upper[column] and not lower[column] for column in numeric)
    return blank and any(
        fold(b) in _KINDS or (b and not a) for a, b in zip(upper, lower, strict=True)
    )


def _with_options(upper: Row, lower: Row) -> list[str]:
    names, question = [], ""
    for own, option in zip(upper, lower, strict=True):
        question = own or question
        plain = not option or fold(option) in _KINDS
        names.append(own if plain else " - ".join(filter(None, [question, option])))
    return names
