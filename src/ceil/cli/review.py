"""`ceil review`."""

import os
import shlex
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ceil.base.errors import CeilError
from ceil.cli.outputs import REPORT
from ceil.cli.results import Results
from ceil.cli.revising import revising
from ceil.cli.serving import SCRATCH, locked, serve
from ceil.cli.terminal import say
from ceil.codebook.model import Model
from ceil.codebook.store import MODEL
from ceil.codebook.teaching import Answers
from ceil.io.folder import REVIEW
from ceil.io.moves import digest
from ceil.io.writers import WRITERS
from ceil.review.journal import Journal, replay
from ceil.review.learner import Learner, Reviewed, review_answers
from ceil.review.plan import Plan
from ceil.review.rows import COLUMN, Rows
from ceil.review.session import Session


def export_review(results: Results, path: Path) -> None:
    if path.suffix.lower() not in WRITERS:
        raise CeilError(f"Cannot tell what to write to {path}. End it in {', '.join(WRITERS)}.")
    if os.path.lexists(path):
        raise CeilError(f"{path} is already there. Move it away, or export under another name.")
    folder, rows = results.folder, _rows(results, results.model)
    decisions = _read_journal(folder, rows).decisions
    if not decisions and not rows.known:
        raise CeilError(f"{folder} holds no decisions yet. Make some with `ceil review {folder}`.")
    verdicts = rows.verdicts(decisions)
    for note in rows.write(path, verdicts):
        say(note)
    labels = list(filter(None, rows.labels(verdicts)))
    print(f"Wrote {path}. Rows: {len(rows.texts):,}; labelled: {len(labels):,}.")
    print(f"To have ceil label the other rows, run: ceil learn {shlex.quote(str(folder))}")


def serve_review(read: Callable[[], Results], n_groups: int | None, browser: bool) -> None:
    """`read` opens the results as they now are."""
    folder = (results := read()).folder
    with locked(folder):
        session = open_session(results, read, n_groups)
        serve(
            session, folder, f"Each decision is saved in {folder / REVIEW}. Ctrl-C stops.", browser
        )
        if session.busy:
            say("\nFinishing the round of learning. Ctrl-C again gives it up.")
        session.wait()
    print(f"\nStopped. Export with: ceil review {shlex.quote(str(folder))} --export labelled.csv")
    if session.results:
        print(f"What ceil has learnt is in {folder / REPORT}. `ceil undo` takes a round back.")
        if session.n_unlearnt:
            print(f"Decisions that came after it: {session.n_unlearnt:,}. Learn again to add them.")


def open_session(results: Results, read: Callable[[], Results], n_groups: int | None) -> Session:
    folder, corpus, index = results.folder, results.corpus, results.folder / "model" / MODEL
    rows, shown = _rows(results, results.model), digest(index)
    journal = _read_journal(folder, rows)

    @contextmanager
    def revise(step: Callable[[Reviewed], Model]) -> Iterator[Reviewed]:
        nonlocal shown
        if (now := read()).corpus.texts != corpus.texts:
            raise CeilError(f"{folder} holds other texts by now. Start `ceil review` again.")
        with revising(now) as revision:
            revision.model = step(Reviewed(revision.model, _rows(now, revision.model)))
            yield Reviewed(revision.model, _rows(now, revision.model))
        shown = digest(index)

    learner = Learner(corpus, results.options, folder / SCRATCH, revise)
    plan = learner.first_plan(Reviewed(results.model, rows), journal.decisions, n_groups)
    return Session(
        folder, rows, corpus.texts, plan, journal, learner, lambda: digest(index) != shown
    )


def reviewed(results: Results, model: Model) -> list[Answers]:
    """What the folder's review has decided, if it has one."""
    if not (decisions := Journal(results.folder / REVIEW).decisions):
        return []
    plan = Plan.load(results.folder / SCRATCH, model, results.corpus)
    state = Reviewed(model, _rows(results, model))
    return [review_answers(state, results.corpus, decisions, plan.groups if plan else [])]


def _rows(results: Results, model: Model) -> Rows:
    table = results.source.table
    # An earlier review's labels carry on, even where the run was not told of them.
    column = results.run.labels or (COLUMN if COLUMN in table.column_names else None)
    return Rows.of(table, results.texts, results.labels(column), model.codebook)


def _read_journal(folder: Path, rows: Rows) -> Journal:
    """The folder's decisions, with a warning where they do not quite fit its rows."""
    journal = Journal(folder / REVIEW)
    decided = replay(rows.today(journal.decisions))
    if absent := len({text for text, own in decided.items() if own.label} - set(rows.texts)):
        say(
            f"Warning: {absent:,} of the texts labelled in {journal.path} are not in these "
            "results. Their decisions stay in that file, and are neither shown nor exported."
        )
    given = {text: own for text, own in rows.known.items() if own.label}
    if changed := sum(decided.get(text, own).label != own.label for text, own in given.items()):
        say(
            f"Warning: {journal.path} overrules the input's own label for {changed:,} of the texts."
        )
    return journal
