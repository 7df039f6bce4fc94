"""`ceil suggest`."""

import os
import shlex
import warnings
from contextlib import suppress
from pathlib import Path

import pyarrow as pa

from ceil.base.errors import CeilError, CeilWarning
from ceil.cli.outputs import numbered_files
from ceil.cli.results import Results
from ceil.cli.terminal import say
from ceil.codebook.ask import ask_pairs, ask_texts, text_pairs
from ceil.codebook.teaching import logged_labels, logged_pairs
from ceil.io.categories import QUESTION_COLUMNS
from ceil.io.columns import column_texts
from ceil.io.grid import Layout
from ceil.io.pairs import COLUMNS, read_pairs
from ceil.io.tables import read_table
from ceil.io.writers import WRITERS

#: Answers in rows that a filter hides are answers too.
_WHOLE = Layout(hidden=True)


def suggest_texts_file(results: Results, count: int, out: Path | None) -> None:
    path = _destination(results.folder, out, "answers", QUESTION_COLUMNS)
    codebook, options, texts = results.model.codebook, results.options, results.texts
    new, _ = ask_texts(codebook, results.corpus, count, options.parsed(), options.cache)
    if not len(new):
        print("Every text has a label, so nothing was written.")
        return
    earlier, names = logged_labels(codebook, "answers"), codebook.names
    lines, clusters = dict.fromkeys(new.tolist()) | earlier, results.model.placement.labels
    cells = [(row + 1, texts[row], names[clusters[row]], label) for row, label in lines.items()]
    WRITERS[path.suffix.lower()](pa.table(list(zip(*cells, strict=True)), QUESTION_COLUMNS), path)
    print(f"Texts to label in {path}: {len(new):,}. Write each one's class in the column `label`.")
    _print_next_step(results, len(earlier), "--answers", path)


def suggest_pairs_file(results: Results, count: int, out: Path | None, seed: int) -> None:
    codebook, options, texts = results.model.codebook, results.options, results.texts
    _destination(results.folder, out, "pairs", COLUMNS)  # Before the work, as well as after it.
    if not (
        new := ask_pairs(codebook, results.corpus, count, seed, options.parsed(), options.cache)
    ):
        print("The labels and answers leave no pair to ask about, so nothing was written.")
        return
    earlier = [(*pair.rows, "must" if pair.must else "cannot") for pair in logged_pairs(codebook)]
    lines = [*((a, b, None) for a, b in new), *earlier]
    cells = [(a + 1, b + 1, link, texts[a], texts[b]) for a, b, link in lines]
    path = _destination(results.folder, out, "pairs", COLUMNS)
    WRITERS[path.suffix.lower()](pa.table(list(zip(*cells, strict=True)), names=COLUMNS), path)
    _warn_of_unused(results)
    print(f"Pairs to answer in {path}: {len(new):,}. Write must or cannot in the column `link`.")
    _print_next_step(results, len(earlier), "--pairs", path)


def _print_next_step(results: Results, n_earlier: int, flag: str, path: Path) -> None:
    if n_earlier:
        print(f"Below them are your earlier answers ({n_earlier:,}), which you can correct there.")
    print(f"Then run: {shlex.join(['ceil', 'learn', str(results.folder), flag, str(path)])}")


def _warn_of_unused(results: Results) -> None:
    """Answers that the codebook never got would be left behind."""
    corpus, texts = results.corpus, results.model.codebook.seen.rows
    used = text_pairs(logged_pairs(results.model.codebook), texts)
    for path in sorted(results.folder.glob("pairs*.csv")):
        with suppress(CeilError), warnings.catch_warnings(action="ignore", category=CeilWarning):
            if text_pairs(read_pairs(read_table(path, _WHOLE), corpus)[0], texts) - used:
                say(
                    f"Warning: {path} holds answers that this run was not given. "
                    "Pass it to `ceil learn` with a --pairs of its own."
                )


def _destination(folder: Path, out: Path | None, stem: str, columns: tuple[str, ...]) -> Path:
    if out is None:
        return next(path for path in numbered_files(folder, stem) if _is_free(path, columns))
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
