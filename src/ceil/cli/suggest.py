"""`ceil suggest`."""

import os
import warnings
from contextlib import suppress
from itertools import count as count_from
from pathlib import Path

import pyarrow as pa

from ceil.cli.run import Results, Run
from ceil.cli.steering import answers
from ceil.cli.terminal import say
from ceil.cluster.graph.suggest import suggest_pairs
from ceil.errors import CeilError, CeilWarning
from ceil.estimator import frozen_vectors
from ceil.guidance import Hints, reconcile
from ceil.io import column_texts, read_table
from ceil.io.pairs import COLUMNS, read_pairs
from ceil.io.writers import WRITERS
from ceil.runtime import fixed_threads
from ceil.text.corpus import TextFinder, UserTexts


def suggest_file(
    folder: Path, count: int, out: Path | None, encoder: Path | None, device: str | None, seed: int
) -> None:
    Run.read(folder)
    _destination(folder, out)  # Before the work, as well as after it.
    results = Results.read(folder, encoder, device)
    texts, model, hints = results.texts, results.model, results.hints()
    given = UserTexts.of(texts)
    with warnings.catch_warnings(action="ignore", category=CeilWarning):  # The run has said them.
        known = reconcile(hints, given)

    vectors, rows = frozen_vectors(model, given.corpus.texts), given.first_rows
    # Answers that gave way are no constraints, but to ask them again would settle nothing.
    dropped = _asked(hints, given) - _asked(known.hints, given)
    with fixed_threads(model.threads):
        found = suggest_pairs(
            vectors, model.labels_[rows], known.constraints, count + len(dropped), seed
        )
    new = [(rows[pair] + 1).tolist() for pair in found if frozenset(pair.tolist()) not in dropped]
    if not (new := new[:count]):
        print("The labels and answers leave no pair to ask about, so nothing was written.")
        return

    earlier, path = answers(hints), _destination(folder, out)
    lines = [(a, b, None) for a, b in new] + earlier
    cells = [(a, b, link, texts[a - 1], texts[b - 1]) for a, b, link in lines]
    WRITERS[path.suffix.lower()](pa.table(list(zip(*cells, strict=True)), names=COLUMNS), path)
    _warn_of_unused(folder, given, hints)
    print(f"Pairs to answer in {path}: {len(new):,}. Write must or cannot in the column `link`.")
    if earlier:
        print(f"Below them are the run's own answers ({len(earlier):,}), so that they carry on.")
    print(f"Then repeat `ceil cluster` with --pairs {path}.")


def _asked(hints: Hints, given: UserTexts) -> set[frozenset[int]]:
    indices = given.indices.tolist()
    return {frozenset(indices[row] for row in pair.rows) for pair in hints.pairs}


def _warn_of_unused(folder: Path, given: UserTexts, hints: Hints) -> None:
    """Only the run's own answers carry on, so those that it never got would be left behind."""
    finder, used = TextFinder(given), _asked(hints, given)
    for path in sorted(folder.glob("pairs*.csv")):
        with suppress(CeilError), warnings.catch_warnings(action="ignore", category=CeilWarning):
            if _asked(Hints(pairs=read_pairs(read_table(path), finder)[0]), given) - used:
                say(
                    f"Warning: {path} holds answers that this run was not given. "
                    "Pass it to `ceil cluster` with a --pairs of its own."
                )


def _destination(folder: Path, out: Path | None) -> Path:
    if out is None:
        names = (f"pairs_{number}.csv" if number > 1 else "pairs.csv" for number in count_from(1))
        return next(folder / name for name in names if _is_free(folder / name))
    if out.suffix.lower() not in {".csv", ".xlsx"}:
        raise CeilError(f"Pairs are written as CSV or xlsx. End --out {out} in .csv or .xlsx.")
    if not _is_free(out):
        raise CeilError(
            f"{out} holds answers, or something other than suggestions. Choose another --out."
        )
    return out


def _is_free(path: Path) -> bool:
    """Whether nothing is there, or only questions of ours that nobody has answered."""
    if not os.path.lexists(path):
        return True
    try:
        source = read_table(path)
    except CeilError:
        return False
    return tuple(source.table.column_names) == COLUMNS and not any(column_texts(source, "link"))
