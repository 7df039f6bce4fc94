"""From a user's labels and pairs to constraints that agree with one another.

Labels outrank must-links, which outrank cannot-links. Whatever gives way is reported, and the
order of the rows and of the pairs decides nothing.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from ceil.data.constraints import Constraints
from ceil.data.hints import Hints, Pair
from ceil.data.texts import UserTexts

#: Two distinct texts, the lower index first → the user's pairs that name them.
_Links = dict[tuple[int, int], list[Pair]]


@dataclass(frozen=True)
class Known:
    #: None where nothing is left.
    constraints: Constraints | None
    #: Each known class's name.
    names: list[str]
    #: The labels and pairs that stand.
    hints: Hints
    #: How many groups of distinct texts are free to part: the most clusters there can be.
    n_groups: int


def reconcile(hints: Hints, given: UserTexts) -> Known:
    n_texts, indices = len(given.corpus.texts), given.indices.tolist()
    if not hints.pairs and not any(hints.labels):
        return Known(None, [], hints, n_texts)
    label_of = _one_label_a_text(hints, indices)
    must, cannot = _links(hints, indices)

    groups = DisjointSet(range(n_texts))
    leaders: dict[str, int] = {}
    for text in sorted(label_of):
        groups.merge(leaders.setdefault(label_of[text], text), text)
    hints.report_pairs(
        "Must-links that would join two labels, directly or in a chain, are left out",
        _join(groups, must, {groups[text] for text in leaders.values()}),
    )
    hints.report_pairs(
        "Cannot-links within one label or one chain of must-links are left out",
        [pair for link in sorted(cannot) if groups.connected(*link) for pair in cannot.pop(link)],
    )

    numbers = {name: number for number, name in enumerate(leaders)}
    classes = np.full(n_texts, -1, dtype=np.int64)
    classes[list(label_of)] = [numbers[name] for name in label_of.values()]
    constraints = Constraints(classes, _array(must), _array(cannot))
    standing = Hints(
        [
            name if name == label_of.get(text) else None
            for name, text in zip(hints.labels, indices, strict=False)
        ],
        [pair for pairs in (must | cannot).values() for pair in pairs],
        hints.numbers,
    )
    some = bool(leaders or must or cannot)
    return Known(constraints if some else None, list(leaders), standing, groups.n_subsets)


def _one_label_a_text(hints: Hints, indices: list[int]) -> dict[int, str]:
    labelled = [(row, indices[row], name) for row, name in enumerate(hints.labels) if name]
    hints.report_labels(
        "Labels on rows with no text are left out", [row for row, text, _ in labelled if text < 0]
    )
    votes: dict[int, Counter[str]] = defaultdict(Counter)
    for _, text, name in labelled:
        if text >= 0:
            votes[text][name] += 1
    disputed = sorted((text, row) for row, text, _ in labelled if len(votes.get(text, ())) > 1)
    hints.report_labels(
        "Identical texts have different labels, so each takes its commonest, or none in a tie",
        [row for _, row in disputed],
    )
    label_of = {}
    for text, counts in votes.items():
        (name, most), *others = counts.most_common(2)
        if not others or others[0][1] < most:
            label_of[text] = name
    return label_of


def _links(hints: Hints, indices: list[int]) -> tuple[_Links, _Links]:
    """The must-links and cannot-links that make sense each on its own."""
    must: _Links = {}
    cannot: _Links = {}
    blank, identical = [], []
    for pair in hints.pairs:
        low, high = sorted(indices[row] for row in pair.rows)
        if low < 0:
            blank.append(pair)
        elif low != high:
            (must if pair.must else cannot).setdefault((low, high), []).append(pair)
        elif not pair.must:
            identical.append(pair)
    hints.report_pairs("Pairs with a row that has no text are left out", blank)
    hints.report_pairs("Cannot-links between identical texts are left out", identical)
    both = sorted(must.keys() & cannot.keys())
    hints.report_pairs(
        "Pairs that are given as both must and cannot contradict each other, and are left out",
        [pair for link in both for pair in must.pop(link) + cannot.pop(link)],
    )
    return must, cannot


def _join(groups: DisjointSet, must: _Links, labelled: set[int]) -> list[Pair]:
    """Merge `groups` along `must`, but never two `labelled` roots: those links are taken out."""
    refused = []
    for link in sorted(must):
        roots = {groups[text] for text in link}
        if len(roots & labelled) == 2:
            refused += must.pop(link)
        elif groups.merge(*link) and roots & labelled:
            labelled.add(groups[link[0]])
    return refused


def _array(links: _Links) -> np.ndarray:
    return np.array(sorted(links), dtype=np.int64).reshape(-1, 2)
