"""The rows under review, and the labelled dataset that decisions make of them."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pyarrow as pa

from ceil.io.writers import WRITERS, add_columns
from ceil.review.journal import UNDECIDED, Decision, Verdict, replay

COLUMN = "reviewed_label"
#: What a label cannot say, for the next review: `stray` or `alone`.
MARKS = "reviewed_as"


@dataclass(frozen=True)
class Rows:
    #: The input of `ceil cluster`.
    table: pa.Table
    #: For each row, its text, and the label that the run was given for it.
    texts: Sequence[str | None]
    given: Sequence[str | None]

    @cached_property
    def votes(self) -> dict[str, Counter[str]]:
        """The labels that each text's rows were given."""
        votes: dict[str, Counter[str]] = defaultdict(Counter)
        for text, label in zip(self.texts, self.given, strict=True):
            if text and label:
                votes[text][label] += 1
        return dict(votes)

    @cached_property
    def known(self) -> dict[str, Verdict]:
        """What came with the input. As in a fit, a text's commonest label counts; none in a tie."""
        marks = {}
        if MARKS in self.table.column_names:
            cells = zip(self.texts, self.table[MARKS].to_pylist(), strict=True)
            marks = {text: mark for text, mark in cells if text and mark in ("stray", "alone")}
        known = {text: Verdict(stray=True) for text, mark in marks.items() if mark == "stray"}
        for text, votes in self.votes.items():
            (label, most), *others = votes.most_common(2)
            if not others or others[0][1] < most:
                # A stray that has since been labelled in a spreadsheet was named on its own too.
                known[text] = Verdict(label, alone=text in marks)
        return known

    def verdicts(self, decisions: Sequence[Decision]) -> dict[str, Verdict]:
        return replay(decisions, self.known)

    def labels(self, verdicts: Mapping[str, Verdict]) -> list[str | None]:
        return [verdict.label for verdict in self._by_row(verdicts)]

    def labelled(self, verdicts: Mapping[str, Verdict]) -> tuple[pa.Table, list[str]]:
        """The rows with their labels, and notes to say aloud."""
        table, columns = self.table, {COLUMN: self.labels(verdicts)}
        marks = [verdict.mark for verdict in self._by_row(verdicts)]
        # An earlier review's marks must make way even where there are no new ones.
        if any(marks) or MARKS in table.column_names:
            columns[MARKS] = marks
        return add_columns(
            table, {name: pa.array(own, pa.string()) for name, own in columns.items()}
        )

    def write(self, path: Path, verdicts: Mapping[str, Verdict]) -> list[str]:
        """Write the labelled rows as `path`'s suffix says. Returns notes to say aloud."""
        table, notes = self.labelled(verdicts)
        WRITERS[path.suffix.lower()](table, path)
        return notes

    def _by_row(self, verdicts: Mapping[str, Verdict]) -> list[Verdict]:
        return [verdicts.get(text or "", UNDECIDED) for text in self.texts]
