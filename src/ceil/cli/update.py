"""`ceil update`: an earlier run's rows, and a new file's after them."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from ceil.cli.counts import CountBy, print_findings
from ceil.cli.inputs import Request, label_cells, quiet_class_names, read_corpus, read_input
from ceil.cli.outputs import CLUSTERS, REPORT, print_summary, result_files, write_results
from ceil.cli.results import Results, Run, check_replaceable
from ceil.cli.terminal import printable, say
from ceil.errors import CeilError
from ceil.estimator import stored
from ceil.io import UserTable, find_column
from ceil.io.cells import LIMITS, as_text, fold, past_limit, to_column
from ceil.io.dates import read_days
from ceil.io.folder import is_edited, results_folder
from ceil.io.writers import check_fits_excel

#: The share of repeated rows, beyond the usual one, that is no chance.
_OVERLAP = 0.05


def update_file(results: Results, request: Request, asked: CountBy, out: Path, sheet: str) -> None:
    model, n_old = results.model, len(results.corpus.rows)
    run, show = results.run, request.show
    if is_edited(results.folder, CLUSTERS):
        say(f"Warning: your edits to {CLUSTERS} play no part until you run `ceil apply`.")
    if (results.corpus.vectors is None) != (request.vectors is None):
        own = "an encoder. Leave out" if request.vectors else "your own vectors. Give"
        raise CeilError(f"{results.folder} was clustered on {own} --vectors.")
    if out.resolve() != results.folder.resolve():  # That has a refusal of its own.
        check_replaceable(out, updating=True)
    inputs, count_by = [*request.files, results.folder / "model"], asked.or_as_in(run)
    expected = [*result_files(request, sheet), *count_by.files]
    with results_folder(out, inputs=inputs, expected=expected) as draft:
        request, added, new = read_input(replace(request, show=()), usual=run.text)
        if len(request.text) != len(run.text):
            raise CeilError(
                f"{results.folder} took its texts from {', '.join(map(repr, run.text))}. "
                f"Name as many columns of {added.name} with --text."
            )
        if count_by.date and count_by.date not in count_by.lacking_in(added):
            added, count_by = _with_own_dates(added, count_by, run)
        table = _stacked(
            results.source.table, added.table, dict(zip(request.text, run.text, strict=True))
        )
        if table.num_rows > LIMITS["rows"]:
            raise past_limit("rows", f"{results.folder} with {added.name}")
        _warn_of_overlap(table, n_old, added.name, results.folder)
        if sheet == "xlsx":
            check_fits_excel(table, "assignments.xlsx")
        source = UserTable(table, added.name)
        run = run.showing(request.report_columns, [n and find_column(source, n) for n in show])
        counts = count_by.read(source)
        if counts.periods and not np.isnat(days := counts.periods.days[n_old:]).all():
            say(f"Those of {added.name} run from {np.nanmin(days)} to {np.nanmax(days)}.")
        for name in count_by.lacking_in(added):
            say(f"Warning: {added.name} has no column {name!r}, so its rows are blank there.")
        if run.labels and any(quiet_class_names(label_cells(source, run.labels)[n_old:])):
            say(f"Warning: the new rows' {run.labels!r} is kept, but only `ceil cluster` obeys it.")
        corpus = read_corpus(source, run.text)
        if results.corpus.vectors is not None and new.vectors is not None:
            if new.vectors.shape[1] != results.corpus.vectors.shape[1]:
                raise CeilError("The new vectors are of another width. Use the same encoder.")
            corpus = replace(corpus, vectors=np.vstack([results.corpus.vectors, new.vectors]))
        n_before = len(model.names_)
        model.update(corpus)
        changes = {"columns": table.column_names, "added": [*run.added, Path(added.name).name]}
        run = run.model_copy(update=changes | {"edited": False, "spreadsheet": sheet})
        counts = write_results(draft, stored(model), source, corpus, run, counts)

    print("The new rows: ", end="")
    print_summary(model.codebook_, model.assignments_[n_old:])
    if count_by.columns:
        print("In the old and the new rows together:\n")
        print_findings(counts)
    for number, name in enumerate(model.names_[n_before:], start=n_before):
        print(
            f"New: cluster {number}, {printable(name)} ({(model.labels_ == number).sum():,} texts)"
        )
    print("No subject is new. " * (len(model.names_) == n_before) + f"Open {out / REPORT}.")


def _with_own_dates(added: UserTable, count_by: CountBy, run: Run) -> tuple[UserTable, CountBy]:
    """One column has one format, so new dates in another are written as 2024-03-31."""
    assert count_by.date
    same_column = fold(count_by.date) == fold(run.date or "")
    if not same_column or run.date_format in (None, count_by.date_format or run.date_format):
        return added, count_by
    name = find_column(added, count_by.date)
    cells = added.table[name].to_pylist()
    days = read_days(cells, name, count_by.date_format)[0]
    texts = [
        as_text(cell) or None if np.isnat(day) else str(day)
        for cell, day in zip(cells, days, strict=True)
    ]
    say(f"The new rows' {name!r} is in another format, and is written as year-month-day.")
    table = added.table.set_column(added.table.column_names.index(name), name, to_column(texts))
    return replace(added, table=table), replace(count_by, date_format=run.date_format)


def _warn_of_overlap(table: pa.Table, n_old: int, file: str, folder: Path) -> None:
    """Where new rows repeat old ones far more often than the old rows repeat one another."""
    rows = list(zip(*(map(str, column.to_pylist()) for column in table.columns), strict=True))
    old, new = Counter(rows[:n_old]), rows[n_old:]
    usual = sum(count for count in old.values() if count > 1) / n_old
    if (repeats := sum(row in old for row in new)) > (usual + _OVERLAP) * len(new):
        say(
            f"Warning: {repeats:,} of the {len(new):,} rows of {file} equal a row of {folder} in "
            "every column, and now count twice. If the exports overlap, give only the new rows."
        )


def _stacked(old: pa.Table, new: pa.Table, renamed: dict[str, str]) -> pa.Table:
    """Columns meet by name. One whose two types differ becomes text."""
    own = {fold(name): name for name in old.column_names if name not in renamed.values()}
    names = [renamed.get(name) or own.pop(fold(name), name) for name in new.column_names]
    if len(set(names)) < len(names):
        raise CeilError("The new file has the earlier text column too. Leave out --text.")
    tables = [old, new.rename_columns(names)]
    for name in set(names) & set(old.column_names):
        if tables[0][name].type != tables[1][name].type:
            for index, table in enumerate(tables):
                texts = to_column([as_text(cell) or None for cell in table[name].to_pylist()])
                place = table.column_names.index(name)
                tables[index] = table.set_column(place, name, texts.cast(pa.string()))
    return pa.concat_tables(tables, promote_options="default")
