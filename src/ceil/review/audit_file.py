"""The audit's file: a header, then the page's draws and labels, only ever added to.

After `{"format": "ceil-audit", "version": 1}`, each line has a unique `id`, and either
`"do": "draw"` with its `rows` (from 1) `of` so many, or `"do": "label"` with `at`, `row`, `text`
and `label` (empty if skipped). The next command that rewrites the folder takes each label in once,
if its row still has that text. Every later release must read this format.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import Annotated, Literal

from pydantic import Field, PositiveInt, TypeAdapter

from ceil.codebook.audit import with_audit_labels, with_drawn
from ceil.codebook.state import Codebook
from ceil.review.lines import Line, LineFile
from ceil.text.corpus import Corpus, tidy


class Draw(Line):
    """The rows to show next, from 1. None of them is in the audit until it has an answer."""

    do: Literal["draw"]
    rows: list[PositiveInt]
    #: How many rows the results had.
    of: int


class Answer(Line):
    do: Literal["label"]
    row: PositiveInt
    text: str
    #: Empty for a row that was skipped.
    label: str

    def fits(self, corpus: Corpus) -> bool:
        """Whether its row still has its text."""
        return text_of(corpus, self.row) == self.text


AuditLine = Annotated[Draw | Answer, Field(discriminator="do")]


class AuditFile(LineFile[AuditLine]):
    kind, version = "audit", 1
    adapter = TypeAdapter(AuditLine)

    @property
    def answers(self) -> list[Answer]:
        return [line for line in self.lines if isinstance(line, Answer)]


def text_of(corpus: Corpus, row: int) -> str | None:
    """`row` is from 1."""
    text = corpus.rows[row - 1] if row <= len(corpus.rows) else -1
    return corpus.texts[text] if text >= 0 else None


def with_waiting_labels(codebook: Codebook, answers: Iterable[Answer], corpus: Corpus) -> Codebook:
    """With the answers that it has not taken in before; itself if there are none."""
    taken = set(codebook.audit_taken)
    if not (waiting := [own for own in answers if own.id not in taken]):
        return codebook
    labels: dict[int, str] = {}
    for own in waiting:
        if own.fits(corpus):
            labels[own.row - 1] = tidy(own.label) or labels.get(own.row - 1, "")
    codebook = with_audit_labels(holding_rows(codebook, labels), labels, all_reached=True)
    return replace(codebook, audit_taken=[*codebook.audit_taken, *(own.id for own in waiting)])


def holding_rows(codebook: Codebook, rows: Iterable[int]) -> Codebook:
    """With these rows, from 0, among the audit's."""
    drawn = {own.row for own in codebook.audit}
    return with_drawn(codebook, [row for row in rows if row not in drawn])
