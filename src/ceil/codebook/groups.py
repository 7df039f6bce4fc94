"""Fits a model: one codebook, or one for each group of rows, as `--group-by` asks."""

import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ceil.base.errors import CeilError, CeilWarning, quote, warn_of
from ceil.base.runtime import remembering, track
from ceil.base.settings import ScaleSettings
from ceil.cluster.guidance import Guidance, report_pairs
from ceil.cluster.step import largest_first
from ceil.codebook.fit import Recipe, fit_codebook
from ceil.codebook.model import Group, Model, Sample, about_group, rows_with_text
from ceil.codebook.options import Options
from ceil.codebook.state import Codebook
from ceil.codebook.teach import Classroom, given_classes
from ceil.codebook.teaching import Answers, Teaching, labels_by_row
from ceil.io.spellings import spelling, usual_spellings
from ceil.text.cleaning import cleaned
from ceil.text.corpus import Corpus
from ceil.text.non_answers import non_answers

_LISTED = 10


def fit_model(
    corpus: Corpus,
    options: Options,
    teaching: Teaching,
    names: Sequence[str] | None = None,
    column: str = "group",
) -> Model:
    """`names` has each row's group, from that `column`."""
    recipe = Recipe.of(options, corpus)
    unmet = {
        "GRAPH or GRAPH_CEIL, and no other method": recipe.method.clusterer != "graph",
        "an encoder for their names, in place of your own vectors": corpus.vectors is not None,
        "one model for all rows, with no groups (--group-by)": names is not None,
    }
    if teaching.categories and (need := next(filter(unmet.get, unmet), None)):
        raise CeilError(f"Categories need {need}. Leave out the one or the other.")
    if (classroom := Classroom.of(options)) and names is not None:
        raise CeilError("A teacher needs one model for all rows, with no groups (--group-by).")
    corpus.warn_if_blank("cluster -1")
    if classroom:
        model = _fit_taught(corpus, recipe, teaching, classroom)
    elif names is None:
        model = fit_codebook(corpus, recipe, teaching)
    else:
        model = _fit_groups(corpus, replace(recipe, or_fewer=True), teaching, names, column)
    return replace(model, parameters=options.stored(recipe.name))


def number_clusters(labels: Sequence[np.ndarray]) -> list[np.ndarray]:
    """From each group's rows' clusters, the numbers of its clusters among all, largest first."""
    sizes = [np.bincount(own[own >= 0]) for own in labels]
    return np.split(largest_first(np.concatenate(sizes)), np.cumsum(list(map(len, sizes)))[:-1])


def _fit_taught(corpus: Corpus, recipe: Recipe, teaching: Teaching, classroom: Classroom) -> Model:
    """A second fit, so that the themes and the numbers follow the teacher's classes too."""
    with remembering({}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "ceil saw no sign")  # A teacher names every class.
        draft = fit_codebook(corpus, replace(recipe, namer=None), teaching)
        if not (lesson := classroom.lesson(draft.codebook, corpus)):
            return fit_codebook(corpus, recipe, teaching) if recipe.namer else draft
        answers = lesson.answers
        if recipe.n_clusters:
            answers = _with_fewer_classes(answers, draft.codebook, recipe.n_clusters)
        model = fit_codebook(
            corpus, recipe, replace(teaching, answers=[answers, *teaching.answers])
        )
    return model.holding(lesson.noted(model.codebook))


def _with_fewer_classes(answers: Answers, draft: Codebook, most: int) -> Answers:
    """The user's own classes, and the teacher's commonest ones that fit beside them."""
    commonest = (name for name, _ in Counter(answers.labels.values()).most_common())
    kept = list(dict.fromkeys([*given_classes(draft), *commonest]))[:most]
    return replace(answers, labels={r: name for r, name in answers.labels.items() if name in kept})


def _fit_groups(
    corpus: Corpus, recipe: Recipe, teaching: Teaching, names: Sequence[str], column: str
) -> Model:
    """Each group's rows as if they were alone, but on one encoder."""
    spelled = list(map(spelling, names))
    usual = usual_spellings(spelled, column)
    if not (by_group := rows_with_text(corpus, [usual[name] for name in spelled])):
        raise CeilError("No row has a text. Check the column of texts.")
    taught = {name: _within(corpus, teaching, rows) for name, rows in by_group.items()}
    _check_taught(corpus, teaching, taught, by_group, recipe.n_clusters)
    unanswered: list[int] = []
    if recipe.flags_non_answers:
        own = cleaned(corpus, recipe.cleaner)
        empty = own.by_row(non_answers(own.texts), False)
        for name in [name for name, known in taught.items() if not (known.answers or known.pairs)]:
            unanswered += by_group.pop(name).tolist() if empty[by_group[name]].all() else []

    models = {}
    for name, rows in track(list(by_group.items()), "Groups"):
        with about_group(name):
            model = fit_codebook(corpus.take(rows), recipe, taught[name])
        models[name] = _thinned(model, ScaleSettings().sample * len(rows) // len(corpus.rows))
    wanted = recipe.n_clusters or 0
    small = [quote(name) for name, model in models.items() if len(model.clusters) < wanted]
    warn_of(f"Groups with too few distinct texts for {wanted} clusters get fewer", small, _LISTED)

    numbers = number_clusters([model.placement.labels for model in models.values()])
    groups = {
        name: Group(model.codebook, own, by_group[name])
        for (name, model), own in zip(models.items(), numbers, strict=True)
    }
    sample = _joined([(by_group[name], model.sample) for name, model in models.items()])
    return Model(groups, len(corpus.rows), column, unanswered, sample=sample)


def _within(corpus: Corpus, teaching: Teaching, rows: np.ndarray) -> Teaching:
    """The labels of these rows, and the pairs whose two texts they hold, by their places."""
    if not (teaching.answers or teaching.pairs):
        return teaching
    by_row = {row: place for place, row in enumerate(rows.tolist())}
    by_text = {corpus.rows[row]: place for row, place in reversed(by_row.items())}
    answers, pairs = [], []
    for own in teaching.answers:
        if labels := {place: own.labels[row] for row, place in by_row.items() if row in own.labels}:
            answers.append(replace(own, labels=labels))
    for pair in teaching.pairs:
        first, second = (by_row.get(row, by_text.get(corpus.rows[row])) for row in pair)
        if first is not None and second is not None:
            pairs.append(replace(pair, rows=(first, second)))
    return Teaching(answers, pairs)


def _check_taught(
    corpus: Corpus,
    teaching: Teaching,
    taught: dict[str, Teaching],
    by_group: dict[str, np.ndarray],
    n_clusters: int | None,
) -> None:
    """A K too small for any group's classes fails here, before any fit."""
    for name, known in taught.items():
        if n_clusters and known.answers:
            # The fit gives these warnings.
            with about_group(name), warnings.catch_warnings(action="ignore", category=CeilWarning):
                own = corpus.take(by_group[name])
                if guidance := Guidance.of(own, labels_by_row(own, known), known.pairs):
                    guidance.check_count(min(n_clusters, guidance.n_groups))
    held = {pair.place for known in taught.values() for pair in known.pairs}
    lost = [pair for pair in teaching.pairs if pair.must and pair.place not in held]
    report_pairs(corpus, "Must-links whose texts share no group are left out", lost)


def _thinned(model: Model, size: int) -> Model:
    """With only `size` texts on the map, and the typical ones."""
    kept = np.isin(model.sample.rows, [row for each in model.clusters for row in each.typical])
    kept[:size] = True
    return replace(model, sample=model.sample.take(np.flatnonzero(kept)))


def _joined(samples: Sequence[tuple[np.ndarray, Sample]]) -> Sample:
    """From each group's rows and its sample."""
    width = max(own.vectors.shape[1] for _, own in samples)  # GRAPH's depends on the texts.
    vectors = [
        np.pad(own.vectors, ((0, 0), (0, width - own.vectors.shape[1]))) for _, own in samples
    ]
    return Sample(np.concatenate([rows[own.rows] for rows, own in samples]), np.vstack(vectors))
