"""`--labels` and `--pairs`."""

from collections.abc import Sequence
from typing import Any

from ceil.cli.terminal import say
from ceil.guidance import Hints, Pair, class_names
from ceil.io import UserTable, find_column, read_table
from ceil.io.pairs import read_pairs
from ceil.io.writers import unescaped
from ceil.text.corpus import TextFinder, UserTexts


def read_hints(
    source: UserTable, given: UserTexts, labels: str | None, files: Sequence[str]
) -> Hints:
    names = [] if labels is None else read_labels(source, labels)
    if known := [name for name in names if name]:
        say(
            f"Labelled in the column {labels!r}: {len(known):,} of {len(names):,} rows. "
            f"Known classes: {len(set(known)):,}."
        )
    elif labels is not None:
        say(f"Warning: the column {labels!r} holds no labels.")
    pairs: list[Pair] = []
    for file in files:
        table = read_table(file)
        for note in table.notes:
            say(note)
        answered, unanswered = read_pairs(table, TextFinder(given))
        must = sum(pair.must for pair in answered)
        say(
            f"Pairs in {table.name}: {must:,} must, {len(answered) - must:,} cannot"
            + (f"; skipped {unanswered:,} with no answer." if unanswered else ".")
        )
        pairs += answered
    return Hints(names, pairs, range(1, source.table.num_rows + 1))


def answers(hints: Hints) -> list[tuple[int, int, Any]]:
    """Each pair once, as `a`, `b` and `link`."""
    rows = ((p.rows[0] + 1, p.rows[1] + 1, "must" if p.must else "cannot") for p in hints.pairs)
    return list(dict.fromkeys(rows))


def read_labels(source: UserTable, column: str) -> list[str | None]:
    cells = source.table[find_column(source, column)].to_pylist()
    return class_names(map(unescaped, cells))
