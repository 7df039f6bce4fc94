"""What the user knows of the texts: labels, pairs and categories, checked and held in one type.

Labels outrank must-links, which outrank cannot-links. Whatever gives way is reported, and the
order of the rows and of the pairs decides nothing.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from ceil.base.errors import CeilError, warn_of
from ceil.base.neighbours import cluster_sums, unit
from ceil.text.corpus import Corpus

#: More than any two cosines differ by, so that `enforce` moves a text only where it has to.
_STAYING_BONUS = 3


@dataclass(frozen=True)
class Pair:
    """Two rows, from 0, that belong together or apart."""

    rows: tuple[int, int]
    must: bool
    #: Where the user finds it: "must_link[3]", "pairs.csv, pair 4".
    place: str

    def __iter__(self) -> Iterator[int]:
        return iter(self.rows)


#: Two distinct texts, the lower index first → the user's pairs that name them.
_Links = dict[tuple[int, int], list[Pair]]


@dataclass(frozen=True)
class Guidance:
    """Constraints on distinct texts: groups that move as one, and groups that stay apart."""

    #: Each text's group. The known classes come first, and a free text is a group of its own.
    of_text: np.ndarray
    #: Each known class's name.
    names: list[str]
    #: Pairs of groups (pairs × 2) that a cannot-link parts. Known classes are apart anyway.
    apart: np.ndarray
    #: Whether each text is no sample of its class, but the name, description or example that the
    #: user gave for it.
    described: np.ndarray
    #: The user's pairs that stand.
    pairs: Sequence[Pair] = ()
    #: The classes that are for whatever fits no other, and not for what their names say.
    catch_alls: Sequence[int] = ()
    #: The class that each text's words put it in, or −1. Such a text teaches nothing.
    ruled: np.ndarray | None = None

    @classmethod
    def of(
        cls,
        corpus: Corpus,
        labels: Sequence[str | None] = (),
        pairs: Sequence[Pair] = (),
        n_descriptions: int = 0,
    ) -> "Guidance | None":
        """From a class name or None for each row, and pairs of rows. None where nothing stands.

        The last `n_descriptions` rows describe their classes.
        """
        if not pairs and not any(labels):
            return None
        label_of = one_label_a_text(corpus, dict(enumerate(labels)))
        must, cannot = _links(corpus, pairs)
        names = list(dict.fromkeys(label_of[text] for text in sorted(label_of)))
        numbers = {name: number for number, name in enumerate(names)}
        classes = np.full(len(corpus.texts), -1, dtype=np.int64)
        classes[list(label_of)] = [numbers[name] for name in label_of.values()]
        _drop_contradictions(corpus, label_of, must, cannot)
        if not (names or must or cannot):
            return None
        standing = [pair for own in (must | cannot).values() for pair in own]
        found = cls.from_arrays(classes, sorted(must), sorted(cannot))
        found.described[corpus.rows[len(corpus.rows) - n_descriptions :]] = True
        return replace(
            found, names=names, described=found.described & (classes >= 0), pairs=standing
        )

    @classmethod
    def from_arrays(
        cls, classes: np.ndarray, must: Iterable[Iterable[int]], cannot: Iterable[Iterable[int]]
    ) -> "Guidance":
        """From each text's class or −1, and pairs of texts. Nothing may contradict."""
        from scipy.sparse.csgraph import connected_components

        together, apart = (np.array(list(each), np.int64).reshape(-1, 2) for each in (must, cannot))
        n_classes, labelled = int(classes.max()) + 1, np.flatnonzero(classes >= 0)
        # A node for each class, then one for each text: components are numbered in that order.
        ties = np.stack([classes[labelled], labelled + n_classes], axis=1)
        links, size = np.concatenate([ties, together + n_classes]), n_classes + len(classes)
        graph = sparse.coo_array((np.ones(len(links)), tuple(links.T)), (size, size))
        of_text = connected_components(graph, directed=False)[1][n_classes:].astype(np.int64)
        return cls(
            of_text, list(map(str, range(n_classes))), of_text[apart], np.zeros(len(classes), bool)
        )

    @property
    def n_classes(self) -> int:
        return len(self.names)

    @property
    def n_groups(self) -> int:
        """The most clusters that there can be."""
        return int(self.of_text.max()) + 1

    @property
    def classes(self) -> np.ndarray:
        """Each text's known class, or −1. A text that must go with a labelled one has its class."""
        return np.where(self.of_text < self.n_classes, self.of_text, -1)

    @property
    def tied(self) -> np.ndarray:
        """Whether each text has a known class, or company in its group."""
        return (self.classes >= 0) | (np.bincount(self.of_text)[self.of_text] > 1)

    @property
    def bound(self) -> np.ndarray:
        """Whether any constraint holds each text."""
        return self.tied | np.isin(self.of_text, self.apart)

    def among(self, texts: np.ndarray) -> "Guidance":
        """The same for these sorted texts alone, which include all that are `bound`."""
        groups, of_text = np.unique_inverse(self.of_text[texts])
        apart = np.searchsorted(groups, self.apart)
        return replace(self, of_text=of_text, apart=apart, described=self.described[texts])

    def leads(self, n_clusters: int) -> bool:
        """Whether the classes should shape the clusters, rather than find a place among K."""
        return bool(self.names and (n_clusters in {0, self.n_classes} or self.described.any()))

    def parted(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Whether each pair of texts is known to belong apart."""
        low, high = np.sort([self.of_text[first], self.of_text[second]], axis=0)
        size = len(self.of_text)
        listed = np.isin(low * size + high, np.sort(self.apart) @ [size, 1])
        return listed | ((low != high) & (high < self.n_classes))

    def check_count(self, n_clusters: int) -> None:
        if n_clusters < self.n_classes:
            raise CeilError(
                f"You have named {self.n_classes:,} classes, and each needs a cluster of its own, "
                f"but K is {n_clusters:,}. Ask for {self.n_classes:,} or more, or let ceil choose."
            )
        if n_clusters > self.n_groups:
            raise CeilError(
                "The labels and must-links tie the texts together so that at most "
                f"{self.n_groups:,} clusters are possible, but K is {n_clusters:,}. "
                "Ask for fewer, or label fewer texts."
            )

    def enforce(self, labels: np.ndarray, vectors: np.ndarray) -> np.ndarray:
        """Labels that keep the constraints stay. A text that must go takes the next centroid."""
        odds = unit(vectors) @ unit(cluster_sums(vectors, labels, labels.max() + 1)).T
        odds[np.arange(len(labels)), labels] += _STAYING_BONUS
        return self.place(odds)

    def place(self, odds: np.ndarray) -> np.ndarray:
        """The best labels by `odds` (texts × clusters) that keep the constraints.

        A group goes where its texts' summed odds are highest. Known classes take distinct
        clusters; then the surest groups choose first, and avoid those that they are apart from.
        """
        from scipy.optimize import linear_sum_assignment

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
        # Each empty cluster gets the group that loses least by the move.
        for cluster in np.setdiff1d(np.arange(totals.shape[1]), chosen):
            losses = totals[np.arange(len(chosen)), chosen] - totals[:, cluster]
            chosen[np.where(np.bincount(chosen)[chosen] > 1, losses, np.inf).argmin()] = cluster
        return chosen[self.of_text]

    def cluster_names(self, labels: np.ndarray) -> dict[int, str]:
        """Cluster → the user's name for it, from labels that keep the constraints."""
        firsts = np.unique_all(self.of_text).indices[: self.n_classes]
        return dict(zip(labels[firsts].tolist(), self.names, strict=True))

    def report_unmet(self, corpus: Corpus, clusters: np.ndarray) -> None:
        """Warn of the cannot-links that the rows' `clusters` break. Nothing else can give way."""
        report_pairs(
            corpus,
            "Cannot-links were not met, as these rows share a cluster (a larger K may part them)",
            [pair for pair in self.pairs if not pair.must and np.ptp(clusters[[*pair]]) == 0],
        )


def report_pairs(corpus: Corpus, fault: str, pairs: Iterable[Pair]) -> None:
    named = [(*corpus.numbers[[*pair]], pair.place) for pair in pairs]
    warn_of(fault, [f"rows {first} and {second} ({place})" for first, second, place in named])


def one_label_a_text(corpus: Corpus, labels: Mapping[int, str | None]) -> dict[int, str]:
    """From labels by row, those by text."""

    def report(fault: str, rows: list[int]) -> None:
        warn_of(fault, [f"row {corpus.numbers[row]} ({labels[row]!r})" for row in rows])

    labelled = [(int(corpus.rows[row]), row, name) for row, name in labels.items() if name]
    report("Labels on rows with no text are left out", [r for text, r, _ in labelled if text < 0])
    votes: dict[int, Counter[str]] = defaultdict(Counter)
    for text, _, name in labelled:
        if text >= 0:
            votes[text][name] += 1
    report(
        "Identical texts have different labels, so each takes its commonest, or none in a tie",
        [row for text, row, _ in sorted(labelled) if len(votes.get(text, ())) > 1],
    )
    label_of = {}
    for text, counts in votes.items():
        (name, most), *others = counts.most_common(2)
        if not others or others[0][1] < most:
            label_of[text] = name
    return label_of


def _links(corpus: Corpus, pairs: Sequence[Pair]) -> tuple[_Links, _Links]:
    """The must-links and cannot-links that make sense each on its own."""
    must: _Links = {}
    cannot: _Links = {}
    blank, identical = [], []
    for pair in pairs:
        low, high = sorted(corpus.rows[[*pair]].tolist())
        if low < 0:
            blank.append(pair)
        elif low != high:
            (must if pair.must else cannot).setdefault((low, high), []).append(pair)
        elif not pair.must:
            identical.append(pair)
    report_pairs(corpus, "Pairs with a row that has no text are left out", blank)
    report_pairs(corpus, "Cannot-links between identical texts are left out", identical)
    both = sorted(must.keys() & cannot.keys())
    report_pairs(
        corpus,
        "Pairs that are given as both must and cannot contradict each other, and are left out",
        [pair for link in both for pair in must.pop(link) + cannot.pop(link)],
    )
    return must, cannot


def _drop_contradictions(
    corpus: Corpus, label_of: dict[int, str], must: _Links, cannot: _Links
) -> None:
    """Take out the links that go against the labels, or against chains of must-links."""
    from scipy.cluster.hierarchy import DisjointSet

    groups = DisjointSet(range(len(corpus.texts)))
    leaders: dict[str, int] = {}
    for text in sorted(label_of):
        groups.merge(leaders.setdefault(label_of[text], text), text)
    labelled, refused = {groups[text] for text in leaders.values()}, []
    for link in sorted(must):
        roots = {groups[text] for text in link}
        if len(roots & labelled) == 2:
            refused += must.pop(link)
        elif groups.merge(*link) and roots & labelled:
            labelled.add(groups[link[0]])
    report_pairs(
        corpus,
        "Must-links that would join two labels, directly or in a chain, are left out",
        refused,
    )
    report_pairs(
        corpus,
        "Cannot-links within one label or one chain of must-links are left out",
        [pair for link in sorted(cannot) if groups.connected(*link) for pair in cannot.pop(link)],
    )
