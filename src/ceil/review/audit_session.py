"""One open audit: it draws rows and saves their labels. No answer holds ceil's guess for a row."""

import secrets
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from ceil.codebook.audit import MOST_AUDITED, NO_ANSWER, audited_classes, draw_rows
from ceil.codebook.state import Codebook
from ceil.codebook.store import MODEL
from ceil.counting import Audit, Counts, Weights
from ceil.io.folder import AUDIT
from ceil.io.moves import digest
from ceil.review.audit_file import (
    Answer,
    AuditFile,
    AuditLine,
    Draw,
    holding_rows,
    text_of,
    with_waiting_labels,
)
from ceil.review.audit_shares import EVERY_ROWS, FIRST_ROWS, RunningShares, shown
from ceil.text.corpus import Corpus, tidy

#: So many rows are drawn whenever fewer are ahead, so that the page never waits for its next.
_BATCH, _LEAST_AHEAD = 10, 6


class AuditSync(BaseModel):
    """A page's new answers, and how many lines of which edition of the file it has."""

    add: list[Answer] = []
    edition: str | None = None
    have: int = 0


@dataclass(frozen=True)
class Subject:
    """The results that are audited, as their folder holds them."""

    codebook: Codebook
    corpus: Corpus
    weights: Weights | None

    def labelled(self, answers: Sequence[Answer]) -> Codebook:
        return with_waiting_labels(self.codebook, answers, self.corpus)

    def audit(self, answers: Sequence[Answer]) -> Audit:
        return Audit(self.labelled(answers), [], self.weights.values if self.weights else None)


class AuditSession:
    """`read` opens the folder's results as they now are, and `write` takes the labels into them."""

    def __init__(
        self, folder: Path, read: Callable[[], Subject], write: Callable[[], Counts]
    ) -> None:
        self._folder, self._read, self._write = folder, read, write
        self._file, self._lock = AuditFile(folder / AUDIT), threading.Lock()
        self._edition = ""
        #: The tables that `finish` wrote.
        self.counts: Counts | None = None
        self._follow_folder()

    def sync(self, asked: AuditSync) -> dict[str, Any]:
        """Save the page's answers, then give the rows that are new to it or have changed."""
        with self._lock:
            self._follow_folder()
            corpus = self._subject.corpus
            fitting = [own for own in asked.add if own.row in self._labels and own.fits(corpus)]
            self._save(fitting)
            self._draw_ahead()
            n_labelled = self._n_elsewhere + sum(map(bool, self._labels.values()))
            audit = partial(self._subject.audit, self._file.answers)
            self._shares.refresh_if_due(n_labelled, audit)
            is_known, lines = asked.edition == self._edition, self._file.lines
            rows = [row for own in lines[asked.have :] for row in _rows(own)] if is_known else None
            return {
                "edition": self._edition,
                "have": len(lines),
                "about": None if is_known else self._about,
                "rows": [
                    {"row": row, "text": text_of(corpus, row), "label": self._labels[row]}
                    for row in (self._labels if rows is None else rows)
                    if row in self._labels
                ],
                "refused": len(asked.add) - len(fitting),
                "counting": self._shares.busy,
                "shares": self._shares.latest,
            }

    def finish(self) -> dict[str, Any]:
        """Write the results, unless that is done or there is nothing to write."""
        with self._lock:
            self._file.refresh()
            if self.counts is None and (self._file.answers or self._n_elsewhere):
                self.counts = self._write()
            audit = self.counts.audited if self.counts else None
            return {"shares": shown(audit) if audit else None}

    def _follow_folder(self) -> None:
        """Begin anew if another command has changed the results, or an editor the file."""
        self._file.refresh()
        edition = f"{self._file.edition}{digest(self._folder / 'model' / MODEL)}"
        if edition == self._edition:
            return
        self._subject = subject = self._read()
        codebook = subject.labelled(self._file.answers)
        #: By row from 1, in the order of drawing: None until it is reached, and "" if skipped.
        self._labels = _page_labels(self._file.lines, codebook, subject.corpus)
        self._n_elsewhere = sum(
            bool(own.label) for own in codebook.audit if own.row + 1 not in self._labels
        )
        self._about = {
            "title": self._folder.resolve().name,
            "codes": _codes(codebook),
            "own_labels": audited_classes(codebook)[2],
            "no_answer": NO_ANSWER,
            "elsewhere": self._n_elsewhere,
            "weight": subject.weights and subject.weights.column,
            "first_rows": FIRST_ROWS,
            "every_rows": EVERY_ROWS,
        }
        self._shares, self._is_exhausted, self._edition = RunningShares(), False, edition

    def _save(self, lines: Sequence[AuditLine]) -> None:
        if not lines:
            return
        n_before, self.counts = len(self._file.lines), None
        self._file.add(lines)
        for line in self._file.lines[n_before:]:
            if isinstance(line, Draw):
                self._labels |= dict.fromkeys(line.rows)
            else:
                self._labels[line.row] = tidy(line.label) or self._labels.get(line.row) or ""

    def _draw_ahead(self) -> None:
        ahead = [row - 1 for row, label in self._labels.items() if label is None]
        if len(ahead) >= _LEAST_AHEAD or self._is_exhausted:
            return
        codebook = holding_rows(self._subject.labelled(self._file.answers), ahead)
        drawn = draw_rows(codebook, min(_BATCH, MOST_AUDITED - len(codebook.audit)))[1]
        if rows := [row + 1 for row in drawn if row not in ahead]:
            n_rows = len(codebook.seen.rows)
            self._save([Draw(id=secrets.token_hex(8), do="draw", rows=rows, of=n_rows)])
        self._is_exhausted = not rows


def _rows(line: AuditLine) -> list[int]:
    return line.rows if isinstance(line, Draw) else [line.row]


def _page_labels(
    lines: Sequence[AuditLine], codebook: Codebook, corpus: Corpus
) -> dict[int, str | None]:
    """The page's rows that are still in the audit, with their labels of today; then those ahead."""
    said: dict[int, str | None] = {}
    for line in lines:
        if isinstance(line, Answer):
            if line.fits(corpus):
                said[line.row] = line.label or said.get(line.row) or ""
        elif line.of == len(corpus.rows):
            said |= dict.fromkeys(row for row in line.rows if text_of(corpus, row) is not None)
    rows, classes, others = audited_classes(codebook)
    all_names = codebook.names
    names = [*(all_names[number] for number in codebook.live), *others, NO_ANSWER]
    today = {own.row + 1: "" for own in codebook.audit if own.label is not None}
    today |= {int(row) + 1: names[own] for row, own in zip(rows, classes, strict=True)}
    answered = {
        # A skipped row counts as no answer where ceil takes it for one, which is a guess.
        row: "" if label == "" and today[row] == NO_ANSWER else today[row]
        for row, label in said.items()
        if label is not None and row in today
    }
    return answered | {row: None for row, own in said.items() if own is None and row not in today}


def _codes(codebook: Codebook) -> list[dict[str, str]]:
    """By name and with no numbers, as the clusters are numbered by size."""
    clusters = [codebook.clusters[number] for number in codebook.live]
    about = {own.name: own.definition or ", ".join(own.keywords) for own in clusters}
    return [{"name": name, "about": about[name]} for name in sorted(about, key=str.casefold)]
