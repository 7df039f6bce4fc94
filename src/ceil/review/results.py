"""A results folder of `ceil cluster`, opened for review."""

import hashlib
import json
import warnings
from pathlib import Path

import numpy as np

from ceil.errors import CeilError, CeilWarning
from ceil.estimator import CEIL
from ceil.io.folder import REVIEW
from ceil.review.journal import Journal, labels_by_text
from ceil.review.pieces import load_pieces, make_pieces, save_pieces, usual_count
from ceil.review.rows import Rows
from ceil.review.session import Session
from ceil.runtime import fixed_threads
from ceil.text.corpus import Corpus


def read_review(folder: Path, rows: Rows) -> Journal:
    """The folder's decisions, with a warning where they do not quite fit its rows."""
    journal = Journal(folder / REVIEW)
    decided = labels_by_text(journal.decisions)
    if absent := len({text for text, label in decided.items() if label} - set(rows.texts)):
        _warn(
            f"{absent:,} of the texts labelled in {journal.path} are not in these results. "
            "Their decisions stay in that file, and are neither shown nor exported."
        )
    if changed := sum(decided.get(text, label) != label for text, label in rows.known.items()):
        _warn(f"{journal.path} overrules the input's own label for {changed:,} of the texts.")
    return journal


def open_session(
    folder: Path, rows: Rows, corpus: Corpus, model: CEIL, n_pieces: int | None, kept: Path
) -> Session:
    """`kept` is the file in which the pieces are kept for the next start."""
    journal = read_review(folder, rows)
    index = folder / "model" / "model.json"
    fitted = index.read_bytes()
    run = hashlib.sha256(fitted + json.dumps(corpus.texts).encode()).hexdigest()
    pieces = load_pieces(kept, run, len(corpus.texts))
    clusters = model.labels_[corpus.first_rows]
    count = _piece_count(n_pieces, clusters)
    if pieces is None or (n_pieces and count != len(pieces)):
        vectors = model.transform(corpus.take(corpus.first_rows))
        with fixed_threads(model.threads):
            pieces = make_pieces(corpus.texts, vectors, clusters, count)
        save_pieces(kept, run, pieces)

    def outdated() -> bool:
        try:
            return index.read_bytes() != fitted
        except OSError:
            return True

    title = folder.resolve().name
    return Session(title, rows, corpus.texts, pieces, model.names_, journal, outdated)


def _piece_count(asked: int | None, clusters: np.ndarray) -> int:
    n_texts, n_clusters = len(clusters), len(np.unique(clusters))
    if asked and not n_clusters <= asked <= n_texts:
        raise CeilError(
            f"Cannot cut {n_clusters:,} clusters of {n_texts:,} distinct texts into {asked:,} "
            f"pieces. Give --pieces a number from {n_clusters} to {n_texts}."
        )
    return asked or usual_count(n_texts, n_clusters)


def _warn(message: str) -> None:
    warnings.warn(message, CeilWarning, stacklevel=3)
