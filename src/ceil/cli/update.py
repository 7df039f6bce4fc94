"""`ceil update`: an earlier run takes in a new file, and keeps what the user has made of it."""

from pathlib import Path

import numpy as np

from ceil.base.errors import CeilError
from ceil.cli.adding import Gathered, gather
from ceil.cli.counts import CountBy
from ceil.cli.findings import print_findings
from ceil.cli.inputs import Request, label_cells, quiet_class_names
from ceil.cli.outputs import REPORT, print_summary, result_files, write_results
from ceil.cli.replacing import check_answers_kept, check_rows_kept, replaceable_run
from ceil.cli.results import Results
from ceil.cli.revising import has_edits, with_edits
from ceil.cli.terminal import plural, printable, say
from ceil.codebook.model import Model
from ceil.codebook.teach import Classroom
from ceil.codebook.update import update_model
from ceil.counting import Counts, assignment_table
from ceil.counting.remarks import unaudited_waves
from ceil.io.folder import REVIEW, results_folder
from ceil.io.writers import check_fits_excel
from ceil.review.journal import Journal


def update_file(results: Results, request: Request, asked: CountBy, out: Path, sheet: str) -> None:
    folder = results.folder
    if (results.corpus.vectors is None) != (request.vectors is None):
        own = "an encoder. Leave out" if request.vectors else "your own vectors. Give"
        raise CeilError(f"{folder} was clustered on {own} --vectors.")
    expected = [*result_files(request, sheet), *asked.or_as_in(results.run).files]
    # Where `out` is the folder itself, that has a refusal of its own.
    replaced = None if out.resolve() == folder.resolve() else replaceable_run(out)
    with results_folder(out, inputs=[*request.files, folder / "model"], expected=expected) as draft:
        rows = gather(results, request, asked)
        if replaced:
            check_rows_kept(out, replaced, rows.source, rows.run, rows.id)
            check_answers_kept(out, replaced, rows.run.taught_by)
        if sheet == "xlsx":
            check_fits_excel(rows.source.table, "assignments.xlsx")
        counts, decisions = rows.count_by.read(rows.source), Journal(folder / REVIEW).decisions
        _say_of_new_rows(rows, counts, len(results.corpus.rows), out)
        model = _updated(results, rows)
        run = rows.run.model_copy(update={"edited": False, "spreadsheet": sheet})
        counts = write_results(draft, model, rows.source, rows.corpus, run, counts)
        if decisions:
            # The journal only grows, so the decisions that were made in `out` stay too.
            Journal(out / REVIEW).add(decisions)
            say(f"The review's {plural(len(decisions), 'decision')} carry on in {out}.")
    _print_update(model, counts, len(results.corpus.rows), out)


def _updated(results: Results, rows: Gathered) -> Model:
    if has_edits(results, model := with_edits(results)):
        say(
            f"Your edits in {results.folder} hold in the new results, though they were not applied."
        )
    n_old, options = len(results.corpus.rows), results.options
    before, now = (each.by_row(each.hashes, 0)[:n_old] for each in (results.corpus, rows.corpus))
    revised = np.flatnonzero(before != now).tolist()
    rows.corpus.warn_if_blank("cluster -1")
    names = results.run.heading, Path(rows.source.name).name
    classroom = Classroom.of(options, model.codebook.taught)
    model = update_model(model, rows.corpus, options.parsed(), options.cache, revised, names)
    return (
        model.holding(classroom.with_new_named(model.codebook, rows.corpus)) if classroom else model
    )


def _say_of_new_rows(rows: Gathered, counts: Counts, n_old: int, out: Path) -> None:
    if counts.periods and not np.isnat(days := counts.periods.days[n_old:]).all():
        say(f"Those of {rows.source.name} run from {np.nanmin(days)} to {np.nanmax(days)}.")
    if (column := rows.run.labels) and any(
        quiet_class_names(label_cells(rows.source, column)[n_old:])
    ):
        say(f"Warning: the new rows' {column!r} is kept, but not obeyed until `ceil learn {out}`.")


def _print_update(model: Model, counts: Counts, n_old: int, out: Path) -> None:
    if model.n_rows > n_old:
        print("The new rows: ", end="")
        print_summary(model, assignment_table(model)[n_old:])
    print(f"{out} holds {plural(model.n_rows, 'row')}: {model.n_rows - n_old:,} more.\n")
    if counts.segments or counts.periods:
        print("In the old and the new rows together:\n")
        print_findings(counts)
    for number in model.new:
        name, size = (
            printable(model.clusters[number].name),
            (model.placement.labels == number).sum(),
        )
        print(f"New: cluster {number}, {name} ({size:,} texts)")
    if unaudited_waves(model.codebook):
        print(f"The new rows need an audit of their own: ceil audit {out} -n 200")
    print("No subject is new. " * (not model.new) + f"Open {out / REPORT}.")
