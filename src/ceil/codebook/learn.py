"""A round of learning: all that was said so far corrects the clusters, which keep their ids.

Labels that agree with the clusters move nothing. `ceil learn`, `CEIL.learn` and the review all
come here.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ceil.base.errors import CeilError, quote, warn_of
from ceil.base.neighbours import unit
from ceil.base.runtime import fixed_threads
from ceil.base.settings import Settings
from ceil.cluster.graph import fit_graph
from ceil.cluster.graph.answers import Draft, Evidence, learn_answers
from ceil.cluster.graph.names import UNFIT, Descriptions, sort_by_names
from ceil.cluster.graph.partition import membership
from ceil.cluster.guidance import Guidance, Pair
from ceil.cluster.views import count_words
from ceil.codebook.assign import own_corpus, row_vectors, with_non_answers, with_rules
from ceil.codebook.refit import refitted
from ceil.codebook.said import Edit, entries
from ceil.codebook.space import Space
from ceil.codebook.state import Codebook
from ceil.codebook.teaching import (
    Answers,
    Teaching,
    logged_pairs,
    with_answers,
    with_categories,
    with_pairs,
)
from ceil.io.categories import Category
from ceil.text.corpus import Corpus
from ceil.text.words import is_catch_all

_LISTED = 10


def learn_codebook(
    codebook: Codebook, given: Corpus, teaching: Teaching, settings: Settings, cache: Path | None
) -> Codebook:
    """`given` holds the codebook's own rows. It comes back itself if there is nothing to learn."""
    corpus = own_corpus(codebook, given)
    before = with_non_answers(codebook, corpus)
    space = Space(before, corpus, _sample(before, corpus, teaching), settings, cache)
    with fixed_threads(settings.compute.threads):
        told = _with_sorted_categories(before, space, teaching.categories)
        for answers in teaching.answers:
            _check_unaudited(told, answers)
            told = with_answers(told, corpus, answers)
        guidance = _guidance(told, corpus, teaching.pairs)
        told = with_pairs(told, corpus, teaching.pairs)
        unmet = _unmet(told, guidance)
        if len(space.sample) > 1 and (unmet or _is_contradicted(told, before, space.sample)):
            among = guidance.among(space.sample) if guidance else None
            if among and unmet and teaching.pairs:
                told = _redrafted(told, space, among, unmet)
            told = refitted(told, space, *_corrected(told, space, among))
    if guidance:
        guidance.report_unmet(corpus, told.placement.labels[corpus.rows])
    warn_of_empty(told, teaching.categories)
    return codebook if told is before else told


def warn_of_empty(codebook: Codebook, categories: Sequence[Category]) -> None:
    used = set(codebook.placement.labels.tolist())
    named = [own.name for own in categories if not is_catch_all(own.name)]
    warn_of(
        "No text is close to these categories. If some should be, add words or an example",
        [quote(name) for name in named if codebook.cluster_named(name) not in used],
        _LISTED,
    )


def _check_unaudited(codebook: Codebook, answers: Answers) -> None:
    rows = [row for row, label in answers.labels.items() if label and answers.source == "answers"]
    texts = codebook.seen.rows[rows]
    n_audited = int(codebook.held_out[texts[texts >= 0]].sum())
    if n_audited > max(_LISTED, 0.9 * len(rows)):
        raise CeilError(
            "These answers are about the rows of the audit, which would say nothing of the other "
            "rows once it had taught. Give them to `audit`, and teach with those of `suggest`."
        )


def _sample(codebook: Codebook, corpus: Corpus, teaching: Teaching) -> np.ndarray:
    """The texts of the fit, and all that anything was said of.

    A labelled non-answer takes its label, but teaches nothing: it lies nowhere in particular.
    """
    rows = [row for own in teaching.answers for row in (*own.labels, *own.strays)]
    said = np.isin(np.arange(len(corpus.texts)), corpus.rows[rows])
    said |= codebook.standing.sources != ""
    ends = corpus.rows[[row for pair in (*logged_pairs(codebook), *teaching.pairs) for row in pair]]
    seen = codebook.seen
    return np.union1d(
        np.flatnonzero(seen.fitted | (said & ~seen.placement.non_answer)), ends[ends >= 0]
    )


def _with_sorted_categories(
    codebook: Codebook, space: Space, categories: Sequence[Category]
) -> Codebook:
    """New categories, and those described anew, take their texts. Every other text stays."""
    told = with_categories(codebook, categories)
    if told is codebook:
        return codebook
    changed = [edit.cluster for edit in entries(told.said[len(codebook.said) :], Edit)]
    named = np.array(codebook.classes, np.int64)
    # A cluster that the user has named gains a definition by being listed, and no texts.
    drawing = [number for number in changed if number in codebook.listed or number not in named]
    told = with_rules(told, space.corpus)
    if not drawing or len(space.sample) < 2:
        return told

    rivals = [n for n in np.union1d(drawing, named) if n != told.catch_all]
    present = told.numbers[told.seen.placement.labels[space.sample]]
    parts = np.unique_inverse(told.seen.draft[space.sample])[1]
    descriptions = _descriptions(told, space, rivals, drawing)
    found, _ = sort_by_names(space.network, space.words, space.vectors, parts, descriptions)
    targets = np.append(rivals, -1).astype(np.int64)[found.clip(max=len(rivals))]
    if told.catch_all is not None:
        targets[(found == UNFIT) & ~np.isin(present, named)] = told.catch_all
    moving = np.isin(targets, drawing)
    if own := [place for place, number in enumerate(rivals) if number not in drawing]:
        # A new name takes no text that is closer to one of the user's earlier ones.
        cosines = space.vectors @ unit(membership(descriptions.names).T @ descriptions.vectors).T
        drawn = (cosines * (targets[:, None] == rivals)).sum(axis=1)
        moving &= (drawn > cosines[:, own].max(axis=1)) | (targets == told.catch_all)
    draft = told.seen.draft.copy()
    draft[space.sample[moving]] = targets[moving]
    return replace(told, seen=replace(told.seen, draft=draft))


def _descriptions(
    codebook: Codebook, space: Space, rivals: Sequence[int], drawing: Sequence[int]
) -> Descriptions:
    """A cluster that is there already defends its texts with its keywords too."""
    if space.corpus.vectors is not None:
        raise CeilError(
            "Categories need an encoder for their names, in place of your own vectors. Label a "
            "few texts of each instead."
        )
    names, texts = list[int](), list[str]()
    for place, number in enumerate(rivals):
        own = codebook.clusters[number]
        said = Category(own.name, own.definition, own.examples, own.words).texts
        said += [", ".join(own.keywords)] * bool(own.keywords and number not in drawing)
        names, texts = names + [place] * len(said), texts + said
    vectors = unit(row_vectors(codebook, Corpus.of(texts), space.settings, space.cache))
    words, among = count_words(texts, space.counted[0]).sign(), np.empty(0, np.int64)
    return Descriptions(np.array(names, int), vectors, words, codebook.catch_all is not None, among)


def _guidance(codebook: Codebook, corpus: Corpus, new: Sequence[Pair]) -> Guidance | None:
    """The pairs that stand beside the labels. None where there are no pairs."""

    def texts(pair: Pair) -> frozenset[int]:
        return frozenset(corpus.rows[[*pair]].tolist())

    overruled = set(map(texts, new))
    if not (
        pairs := [own for own in logged_pairs(codebook) if texts(own) not in overruled] + [*new]
    ):
        return None
    names = np.array([*codebook.names, None], object)
    labels = np.where(codebook.seen.placement.non_answer, -1, codebook.lessons)
    return Guidance.of(corpus, names[corpus.by_row(labels, -1)].tolist(), pairs)


def _unmet(codebook: Codebook, guidance: Guidance | None) -> list[int]:
    """The texts of the pairs that do not hold."""
    labels, rows = codebook.placement.labels, codebook.seen.rows
    ends = ((rows[[*pair]], pair.must) for pair in (guidance.pairs if guidance else ()))
    return [text for own, must in ends if (np.ptp(labels[own]) == 0) != must for text in own]


def _is_contradicted(told: Codebook, before: Codebook, sample: np.ndarray) -> bool:
    """Whether what was learnt goes against a label, or rests on a draft or label that is gone."""
    learnt, labels = told.numbers[told.seen.placement.labels], _lessons(told)
    against = ((labels >= 0) & (labels != learnt)) | told.is_barred(learnt)
    is_gone = (told.seen.draft != before.seen.draft) | ((labels < 0) & (_lessons(before) >= 0))
    return bool((against | is_gone)[sample].any())


def _lessons(codebook: Codebook) -> np.ndarray:
    """Each text's label, or −1. That an outlier fits nothing says nothing of any other text."""
    labels = codebook.numbers[codebook.lessons]
    return np.where(codebook.seen.placement.outlier & (labels == codebook.catch_all), -1, labels)


def _redrafted(codebook: Codebook, space: Space, guidance: Guidance, unmet: list[int]) -> Codebook:
    """The draft, with what the pairs change in a new fit, in and around the clusters they fault.

    A fit with no pairs shows which changes are not theirs. A cluster with no pair in it stays.
    """
    from scipy.optimize import linear_sum_assignment  # Late, as most rounds do without it.

    ids, parts = np.unique_inverse(codebook.seen.draft[space.sample])

    def fitted(own: Guidance | None) -> np.ndarray:
        labels = fit_graph(space.texts, space.vectors, len(ids), space.settings.graph, own).labels
        overlaps = np.zeros((len(ids), len(ids)))
        np.add.at(overlaps, (labels, parts), 1)
        return ids[linear_sum_assignment(overlaps, maximize=True)[1][labels]]

    if not max(guidance.n_classes + 1, 2) <= len(ids) <= guidance.n_groups:
        return codebook
    steered, draft = fitted(guidance), codebook.seen.draft.copy()
    touched = np.isin([steered, ids[parts]], draft[unmet]).any(axis=0)
    is_paired = np.isin(ids[parts], draft[codebook.seen.rows[[own.rows for own in guidance.pairs]]])
    moving = touched & is_paired & (steered != fitted(None))
    draft[space.sample[moving]] = steered[moving]
    return replace(codebook, seen=replace(codebook.seen, draft=draft))


def _corrected(
    codebook: Codebook, space: Space, guidance: Guidance | None
) -> tuple[np.ndarray, np.ndarray]:
    """The cluster of each text of the sample, and how sure that is from 0 to 1."""
    sample, numbers, standing = space.sample, codebook.numbers, codebook.standing
    learnt, parts = codebook.seen.placement.take(sample), codebook.seen.draft[sample]
    is_redrafted = parts != space.codebook.seen.draft[sample]
    present = numbers[np.where(is_redrafted, parts, learnt.labels)]
    draft = Draft(parts, numbers[:-1], present, np.isin(present, codebook.vouched))
    votes, said = (
        (standing.sources[sample] != "recoded") & ~learnt.outlier,
        _lessons(codebook)[sample],
    )
    if guidance:  # A text that must go with a labelled one has its label.
        linked = np.array([*map(codebook.cluster_named, guidance.names), -1])[guidance.classes]
        votes, said = votes & (said >= 0), np.where(said >= 0, said, linked)
    texts, barred = standing.barred[np.isin(standing.barred[:, 0], sample)].T
    evidence = Evidence(said, np.column_stack([sample.searchsorted(texts), numbers[barred]]), votes)
    labels, support = learn_answers(space.network, space.words, space.vectors, draft, evidence)
    if guidance:
        ids, dense = np.unique_inverse(labels)
        labels = ids[guidance.enforce(dense, space.network.smoothed)]
    return labels, support
