"""The table of `ceil update`: an earlier run's rows, revised by a new file, and that file's own."""

import re
import warnings
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from ceil.base.errors import CeilError, CeilWarning, warn_of
from ceil.cli.counts import CountBy
from ceil.cli.inputs import Request, read_corpus, take_input
from ceil.cli.later import read_later
from ceil.cli.results import Results
from ceil.cli.run import Run, table_digest
from ceil.cli.terminal import plural, say
from ceil.counting import SOURCE
from ceil.io.cells import LIMITS, as_text, past_limit, to_column
from ceil.io.columns import column_cells, find_column
from ceil.io.dates import in_one_format, read_days
from ceil.io.marks import with_cells
from ceil.io.overlap import Exports, Overlap
from ceil.io.stacking import renamed, renamed_id, revised, stacked
from ceil.io.tables import UserTable
from ceil.review.rows import COLUMN
from ceil.text.corpus import Corpus


@dataclass(frozen=True)
class Gathered:
    """All rows, the old ones first, and the run and the counts in their columns' names."""

    source: UserTable
    corpus: Corpus
    run: Run
    count_by: CountBy
    #: The column that told old rows from new ones, if one did.
    id: str | None


def gather(results: Results, request: Request, asked: CountBy) -> Gathered:
    run, old = results.run, results.source
    request, file, partners = read_later(request, run)
    own, new = take_input(replace(request, show=(), id=None), file, list(partners.values()))
    added = _under_earlier_names(file, own, partners, results)
    both = UserTable(stacked(old.table, added.table), added.name)
    names = dict(zip(file.table.column_names, added.table.column_names, strict=True))

    def column(name: str) -> str:
        """The folder's names come first, and then the file's."""
        if name in names and name not in both.table.column_names:
            return names[name]
        return name and find_column(both, name)

    date = asked.date and column(asked.date)
    by = [column(name) for name in asked.by if name != SOURCE or name in both.table.column_names]
    weight = asked.weight and column(asked.weight)
    count_by = CountBy(by, date, asked.date_format, weight).or_as_in(run)
    if count_by.weight:
        _check_weights(count_by.weight, old, added)
    for name in count_by.columns:
        if name not in added.table.column_names:
            say(f"Warning: {file.name} has no column {run.called(name)}, so its rows are blank.")
    run = run.showing(request.report_columns, list(map(column, request.show)))
    if request.id is not None:
        run = run.model_copy(update={"id": column(request.id)})
    # Up to 0.2.0, a run noted nothing of its files' contents.
    run = run.model_copy(update={"digests": run.digests or [table_digest(old.table)]})
    if (digest := table_digest(file.table)) in run.digests and request.id != "":
        say(f"{results.folder} has the rows of {file.name} already, so nothing is added.")
        if count_by.date == run.date:
            count_by = replace(count_by, date_format=run.date_format)
        return Gathered(old, results.corpus, run, count_by, None)

    old, added, count_by = _with_one_date_format(old, added, count_by, asked.date_format, run)
    both = UserTable(stacked(old.table, added.table), added.name)
    exports = _exports(both, added, results, count_by, names.get(request.vectors or ""))
    overlap = _overlap(exports, run.id, is_given=request.id is not None)
    _say_overlap(exports, overlap)

    n_old, pairing = exports.n_old, overlap.pairing
    sources = np.append(np.arange(n_old), n_old + np.flatnonzero(pairing < 0))
    sources[pairing[pairing >= 0]] = n_old + np.flatnonzero(pairing >= 0)
    if len(sources) > LIMITS["rows"]:
        raise past_limit("rows", f"{results.folder} with {file.name}")
    # A fresh export lacks the labels that the user had written beside the old rows.
    table = revised(
        both.table, sources, n_old, added.table.column_names, [run.labels or "", COLUMN]
    )
    source = UserTable(table, file.name)
    corpus = read_corpus(source, run.text)
    if results.corpus.vectors is not None and new.vectors is not None:
        if new.vectors.shape[1] != results.corpus.vectors.shape[1]:
            raise CeilError("The new vectors are of another width. Use the same encoder.")
        corpus = corpus.with_vectors(np.vstack([results.corpus.vectors, new.vectors])[sources])
    questions = source.questions | run.questions | added.questions
    run = run.with_file(file.name, digest, table.column_names, questions)
    return Gathered(source, corpus, run, count_by, overlap.id)


def _check_weights(column: str, *files: UserTable) -> None:
    """Blank weights would drop a whole wave from the shares."""
    for file in files:
        if column not in file.table.column_names:
            raise CeilError(
                f"{file.name} has no column {column!r} of weights. Add one, or give --weight '' "
                "to count all rows alike."
            )


def _under_earlier_names(
    file: UserTable, request: Request, partners: dict[str, str], results: Results
) -> UserTable:
    run = results.run
    if len(request.text) != len(run.text):
        raise CeilError(
            f"{results.folder} took its texts from {', '.join(map(repr, run.text))}. "
            f"Name as many columns of {file.name} with --text."
        )
    if any(name in partners and partners[name] not in request.text for name in run.text):
        raise CeilError(f"{file.name} has the earlier text column too. Leave out --text.")
    partners = {name: own for name, own in partners.items() if own not in request.text}
    partners |= zip(run.text, request.text, strict=True)
    for name, now in renamed_id(results.source.table, file.table, partners, run.text[0]).items():
        say(f"{now!r} of {file.name} has the values of {name!r}, and goes on under that name.")
        partners[name] = now
    table = renamed(file.table, run.columns, partners)
    for name, kept_as in zip(file.table.column_names, table.column_names, strict=True):
        if name != kept_as and kept_as not in run.columns:
            asks = f" ({file.questions[name]!r})" if name in file.questions else ""
            say(f"{name!r} of {file.name}{asks} is a new column, and is kept as {kept_as!r}.")
    return replace(file, table=table)


def _with_one_date_format(
    old: UserTable, added: UserTable, count_by: CountBy, given: str | None, run: Run
) -> tuple[UserTable, UserTable, CountBy]:
    """One column has one format, so dates in another are written as 2024-03-31."""
    name = count_by.date or ""
    if not all(name in file.table.column_names for file in (old, added)):
        return old, added, count_by
    before, now = (column_cells(file, name) for file in (old, added))
    if not all(any(re.search(r"\d", as_text(cell)) for cell in own) for own in (before, now)):
        return old, added, count_by
    earlier = run.date_format if name == run.date else given
    *cells, date_format = in_one_format(before, earlier, now, name, given)
    if cells[0] is not before:
        old = _with_dates(old, name, cells[0])
    if cells[1] is not now:
        added = _with_dates(added, name, cells[1])
    return old, added, replace(count_by, date_format=date_format)


def _with_dates(file: UserTable, name: str, cells: list[Any]) -> UserTable:
    say(f"The files differ in their dates' format, so those of {file.name} are written year first.")
    table = file.table
    for own in file.repeats(name):
        table = with_cells(table, own, to_column(cells) if own == name else pa.nulls(len(cells)))
    return replace(file, table=table)


def _days(source: UserTable, column: str, date_format: str | None) -> np.ndarray:
    """Without the warnings and errors, which the counting gives."""
    with warnings.catch_warnings(action="ignore", category=CeilWarning), suppress(CeilError):
        return read_days(column_cells(source, column), column, date_format)[0]
    return np.full(source.table.num_rows, "NaT", "datetime64[D]")


def _exports(
    both: UserTable, added: UserTable, results: Results, count_by: CountBy, vectors: str | None
) -> Exports:
    run, date = results.run, count_by.date
    besides = {vectors, *(own for name in run.text for own in both.repeats(name))}
    shared = [n for n in added.table.column_names if n in run.columns and n not in besides]
    days = {}
    if date and date in shared:
        days[date] = np.unique_inverse(_days(both, date, count_by.date_format).astype(int))[1]
    corpus = read_corpus(both, run.text)
    # Another way of exporting may respell every text's spaces, quotes and line ends.
    plain = corpus.rewritten([re.sub(r"\W+", "", text.casefold()) or text for text in corpus.texts])
    n_old, texts, wordings = len(results.corpus.rows), plain.rows + 1, ["", *plain.texts]
    return Exports(both.table, n_old, added.name, texts, wordings, run.text, shared, days)


def _overlap(exports: Exports, id_column: str | None, *, is_given: bool) -> Overlap:
    """`--id ''` adds every row of its own file. Later files may overlap, and are looked at."""
    if id_column == "" and is_given:
        return Overlap(exports.none)
    if id_column and id_column in [*exports.shared, *exports.text_columns]:
        return exports.by_id(id_column, trusted=is_given)
    if id_column:
        say(f"Warning: only one of the files has {id_column!r}, so that cannot tell old rows.")
    return exports.overlap(seek_id=id_column != "")


def _say_overlap(exports: Exports, overlap: Overlap) -> None:
    n_new, n_known = len(overlap.pairing), int((overlap.pairing >= 0).sum())
    for name in overlap.false_ids:
        say(f"The column {name!r} is no id: its values come again with other texts.")
    if overlap.id:
        say(f"Telling old rows from new ones by the column {overlap.id!r}. --id chooses another.")
    if n_known:
        n_changed = exports.n_changed(overlap.pairing)
        changed = f" Changed since, and given the later values: {n_changed:,}." * bool(n_changed)
        told = " They were told by their cells; --id '' adds them anyway." * (not overlap.id)
        say(
            f"There already, and counted once: {n_known:,} of the {plural(n_new, 'row')} of "
            f"{exports.name}.{changed}{told}"
        )
    if overlap.id in (None, *exports.text_columns) and n_known < n_new:
        warn_of(
            f"{exports.name} lacks some earlier rows among those that it repeats. They stay, so "
            "one whose text was rewritten counts twice, unless --id names a column that tells it",
            [f"row {row + 1}" for row in exports.skipped(overlap.pairing).tolist()],
            5,
        )
    if n_repeating := exports.n_repeating(overlap.pairing):
        say(
            f"Added as new, though an earlier row has the same text: {plural(n_repeating, 'row')}."
            + " If the exports overlap, name the column that identifies a row with --id."
            * (not overlap.id)
        )
