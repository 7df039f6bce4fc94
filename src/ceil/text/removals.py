"""What cleaning took off the texts, for their owner to check.

A passage may be a signature. So it goes only where the texts themselves do, and never into a model.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ceil.text.tokens import TOKEN, masked

_LISTED, _WIDTH = 5, 80

#: The kind of a wrapper, and its wording.
Passage = tuple[str, str]


class Removal(NamedTuple):
    kind: str
    #: The commonest spelling. Markup has none.
    passage: str
    rows: int
    #: How many passages it stands for, which differ in numbers, links, addresses or marks alone.
    spellings: int


def tally(passages: Iterable[Sequence[Passage]], counts: Iterable[int]) -> list[Removal]:
    """From each text's passages and its number of rows. Those on most rows come first."""
    rows: Counter[Passage] = Counter()
    spellings: dict[Passage, Counter[str]] = defaultdict(Counter)
    for own, count in zip(passages, counts, strict=True):
        for key, passage in {(kind, _shape(passage)): passage for kind, passage in own}.items():
            rows[key] += int(count)
            spellings[key][passage] += int(count)
    removals = [
        Removal(key[0], min(own, key=lambda passage: (-own[passage], passage)), rows[key], len(own))
        for key, own in spellings.items()
    ]
    return sorted(removals, key=lambda each: (-each.rows, -len(each.passage), each))


def listed(removals: Sequence[Removal]) -> str:
    """A line for each of the first passages. No character in them can steer a terminal."""
    worded = [each for each in removals if each.passage]
    lines = []
    for _, passage, rows, spellings in worded[:_LISTED]:
        shown = "".join(letter if letter.isprintable() else " " for letter in passage)
        shown = shown if len(shown) <= _WIDTH else f"{shown[: _WIDTH - 1]}…"
        amount = "1 row" if rows == 1 else f"{rows:,} rows"
        lines.append(f'  {amount}: "{shown}"{" and the like" * (spellings > 1)}')
    if len(worded) > _LISTED:
        lines.append(f"  and {len(worded) - _LISTED:,} more")
    return "\n".join(lines)


def lines_lost(text: str, rest: str) -> list[str]:
    """The lines of `text`, or their ends, that `rest` lacks."""
    kept = {line.strip() for line in rest.split("\n")}
    last = rest.rpartition("\n")[2].strip()
    lines = (line.strip() for line in text.split("\n"))
    return [line.removeprefix(last) for line in lines if line not in kept]


def references_lost(text: str, rest: str) -> list[str]:
    """The links, addresses and ids of `text` that `rest` lacks."""
    kept = set(TOKEN.findall(rest))
    return [token for token in TOKEN.findall(text) if token not in kept and len(token) > 1]


def _shape(passage: str) -> str:
    return " ".join(re.findall(r"\w+", " ".join(masked(TOKEN.findall(passage))))) or passage
