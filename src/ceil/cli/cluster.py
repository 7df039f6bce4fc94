"""`ceil cluster` and `ceil predict`: a file goes to the estimator, and its results to a folder."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from ceil.base.errors import CeilError
from ceil.cli.counts import CountBy, print_findings
from ceil.cli.inputs import (
    Request,
    read_input,
    read_known_answers,
    read_known_categories,
    read_known_labels,
    read_known_pairs,
    with_answers,
)
from ceil.cli.later import read_to_predict
from ceil.cli.outputs import (
    CLUSTERS,
    REPORT,
    assignment_files,
    print_summary,
    result_files,
    say_what_was_removed,
    write_page,
    write_results,
    write_tables,
)
from ceil.cli.results import RUN, Run
from ceil.codebook.groups import GroupedCodebook
from ceil.counting import Tally
from ceil.estimator import CEIL, stored
from ceil.io.columns import column_texts
from ceil.io.folder import remaining_files, results_folder
from ceil.io.tables import UserTable
from ceil.io.writers import check_fits_excel


def cluster_file(model: CEIL, request: Request, count_by: CountBy, out: Path, sheet: str) -> None:
    expected = [*result_files(request, sheet), *count_by.files]
    with results_folder(out, inputs=request.files, expected=expected) as draft:
        request, source, corpus = read_input(request, besides=count_by.columns)
        counts = count_by.read(source)
        _check_fits(source, sheet)
        labels = [] if request.labels is None else read_known_labels(source, request.labels)
        pairs = read_known_pairs(request.pairs, corpus, source.above_hidden)
        answers = read_known_answers(request.answers, corpus, source.above_hidden)
        categories = read_known_categories(request.categories)
        model.fit(
            corpus,
            known_labels=with_answers(labels, answers, len(corpus.rows))
            if labels or answers
            else None,
            categories=categories,
            must_link=[pair for pair in pairs if pair.must],
            cannot_link=[pair for pair in pairs if not pair.must],
            groups=_groups(source, request),
        )

        say_what_was_removed(model.codebook_, corpus, out)
        links = ((*corpus.numbers[[*p]].tolist(), "must" if p.must else "cannot") for p in pairs)
        run = Run.of_input(
            request,
            source,
            model,
            spreadsheet=sheet,
            pairs=list(dict.fromkeys(links)),
            answers=[(row + 1, label) for row, label in answers.items()],
            categories=categories,
        )
        counts = write_results(draft, stored(model), source, corpus, run, counts)

    print_summary(model.codebook_, model.assignments_)
    print_findings(counts)
    if model.n_clusters is None:
        print(f"ceil chose {model.n_clusters_} clusters. Ask for another number with -k.")
    print(f"Open {out / REPORT} to look through them.")
    tables = ", ".join([CLUSTERS, *count_by.files])
    print(f"Beside it are assignments.{sheet} (your rows), {tables} and model/.")
    if request.group_by is None:
        print(f"To rename, merge or move clusters, edit {CLUSTERS} and run `ceil apply {out}`.")


def predict_file(
    model: CEIL, saved: Path, request: Request, asked: CountBy, out: Path, sheet: str
) -> None:
    if isinstance(model.codebook_, GroupedCodebook):
        request = replace(request, group_by=request.group_by or model.codebook_.column)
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
        found = model.assign(corpus, groups=_groups(source, request))
        tally = Tally.assigned(model.codebook_, corpus, found)
        counts = write_tables(draft, source, found, tally, counts, sheet)
        write_page(draft, stored(model), source, corpus, found, run, counts, fitted=False)
    print_summary(model.codebook_, found, corpus)
    print_findings(counts)
    print(f"Open {out / REPORT} to look through them.")
    print(f"Your rows, with their clusters, are in {out / f'assignments.{sheet}'}.")


def _groups(source: UserTable, request: Request) -> pd.Series | None:
    column = request.group_by
    return None if column is None else pd.Series(column_texts(source, column), name=column)


def _check_fits(source: UserTable, sheet: str) -> None:
    if sheet == "xlsx":  # Before the work, rather than after it.
        check_fits_excel(source.table, "assignments.xlsx")
