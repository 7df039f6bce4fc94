"""The user's list of categories, and their answers to `ceil suggest --texts`."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from ceil.base.errors import CeilError, quote, warn_of
from ceil.io.cells import as_text, is_number_like
from ceil.io.columns import column_texts, find_column
from ceil.io.row_numbers import holds_mangled, refuse_below_hidden
from ceil.io.tables import UserTable
from ceil.io.writers import unescaped
from ceil.text.corpus import Corpus, is_missing, tidy
from ceil.text.mentions import as_cell, check_terms, split_terms
from ceil.text.words import fold

#: As `ceil suggest --texts` writes them.
QUESTION_COLUMNS = ("row", "text", "cluster_name", "label")
#: What the column of names may be called.
NAME_COLUMNS = "name names category categories categoryname label topic theme themes".split()
_OTHER_COLUMNS = {
    "description": ("description", "descriptions", "definition", "definitions"),
    "example": ("example", "examples"),
    "words": ("words", "word"),
}
_COLUMNS = {"name": NAME_COLUMNS, **_OTHER_COLUMNS}
_MOST_CATEGORIES, _MOST_EXAMPLES = 1000, 10_000
_LISTED = 5
# Names are often written as identifiers: card_arrival, GetQuote.
_WORD_BREAK = re.compile(r"_+|(?<=[a-z]{2})(?=[A-Z][a-z])")
_ROW = re.compile(r"([0-9]{1,3}([.,\s][0-9]{3})+|[0-9]{1,9})([.,]00?)?")


@dataclass(frozen=True)
class Category:
    name: str
    definition: str = ""
    examples: list[str] = field(default_factory=list)
    #: A text that mentions one of these belongs to the category.
    words: list[str] = field(default_factory=list)

    @property
    def texts(self) -> list[str]:
        """All that says what it means."""
        spelled = _WORD_BREAK.sub(" ", self.name).strip() or self.name
        words = ", ".join(word.rstrip("*") for word in self.words)
        return list(dict.fromkeys(filter(None, [spelled, self.definition, *self.examples, words])))


def given_categories(given: Any) -> list[Category]:
    """From names, a mapping of names to descriptions, or records or a table with `_COLUMNS`."""
    if given is None:
        return []
    if hasattr(given, "columns"):
        given = given.to_dict("records")
    elif isinstance(given, Mapping):
        given = [{"name": name, "description": about} for name, about in given.items()]
    if isinstance(given, str | bytes) or not isinstance(given, Iterable):
        raise CeilError(f"categories must be a list of names; not {quote(given)}.")
    repeats: dict[str, list[dict[str, str]]] = {}  # A name may repeat, with another example.
    for number, cells in enumerate(map(_cells, given), start=1):
        if not cells["name"]:
            raise CeilError(f"Category {number} has no name. Give it one, or leave it out.")
        repeats.setdefault(fold(cells["name"]), []).append(cells)
    if not 0 < len(repeats) <= _MOST_CATEGORIES:
        raise CeilError(
            f"There are {len(repeats):,} categories. Give from 1 to {_MOST_CATEGORIES:,}."
        )
    categories = list(map(_category, repeats.values()))
    count = sum(bool(own.definition) + len(own.examples) + len(own.words) for own in categories)
    if count > _MOST_EXAMPLES:
        raise CeilError(
            f"The categories have {count:,} descriptions, examples and words, past the limit of "
            f"{_MOST_EXAMPLES:,}. Give fewer, or add them to the input as labelled rows."
        )
    check_terms({own.name: own.words for own in categories})
    return categories


def _cells(entry: Any) -> dict[str, str]:
    given = entry if isinstance(entry, Mapping) else {"name": entry}
    given = {fold(str(key)): value for key, value in given.items() if not is_missing(value)}
    cells = {
        key: next((given[own] for own in spellings if own in given), None)
        for key, spellings in _COLUMNS.items()
    }
    cells["words"] = as_cell(cells["words"])
    return {key: tidy(as_text(value)) for key, value in cells.items()}


def _category(rows: list[dict[str, str]]) -> Category:
    def column(key: str) -> list[str]:
        return [cells[key] for cells in rows if cells[key]]

    definition = "; ".join(dict.fromkeys(column("description")))
    words = split_terms(";".join(column("words")))
    return Category(rows[0]["name"], definition, column("example"), words)


def read_categories(source: UserTable) -> list[dict[str, str | None]]:
    """A table with `name`, and perhaps `description`, `example` and `words`; or one name a line."""
    columns = {fold(column): column for column in source.table.column_names}
    found = {
        key: columns[own]
        for key, spellings in _OTHER_COLUMNS.items()
        for own in reversed(spellings)
        if own in columns
    }
    if len(columns) == 1 and not found:
        found = {"name": source.table.column_names[0]}
    else:
        name = next(filter(columns.get, NAME_COLUMNS), "name")
        found = {"name": find_column(source, name), **found}
    unread = [quote(column) for column in columns.values() if column not in found.values()]
    read = "`name`, `description`, `example` and `words`"
    warn_of(f"Only {read} are read in {source.name}, and not", unread)
    cells = zip(*(column_texts(source, column) for column in found.values()), strict=True)
    return [
        {key: cell and str(unescaped(cell)) for key, cell in zip(found, row, strict=True)}
        for row in cells
        if any(row)
    ]


def read_answers(
    source: UserTable, corpus: Corpus, above_hidden: int | None = None, *, blanks: bool = False
) -> dict[int, str]:
    """The label of each row, from 0, that has one. The text decides where rows have moved.

    With `blanks`, a row that is there and has none gets "".
    """
    present = set(map(fold, source.table.column_names))
    labels, absent = column_texts(source, "label"), [None] * source.table.num_rows
    texts = column_texts(source, "text") if "text" in present or "row" not in present else absent
    numbers = column_texts(source, "row") if "row" in present else absent
    matches = [_ROW.fullmatch(number or "") for number in numbers]
    given = [int(re.sub(r"\D", "", match[1])) - 1 if match else -1 for match in matches]
    # Question marks show only a text's length, which is enough if every row of the file fits.
    unmoved = all(
        corpus.holds(row, text) or holds_mangled(corpus, row, text) or is_number_like(text)
        for row, text in zip(given, texts, strict=True)
        if text and row >= 0
    )
    answers, unknown = dict[int, str](), []
    for line, (number, at, text, label) in enumerate(
        zip(numbers, given, texts, labels, strict=True), 2
    ):
        if not label:
            if blanks and 0 <= at < len(corpus.rows) and (unmoved or corpus.holds(at, text or "")):
                answers.setdefault(at, "")
            continue
        if "??" in label and not any(map(str.isalpha, label)):
            raise CeilError(
                f"{source.name}, row {line}: the label was saved as {quote(label)}. "
                "Type the labels again, and save the file as CSV UTF-8 or xlsx."
            )
        row: int | None = at
        if not text:
            refuse_below_hidden(at, above_hidden, f"{source.name}, row {line}")
        elif not corpus.holds(at, text) and not (unmoved and holds_mangled(corpus, at, text)):
            row = corpus.find(text)
        if row is None or not 0 <= row < len(corpus.rows):
            unknown.append(f"{quote(text or number or '')} ({source.name}, row {line})")
        else:
            answers[row] = str(unescaped(label))
    if unknown and not any(answers.values()):
        raise CeilError(
            f"No answer in {source.name} fits the input, which lacks {unknown[0]}. "
            "Keep the columns `row` and `text` as ceil wrote them."
        )
    if (count := len(set(map(fold, answers.values())))) > _MOST_CATEGORIES:
        raise CeilError(
            f"The answers in {source.name} name {count:,} classes, past the limit of "
            f"{_MOST_CATEGORIES:,}. Its column `label` must hold each text's class."
        )
    warn_of("Answers about a text which is not in the input are left out", unknown, _LISTED)
    return answers
