"""The review's side of the codebook: what to ask, and a round of learning from the decisions."""

import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from ceil.base.errors import CeilError, CeilWarning
from ceil.base.runtime import fixed_threads, remembering
from ceil.codebook.ask import ask_texts
from ceil.codebook.audit import NO_ANSWER
from ceil.codebook.learn import learn_codebook
from ceil.codebook.model import Model
from ceil.codebook.options import Options
from ceil.codebook.teaching import Answers, Teaching
from ceil.review import micro_clusters
from ceil.review.journal import UNDECIDED, Decision, Label, Undo, Verdict
from ceil.review.micro_clusters import MicroCluster
from ceil.review.plan import Plan, fit_digest, state_digest
from ceil.review.rows import Rows
from ceil.text.corpus import Corpus

#: As many as `ceil suggest` writes. The other micro-clusters follow, similar ones together.
_QUESTIONS = 100


@dataclass(frozen=True)
class Reviewed:
    """A model, and its rows with the labels that it knows."""

    model: Model
    rows: Rows


@dataclass
class Learner:
    corpus: Corpus
    options: Options
    #: The folder for the plan.
    scratch: Path
    #: Takes a step on the results as they now are, which are written as the block ends.
    revise: Callable[[Callable[[Reviewed], Model]], AbstractContextManager[Reviewed]]
    _memory: dict[Any, Any] = field(default_factory=dict)
    _vectors: np.ndarray | None = None

    def first_plan(
        self, state: Reviewed, decisions: Sequence[Decision], n_groups: int | None
    ) -> Plan:
        """The one that was kept, unless another number of micro-clusters is asked for."""
        model, kept = state.model, Plan.load(self.scratch, state.model, self.corpus)
        clusters = self._of_texts(model)
        count = _count(n_groups, clusters[clusters < len(model.clusters)])
        if kept and n_groups not in (None, kept.n_cut):
            kept = None
        if kept and kept.state == state_digest(model) and (kept.n_learnt or 0) <= len(decisions):
            return kept
        with self._working():
            if kept:
                plan = self._regrouped(kept, model, state.rows.verdicts(decisions), None)
            else:
                n_groups, vectors = max(count, len(np.unique(clusters))), self._run_vectors(model)
                groups = micro_clusters.cut(self.corpus.texts, vectors, clusters, n_groups)
                plan = self._plan(groups, 0, model, count)
        learnt = [place for place, own in enumerate(decisions, 1) if own.id in state.rows.learnt]
        plan = plan.model_copy(update={"n_learnt": max(learnt, default=None)})
        plan.save(self.scratch)
        return plan

    @contextmanager
    def round(
        self, plan: Plan, decisions: Sequence[Decision], at: str
    ) -> Iterator[tuple[Plan, Rows]]:
        """Yields the new groups, and then writes the results. `at` is a text that is on screen."""

        def step(state: Reviewed) -> Model:
            answers = review_answers(state, self.corpus, decisions, plan.groups)
            if not any(answers.labels.values()):
                raise CeilError("There is nothing to learn from yet. Name a few groups first.")
            self._run_vectors(state.model)  # First, so that the round finds them in memory.
            how = Teaching([answers]), self.options.parsed(), self.options.cache
            return state.model.after(
                "review", learn_codebook(state.model.codebook, self.corpus, *how)
            )

        with self._working(), self.revise(step) as state:
            learnt = self._regrouped(plan, state.model, state.rows.verdicts(decisions), at)
            yield (learnt := learnt.model_copy(update={"n_learnt": len(decisions)})), state.rows
        learnt.save(self.scratch)

    def _regrouped(
        self, plan: Plan, model: Model, verdicts: Mapping[str, Verdict], at: str | None
    ) -> Plan:
        """Finished groups stay, as does the one with the text `at`."""
        done, current = [], []
        for place, group in enumerate(plan.groups):
            own = [self.corpus.texts[text] for text in group.texts]
            if all(verdicts.get(text, UNDECIDED).decided for text in own):
                done.append(place)
            elif at in own:
                current.append(place)
        described = [*((each.name, each.keywords) for each in model.clusters), (NO_ANSWER, [])]
        groups = micro_clusters.regroup(
            plan.groups, done + current, self._run_vectors(model), self._of_texts(model), described
        )
        return self._plan(groups, len(done + current), model, plan.n_cut)

    def _plan(self, groups: list[MicroCluster], n_fixed: int, model: Model, n_cut: int) -> Plan:
        codebook, options = model.codebook, self.options
        rows, _ = ask_texts(codebook, self.corpus, _QUESTIONS, options.parsed(), options.cache)
        groups = _with_non_answers_apart(groups, len(model.clusters))
        return Plan(
            groups=micro_clusters.in_asking_order(groups, self.corpus.rows[rows].tolist(), n_fixed),
            clusters=[*codebook.names, NO_ANSWER],
            classes=codebook.classes,
            n_cut=n_cut,
            fit=fit_digest(model, self.corpus),
            state=state_digest(model),
        )

    @contextmanager
    def _working(self) -> Iterator[None]:
        quietly = warnings.catch_warnings(
            action="ignore", category=CeilWarning
        )  # The run said them.
        with remembering(self._memory), fixed_threads(self.options.threads), quietly:
            yield

    def _of_texts(self, model: Model) -> np.ndarray:
        """Each text's cluster. The non-answers, which have none, come after the last."""
        clusters = model.placement.labels[self.corpus.first_rows]
        return np.where(clusters < 0, len(model.clusters), clusters)

    def _run_vectors(self, model: Model) -> np.ndarray:
        if self._vectors is None:
            vectors = model.transform(self.corpus, self.options.parsed(), self.options.cache)
            self._vectors = vectors[self.corpus.first_rows]
        return self._vectors


def review_answers(
    state: Reviewed, corpus: Corpus, decisions: Sequence[Decision], groups: Sequence[MicroCluster]
) -> Answers:
    """All that the review says today. A stray is not in the label that it had, or its group has."""
    codebook, verdicts = state.model.codebook, state.rows.verdicts(decisions)
    by_text = [verdicts.get(text, UNDECIDED) for text in corpus.texts]
    thrown_from = [verdict.was for verdict in by_text]
    for group in [own.texts for own in groups] or _groups_as_decided(corpus, decisions):
        named = Counter(by_text[text].label for text in group if not by_text[text].alone)
        label = next((label for label, _ in named.most_common() if label), None)
        for text in group:
            thrown_from[text] = thrown_from[text] or label
    labels: dict[int, str | None] = {}
    strays = {}
    for text, (row, verdict) in enumerate(zip(corpus.first_rows.tolist(), by_text, strict=True)):
        was_said = codebook.standing.sources[codebook.seen.rows[row]] == "review"
        if verdict.stray and (label := thrown_from[text]):
            strays[row] = label
        elif not verdict.stray and (was_said or corpus.texts[text] in verdicts):
            labels[row] = verdict.label
    new = (
        own for own in decisions if own.id not in state.rows.learnt and not isinstance(own, Undo)
    )
    said = {own.id: own.label if isinstance(own, Label) else None for own in new}
    return Answers("review", labels, strays, said)


def _groups_as_decided(corpus: Corpus, decisions: Sequence[Decision]) -> list[list[int]]:
    """Where the plan is gone: each group that was named, with the strays that came just before."""
    places, groups, texts = {text: n for n, text in enumerate(corpus.texts)}, [], list[str]()
    for own in decisions:
        is_named = isinstance(own, Label) and not own.alone
        if not isinstance(own, Undo) and (is_named or own.do == "stray"):
            texts += own.texts
        if is_named:
            groups.append([places[text] for text in texts if text in places])
            texts = []
    return groups


def _with_non_answers_apart(groups: list[MicroCluster], non_answers: int) -> list[MicroCluster]:
    """Their groups say what they are, and are neither offered a neighbour's label nor lend one."""
    apart = {place for place, group in enumerate(groups) if group.cluster == non_answers}
    return [
        replace(group, name=NO_ANSWER, keywords=[], near=[])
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
