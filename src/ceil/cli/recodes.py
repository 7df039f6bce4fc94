"""The rows that a person has given another cluster in `assignments.csv` or `.xlsx`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ceil.base.errors import CeilError, quote
from ceil.cli.edits import cluster_number, has_lost_letters
from ceil.cli.inputs import read_corpus
from ceil.cli.results import Results
from ceil.cli.run import ROWS
from ceil.codebook.edit import Edits
from ceil.codebook.state import Codebook
from ceil.io.cells import is_number_like
from ceil.io.columns import column_texts
from ceil.io.grid import Layout
from ceil.io.row_numbers import holds_mangled
from ceil.io.tables import UserTable, read_table
from ceil.io.writers import unescaped
from ceil.text.corpus import Corpus
from ceil.text.words import name_key

#: A spreadsheet may save a confidence as it shows it.
_ROUNDING = 0.0051
_UNCHANGED = "Nothing was changed."


@dataclass(frozen=True)
class _Line:
    """The two cells of a line that may be edited."""

    number: str | None
    name: str | None


def read_recodes(results: Results, edited: Codebook, encoding: str | None) -> Edits:
    """The file may be sorted, lack rows, or be from before a later step. `edited` has new names."""
    path = results.folder / results.run.sheet
    first = None if path.suffix == ".csv" else "1"
    sheet = read_table(path, Layout(None if first else encoding, first, header=1, hidden=True))
    rows = _rows_of_lines(sheet, results)
    written = _written_from(sheet, rows, results)
    clusters = np.append(written.placement.labels, -1)[written.seen.rows]
    lines = map(_Line, column_texts(sheet, "cluster"), column_texts(sheet, "cluster_name"))
    meant: dict[tuple[_Line, int], str | None] = {}
    recodes, lost = {}, []
    for place, (row, line) in enumerate(zip(rows.tolist(), lines, strict=True), start=2):
        if row < 0:
            lost += [place] * bool(line.name or cluster_number(line.number) is not None)
            continue
        if (key := (line, int(clusters[row]))) not in meant:
            meant[key] = _meant(*key, written, edited, f"{sheet.name}, row {place}")
        if name := meant[key]:
            recodes[row] = name
    if lost:
        raise CeilError(
            f"{sheet.name}, row {lost[0]}: its text is not one of the results', so it cannot be "
            f"recoded. Put the text back, or delete the row; `ceil update` adds rows. {_UNCHANGED}"
        )
    return Edits(recodes=recodes)


def _rows_of_lines(sheet: UserTable, results: Results) -> np.ndarray:
    """For each line, a row of the input with its text, or −1."""
    own = read_table(results.folder / ROWS).table.column_names
    columns = [own[results.run.columns.index(name)] for name in results.run.text]
    shown, corpus = read_corpus(sheet, columns), results.corpus
    found = [corpus.find(_without_apostrophes(text, len(columns))) for text in shown.texts]
    rows = shown.by_row(np.array([-1 if row is None else row for row in found], np.int64), -1)
    lines = np.flatnonzero((rows < 0) & (shown.rows >= 0)).tolist()
    if lines and _is_in_order(rows, corpus):  # A text that Excel has garbled is known by its place.
        for line in lines:
            text = shown.texts[shown.rows[line]]
            is_garbled = holds_mangled(corpus, line, text) or is_number_like(text)
            rows[line] = line if is_garbled or _is_formula_error(text) else -1
    return rows


def _without_apostrophes(text: str, n_columns: int) -> str:
    return "\n".join(str(unescaped(line)) for line in text.split("\n")) if n_columns > 1 else text


def _is_formula_error(text: str) -> bool:
    return bool(re.fullmatch(r"#+|#[A-Z/0]+[?!]?", text))


def _is_in_order(rows: np.ndarray, corpus: Corpus) -> bool:
    if len(rows) != len(corpus.rows):
        return False
    return bool((corpus.rows[rows] == corpus.rows)[rows >= 0].all())


def _written_from(sheet: UserTable, rows: np.ndarray, results: Results) -> Codebook:
    """The state that the file shows, known by its `confidence`.

    One that was open during a later step and saved after it would else seem to move rows back.
    """
    model = results.model
    if "confidence" not in sheet.table.column_names:
        return model.codebook
    cells = pd.Series(column_texts(sheet, "confidence"), dtype=object).str.replace(",", ".")
    shown = pd.to_numeric(cells, errors="coerce").to_numpy(float)
    lines = np.flatnonzero((rows >= 0) & ~np.isnan(shown))

    def n_fitting(codebook: Codebook) -> int:
        own = codebook.placement.take(codebook.seen.rows[rows[lines]]).confidence
        return int((np.abs(own - shown[lines]) <= _ROUNDING).sum())

    states: Sequence[Codebook] = [model.codebook, *(step.before for step in model.steps[::-1])]
    if 2 * n_fitting(written := max(states, key=n_fitting)) < len(lines):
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
