"""From a user's labels and pairs to constraints that agree with one another.

Labels outrank must-links, which outrank cannot-links. Whatever gives way is reported, and the
order of the rows and of the pairs decides nothing.
"""

import re
import sys
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Number, Real
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.cluster.hierarchy import DisjointSet
from scipy.optimize import linear_sum_assignment
from scipy.sparse.csgraph import connected_components

from ceil.errors import CeilError, CeilWarning
from ceil.io.cells import as_text, whole_characters
from ceil.text.corpus import TextFinder, UserTexts, one_column, tidy


@dataclass(frozen=True)
class Constraints:
    #: Each text's known class, from 0 with each used; −1 where it has none.
    classes: np.ndarray
    #: Pairs of texts (pairs × 2) that belong together.
    must: np.ndarray
    #: Pairs of texts (pairs × 2) that belong apart.
    cannot: np.ndarray

    @property
    def named(self) -> np.ndarray:
        """The texts that a label or a pair names."""
        return np.union1d(np.flatnonzero(self.classes >= 0), np.vstack([self.must, self.cannot]))

    def among(self, texts: np.ndarray) -> "Constraints":
        """The same for these sorted texts alone, which include all that are `named`."""
        must, cannot = (np.searchsorted(texts, pairs) for pairs in (self.must, self.cannot))
        return Constraints(self.classes[texts], must, cannot)


@dataclass(frozen=True)
class Guidance:
    #: Each text's group. The known classes come first, and a free text is a group of its own.
    of_text: np.ndarray
    n_classes: int
    #: Pairs of groups (pairs × 2) that a cannot-link parts. Known classes are apart anyway.
    apart: np.ndarray

    @classmethod
    def of(cls, known: Constraints) -> "Guidance":
        """A text that must go with a labelled one joins its class. Nothing may contradict."""
        n_classes, labelled = int(known.classes.max()) + 1, np.flatnonzero(known.classes >= 0)
        # A node for each class, then one for each text: components are numbered in that order.
        ties = np.stack([known.classes[labelled], labelled + n_classes], axis=1)
        links = np.concatenate([ties, known.must + n_classes])
        size = n_classes + len(known.classes)
        graph = sparse.coo_array((np.ones(len(links)), tuple(links.T)), (size, size))
        of_text = connected_components(graph, directed=False)[1][n_classes:].astype(np.int64)
        return cls(of_text, n_classes, of_text[known.cannot])

    @property
    def classes(self) -> np.ndarray:
        """Each text's known class, or −1."""
        return np.where(self.of_text < self.n_classes, self.of_text, -1)

    @property
    def tied(self) -> np.ndarray:
        """Whether each text has a known class, or company in its group."""
        return (self.classes >= 0) | (np.bincount(self.of_text)[self.of_text] > 1)

    @property
    def bound(self) -> np.ndarray:
        """Whether any constraint holds each text."""
        return self.tied | np.isin(self.of_text, self.apart)

    def parted(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Whether each pair of texts is known to belong apart."""
        low, high = np.sort([self.of_text[first], self.of_text[second]], axis=0)
        size = len(self.of_text)
        listed = np.isin(low * size + high, np.sort(self.apart) @ [size, 1])
        return listed | ((low != high) & (high < self.n_classes))

    def place(self, odds: np.ndarray) -> np.ndarray:
        """The best labels by `odds` (texts × clusters) that keep the constraints.

        A group goes where its texts' summed odds are highest. Known classes take distinct
        clusters; then the surest groups choose first, and avoid those that they are apart from.
        """
        texts = np.arange(len(odds))
        totals = sparse.csr_array((np.ones(len(odds), odds.dtype), (self.of_text, texts))) @ odds
        chosen = totals.argmax(axis=1)
        chosen[: self.n_classes] = linear_sum_assignment(totals[: self.n_classes], maximize=True)[1]
        rivals: dict[int, list[int]] = {}
        for one, other in [*self.apart.tolist(), *self.apart[:, ::-1].tolist()]:
            rivals.setdefault(one, []).append(other)
        waiting = [group for group in sorted(rivals) if group >= self.n_classes]
        leads = np.diff(np.sort(totals[waiting])[:, -2:]).sum(axis=1)
        chosen[waiting] = -1
        for group in np.array(waiting, int)[np.argsort(-leads, kind="stable")]:
            taken = chosen[rivals[group]]
            clashes = np.bincount(taken[taken >= 0], minlength=odds.shape[1])
            chosen[group] = np.where(clashes == clashes.min(), totals[group], -np.inf).argmax()
        return self._fill(chosen, totals)[self.of_text]

    def _fill(self, chosen: np.ndarray, totals: np.ndarray) -> np.ndarray:
        """Give each empty cluster the group that loses least by the move."""
        for cluster in np.setdiff1d(np.arange(totals.shape[1]), chosen):
            losses = totals[np.arange(len(chosen)), chosen] - totals[:, cluster]
            chosen[np.where(np.bincount(chosen)[chosen] > 1, losses, np.inf).argmin()] = cluster
        return chosen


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


_WHOLE = re.compile(r"-?[0-9]+(\.0+)?")
_MINUS_ONE = re.compile(r"-1(\.0+)?")
_PLACEHOLDERS = {"na", "n/a", "#n/a", "<na>", "nan", "null", "none", "-", "?", "-1"}


def class_names(values: Iterable[Any]) -> list[str | None]:
    """Missing and blank labels are unknown, and so is −1 where the numbers are all whole."""
    values = list(values)
    names = [_spelling(value, row) for row, value in enumerate(values)]
    numbers = [row for row, value in enumerate(values) if names[row] and isinstance(value, Number)]
    if all(_WHOLE.fullmatch(names[row]) for row in numbers):
        for row in numbers:
            # Gaps turn a column of integers into floats.
            names[row] = "" if values[row] == -1 else names[row].partition(".")[0]
    if all(_WHOLE.fullmatch(name) for name in names if name):
        names = ["" if _MINUS_ONE.fullmatch(name) else name for name in names]
    usual = _usual_spellings(Counter(filter(None, names)))
    for name in sorted(set(usual.values())):
        if name.casefold() in _PLACEHOLDERS:
            _warn(f"The label {name!r} counts as a class. If it means unknown, leave it empty.")
    return [usual.get(name) for name in names]


def _spelling(value: Any, row: int) -> str:
    if pd.isna(value) is True:
        return ""
    if isinstance(value, list | tuple | set | dict | np.ndarray):
        raise CeilError(
            f"Label {row} (from 0) is {type(value).__name__}. Give each text one label, or none."
        )
    return tidy(whole_characters(as_text(value)))


def _usual_spellings(counts: Counter[str]) -> dict[str, str]:
    """Labels that differ only in case or spaces are one class, under its commonest spelling."""
    alike = defaultdict(list)
    for name in sorted(counts, key=lambda name: (-counts[name], name)):
        alike[" ".join(name.casefold().split())].append(name)
    for names in alike.values():
        if len(names) > 1:
            listed = " and ".join(map(repr, names))
            _warn(f"The labels {listed} differ only in case or spaces, and count as {names[0]!r}.")
    return {name: names[0] for names in alike.values() for name in names}


def _warn(message: str) -> None:
    warnings.warn(message, CeilWarning, stacklevel=3)


def hints_of(given: UserTexts, known_labels: Any, must_link: Any, cannot_link: Any) -> Hints:
    labels = []
    if known_labels is not None:
        labels = class_names(_column(known_labels))
        if len(labels) != len(given.present):
            raise CeilError(
                f"known_labels has {len(labels):,} entries for {len(given.present):,} texts. "
                "Give one for each text, with None where it is unknown."
            )
    finder = TextFinder(given)
    must = _pairs(must_link, "must_link", finder, must=True)
    return Hints(labels, [*must, *_pairs(cannot_link, "cannot_link", finder, must=False)])


def _column(labels: Any) -> Iterable[Any]:
    if not _is_collection(labels):
        raise CeilError(
            f"known_labels must be a list with one label or None a text; not {quote(labels)}."
        )
    return one_column(labels, "known_labels")


def _pairs(given: Any, name: str, finder: TextFinder, *, must: bool) -> Iterator[Pair]:
    if given is None:
        return
    if hasattr(given, "shape"):  # Iterating a DataFrame would give its columns' names.
        given = np.asarray(given, dtype=object)
    if not _is_collection(given):
        raise CeilError(f"{name} must be a list of pairs, such as [(0, 5)]; not {quote(given)}.")
    unknown = []
    for number, item in enumerate(given):
        place = f"{name}[{number}]"
        ends = list(item) if _is_collection(item) else []
        if len(ends) != 2:
            raise CeilError(
                f"{place} is {quote(item)}, not a pair. Pass a list of pairs, such as [(0, 5)]."
            )
        first, second = (_row(end, place, finder) for end in ends)
        if first is None or second is None:
            unknown.append(f"{quote(ends[first is not None])} ({place})")
        else:
            yield Pair((first, second), must, place)
    report("Pairs that name a text which is not in the input are left out", unknown)


def _is_collection(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)


def _row(end: Any, place: str, finder: TextFinder) -> int | None:
    if isinstance(end, str):
        return finder.find(end)
    if isinstance(end, Real) and not isinstance(end, bool):
        position = float(end)
        if position.is_integer() and 0 <= position < finder.n_rows:
            return int(position)
    raise CeilError(
        f"{place} holds {quote(end)}. Give a text, or its position from 0 to {finder.n_rows - 1}."
    )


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


def check_count(known: Known, n_clusters: int | None) -> None:
    if n_clusters is None:
        return
    if n_clusters < len(known.names):
        raise CeilError(
            f"The labels name {len(known.names):,} classes, and each needs a cluster of its own, "
            f"but K is {n_clusters:,}. Ask for {len(known.names):,} or more, or let ceil choose."
        )
    if n_clusters > known.n_groups:
        raise CeilError(
            f"The labels and must-links tie the texts together so that at most {known.n_groups:,} "
            f"clusters are possible, but K is {n_clusters:,}. Ask for fewer, or label fewer texts."
        )


def known_names(known: Known, labels: np.ndarray) -> dict[int, str]:
    """Cluster → the user's name for it. Where classes are split or mixed, most texts decide."""
    if known.constraints is None or not known.names:
        return {}
    classes = known.constraints.classes
    shared = np.zeros((len(known.names), labels.max() + 1), dtype=np.int64)
    np.add.at(shared, (classes[classes >= 0], labels[classes >= 0]), 1)
    matches = zip(*linear_sum_assignment(shared, maximize=True), strict=True)
    return {int(cluster): known.names[own] for own, cluster in matches if shared[own, cluster]}


def report_unmet(hints: Hints, clusters: np.ndarray, names: dict[int, str]) -> None:
    """Warn of each label and pair that the rows' `clusters` go against."""
    hints.report_labels(
        "Labels were not honoured, as these rows are in a cluster of another name",
        [row for row, name in enumerate(hints.labels) if name and name != names.get(clusters[row])],
    )
    together = [(pair, clusters[pair.rows[0]] == clusters[pair.rows[1]]) for pair in hints.pairs]
    hints.report_pairs(
        "Must-links were not honoured, as these rows are in different clusters",
        [pair for pair, same in together if pair.must and not same],
    )
    hints.report_pairs(
        "Cannot-links were not honoured, as these rows share a cluster (a larger K may part them)",
        [pair for pair, same in together if same and not pair.must],
    )
