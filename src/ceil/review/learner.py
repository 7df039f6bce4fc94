"""The review's side of the estimator: what to ask first, and a new fit from the decisions."""

import warnings
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import clone

from ceil.base.errors import CeilError, CeilWarning
from ceil.base.runtime import fixed_threads, remembering
from ceil.cluster.guidance import Pair
from ceil.cluster.methods import DEFAULT_METHOD, METHODS
from ceil.estimator import CEIL
from ceil.io.categories import given_categories
from ceil.review import micro_clusters
from ceil.review.journal import UNDECIDED, Verdict
from ceil.review.micro_clusters import MicroCluster
from ceil.review.plan import Plan
from ceil.review.rows import Rows
from ceil.text.corpus import Corpus

#: As many as `ceil suggest` writes. The other micro-clusters follow, similar ones together.
_QUESTIONS = 100
_NO_ANSWER = "No answer"


@dataclass
class Learner:
    """`model` is the run under review, which stays as it is. Its pairs and categories carry on."""

    model: CEIL
    corpus: Corpus
    rows: Rows
    pairs: Sequence[Pair]
    categories: Any
    #: Writes a fitted model's results, and gives their folder's name.
    publish: Callable[[CEIL, Mapping[str, Verdict]], str]
    keep: Callable[[Plan], None]
    _memory: dict[Any, Any] = field(default_factory=dict)
    _vectors: np.ndarray | None = None

    def first_plan(self, kept: Plan | None, n_groups: int | None) -> Plan:
        """The `kept` one, unless another number of micro-clusters is asked for."""
        clusters = self._of_texts(self.model)
        count = _count(n_groups, clusters[clusters < len(self.model.names_)])
        if kept and n_groups in (None, kept.n_cut):
            return kept
        labels = self.rows.labels(self.rows.known)
        with self._working():
            n_groups = max(count, len(np.unique(clusters)))
            groups = micro_clusters.cut(self.corpus.texts, self._run_vectors(), clusters, n_groups)
            groups = _with_non_answers_apart(groups, self.model)
            groups = micro_clusters.in_asking_order(groups, self._questions(self.model, labels))
        plan = Plan(groups=groups, n_cut=count, **self._clusters(self.model, labels))
        self.keep(plan)
        return plan

    def learn(self, plan: Plan, verdicts: Mapping[str, Verdict], at: str) -> tuple[Plan, CEIL]:
        """Fit on the labels so far. Finished groups stay, as does the one with the text `at`."""
        texts, labels = self.corpus.texts, self.rows.labels(verdicts)
        if not any(labels):
            raise CeilError("There is nothing to learn from yet. Name a few groups first.")
        done, current = [], []
        for place, group in enumerate(plan.groups):
            own = [texts[text] for text in group.texts]
            if all(verdicts.get(text, UNDECIDED).decided for text in own):
                done.append(place)
            elif at in own:
                current.append(place)
        with self._working():
            vectors = self._run_vectors()  # First, so that the fit finds them in memory.
            model = self._estimator(labels).fit(
                self.corpus,
                known_labels=labels,
                categories=self.categories,
                must_link=[pair for pair in self.pairs if pair.must],
                cannot_link=[pair for pair in self.pairs if not pair.must],
            )
            clusters, first = self._of_texts(model), done + current
            described = [*zip(model.names_, model.keywords_, strict=True), (_NO_ANSWER, [])]
            groups = micro_clusters.regroup(plan.groups, first, vectors, clusters, described)
            groups = _with_non_answers_apart(groups, model)
            questions = self._questions(model, labels)
            groups = micro_clusters.in_asking_order(groups, questions, len(first))
        return Plan(groups=groups, n_cut=plan.n_cut, **self._clusters(model, labels)), model

    @contextmanager
    def _working(self) -> Iterator[None]:
        with (
            remembering(self._memory),
            fixed_threads(self.model.threads),
            warnings.catch_warnings(
                action="ignore", category=CeilWarning
            ),  # The run has said them.
        ):
            yield

    def _of_texts(self, model: CEIL) -> np.ndarray:
        """Each text's cluster. The non-answers, which have none, come after the last."""
        clusters = model.labels_[self.corpus.first_rows]
        return np.where(clusters < 0, len(model.names_), clusters)

    def _run_vectors(self) -> np.ndarray:
        if self._vectors is None:
            self._vectors = self.model.transform(self.corpus)[self.corpus.first_rows]
        return self._vectors

    def _estimator(self, labels: Sequence[str | None]) -> CEIL:
        """The run's, as far as the labels and a person's patience allow."""
        model, spec = clone(self.model), self.model.codebook_.encoder.spec
        if spec and Path(spec.model).is_dir():  # It may have moved.
            model.model = spec.model
        if model.method not in METHODS or METHODS[model.method].tunes:
            model.set_params(method=DEFAULT_METHOD, n_iterations=None)
        n_classes = len(self._classes(labels))
        n_free = sum(not labels[row] for row in self.corpus.first_rows)
        if model.n_clusters and not n_classes <= model.n_clusters <= n_classes + n_free:
            model.n_clusters = None
        return model

    def _classes(self, labels: Sequence[str | None]) -> Collection[str]:
        names = [*filter(None, set(labels)), *given_categories(self.categories)]
        return set(map(str.casefold, names))

    def _clusters(self, model: CEIL, labels: Sequence[str | None]) -> dict[str, Any]:
        own, names = self._classes(labels), model.names_
        classes = [number for number, name in enumerate(names) if name.casefold() in own]
        return {"clusters": [*names, _NO_ANSWER], "classes": classes}

    def _questions(self, model: CEIL, labels: Sequence[str | None]) -> list[int]:
        rows = model.suggest(self.corpus, _QUESTIONS, known_labels=labels).index
        return list(self.corpus.rows[rows].tolist())


def _with_non_answers_apart(groups: list[MicroCluster], model: CEIL) -> list[MicroCluster]:
    """Their groups say what they are, and are neither offered a neighbour's label nor lend one."""
    apart = {place for place, group in enumerate(groups) if group.cluster == len(model.names_)}
    return [
        replace(group, name=_NO_ANSWER, keywords=[], near=[])
        if place in apart
        else replace(group, near=[other for other in group.near if other not in apart])
        for place, group in enumerate(groups)
    ]


def _count(asked: int | None, clusters: np.ndarray) -> int:
    n_texts, n_clusters = len(clusters), len(np.unique(clusters))
    if asked and not n_clusters <= asked <= n_texts:
        raise CeilError(
            f"Cannot cut {n_clusters:,} clusters of {n_texts:,} distinct texts into {asked:,} "
            f"groups. Give --micro-clusters a number from {n_clusters} to {n_texts}."
        )
    return asked or micro_clusters.usual_count(n_texts, n_clusters)
