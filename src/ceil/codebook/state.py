"""A codebook's state: its clusters, where its texts lie, and all that was said to it.

A cluster has one id for life, and every array here holds ids. Merges, labels and words are laid
over them in one place, `Codebook.settled`.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from ceil.base.runtime import Arrays
from ceil.cluster.step import NUMBERS
from ceil.codebook.encoder import Encoder
from ceil.codebook.said import Edit, Entry, Standing, entries, standing_labels
from ceil.text.cleaning import Cleaner
from ceil.text.words import fold, is_catch_all, name_key

#: An outlier's confidence is scaled by this, which keeps the order among outliers.
OUTLIER_CONFIDENCE = 0.1


@dataclass(frozen=True)
class Cluster:
    name: str
    theme: int
    keywords: list[str] = field(default_factory=list)
    #: Rows of the input.
    typical: list[int] = field(default_factory=list)
    definition: str = ""
    examples: list[str] = field(default_factory=list)
    #: A text that mentions one of these is in the cluster.
    words: list[str] = field(default_factory=list)
    merged_into: int | None = None


@dataclass(frozen=True)
class Placement:
    """Where each of some texts or rows lies."""

    labels: np.ndarray
    subclusters: np.ndarray
    second: np.ndarray
    confidence: np.ndarray
    #: Both the texts that fit no cluster and the non-answers are outliers.
    outlier: np.ndarray
    non_answer: np.ndarray

    @classmethod
    def blank(cls, count: int) -> "Placement":
        """That of rows with no text."""
        labels, subclusters, second = np.full((3, count), -1)
        confidence = np.full(count, np.nan, np.float32)
        return cls(labels, subclusters, second, confidence, *np.zeros((2, count), bool))

    def take(self, indices: np.ndarray) -> "Placement":
        """An index of −1 gives a blank."""
        return Placement(*(np.append(own, blank)[indices] for own, blank in self._beside(_BLANK)))

    def put(self, indices: np.ndarray, other: "Placement") -> "Placement":
        """In place, so call it on what `take` or `blank` gave. Returns itself."""
        for own, values in self._beside(other):
            own[indices] = values
        return self

    def flagged(self, outlier_confidence: float) -> "Placement":
        """With the non-answers among the outliers, which have less confidence and no second."""
        outlier = self.outlier | self.non_answer
        confidence = np.where(outlier, outlier_confidence * self.confidence, self.confidence)
        second = np.where(outlier, -1, self.second)
        return replace(
            self, outlier=outlier, confidence=confidence.astype(np.float32), second=second
        )

    def _beside(self, other: "Placement") -> Iterator[tuple[np.ndarray, np.ndarray]]:
        return zip(vars(self).values(), vars(other).values(), strict=True)


_BLANK = Placement.blank(1)


@dataclass(frozen=True)
class Seen:
    """The distinct texts, as cleaned, that a codebook was fitted on or updated with."""

    #: Sorted. Every other array but `rows` follows them.
    hashes: np.ndarray
    #: Each input row's index among them, or −1.
    rows: np.ndarray
    #: Whether each was in the sample that was clustered.
    fitted: np.ndarray
    #: As learnt. A non-answer has its nearest cluster here.
    placement: Placement
    #: The clusters at the last fit or update. Each round of learning corrects these.
    draft: np.ndarray
    #: The cluster whose `words` it mentions, or −1.
    ruled: np.ndarray
    #: After an update: its cluster by a rule that does not know which file it came in, and the
    #: p-value of the search that put it in a new cluster, or 0.
    blind_labels: np.ndarray
    search_p: np.ndarray

    @classmethod
    def of(
        cls, hashes: np.ndarray, rows: np.ndarray, fitted: np.ndarray, placement: Placement
    ) -> "Seen":
        labels, unruled = placement.labels, np.full(len(hashes), -1)
        return cls(hashes, rows, fitted, placement, labels, unruled, labels, np.zeros(len(hashes)))

    def placed(self, placement: Placement) -> "Seen":
        """With its texts somewhere else."""
        moved = placement.labels != self.placement.labels
        blind = np.where(moved, placement.labels, self.blind_labels)
        return replace(self, placement=placement, blind_labels=blind)

    @cached_property
    def first_rows(self) -> np.ndarray:
        texts, rows = np.unique(self.rows, return_index=True)
        return rows[texts >= 0]


@dataclass(frozen=True)
class Wave:
    """The rows that came in one file: from `start` up to the next wave's."""

    name: str
    start: int


@dataclass(frozen=True)
class Taught:
    """A question, and the model that answered it."""

    question: str
    model: str


@dataclass(frozen=True)
class Audited:
    """A row that was drawn for the audit."""

    row: int
    #: Whether a person had labelled its text before that.
    was_taught: bool
    #: None while it is not reached, and "" if it was skipped.
    label: str | None = None
    #: The ids that the label stood for, and how many there were in all.
    clusters: list[int] = field(default_factory=list)
    n_codes: int = 0
    #: Whether it comes from a sample of the user's own.
    is_foreign: bool = False
    #: How many rows were drawn before its batch.
    batch: int = 0


@dataclass(frozen=True)
class Guessed:
    """Each row's cluster and confidence when its wave's audit began, and whether it was taught.

    What is taught later may be picked with the audit in mind, so the correction must not see it.
    """

    labels: np.ndarray
    confidence: np.ndarray
    is_taught: np.ndarray


@dataclass(frozen=True)
class Codebook:
    method: str
    encoder: Encoder
    #: None takes every text as it is.
    cleaner: Cleaner | None
    #: Whether non-answers get no cluster. A model of 0.2.0 has its own "among outliers".
    non_answers: Literal["clustered", "apart", "among outliers"]
    outlier_confidence: float

    #: By their ids.
    clusters: list[Cluster]
    theme_names: list[str]
    subcluster_names: list[str]
    #: The user's own columns of `clusters.csv`, each with its cells by cluster.
    notes: dict[str, dict[int, str]]
    #: The clusters that the last update added.
    new: list[int]

    #: The module of `ceil.cluster` that assigns new texts, and what it needs for that.
    assigner: Literal["graph", "gmm", "kmeans"]
    state: Arrays
    #: What `out_of_reach` needs, with a row for each cluster.
    reach: Arrays
    #: What `assign_subclusters` needs. Every cluster is among its "parents".
    tree: Arrays
    #: What `second_clusters` needs.
    second: Arrays

    seen: Seen
    said: list[Entry]
    #: One for each iteration of the fit.
    history: list[dict[str, Any]]
    #: The latest last.
    taught: list[Taught] = field(default_factory=list)
    #: None until an update has added rows.
    waves: list[Wave] = field(default_factory=list)
    #: In the order of drawing. It is no part of the log, and no step takes it back.
    audit: list[Audited] = field(default_factory=list)
    #: The ids of the labels from the audit's page that were taken in. They outlive the labels.
    audit_taken: list[str] = field(default_factory=list)
    guessed: Guessed | None = None

    @cached_property
    def numbers(self) -> np.ndarray:
        """The cluster that each id stands for after the merges. It ends in −1, for the id −1."""
        into = [each.merged_into for each in self.clusters]
        return np.array([*(own if to is None else to for own, to in enumerate(into)), -1])

    @cached_property
    def standing(self) -> Standing:
        return standing_labels(self.said, self.seen.hashes)

    @cached_property
    def placement(self) -> Placement:
        """Where each seen text lies, with all that was said."""
        return self._placed(self.standing.labels)

    @cached_property
    def unaided(self) -> Placement:
        """The same for an audit to judge."""
        return self._placed(self.lessons) if self.held_out.any() else self.placement

    @cached_property
    def held_out(self) -> np.ndarray:
        """Whether each seen text was drawn for the audit before anyone had labelled it."""
        texts = self.seen.rows[[own.row for own in self.audit if not own.was_taught]]
        return np.isin(np.arange(len(self.seen.hashes)), texts)

    @cached_property
    def is_taught(self) -> np.ndarray:
        """Whether each has a label that a person gave to it alone, and not to a whole group."""
        return (self.standing.labels >= 0) & ~np.isin(self.standing.sources, ["review", "teacher"])

    @property
    def lessons(self) -> np.ndarray:
        """The labels that may teach. A held-out text only takes its own."""
        return np.where(self.held_out & self.is_taught, -1, self.standing.labels)

    @property
    def wave_of_rows(self) -> np.ndarray:
        starts = [own.start for own in self.waves[1:]]
        return np.searchsorted(starts, np.arange(len(self.seen.rows)), "right")

    def with_audit_of(self, other: "Codebook | None") -> "Codebook":
        if other is None:
            return replace(self, audit=[], audit_taken=[], guessed=None) if self.guessed else self
        # The ids that only the other has will be given again.
        audit = [
            replace(own, clusters=[]) if max(own.clusters, default=0) >= len(self.clusters) else own
            for own in other.audit
        ]
        return replace(self, audit=audit, audit_taken=other.audit_taken, guessed=other.guessed)

    def _placed(self, labels: np.ndarray) -> Placement:
        learnt, ruled = self.seen.placement, self.seen.ruled
        ruled = np.where(self.is_barred(ruled), -1, ruled)
        if self.catch_all is not None:
            thrown_out = self.is_barred(np.full(len(labels), self.catch_all))
            learnt = replace(learnt, outlier=learnt.outlier & (learnt.non_answer | ~thrown_out))
        return self.settled(learnt, np.where(labels >= 0, labels, ruled))

    def is_barred(self, clusters: np.ndarray) -> np.ndarray:
        """Whether each seen text was thrown out of its cluster among these."""
        texts, barred = self.standing.barred.T
        found = texts[self.numbers[clusters[texts]] == self.numbers[barred]]
        return np.isin(np.arange(len(clusters)), found)

    def settled(self, learnt: Placement, held: np.ndarray) -> Placement:
        """What users see of texts that were `learnt` so, and are `held` in a cluster or −1."""
        numbers, is_held = self.numbers, held >= 0
        labels = numbers[learnt.labels]
        if self.catch_all is not None:
            labels = np.where(learnt.outlier, self.catch_all, labels)
        labels = np.where(is_held, numbers[held], labels)
        parents, second = numbers[self.tree["parents"]], numbers[learnt.second]
        owners, firsts = np.unique(parents, return_index=True)
        is_nested = parents[learnt.subclusters] == labels
        found = Placement(
            labels,
            np.where(is_nested, learnt.subclusters, firsts[np.searchsorted(owners, labels)]),
            np.where(second == labels, -1, second),
            np.where(is_held, np.float32(1), learnt.confidence),
            learnt.outlier & ~is_held,
            learnt.non_answer & ~is_held,
        )
        emptied = found.take(np.where(found.non_answer, -1, np.arange(len(labels))))
        return replace(emptied, outlier=found.outlier, non_answer=found.non_answer)

    @property
    def blind_labels(self) -> np.ndarray:
        """Those of `Seen`. Labels and words hold whichever file a text came in."""
        labels, blind = self.placement.labels, self.numbers[self.seen.blind_labels]
        is_learnt = labels == self.numbers[self.seen.placement.labels]
        return np.where(is_learnt & np.isin(blind, self.live), blind, labels)

    @cached_property
    def live(self) -> np.ndarray:
        """The clusters that have texts, may get some, or hold something of the user's."""
        noted = [number for cells in self.notes.values() for number in cells]
        said = np.array([*self.vouched, *noted], np.int64)
        ids = np.concatenate([self.state[NUMBERS], self.placement.labels, said])
        return np.unique(self.numbers[ids[ids >= 0]])

    @cached_property
    def listed(self) -> list[int]:
        """The clusters that were given as categories."""
        return self._edited("listed")

    @cached_property
    def vouched(self) -> list[int]:
        """Those, and all others that the user has named or defined."""
        return self._edited("listed", "name", "definition", "words")

    @cached_property
    def classes(self) -> list[int]:
        """Those, and all that a person or a teacher has labelled a text with, in order."""
        labels = self.standing.labels
        return sorted({*self.numbers[labels[labels >= 0]].tolist(), *self.vouched})

    @cached_property
    def catch_all(self) -> int | None:
        """The category that was listed under a name such as "Other", whatever it is called now."""
        names = [each.name for each in self.clusters]
        for edit in entries(self.said, Edit)[::-1]:
            if edit.aspect == "listed" and is_catch_all(names[edit.cluster]):
                return int(self.numbers[edit.cluster])
            if edit.aspect in ("name", "claimed"):
                names[edit.cluster] = edit.was
        return None

    @property
    def names(self) -> list[str]:
        """By id. One that was merged has the name of the whole."""
        return [self.clusters[number].name for number in self.numbers[:-1]]

    def cluster_named(self, name: str) -> int | None:
        """The one that has this name, in any case, or was the last to have it."""
        exact, loose = self._by_name
        return exact.get(name_key(name), loose.get(fold(name)))

    def with_clusters(self, themes: Mapping[str, int]) -> "Codebook":
        """With a new, empty cluster for each name, in that theme; or with −1, in one of its own."""
        clusters, theme_names = list(self.clusters), list(self.theme_names)
        for name, theme in themes.items():
            clusters.append(Cluster(name, len(theme_names) if theme < 0 else int(theme)))
            theme_names += [name] * (theme < 0)
        below = ((0, len(themes)), (0, 0))
        reach = {
            "centroids": np.pad(self.reach["centroids"], below),
            "floors": np.pad(self.reach["floors"], below[0], "minimum"),
        }
        added = range(len(self.clusters), len(clusters))
        grown = replace(self, clusters=clusters, theme_names=theme_names, reach=reach)
        return grown.with_subclusters(added)

    def with_subclusters(self, parents: Iterable[int]) -> "Codebook":
        """With a new subcluster in each of these clusters, under its name."""
        added = np.array(list(parents), np.int64)
        tree = self.tree | {
            "parents": np.append(self.tree["parents"], added),
            "centroids": np.pad(self.tree["centroids"], ((0, len(added)), (0, 0))),
        }
        names = [*self.subcluster_names, *(self.clusters[number].name for number in added)]
        return replace(self, tree=tree, subcluster_names=names)

    def with_changes(self, changes: Mapping[int, Mapping[str, Any]]) -> "Codebook":
        """With other values in some clusters' fields."""
        own = [replace(each, **changes.get(n, {})) for n, each in enumerate(self.clusters)]
        return replace(self, clusters=own)

    def told(self, *said: Entry) -> "Codebook":
        return replace(self, said=[*self.said, *said]) if said else self

    def _edited(self, *aspects: str) -> list[int]:
        edits = (
            edit
            for edit in entries(self.said, Edit)
            if edit.aspect in aspects and edit.by == "person"
        )
        return list(dict.fromkeys(int(self.numbers[edit.cluster]) for edit in edits))

    @cached_property
    def _by_name(self) -> tuple[dict[str, int], dict[str, int]]:
        """A category is also known without its spaces, underscores and hyphens."""
        renamed = [e for e in entries(self.said, Edit) if e.aspect in ("name", "claimed")]
        named = [(each.name, number) for number, each in enumerate(self.clusters)]
        in_turn = [*named, *((e.was, e.cluster) for e in renamed), *(named[n] for n in self.live)]
        exact = {name_key(name): int(self.numbers[number]) for name, number in in_turn}
        return exact, {fold(self.clusters[number].name): number for number in self.listed}
