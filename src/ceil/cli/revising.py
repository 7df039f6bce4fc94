"""Changes a results folder in place: the edits that wait in it, then one step, then its files."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

from ceil.cli.counts import CountBy
from ceil.cli.edits import read_edits
from ceil.cli.outputs import CLUSTERS, write_results
from ceil.cli.recodes import read_recodes
from ceil.cli.results import Results, read_map
from ceil.cli.terminal import say
from ceil.codebook.edit import Edits, edit_codebook
from ceil.codebook.model import Model
from ceil.codebook.said import Labels, entries
from ceil.counting import Counts
from ceil.io.folder import AUDIT, REVIEW, is_edited, results_folder
from ceil.review.audit_file import AuditFile, with_waiting_labels
from ceil.review.journal import Journal

#: Where a spreadsheet that the user has changed is kept, as its other cells are written anew.
_KEPT = "edited"


def with_edits(results: Results, encoding: str | None = None) -> Model:
    """The model after all that is edited in `clusters.csv` and recoded in the assignments.

    The labels from the audit's page come first, so that they follow the edits. They are no step.
    """
    folder, model, corpus = results.folder, results.model, results.corpus
    codebook = with_waiting_labels(model.codebook, AuditFile(folder / AUDIT).answers, corpus)
    if codebook is not model.codebook:
        model = model.holding(codebook)
    if (folder / CLUSTERS).is_file():
        own = encoding if is_edited(folder, CLUSTERS) else None
        codebook = edit_codebook(codebook, read_edits(folder / CLUSTERS, model, own), corpus)
    if is_edited(folder, results.run.sheet):
        learnt = {key for entry in entries(codebook.said, Labels) for key in entry.decisions}
        waiting = [own.id for own in Journal(folder / REVIEW).decisions if own.id not in learnt]
        edits = Edits(recodes=read_recodes(results, codebook, encoding), outranks=waiting)
        codebook = edit_codebook(codebook, edits, corpus)
    return model.after("apply", codebook)


def has_edits(results: Results, edited: Model) -> bool:
    """Whether `with_edits` made a step."""
    return len(edited.steps) > len(results.model.steps)


def say_of_edits(results: Results, edited: Model) -> None:
    if has_edits(results, edited):
        print(f"Your edits in {results.folder} are applied first, as a step of their own.\n")


@dataclass
class Revision:
    """Set `model` to what the folder is to hold. `counts` has its tables once it is written."""

    model: Model
    counts: Counts


@contextmanager
def revising(
    results: Results,
    asked: CountBy = CountBy(),
    start: Callable[[Results], Model] = with_edits,
) -> Iterator[Revision]:
    """The folder changes whole as the block ends, or not at all."""
    folder, run, count_by = results.folder, results.run, asked.or_as_in(results.run)
    taken = [CLUSTERS, run.sheet]
    with results_folder(folder, inputs=[], expected=count_by.files, taken=taken) as draft:
        sample, counts = read_map(results), count_by.read(results.source)
        yield (revision := Revision(start(results), counts))
        model = replace(revision.model, sample=sample)
        is_edited_now = bool(model.steps or (run.edited and model.codebook.said))
        is_edited_now |= any(own.label for own in model.codebook.audit)
        run = run.model_copy(update={"edited": is_edited_now})
        revision.counts = write_results(
            draft, model, results.source, results.corpus, run, counts, earlier=folder
        )
        if is_edited(folder, run.sheet):
            _keep(folder / run.sheet)


def _keep(path: Path) -> None:
    copies = (path.parent / _KEPT / f"{path.stem}-{number}{path.suffix}" for number in count(1))
    copy = next(copy for copy in copies if not copy.exists())
    copy.parent.mkdir(exist_ok=True)
    shutil.copy2(path, copy)
    say(f"Only the clusters are read from {path.name}. Your own version of it is now {copy}.")
