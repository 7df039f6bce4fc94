"""`ceil cluster` and `ceil predict`: a file goes to a model, and its results to a folder."""

from dataclasses import replace
from pathlib import Path

from ceil.base.errors import CeilError
from ceil.cli.counts import CountBy
from ceil.cli.findings import print_findings
from ceil.cli.inputs import Request, read_input, read_known_labels, read_teaching
from ceil.cli.later import read_to_predict
from ceil.cli.outputs import (
    CLUSTERS,
    REPORT,
    assignment_files,
    print_summary,
    print_teacher,
    result_files,
    say_what_was_removed,
    write_page,
    write_results,
    write_tables,
)
from ceil.cli.run import RUN, Run
from ceil.codebook.groups import fit_model
from ceil.codebook.model import Model
from ceil.codebook.options import Options
from ceil.counting import Tally, assignment_table
from ceil.io.columns import column_texts
from ceil.io.folder import remaining_files, results_folder
from ceil.io.tables import UserTable
from ceil.io.writers import check_fits_excel


def cluster_file(
    options: Options, request: Request, count_by: CountBy, out: Path, sheet: str
) -> None:
    expected = [*result_files(request, sheet), *count_by.files]
    with results_folder(out, inputs=request.files, expected=expected) as draft:
        request, source, corpus = read_input(request, besides=count_by.columns)
        counts = count_by.read(source)
        _check_fits(source, sheet)
        labels = [] if request.labels is None else [read_known_labels(source, request.labels)]
        files = request.answers, request.pairs, request.categories
        teaching = read_teaching(corpus, *files, source.above_hidden)
        teaching = replace(teaching, answers=[*labels, *teaching.answers])
        model = fit_model(
            corpus, options, teaching, _groups(source, request), request.group_by or ""
        )
        say_what_was_removed(model, corpus, out)
        run = Run.of_input(request, source, options, spreadsheet=sheet)
        counts = write_results(draft, model, source, corpus, run, counts)

    print_summary(model, assignment_table(model))
    print_teacher(model)
    print_findings(counts)
    if options.n_clusters is None and not model.teacher_note:
        print(f"ceil chose {len(model.live)} clusters. Ask for another number with -k.")
        if close := model.unclear_counts:
            print("These texts have no clear number: {} to {} fit about as well.".format(*close))
    print(f"Open {out / REPORT} to look through them.")
    tables = ", ".join([CLUSTERS, *count_by.files])
    print(f"Beside it are assignments.{sheet} (your rows), {tables} and model/.")
    if request.group_by is None:
        print(f"To rename, merge or move clusters, edit {CLUSTERS} and run `ceil apply {out}`.")
        print(f"To teach it your own classes, start with `ceil suggest {out} --texts`.")
        print(f"The counts are ceil's own, and unchecked. To check them: ceil audit {out} -n 200")


def predict_file(
    model: Model,
    options: Options,
    saved: Path,
    request: Request,
    asked: CountBy,
    out: Path,
    sheet: str,
) -> None:
    if model.column is not None:
        request = replace(request, group_by=request.group_by or model.column)
    elif request.group_by is not None:
        raise CeilError(f"{saved} was fitted with no groups. Leave out --group-by.")
    if (out / RUN).exists() or RUN in remaining_files(out):
        raise CeilError(
            f"{out} holds the results of `ceil cluster`, which these would replace. "
            "Choose another --out."
        )
    run = Run.beside(saved)
    count_by = asked.or_as_in(run)
    inputs, expected = [*request.files, saved], [*assignment_files(sheet), REPORT, *count_by.files]
    with results_folder(out, inputs=inputs, expected=expected) as draft:
        request, source, corpus, count_by, run = read_to_predict(request, asked, run)
        counts = count_by.read(source)
        _check_fits(source, sheet)
        corpus.warn_if_blank("cluster -1")
        placement = model.assign(corpus, options.parsed(), _groups(source, request))
        found = assignment_table(model, placement)
        tally = Tally.assigned(model, corpus, found)
        counts = write_tables(draft, source, found, tally, counts, sheet)
        write_page(draft, model, source, corpus, found, run, counts, fitted=False)
    print_summary(model, found, corpus)
    print_findings(counts)
    print(f"Open {out / REPORT} to look through them.")
    print(f"Your rows, with their clusters, are in {out / f'assignments.{sheet}'}.")


def _groups(source: UserTable, request: Request) -> list[str] | None:
    column = request.group_by
    return None if column is None else [cell or "" for cell in column_texts(source, column)]


def _check_fits(source: UserTable, sheet: str) -> None:
    if sheet == "xlsx":  # Before the work, rather than after it.
        check_fits_excel(source.table, "assignments.xlsx")
