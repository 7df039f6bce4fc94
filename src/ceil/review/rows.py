"""The rows under review, and the labelled dataset that decisions make of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pyarrow as pa

from ceil.io.writers import WRITERS, add_columns

COLUMN = "reviewed_label"


@dataclass(frozen=True)
class Rows:
    #: The input of `ceil cluster`.
    table: pa.Table
    #: For each row, its text, and the label that the run was given for it.
    texts: Sequence[str | None]
    given: Sequence[str | None]

    @cached_property
    def known(self) -> dict[str, str]:
        """The given labels by text, where a text's rows do not disagree."""
        found: dict[str, set[str]] = {}
        for text, label in zip(self.texts, self.given, strict=True):
            if text and label:
                found.setdefault(text, set()).add(label)
        return {text: labels.pop() for text, labels in found.items() if len(labels) == 1}

    def labels(self, decided: Mapping[str, str | None]) -> list[str | None]:
        """Each row's label: as decided, or else as given."""
        return [
            decided.get(text, given or self.known.get(text)) if text else given
            for text, given in zip(self.texts, self.given, strict=True)
        ]

    def write(self, path: Path, decided: Mapping[str, str | None]) -> list[str]:
        """Write the rows with their labels, as `path`'s suffix says. Returns notes to say aloud."""
        table, notes = add_columns(
            self.table, {COLUMN: pa.array(self.labels(decided), pa.string())}
        )
        WRITERS[path.suffix.lower()](table, path)
        return notes
