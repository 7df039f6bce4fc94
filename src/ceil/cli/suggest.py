"""`ceil suggest`."""

import os
import warnings
from collections.abc import Iterable
from contextlib import suppress
from itertools import count as count_from
from pathlib import Path

import numpy as np
import pyarrow as pa

from ceil.base.errors import CeilError, CeilWarning
from ceil.base.neighbours import unit
from ceil.base.runtime import fixed_threads
from ceil.cli.results import ROWS, Results
from ceil.cli.terminal import say
from ceil.cluster.graph.suggest import suggest_pairs
from ceil.cluster.guidance import Guidance, Pair
from ceil.io.categories import QUESTION_COLUMNS
from ceil.io.columns import column_texts
from ceil.io.grid import Layout
from ceil.io.pairs import COLUMNS, read_pairs
from ceil.io.tables import read_table
from ceil.io.writers import WRITERS
from ceil.text.corpus import Corpus

#: Answers in rows that a filter hides are answers too.
_WHOLE = Layout(hidden=True)


def suggest_texts_file(results: Results, count: int, out: Path | None) -> None:
    path = _destination(results.folder, out, "answers", QUESTION_COLUMNS)
    model, texts, labels = results.model, results.texts, results.labels(results.run.labels)
    with warnings.catch_warnings(action="ignore", category=CeilWarning):  # The run has said them.
        new = model.suggest(results.corpus, count, known_labels=labels).index.tolist()
    if not new:
        print("Every text has a label, so nothing was written.")
        return
    lines = [*((row + 1, None) for row in new), *results.run.answers]
    names = [*model.names_, None]
    cells = [(n, texts[n - 1], names[model.labels_[n - 1]], label) for n, label in lines]
    table = pa.table(list(zip(*cells, strict=True)), names=QUESTION_COLUMNS)
    WRITERS[path.suffix.lower()](table, path)
    print(f"Texts to label in {path}: {len(new):,}. Write each one's class in the column `label`.")
    if earlier := results.run.answers:
        print(f"Below them are the run's own answers ({len(earlier):,}), so that they carry on.")
    print(_next_step(results, f"--answers {path}"))


def suggest_pairs_file(results: Results, count: int, out: Path | None, seed: int) -> None:
    folder, corpus, model, texts = results.folder, results.corpus, results.model, results.texts
    _destination(folder, out, "pairs", COLUMNS)  # Before the work, as well as after it.
    with warnings.catch_warnings(action="ignore", category=CeilWarning):  # The run has said them.
        guidance = Guidance.of(corpus, results.labels(results.run.labels), results.pairs)

    placed = model.labels_[corpus.first_rows] >= 0
    if guidance:
        guidance = guidance.among(np.flatnonzero(placed := placed | guidance.bound))
    rows = corpus.first_rows[placed]
    vectors = unit(model.transform(corpus.take(rows)))
    # Answers that gave way are no constraints, but to ask them again would settle nothing.
    dropped = _asked(results.pairs, corpus) - _asked(guidance.pairs if guidance else [], corpus)
    with fixed_threads(model.threads):
        found = suggest_pairs(
            vectors, np.unique_inverse(model.labels_[rows])[1], guidance, count + len(dropped), seed
        )
    new = [(rows[pair] + 1).tolist() for pair in found if frozenset(pair.tolist()) not in dropped]
    if not (new := new[:count]):
        print("The labels and answers leave no pair to ask about, so nothing was written.")
        return

    earlier, path = results.run.pairs, _destination(folder, out, "pairs", COLUMNS)
    lines = [*((a, b, None) for a, b in new), *earlier]
    cells = [(a, b, link, texts[a - 1], texts[b - 1]) for a, b, link in lines]
    WRITERS[path.suffix.lower()](pa.table(list(zip(*cells, strict=True)), names=COLUMNS), path)
    _warn_of_unused(results)
    print(f"Pairs to answer in {path}: {len(new):,}. Write must or cannot in the column `link`.")
    if earlier:
        print(f"Below them are the run's own answers ({len(earlier):,}), so that they carry on.")
    print(_next_step(results, f"--pairs {path}"))


def _next_step(results: Results, flag: str) -> str:
    if not results.run.added:
        return f"Then repeat `ceil cluster` with {flag}."
    rows = results.folder / ROWS
    return f"Then run `ceil cluster` on {rows}, which has every file's rows, with {flag}."


def _asked(pairs: Iterable[Pair], corpus: Corpus) -> set[frozenset[int]]:
    return {frozenset(corpus.rows[[*pair]].tolist()) for pair in pairs}


def _warn_of_unused(results: Results) -> None:
    """Only the run's own answers carry on, so those that it never got would be left behind."""
    corpus, used = results.corpus, _asked(results.pairs, results.corpus)
    for path in sorted(results.folder.glob("pairs*.csv")):
        with suppress(CeilError), warnings.catch_warnings(action="ignore", category=CeilWarning):
            if _asked(read_pairs(read_table(path, _WHOLE), corpus)[0], corpus) - used:
                say(
                    f"Warning: {path} holds answers that this run was not given. "
                    "Pass it to `ceil cluster` with a --pairs of its own."
                )


def _destination(folder: Path, out: Path | None, stem: str, columns: tuple[str, ...]) -> Path:
    if out is None:
        names = (
            f"{stem}_{number}.csv" if number > 1 else f"{stem}.csv" for number in count_from(1)
        )
        return next(folder / name for name in names if _is_free(folder / name, columns))
    if out.suffix.lower() not in {".csv", ".xlsx"}:
        raise CeilError(f"Questions are written as CSV or xlsx. End --out {out} in .csv or .xlsx.")
    if not _is_free(out, columns):
        raise CeilError(
            f"{out} holds answers, or something other than suggestions. Choose another --out."
        )
    return out


def _is_free(path: Path, columns: tuple[str, ...]) -> bool:
    """Whether nothing is there, or only questions of ours that nobody has answered."""
    if not os.path.lexists(path):
        return True
    try:
        source = read_table(path, _WHOLE)
    except CeilError:
        return False
    answer = "link" if "link" in columns else "label"
    return tuple(source.table.column_names) == columns and not any(column_texts(source, answer))
