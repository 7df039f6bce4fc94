"""`ceil update`: an earlier run's rows, and a new file's after them."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from ceil.cli.counts import CountBy, print_findings
from ceil.cli.inputs import Request, label_cells, quiet_class_names, read_corpus, read_input
from ceil.cli.outputs import CLUSTERS, REPORT, print_summary, result_files, write_results
from ceil.cli.results import Results
from ceil.cli.terminal import printable, say
from ceil.errors import CeilError
from ceil.estimator import stored
from ceil.io import UserTable
from ceil.io.cells import as_text, fold, to_column
from ceil.io.folder import is_edited, results_folder
from ceil.io.writers import check_fits_excel


def update_file(results: Results, request: Request, asked: CountBy, out: Path, sheet: str) -> None:
    model, n_old = results.model, len(results.corpus.rows)
    run = results.run.showing(request.report_columns)
    if is_edited(results.folder, CLUSTERS):
        say(f"Warning: your edits to {CLUSTERS} play no part until you run `ceil apply`.")
    if (results.corpus.vectors is None) != (request.vectors is None):
        own = "an encoder. Leave out" if request.vectors else "your own vectors. Give"
        raise CeilError(f"{results.folder} was clustered on {own} --vectors.")
    inputs, count_by = [*request.files, results.folder / "model"], asked.or_as_in(run)
    expected = [*result_files(request, sheet), *count_by.files]
    with results_folder(out, inputs=inputs, expected=expected) as draft:
        request, added, new = read_input(request, usual=run.text)
        if len(request.text) != len(run.text):
            raise CeilError(
                f"{results.folder} took its texts from {', '.join(map(repr, run.text))}. "
                f"Name as many columns of {added.name} with --text."
            )
        table = _stacked(
            results.source.table, added.table, dict(zip(request.text, run.text, strict=True))
        )
        if sheet == "xlsx":
            check_fits_excel(table, "assignments.xlsx")
        source = UserTable(table, added.name)
        counts = count_by.read(source)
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
        changes = {"columns": table.column_names, "title": Path(added.name).name}
        run = run.model_copy(update=changes)
        counts = write_results(draft, stored(model), source, corpus, run, counts, sheet)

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
