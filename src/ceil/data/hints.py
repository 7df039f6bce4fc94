"""The labels and pairs that a user gave, by row, before they are reconciled."""

import sys
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from ceil.errors import CeilWarning

_LONGEST_QUOTE = 60


@dataclass(frozen=True)
class Pair:
    #: From 0.
    rows: tuple[int, int]
    must: bool
    #: Where the user finds it: "must_link[3]", "pairs.csv, pair 4".
    place: str


@dataclass(frozen=True)
class Hints:
    #: One class name or None a row; empty where there are none.
    labels: Sequence[str | None] = ()
    pairs: Sequence[Pair] = ()
    #: What the user calls each row: its position in Python, its number from 1 in a file.
    numbers: Sequence[int] = range(sys.maxsize)

    def among(self, rows: list[int], texts: Sequence[str | None]) -> "Hints":
        """For these rows of `texts` alone, with every pair whose two texts they hold."""
        by_row = {row: index for index, row in enumerate(rows)}
        by_text = {texts[row]: index for row, index in reversed(by_row.items())}
        pairs = []
        for pair in self.pairs:
            first, second = (by_row.get(row, by_text.get(texts[row])) for row in pair.rows)
            if first is not None and second is not None:
                pairs.append(replace(pair, rows=(first, second)))
        labels = [self.labels[row] for row in rows] if self.labels else ()
        return Hints(labels, pairs, [self.numbers[row] for row in rows])

    def report_labels(self, fault: str, rows: Iterable[int]) -> None:
        report(fault, [f"row {self.numbers[row]} ({self.labels[row]!r})" for row in rows])

    def report_pairs(self, fault: str, pairs: Iterable[Pair]) -> None:
        report(fault, [self._named(pair) for pair in pairs])

    def _named(self, pair: Pair) -> str:
        first, second = (self.numbers[row] for row in pair.rows)
        return f"rows {first} and {second} ({pair.place})"


def report(fault: str, places: Sequence[str]) -> None:
    """One warning for a kind of fault, with every place where it occurs."""
    if places:
        warnings.warn(f"{fault}: {'; '.join(places)}.", CeilWarning, stacklevel=3)


def quote(value: object) -> str:
    shown = repr(value)
    return shown if len(shown) <= _LONGEST_QUOTE else f"{shown[:_LONGEST_QUOTE]}…"
