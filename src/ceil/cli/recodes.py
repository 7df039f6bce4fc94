"""The rows that a person has given another cluster in `assignments.csv` or `.xlsx`."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ceil.base.errors import CeilError, quote, warn_of
from ceil.cli.edits import cluster_number, has_lost_letters
from ceil.cli.inputs import read_corpus
from ceil.cli.results import Results
from ceil.cli.run import ROWS
from ceil.codebook.state import Codebook
from ceil.io.cells import is_number_like
from ceil.io.columns import column_texts
from ceil.io.grid import Layout
from ceil.io.row_numbers import holds_mangled
from ceil.io.tables import UserTable, read_table
from ceil.io.writers import unescaped
from ceil.text.corpus import Corpus
from ceil.text.words import name_key

_LISTED = 5
_UNCHANGED = "Nothing was changed."


@dataclass(frozen=True)
class _Line:
    """The two cells of a line that may be edited."""

    number: str | None
    name: str | None


def read_recodes(results: Results, edited: Codebook, encoding: str | None) -> dict[int, str]:
    """The file may be sorted, lack rows, or be from before a later step. `edited` has new names."""
    path = results.folder / results.run.sheet
    title = None if path.suffix == ".csv" else path.stem
    sheet = read_table(path, Layout(None if title else encoding, title, header=1, hidden=True))
    rows, has_text = _rows_of_lines(sheet, results)
    lines = list(map(_Line, column_texts(sheet, "cluster"), column_texts(sheet, "cluster_name")))
    written = _written_from(sheet, rows, lines, results)
    clusters = results.written if written is results.model.codebook else _by_row(written)
    meant: dict[tuple[_Line, int], str | None] = {}
    recodes, lost, blank = {}, list[int](), list[int]()
    for place, (row, line) in enumerate(zip(rows.tolist(), lines, strict=True), start=2):
        if row < 0:
            is_coded = bool(line.name or cluster_number(line.number) is not None)
            (lost if has_text[place - 2] else blank).extend([place] * is_coded)
            continue
        if (key := (line, int(clusters[row]))) not in meant:
            meant[key] = _meant(*key, written, edited, f"{sheet.name}, row {place}")
        if name := meant[key]:
            recodes[row] = name
    if lost:
        raise CeilError(
            f"{sheet.name}, row {lost[0]}: its text is not one of the results', so it cannot be "
            "recoded. If its letters were lost in saving, save as CSV UTF-8. Else put the text "
            f"back, or delete the row; `ceil update` adds rows. {_UNCHANGED}"
        )
    fault = f"Rows of {sheet.name} with no text get no cluster"
    warn_of(fault, [f"row {place}" for place in blank], _LISTED)
    _warn_of_old_cells(sheet, np.setdiff1d(rows, [-1, *recodes]), written, results.model.codebook)
    return recodes


def _by_row(codebook: Codebook) -> np.ndarray:
    return np.append(codebook.placement.labels, -1)[codebook.seen.rows]


def _warn_of_old_cells(
    sheet: UserTable, rows: np.ndarray, written: Codebook, now: Codebook
) -> None:
    """A cell that was typed back cannot be told from one that was never touched."""
    moved = now.numbers[_by_row(written)[rows]] != _by_row(now)[rows]
    is_recoded = now.standing.sources[now.seen.rows[rows]] == "recoded"
    warn_of(
        f"{sheet.name} was opened before you recoded these rows, and shows them as they were. "
        "They stay recoded; to take that back, recode them in the file as it is now",
        [f"row {row + 1}" for row in rows[moved & is_recoded]],
        _LISTED,
    )


def _rows_of_lines(sheet: UserTable, results: Results) -> tuple[np.ndarray, np.ndarray]:
    """For each line, a row of the input with its text, or −1; and whether it has a text."""
    own = read_table(results.folder / ROWS).table.column_names
    columns = [own[results.run.columns.index(name)] for name in results.run.text]
    shown, corpus = read_corpus(sheet, columns), results.corpus
    found = [corpus.find(_without_apostrophes(text, len(columns))) for text in shown.texts]
    if None in found:
        by_ascii = _rows_by_ascii(corpus)
        cells = zip(shown.texts, found, strict=True)
        found = [by_ascii.get(_ascii(text)) if row is None else row for text, row in cells]
    rows = shown.by_row(np.array([-1 if row is None else row for row in found], np.int64), -1)
    lines = np.flatnonzero((rows < 0) & (shown.rows >= 0)).tolist()
    if lines and _is_in_order(rows, corpus):  # A text that Excel has garbled is known by its place.
        for line in lines:
            text = shown.texts[shown.rows[line]]
            is_garbled = holds_mangled(corpus, line, text) or is_number_like(text)
            rows[line] = line if is_garbled or _is_formula_error(text) else -1
    return rows, shown.rows >= 0


def _rows_by_ascii(corpus: Corpus) -> dict[str, int | None]:
    """Saving in another code page spoils only the other letters. None where that leaves a doubt."""
    rows: dict[str, int | None] = {"": None}
    for text, row in zip(corpus.texts, corpus.first_rows.tolist(), strict=True):
        if not text.isascii():
            key = _ascii(text)
            rows[key] = None if key in rows else row
    return rows


def _ascii(text: str) -> str:
    return re.sub(r"[^!->@-~]", "", str(unescaped(text)))


def _without_apostrophes(text: str, n_columns: int) -> str:
    return "\n".join(str(unescaped(line)) for line in text.split("\n")) if n_columns > 1 else text


def _is_formula_error(text: str) -> bool:
    return bool(re.fullmatch(r"#+|#[A-Z/0]+[?!]?", text))


def _is_in_order(rows: np.ndarray, corpus: Corpus) -> bool:
    if len(rows) != len(corpus.rows):
        return False
    return bool((corpus.rows[rows] == corpus.rows)[rows >= 0].all())


def _written_from(
    sheet: UserTable, rows: np.ndarray, cells: list[_Line], results: Results
) -> Codebook:
    """The state that the file shows, known by its `confidence`, and then by its names.

    One that was open during a later step and saved after it would else seem to move rows back.
    """
    model = results.model
    if "confidence" not in sheet.table.column_names:
        return model.codebook
    figures = pd.Series(column_texts(sheet, "confidence"), dtype=object).str.replace(",", ".")
    shown = pd.to_numeric(figures, errors="coerce").to_numpy(float)
    lines = np.flatnonzero((rows >= 0) & ~np.isnan(shown))
    # A spreadsheet may save a number as it shows it.
    digits = next((n for n in (0, 1) if (shown[lines].round(n) == shown[lines]).all()), 2)
    pairs = Counter((cluster_number(own.number), own.name) for own in cells)

    def n_fitting(codebook: Codebook) -> int:
        own = codebook.placement.take(codebook.seen.rows[rows[lines]]).confidence
        return int((np.abs(own - shown[lines]) <= 0.51 / 10**digits).sum())

    def fit(codebook: Codebook) -> tuple[int, int]:
        return n_fitting(codebook), sum(pairs[pair] for pair in enumerate(codebook.names))

    states: Sequence[Codebook] = [model.codebook, *(step.before for step in model.steps[::-1])]
    if 2 * n_fitting(written := max(states, key=fit)) < len(lines):
        raise CeilError(
            f"{sheet.name} is from another run, or from a step that was undone: its `confidence` "
            f"is not that of these results. Move it away, and recode in the new one. {_UNCHANGED}"
        )
    return written


def _meant(line: _Line, was: int, written: Codebook, edited: Codebook, place: str) -> str | None:
    """The name of the cluster that a line was given, or None where it is as it was written."""
    old_name = written.names[was] if was >= 0 else ""
    name = line.name and str(unescaped(line.name))
    if name and (name_key(name) == name_key(old_name) or has_lost_letters(name, old_name)):
        name = None
    named = edited.cluster_named(name) if name else None
    now, number = edited.numbers[was], cluster_number(line.number)
    if line.number and number is None and not (was < 0 and line.number.startswith("-1")):
        raise CeilError(f"{place}: there is no cluster {quote(line.number)}. {_UNCHANGED}")
    if (
        number is None
        or number == was
        or (number < len(edited.names) and edited.numbers[number] == now)
    ):
        return None if named == now else name
    if number >= len(edited.names) and name and named is None:  # A new number, for a new name.
        return name
    if number >= len(edited.names) or edited.numbers[number] not in edited.live:
        raise CeilError(
            f"{place}: there is no cluster {number}. For a new one, write its name under "
            f"`cluster_name`. {_UNCHANGED}"
        )
    if name and named not in (now, edited.numbers[number]):
        raise CeilError(
            f"{place}: cluster {number} is {quote(edited.names[number])}, and not {quote(name)}. "
            f"Change one of the two cells, or make them agree. {_UNCHANGED}"
        )
    return edited.names[number]
