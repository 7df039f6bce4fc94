"""From a corpus to its codebook. `fit_codebook` is the stages in order."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from ceil.base.errors import CeilWarning, quote, warn_of
from ceil.base.metrics import contingency, matched
from ceil.base.neighbours import unit
from ceil.base.runtime import derive_seed, fixed_threads
from ceil.base.settings import ScaleSettings, Settings
from ceil.cluster import Task
from ceil.cluster.guidance import Guidance, Pair
from ceil.cluster.methods import Method
from ceil.cluster.outliers import learn_reach
from ceil.cluster.second import learn_second
from ceil.cluster.step import check_enough_texts
from ceil.cluster.tree import grow_tree
from ceil.codebook.encoder import Encoder
from ceil.codebook.state import Codebook, Levels, Sample, cleaned, flagged
from ceil.encoding.embed import warn_if_not_covered
from ceil.naming import describe_levels
from ceil.naming.server import Namer
from ceil.text.cleaning import Cleaner
from ceil.text.corpus import Corpus
from ceil.text.duplicates import near_duplicates
from ceil.text.language import in_main_language
from ceil.text.non_answers import non_answers
from ceil.text.words import fold
from ceil.train.loop import Iteration, run_loop

#: Where no more than this share of the distinct texts seems to say something, they are codes.
_FEWEST_ANSWERS = 0.1
#: A text with so many rows, and this share of all, is in every sample: it may be a whole subject.
_FLOOD_ROWS, _FLOOD_SHARE = 20, 0.001
_LISTED = 10


@dataclass(frozen=True)
class Recipe:
    """All that decides a fit, beside the texts and what is known of them."""

    name: str
    method: Method
    encoder: Encoder
    settings: Settings
    #: K; None to choose it.
    n_clusters: int | None
    iterations: int
    seed: int
    cache: Path | None = None
    #: None takes every text as it is.
    cleaner: Cleaner | None = None
    #: The texts that describe each category, by its name.
    categories: Mapping[str, list[str]] = field(default_factory=dict)
    #: Lower K where the texts allow no more, as a small group needs.
    or_fewer: bool = False
    #: The server that writes the names; None takes them from the texts.
    namer: Namer | None = None
    #: Whether non-answers get no cluster.
    flags_non_answers: bool = False


def are_codes(texts: Sequence[str]) -> bool:
    """Whether these distinct texts are codes, among which "1" or "x" is as good as any other.

    Then nearly all seem to say nothing, or most of the others have no letter.
    """
    others = [text for text, empty in zip(texts, non_answers(texts), strict=True) if not empty]
    n_worded = sum(any(map(str.isalpha, text)) for text in others)
    return len(others) <= _FEWEST_ANSWERS * len(texts) or 2 * n_worded < len(others)


def fit_codebook(
    given: Corpus, recipe: Recipe, labels: Sequence[str | None] = (), pairs: Sequence[Pair] = ()
) -> Codebook:
    """Clean, encode, cluster, grow the tree and name it, on a sample; then assign the rest."""
    settings, least = recipe.settings, recipe.n_clusters or 2
    corpus = cleaned(given, recipe.cleaner)
    if len(corpus.texts) < min(least, len(given.texts)):  # They differ in their wrappers alone.
        corpus, recipe = given, replace(recipe, cleaner=None)
    n_rows = len(given.rows)
    corpus, labels = _with_categories(corpus, labels, recipe.categories)
    guidance = Guidance.of(corpus, labels, pairs, len(corpus.rows) - n_rows)
    if not recipe.or_fewer:
        check_enough_texts(len(corpus.texts), least)
        if guidance and recipe.n_clusters:
            guidance.check_count(recipe.n_clusters)

    stand_ins, sample, flags_non_answers = _choose_texts(corpus, guidance, recipe)
    texts_of_rows = corpus.rows[:n_rows][given.rows >= 0]
    counts = np.bincount(stand_ins[texts_of_rows], minlength=len(corpus.texts))
    guidance = guidance and guidance.among(sample)

    encoder, task, iterations = _encode_and_cluster(corpus, sample, counts, guidance, recipe)
    found = iterations[-1].step.clustering
    with fixed_threads(settings.compute.threads):
        tree = grow_tree(task, found, settings.graph)
        known = guidance.cluster_names(found.labels) if guidance else {}
        texts = corpus.texts_at(sample)  # The task's may be stand-ins in the main language.
        themes, clusters, subclusters = describe_levels(
            texts,
            task.vectors,
            tree.themes,
            found.labels,
            tree.subclusters,
            known,
            recipe.namer,
            encoder.for_names(corpus, settings, recipe.cache),
        )
        second, seconds = learn_second(texts, task.vectors, found.labels)
        reach, strays = learn_reach(task.vectors, found.labels, task.counts)
    outlier = strays & (guidance.classes < 0 if guidance else True)

    rows = corpus.first_rows[sample]
    typical = [[row for row in rows[each.typical].tolist() if row < n_rows] for each in clusters]
    codebook = Codebook(
        method=recipe.name,
        assigner=recipe.method.assigner,
        encoder=encoder,
        clusters=[replace(each, typical=own) for each, own in zip(clusters, typical, strict=True)],
        history=list(map(_summary, iterations, [None, *iterations])),
        state=found.state,
        reach=reach,
        seen={"hashes": corpus.hashes[sample], "labels": found.labels.astype(np.int64)}
        | {"subclusters": tree.subclusters, "second": np.where(outlier, -1, seconds)}
        | flagged(found.confidence, outlier),
        levels=Levels(tree.themes, themes, subclusters, tree.arrays),
        second=second,
        cleaner=recipe.cleaner,
        flags_non_answers=flags_non_answers,
    )
    corpus = replace(corpus, rows=corpus.rows[:n_rows])
    codebook = codebook.with_every_text(corpus, stand_ins, sample, settings)
    codebook = codebook.by_size(np.bincount(texts_of_rows, minlength=len(corpus.texts)))
    if guidance:
        guidance.report_unmet(corpus, codebook.fitted_rows()["labels"])
    if recipe.categories:
        _warn_of_empty(recipe.categories, codebook)
    space = task.vectors if found.vectors is None else unit(found.vectors)
    return replace(
        codebook, sample=for_the_map(codebook, given, corpus, stand_ins, space, settings)
    )


def _warn_of_empty(categories: Iterable[str], codebook: Codebook) -> None:
    placed = codebook.fitted_rows()["labels"]
    used = {codebook.clusters[number].name for number in np.unique(placed[placed >= 0])}
    warn_of(
        "No text is close to these categories. If some should be, add a description or an example",
        [quote(name) for name in categories if name not in used],
        _LISTED,
    )


def _with_categories(
    corpus: Corpus, labels: Sequence[str | None], categories: Mapping[str, list[str]]
) -> tuple[Corpus, Sequence[str | None]]:
    """What describes a category joins the fit as labelled rows, which count towards no size."""
    if not categories:
        return corpus, labels
    spelling = {fold(name): name for name in categories}
    own = [
        label and spelling.get(fold(label), label) for label in labels or [None] * len(corpus.rows)
    ]
    singulars = {fold(name).removesuffix("s"): name for name in categories}
    warn_of(
        "These labels differ from a category by a plural alone, and are classes of their own",
        [
            f"{quote(label)} beside {quote(name)}"
            for label in dict.fromkeys(filter(None, own))
            if label not in categories and (name := singulars.get(fold(label).removesuffix("s")))
        ],
        _LISTED,
    )
    names = [name for name, texts in categories.items() for _ in texts]
    return corpus.extended([text for texts in categories.values() for text in texts]), own + names


def sample_size(n_texts: int, n_clusters: int | None, scale: ScaleSettings) -> int:
    return min(n_texts, max(scale.sample, n_clusters or 0))


def _choose_texts(
    corpus: Corpus, guidance: Guidance | None, recipe: Recipe
) -> tuple[np.ndarray, np.ndarray, bool]:
    """The text that stands in for each, as one does for its near-duplicates; those to fit on; and
    whether non-answers are left out of them.

    The first will do for a sample, as their order is random. Floods and constrained texts join it.
    """

    def n_free(texts: np.ndarray) -> int:
        return len(np.unique(guidance.of_text[texts])) if guidance else len(texts)

    own, scale = np.arange(len(corpus.texts)), recipe.settings.scale
    bound = guidance.bound if guidance else np.zeros(len(own), bool)
    least, flags_non_answers = recipe.n_clusters or 2, recipe.flags_non_answers
    stand_ins, usable = own, own[bound | ~non_answers(corpus.texts)] if flags_non_answers else own
    if len(usable) < len(own) and n_free(usable) < (1 if recipe.or_fewer else least):
        warnings.warn(
            f"{least:,} clusters need more than the {len(usable):,} distinct texts that say "
            'something, so non-answers such as "n/a" are clustered and counted too.',
            CeilWarning,
            stacklevel=2,
        )
        usable, flags_non_answers = own, False
    if recipe.cleaner:
        firsts = np.where(bound, own, near_duplicates(corpus.texts))
        if n_free(distinct := usable[firsts[usable] == usable]) >= least:
            stand_ins, usable = firsts, distinct
    sample = usable[: sample_size(len(usable), recipe.n_clusters, scale)]
    n_rows = np.bincount(stand_ins, corpus.counts, len(own))[usable]
    floods = usable[n_rows >= max(_FLOOD_ROWS, _FLOOD_SHARE * len(corpus.rows))]
    sample = np.unique(np.concatenate([sample, floods, np.flatnonzero(bound)]))
    if guidance and len(sample) > 2 * scale.sample:
        warnings.warn(
            "Every text with a label or a pair is fitted on, so the sample is "
            f"{len(sample):,} texts. If memory or disk runs out, give fewer labels.",
            CeilWarning,
            stacklevel=2,
        )
    return stand_ins, sample, flags_non_answers


def _encode_and_cluster(
    corpus: Corpus,
    sample: np.ndarray,
    counts: np.ndarray,
    guidance: Guidance | None,
    recipe: Recipe,
) -> tuple[Encoder, Task, list[Iteration]]:
    """The encoder as the loop leaves it, the task with frozen unit vectors, and each iteration."""
    encoder, settings, texts = recipe.encoder, recipe.settings, corpus.texts_at(sample)
    with ExitStack() as stack:
        state = None
        if recipe.method.tunes:
            state = stack.enter_context(
                encoder.tunable(texts, settings, recipe.cache, with_head=True)
            )
            frozen = state.encodings.embeddings
        else:
            frozen = encoder.embed(corpus, sample, settings, recipe.cache)
        warn_if_not_covered(texts, frozen, "Name no model, to get a multilingual one.")

        n_clusters = recipe.n_clusters or 0
        if recipe.or_fewer:
            most = frozen.n_distinct
            if guidance:
                most = min(max(most, guidance.n_classes), guidance.n_groups)
            n_clusters = 1 if most == 1 else min(n_clusters, most)
        vectors = encoder.scaled(frozen.vectors)
        if recipe.cleaner and not frozen.english_only:
            texts = list(in_main_language(texts, unit(vectors)))
        task = Task(texts, vectors, counts[sample], n_clusters, recipe.seed, guidance, state)
        iterations = list(run_loop(task, recipe.method, settings, recipe.iterations))

    encoder = replace(
        encoder,
        spec=encoder.spec and replace(encoder.spec, revision=frozen.revision),
        width=vectors.shape[1],
        fingerprint=frozen.fingerprint,
        iteration=iterations[-1].last_accepted,
        weights=iterations[-1].step.weights,
    )
    vectors = vectors if encoder.normalize else unit(vectors)
    seed = derive_seed(recipe.seed, 0, "tree")
    return encoder, replace(task, vectors=vectors, seed=seed, encoder=None), iterations


def for_the_map(
    codebook: Codebook,
    given: Corpus,
    corpus: Corpus,
    stand_ins: np.ndarray,
    space: np.ndarray,
    settings: Settings,
) -> Sample:
    """The `given` texts, each at the vector in `space` of its stand-in in the cleaned `corpus`.

    A text that was not fitted on has none, and goes beside some text of its cluster.
    """
    seen, typical = codebook.seen, [row for each in codebook.clusters for row in each.typical]
    stand_ins = stand_ins[corpus.rows[given.first_rows]]
    clusters, firsts = np.unique(seen["labels"][seen["fitted"]], return_index=True)
    beside = np.zeros(len(codebook.clusters), np.int64)
    beside[clusters] = firsts
    fitted, most = seen["fitted"][stand_ins], max(settings.scale.sample, len(space))
    shown = np.flatnonzero(fitted | (len(fitted) <= most))[:most]
    shown = np.union1d(shown, given.rows[typical])
    place = np.cumsum(seen["fitted"]) - 1
    index = np.where(fitted, place[stand_ins], beside[seen["labels"][stand_ins]])
    return Sample(given.first_rows[shown], space[index[shown]])


def _summary(iteration: Iteration, before: Iteration | None) -> dict[str, Any]:
    step, classes, labels = iteration.step, iteration.classes, iteration.step.clustering.labels
    stayed = matched(contingency(before.step.clustering.labels, labels)) if before else len(labels)
    return {
        "iteration": iteration.number,
        "accepted": step.accepted,
        "score": step.score,
        "moved": len(labels) - int(stayed),
        "kept": None if classes is None else int((classes >= 0).sum()),
        "classes": None if classes is None else int(classes.max()) + 1,
        "seconds": iteration.seconds,
    }
