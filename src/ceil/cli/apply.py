"""`ceil apply` and `ceil undo`: a person's edits reach every result, or are taken back."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from ceil.base.errors import CeilError
from ceil.cli.counts import CountBy
from ceil.cli.findings import print_findings
from ceil.cli.outputs import CLUSTERS, print_moves, print_summary
from ceil.cli.results import Results
from ceil.cli.revising import has_edits, revising, with_edits
from ceil.cli.terminal import plural, printable, say
from ceil.codebook.model import Model
from ceil.codebook.said import Labels, entries
from ceil.counting import assignment_table
from ceil.io.columns import find_column

_STEPS = {"apply": "your edits", "learn": "a round of learning", "review": "a round of the review"}


def apply_edits(
    folder: Path, asked: CountBy, encoding: str | None, show: Sequence[str], columns: bool | None
) -> None:
    results = Results.read(folder)
    before, source = results.model, results.source
    run = results.run.showing(columns, [name and find_column(source, name) for name in show])
    with revising(replace(results, run=run), asked, partial(with_edits, encoding=encoding)) as done:
        model = done.model

    if n_freed := int(((results.written >= 0) & (before.placement.labels < 0)).sum()):
        say(f"No longer in a cluster, as they hold no answer: {plural(n_freed, 'row')}.")
    if n_changed := _n_renamed(before, model):
        print_summary(model, assignment_table(model))
        print_findings(done.counts)
        print_moves(before, model)
        print(f"Rewrote {folder}: {n_changed:,} rows have another cluster name or theme.")
        if entries(model.codebook.said[len(before.codebook.said) :], Labels):
            print(
                f"To move the rows that are like the recoded ones too, run `ceil learn {folder}`."
            )
    elif asked != CountBy([]):
        print_findings(done.counts)
        otherwise = "no counts" if asked.weight is None else "its shares counted anew"
        print(f"Rewrote {folder}, with {' and '.join(asked.or_as_in(run).files) or otherwise}.")
    elif show or columns is not None:
        shown = ", ".join(map(repr, run.shown_columns(source, asked.or_as_in(run).columns)))
        print(f"Rewrote {folder}. Beside each text, its report shows {shown or 'no column'}.")
    elif has_edits(results, model):
        print(f"Rewrote {folder}, with your edits to {CLUSTERS}. No row has another name or theme.")
    elif model is not before:
        print_findings(done.counts)
        print(f"Rewrote {folder}, with the labels from the audit's page.")
    else:
        print(
            f"Nothing is changed in {folder}. Edits count in `name`, `theme_name`, `definition`, "
            f"`words` and your own columns of {CLUSTERS}, saved as CSV; and in `cluster` and "
            f"`cluster_name` of {run.sheet}."
            + " Your earlier edits are applied already."
            * run.edited
        )


def undo_step(folder: Path) -> None:
    results = Results.read(folder)
    with revising(results) as revision:
        if has_edits(results, revision.model):
            raise CeilError(
                f"{folder} holds edits that are not applied, and would be lost. Run `ceil apply "
                f"{folder}`; the first `ceil undo` then takes them back."
            )
        revision.model = model = revision.model.undone()
    print_moves(results.model, model)
    if audit := revision.counts.audited:
        print(*map(printable, audit.remarks), sep="\n")
    kind = results.model.steps[-1].kind
    print(f"Took back {_STEPS[kind]}. Steps left to undo in {folder}: {len(model.steps):,}.")
    if kind == "review":
        print("The review's decisions stay, and the next round learns them. Undo them on its page.")


def _n_renamed(before: Model, after: Model) -> int:
    names = ["cluster_name", "theme_name"]
    was, now = (assignment_table(model)[names].fillna("") for model in (before, after))
    return int((was != now).any(axis=1).sum())
