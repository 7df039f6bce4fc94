"""`ceil learn`: a results folder is refined in place from all that was said so far."""

import shlex
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path

from ceil.base.files import user_path
from ceil.cli.findings import print_findings
from ceil.cli.inputs import read_teaching
from ceil.cli.outputs import REPORT, numbered_files, print_moves, print_summary, print_teacher
from ceil.cli.results import Results
from ceil.cli.review import reviewed
from ceil.cli.revising import revising, say_of_edits
from ceil.cli.terminal import plural, printable
from ceil.codebook.model import Model
from ceil.codebook.said import Edit, entries
from ceil.codebook.state import Codebook
from ceil.codebook.teach import learn_and_teach
from ceil.codebook.teaching import Answers, Teaching
from ceil.counting import assignment_table

_LISTED = 10


def learn_folder(
    results: Results,
    answers: Sequence[str],
    pairs: Sequence[str],
    categories: str | None,
    encoding: str | None,
) -> None:
    folder, corpus, options = results.folder, results.corpus, results.options
    with revising(results) as revision:
        edited, given = (
            revision.model,
            read_teaching(corpus, answers, pairs, categories, None, encoding),
        )
        said = [_unheard_labels(results, edited.codebook), *reviewed(results, edited)]
        teaching = Teaching([*said, *given.answers], given.pairs, given.categories)
        learnt = learn_and_teach(edited.codebook, corpus, teaching, options)
        revision.model = model = edited.after("learn", learnt)

    say_of_edits(results, edited)
    if model is edited and options.teacher:
        print(f"The teacher has changed nothing in {folder}.")
        return
    if model is edited and (answers or pairs):
        print("There is nothing new to learn: all that these files say was learnt before.")
        _print_later_round(folder, "answers" if answers else "pairs", [*answers, *pairs])
        return
    if model is edited:
        print(
            "There is nothing new to learn. Give --answers, --pairs or --categories, or recode "
            f"rows in {results.run.sheet}. `ceil suggest {folder} --texts` writes questions."
        )
        return
    print_summary(model, assignment_table(model))
    print_teacher(model)
    print_findings(revision.counts)
    _print_names(edited, model)
    print_moves(edited, model, always=True)
    print(f"Open {folder / REPORT}. `ceil undo {folder}` takes this round back.")


def _print_later_round(folder: Path, stem: str, given: Sequence[str]) -> None:
    """Each round of `suggest` writes a file of its own, which is easily overlooked."""
    written = list(takewhile(Path.exists, numbered_files(folder, stem)))
    if written and written[-1].resolve() not in {user_path(file).resolve() for file in given}:
        command = shlex.join(["ceil", "learn", str(folder), f"--{stem}", str(written[-1])])
        print(f"The latest questions are in {written[-1].name}. For their answers, run: {command}")


def _unheard_labels(results: Results, codebook: Codebook) -> Answers:
    """The run's column of labels, on the rows that an update has added since."""
    labels, sources = results.labels(results.run.labels), codebook.standing.sources
    by_text: dict[int, set[str]] = {}
    for text, label in zip(codebook.seen.rows.tolist(), labels, strict=True):
        if label and text >= 0 and not sources[text]:
            by_text.setdefault(text, set()).add(label)
    rows = codebook.seen.first_rows
    return Answers(
        "column", {int(rows[t]): min(own) for t, own in by_text.items() if len(own) == 1}
    )


def _print_names(before: Model, after: Model) -> None:
    said = entries(after.codebook.said[len(before.codebook.said) :], Edit)
    claims = [edit for edit in said if edit.aspect == "claimed"]
    for edit in claims[:_LISTED]:
        print(printable(f"Named: cluster {edit.cluster}, {edit.now} (it was {edit.was})"))
    if len(claims) > _LISTED:
        print(f"Named: {plural(len(claims) - _LISTED, 'more cluster')}")
    for number in sorted(set(after.live) - set(before.live)):
        size = plural(int((after.placement.labels == number).sum()), "text")
        print(printable(f"New: cluster {number}, {after.clusters[number].name} ({size})"))
    for number in sorted(set(before.live) - set(after.live)):
        print(printable(f"Emptied: cluster {number}, {before.clusters[number].name}"))
