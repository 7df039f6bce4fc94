"""A model: a codebook for each group of rows, and the steps that led to it.

One with no groups has a single group. The clusters of all groups are numbered as one.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np

from ceil.base.errors import CeilError, quote, warn_of
from ceil.base.runtime import track
from ceil.base.settings import Settings
from ceil.cluster import CLOSE_COUNTS
from ceil.codebook.assign import are_non_answers, assign_rows, row_vectors
from ceil.codebook.encoder import Encoder
from ceil.codebook.state import Cluster, Codebook, Placement
from ceil.io.spellings import spelling, value_key
from ceil.text.cleaning import Cleaner, cleaned
from ceil.text.corpus import Corpus

StepKind = Literal["apply", "learn", "review"]
_LISTED = 10


@dataclass(frozen=True)
class Sample:
    """The distinct texts that a map shows. A saved model lacks them."""

    #: The first input row that holds each.
    rows: np.ndarray
    #: Unit vectors in which their clusters can be seen. Each group has a space of its own.
    vectors: np.ndarray

    @classmethod
    def empty(cls) -> "Sample":
        return cls(np.empty(0, np.int64), np.empty((0, 0), np.float32))

    def take(self, indices: np.ndarray) -> "Sample":
        return Sample(self.rows[indices], self.vectors[indices])


@dataclass(frozen=True)
class Step:
    """What `undo` takes back."""

    kind: StepKind
    before: Codebook


@dataclass(frozen=True)
class Group:
    codebook: Codebook
    #: The numbers of its clusters among all, and of its rows in the input.
    numbers: np.ndarray
    rows: np.ndarray

    @classmethod
    def whole(cls, codebook: Codebook) -> "Group":
        return cls(codebook, np.arange(len(codebook.clusters)), np.arange(len(codebook.seen.rows)))


@dataclass(frozen=True)
class Model:
    groups: dict[str, Group]
    n_rows: int
    #: The column that named each row's group; None with no groups.
    column: str | None = None
    #: The rows of groups that hold nothing but non-answers, and so have no codebook.
    non_answer_rows: Sequence[int] = ()
    #: The `Options` that it was fitted with, as they are stored.
    parameters: Mapping[str, Any] = field(default_factory=dict)
    #: The rows' pandas index, where it is of whole numbers. Another kind may be names or addresses.
    index: list[int] | None = None
    #: Since the fit or the last update, oldest first.
    steps: Sequence[Step] = ()
    sample: Sample = field(default_factory=Sample.empty, repr=False)

    @classmethod
    def of(cls, codebook: Codebook, **more: Any) -> "Model":
        return cls({"": Group.whole(codebook)}, len(codebook.seen.rows), **more)

    @property
    def codebook(self) -> Codebook:
        """For the steps that take no groups."""
        if self.column is not None:
            raise CeilError("This takes one group's model at a time. Load that group's folder.")
        return self._first

    def after(self, kind: StepKind, codebook: Codebook) -> "Model":
        """With what a step has made of its codebook. One that changed nothing is no step."""
        if codebook is self.codebook:
            return self
        before = self.codebook.with_audit_of(None)
        return replace(self.holding(codebook), steps=[*self.steps, Step(kind, before)])

    def undone(self) -> "Model":
        if not self.steps:
            raise CeilError(
                "There is nothing to undo: nothing was learnt or applied since the texts were "
                "clustered or updated."
            )
        before = self.steps[-1].before.with_audit_of(self.codebook)
        return replace(self.holding(before), steps=self.steps[:-1])

    def holding(self, codebook: Codebook) -> "Model":
        return replace(self, groups={"": Group.whole(codebook)}, n_rows=len(codebook.seen.rows))

    @property
    def method(self) -> str:
        return self._first.method

    @property
    def encoder(self) -> Encoder:
        """All groups start from one pretrained encoder."""
        return self._first.encoder

    @property
    def cleaner(self) -> Cleaner | None:
        """All groups share one, as the whole file shows its wrappers best."""
        return next(filter(None, (own.cleaner for own in self._codebooks)), None)

    @property
    def history(self) -> list[dict[str, Any]]:
        """The fit's iterations. Groups have their own."""
        return self._first.history if self.column is None else []

    @property
    def new(self) -> list[int]:
        return [int(own.numbers[n]) for own in self.groups.values() for n in own.codebook.new]

    @property
    def notes(self) -> dict[str, dict[int, str]]:
        return self._first.notes

    @property
    def unclear_counts(self) -> tuple[int, int] | None:
        """Where the texts have no clear K: the least and the most that fit about as well."""
        least, most = self._first.state.get(CLOSE_COUNTS, (1, 1))
        return (int(least), int(most)) if most >= 1.5 * least and self.column is None else None

    @property
    def teacher_note(self) -> str:
        """What a language model has had a hand in, or ""."""
        if not (taught := self._first.taught):
            return ""
        n_labels = int((self._first.standing.sources == "teacher").sum())
        models = " and ".join(dict.fromkeys(own.model for own in taught))
        return (
            f"{n_labels:,} texts are model-labelled, and the names of their categories may be "
            f"model-written, by {models}. The question was: {taught[-1].question}"
        )

    @property
    def sources(self) -> np.ndarray | None:
        """The name of each row's wave, once there are several."""
        names = np.array([own.name for own in self._first.waves], object)
        return names[self._first.wave_of_rows] if len(names) else None

    @cached_property
    def clusters(self) -> list[Cluster]:
        """By number, with the themes numbered group by group. A merged one has the whole's name."""
        found, n_themes = {}, 0
        for group in self.groups.values():
            codebook = group.codebook
            for own, number in enumerate(codebook.numbers[:-1]):
                cluster = codebook.clusters[number]
                typical = np.array(cluster.typical, np.int64)
                typical = typical[codebook.placement.labels[codebook.seen.rows[typical]] == own]
                found[group.numbers[own]] = replace(
                    cluster, theme=n_themes + cluster.theme, typical=group.rows[typical].tolist()
                )
            n_themes += len(codebook.theme_names)
        return [found[number] for number in sorted(found)]

    @cached_property
    def live(self) -> np.ndarray:
        return np.sort(np.concatenate([g.numbers[g.codebook.live] for g in self.groups.values()]))

    @cached_property
    def owners(self) -> list[str]:
        """Each cluster's group."""
        found = {n: name for name, group in self.groups.items() for n in group.numbers.tolist()}
        return [found[number] for number in sorted(found)]

    @property
    def theme_names(self) -> list[str]:
        return [name for own in self._codebooks for name in own.theme_names]

    @property
    def subcluster_names(self) -> list[str]:
        return [name for own in self._codebooks for name in own.subcluster_names]

    @cached_property
    def placement(self) -> Placement:
        """That of each row of the input."""
        parts = {
            name: (group.rows, group.codebook.placement.take(group.codebook.seen.rows))
            for name, group in self.groups.items()
        }
        found, rows = self._joined(self.n_rows, parts), list(self.non_answer_rows)
        found.outlier[rows] = found.non_answer[rows] = True
        return found

    def assign(self, corpus: Corpus, settings: Settings, names: Sequence[str] | None) -> Placement:
        """Each row by the codebook of the group that it `names`. An unknown one's is an outlier."""
        if self.column is None and names is None:
            return assign_rows(self._first, corpus, settings)
        if self.column is None or names is None:
            raise CeilError(
                "This model was fitted on groups. Give each text's group."
                if names is None
                else "This model was fitted with no groups. Leave them out."
            )
        known = {value_key(spelling(name)): name for name in reversed(self.groups)}
        meant = {name: known.get(value_key(spelling(name)), name) for name in set(names)}
        meant |= {name: name for name in self.groups}  # A model of 0.2.0 may have two spellings.
        by_group, parts = rows_with_text(corpus, [meant[name] for name in names]), {}
        for name in track([name for name in by_group if name in self.groups], "Groups"):
            group, rows = self.groups[name], by_group.pop(name)
            with about_group(name):
                parts[name] = rows, assign_rows(group.codebook, corpus.take(rows), settings)
        empty = self.non_answer_mask(corpus) if by_group else np.zeros(0, bool)
        unknown = [quote(name) for name, rows in by_group.items() if not empty[rows].all()]
        warn_of("Rows of groups that the model does not know get cluster -1", unknown, _LISTED)
        found = self._joined(len(corpus.rows), parts)
        return replace(found, outlier=found.outlier | ((found.labels < 0) & (corpus.rows >= 0)))

    def non_answer_mask(self, corpus: Corpus) -> np.ndarray:
        """Whether each row says nothing, whatever its group."""
        corpus = cleaned(corpus, self.cleaner)
        return corpus.by_row(are_non_answers(self._first, corpus.texts), False)

    def transform(self, corpus: Corpus, settings: Settings, cache: Path | None) -> np.ndarray:
        if len(self.groups) > 1 and any(own.encoder.weights for own in self._codebooks):
            raise CeilError("Each group has tuned its own encoder. Load one group's folder.")
        return row_vectors(self._first, corpus, settings, cache)

    @property
    def _codebooks(self) -> list[Codebook]:
        return [group.codebook for group in self.groups.values()]

    @property
    def _first(self) -> Codebook:
        return self._codebooks[0]

    def _joined(self, n_rows: int, parts: dict[str, tuple[np.ndarray, Placement]]) -> Placement:
        """From some groups' rows and their placements."""
        joined, n_before = Placement.blank(n_rows), 0
        for name, group in self.groups.items():
            if name in parts:
                (rows, own), numbers = parts[name], np.append(group.numbers, -1)
                below = np.where(own.subclusters >= 0, n_before + own.subclusters, -1)
                labels, second = numbers[own.labels], numbers[own.second]
                joined.put(rows, replace(own, labels=labels, subclusters=below, second=second))
            n_before += len(group.codebook.subcluster_names)
        return joined


def map_sample(
    codebook: Codebook, given: Corpus, stand_ins: np.ndarray, space: np.ndarray, settings: Settings
) -> Sample:
    """The `given` texts, each at the vector in `space` of its stand-in among the seen ones.

    A text that was not fitted on has none, and goes beside some text of its cluster.
    """
    seen, typical = codebook.seen, [row for each in codebook.clusters for row in each.typical]
    stand_ins, labels = stand_ins[seen.rows[given.first_rows]], seen.placement.labels
    clusters, firsts = np.unique(labels[seen.fitted], return_index=True)
    beside = np.zeros(len(codebook.clusters), np.int64)
    beside[clusters] = firsts
    fitted, most = seen.fitted[stand_ins], max(settings.scale.sample, len(space))
    shown = np.flatnonzero(fitted | (len(fitted) <= most))[:most]
    shown = np.union1d(shown, given.rows[typical])
    index = np.where(fitted, np.cumsum(seen.fitted)[stand_ins] - 1, beside[labels[stand_ins]])
    return Sample(given.first_rows[shown], space[index[shown]])


def rows_by_group(names: Iterable[str | None]) -> dict[str, np.ndarray]:
    """Each group's rows, in the order of the names. Rows with no name are the group ""."""
    rows = defaultdict(list)
    for row, name in enumerate(names):
        rows[name or ""].append(row)
    return {name: np.array(rows[name]) for name in sorted(rows)}


def rows_with_text(corpus: Corpus, names: Sequence[str]) -> dict[str, np.ndarray]:
    rows = np.flatnonzero(corpus.rows >= 0)
    by_group = rows_by_group(names[row] for row in rows.tolist())
    return {name: rows[own] for name, own in by_group.items()}


@contextmanager
def about_group(name: str) -> Iterator[None]:
    try:
        yield
    except CeilError as error:
        raise CeilError(f"In the group {quote(name)}: {error}") from error
