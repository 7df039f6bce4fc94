"""The rows under review, and the labelled dataset that decisions make of them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from ceil.codebook.said import Labels, entries
from ceil.codebook.state import Codebook
from ceil.io.writers import WRITERS, add_columns
from ceil.review.journal import UNDECIDED, Decision, Undo, Verdict, replay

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
    #: The decisions that were learnt, by their ids, each with the name that its label has today.
    learnt: Mapping[str, str | None] = field(default_factory=dict)
    #: The texts that were answered or recoded after those.
    overruled: Collection[str | None] = ()
    #: The ids of decisions that are not learnt, each with the texts that were recoded after it.
    outranked: Mapping[str, Collection[str | None]] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        table: pa.Table,
        texts: Sequence[str | None],
        cells: Sequence[str | None],
        codebook: Codebook,
    ) -> "Rows":
        """`cells` are the input's own labels. Answers outrank them, and all follow renames."""
        names, standing, seen = [*codebook.names, None], codebook.standing, codebook.seen
        numbers = {cell: codebook.cluster_named(cell) for cell in set(cells) if cell}
        today = {
            cell: cell if number is None else names[number] for cell, number in numbers.items()
        }
        given = [today.get(cell or "") for cell in cells]
        said = np.append(np.isin(standing.sources, ["answers", "recoded"]), False)[seen.rows]
        for row in (rows := np.flatnonzero(said).tolist()):
            given[row] = names[standing.labels[seen.rows[row]]]
        decided = (
            own for entry in entries(codebook.said, Labels) for own in entry.decisions.items()
        )
        learnt = {key: names[number] for key, number in decided}
        outranked = defaultdict[str, set[str | None]](set)
        for entry in (own for own in entries(codebook.said, Labels) if own.outranks):
            recoded = {texts[row] for row in seen.first_rows[np.isin(seen.hashes, entry.texts)]}
            for key in entry.outranks:
                outranked[key] |= recoded
        return cls(table, texts, given, learnt, {texts[row] for row in rows}, dict(outranked))

    def today(self, decisions: Sequence[Decision]) -> list[Decision]:
        """With what has become of them since."""

        def revised(decision: Decision) -> Decision:
            if isinstance(decision, Undo):
                return decision
            key = decision.id
            gone = self.overruled if key in self.learnt else self.outranked.get(key, ())
            changes: dict[str, Any] = {"texts": [t for t in decision.texts if t not in gone]}
            if name := self.learnt.get(key):
                changes["label"] = name
            return decision.model_copy(update=changes)

        return list(map(revised, decisions))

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
        return replay(self.today(decisions), self.known)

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
