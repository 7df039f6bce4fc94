"""`ceil update`: an earlier run takes in a new file, and keeps what the user has made of it."""

from pathlib import Path

import numpy as np

from ceil.base.errors import CeilError
from ceil.cli.adding import gather
from ceil.cli.counts import CountBy, print_findings
from ceil.cli.edits import Edits, read_edits
from ceil.cli.inputs import Request, label_cells, quiet_class_names
from ceil.cli.outputs import CLUSTERS, REPORT, print_summary, result_files, write_results
from ceil.cli.replacing import check_answers_kept, check_rows_kept, replaceable_run
from ceil.cli.results import Results
from ceil.cli.terminal import plural, printable, say
from ceil.estimator import stored
from ceil.io.folder import REVIEW, is_edited, results_folder
from ceil.io.writers import check_fits_excel
from ceil.review.journal import Journal


def update_file(results: Results, request: Request, asked: CountBy, out: Path, sheet: str) -> None:
    folder, model, n_old = results.folder, results.model, len(results.corpus.rows)
    if (results.corpus.vectors is None) != (request.vectors is None):
        own = "an encoder. Leave out" if request.vectors else "your own vectors. Give"
        raise CeilError(f"{folder} was clustered on {own} --vectors.")
    results.codebook.require_levels()
    inputs = [*request.files, folder / "model"]
    expected = [*result_files(request, sheet), *asked.or_as_in(results.run).files]
    # Where `out` is the folder itself, that has a refusal of its own.
    replaced = None if out.resolve() == folder.resolve() else replaceable_run(out)
    with results_folder(out, inputs=inputs, expected=expected) as draft:
        rows = gather(results, request, asked)
        source, corpus, run = rows.source, rows.corpus, rows.run
        if replaced:
            check_rows_kept(out, replaced, source, run, rows.id)
            check_answers_kept(out, replaced, answers=bool(run.answers), pairs=bool(run.pairs))
        if sheet == "xlsx":
            check_fits_excel(source.table, "assignments.xlsx")
        counts = rows.count_by.read(source)
        if counts.periods and not np.isnat(days := counts.periods.days[n_old:]).all():
            say(f"Those of {source.name} run from {np.nanmin(days)} to {np.nanmax(days)}.")
        if run.labels and any(quiet_class_names(label_cells(source, run.labels)[n_old:])):
            say(f"Warning: the new rows' {run.labels!r} is kept, but only `ceil cluster` obeys it.")
        decisions = Journal(folder / REVIEW).decisions
        if edits := _take_edits(results):
            run = edits.noted_in(run)

        n_before = len(model.names_)
        before, now = (each.by_row(each.hashes, 0)[:n_old] for each in (results.corpus, corpus))
        model.update(corpus, revised=np.flatnonzero(before != now).tolist())
        run = run.model_copy(update={"edited": False, "spreadsheet": sheet})
        counts = write_results(draft, stored(model), source, corpus, run, counts)
        if decisions:
            # The journal only grows, so the decisions that were made in `out` stay too.
            Journal(out / REVIEW).add(decisions)
            say(f"The review's {plural(len(decisions), 'decision')} carry on in {out}.")

    if len(corpus.rows) > n_old:
        print("The new rows: ", end="")
        print_summary(model.codebook_, model.assignments_[n_old:])
    print(f"{out} holds {plural(len(corpus.rows), 'row')}: {len(corpus.rows) - n_old:,} more.\n")
    if rows.count_by.columns:
        print("In the old and the new rows together:\n")
        print_findings(counts)
    for number, name in enumerate(model.names_[n_before:], start=n_before):
        print(
            f"New: cluster {number}, {printable(name)} ({(model.labels_ == number).sum():,} texts)"
        )
    print("No subject is new. " * (len(model.names_) == n_before) + f"Open {out / REPORT}.")


def _take_edits(results: Results) -> Edits | None:
    """Give the model what `clusters.csv` says, also where that has not been applied."""
    path = results.folder / CLUSTERS
    if not path.is_file():
        return None
    edits = read_edits(path, results.codebook, results.run)
    if is_edited(results.folder, CLUSTERS):
        results.model.edit(edits.names, edits.themes)
        if edits.n_changed or edits.notes:
            say(f"Your edits to {path} hold in the new results, though they were not applied.")
    return edits
