"""From a corpus to its codebook. `fit_codebook` is the stages in order."""

import warnings
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from ceil.base.errors import CeilError, CeilWarning
from ceil.base.neighbours import unit
from ceil.base.runtime import derive_seed, fixed_threads
from ceil.base.settings import ScaleSettings, Settings
from ceil.cluster import Clustering, Task
from ceil.cluster.guidance import Guidance
from ceil.cluster.methods import Method
from ceil.cluster.outliers import learn_reach
from ceil.cluster.second import learn_second
from ceil.cluster.step import NUMBERS, check_enough_texts, largest_first
from ceil.cluster.tree import grow_tree
from ceil.codebook.assign import place_texts, with_rules
from ceil.codebook.encoder import Encoder
from ceil.codebook.learn import warn_of_empty
from ceil.codebook.model import Model, map_sample
from ceil.codebook.options import Options, is_encoder, whole_number
from ceil.codebook.state import OUTLIER_CONFIDENCE, Cluster, Codebook, Placement, Seen
from ceil.codebook.teaching import (
    Teaching,
    labels_by_row,
    with_answers,
    with_categories,
    with_pairs,
)
from ceil.encoding.embed import warn_if_not_covered
from ceil.io.categories import Category
from ceil.naming import describe_levels
from ceil.naming.server import Namer
from ceil.text.cleaning import Cleaner, cleaned
from ceil.text.corpus import Corpus
from ceil.text.duplicates import near_duplicates
from ceil.text.language import in_main_language
from ceil.text.mentions import first_mentioned
from ceil.text.non_answers import are_codes, non_answers
from ceil.text.words import is_catch_all
from ceil.train.loop import Iteration, run_loop, summary

#: The first texts are a random sample, and enough to tell the languages, and codes from answers.
_PROBED = 2000
#: A text with so many rows, and this share of all, is in every sample: it may be a whole subject.
_FLOOD_ROWS, _FLOOD_SHARE = 20, 0.001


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
    #: Lower K where the texts allow no more, as a small group needs.
    or_fewer: bool = False
    #: The server that writes the names; None takes them from the texts.
    namer: Namer | None = None
    #: Whether non-answers get no cluster.
    flags_non_answers: bool = False

    @classmethod
    def of(cls, options: Options, corpus: Corpus) -> Self:
        """What the options come to for these texts, which show their wrappers and language."""
        (name, method), settings = options.named_method(), options.parsed()
        n_clusters = whole_number("n_clusters", options.n_clusters, least=1)
        iterations = whole_number("n_iterations", options.n_iterations)
        if iterations is None or not method.iterations:
            iterations = method.iterations
        is_asked = options.namer is not None or options.namer_model is not None
        namer = (
            Namer(options.namer, options.namer_model, n_clusters, options.cache)
            if is_asked
            else None
        )
        cleaner = None if options.raw or corpus.vectors is not None else Cleaner.learn(corpus.texts)
        texts = cleaner.clean(corpus.texts[:_PROBED]) if cleaner else corpus.texts[:_PROBED]
        if corpus.vectors is None and not is_encoder(options.model):
            named = options.model is not None or "model" in (options.settings or {}).get(
                "encoder", {}
            )
            encoder = Encoder.pretrained(
                corpus, texts, method, settings, options.cache, named=named
            )
        elif method.tunes:
            raise CeilError(
                f"{name} tunes the encoder, so it takes neither vectors nor an object as `model`. "
                "Name the model, or choose GRAPH, KMEANS or GMM."
            )
        else:
            own = options.model if is_encoder(options.model) else None
            encoder = Encoder(own=own, normalize=settings.encoder.normalize)
        return cls(
            name,
            method,
            encoder,
            settings,
            n_clusters,
            iterations,
            options.seed(),
            options.cache,
            cleaner,
            namer=namer,
            flags_non_answers=not (options.raw or are_codes(texts)),
        )


@dataclass(frozen=True)
class _Texts:
    """The texts of a fit."""

    #: Cleaned, and with rows for the categories' descriptions after the first `n_rows`.
    corpus: Corpus
    n_rows: int
    #: The text that stands in for each, as one does for its near-duplicates.
    stand_ins: np.ndarray
    #: Those that are clustered, and what is known of these.
    sample: np.ndarray
    guidance: Guidance | None
    flags_non_answers: bool

    @property
    def counts(self) -> np.ndarray:
        """The rows that each stands for. Descriptions count for none."""
        rows = self.corpus.rows[: self.n_rows]
        return np.bincount(self.stand_ins[rows[rows >= 0]], minlength=len(self.stand_ins))


def fit_codebook(given: Corpus, recipe: Recipe, teaching: Teaching = Teaching()) -> Model:
    """Clean, encode, cluster, grow the tree and name it, on a sample; then assign the rest."""
    corpus = cleaned(given, recipe.cleaner)
    if len(corpus.texts) < min(recipe.n_clusters or 2, len(given.texts)):
        corpus, recipe = (
            given,
            replace(recipe, cleaner=None),
        )  # They differ in their wrappers alone.
    texts = _choose_texts(corpus, recipe, teaching)
    encoder, task, iterations = _encode_and_cluster(texts, recipe)
    clustering = iterations[-1].step.clustering
    with fixed_threads(recipe.settings.compute.threads):
        codebook = _described(texts, replace(recipe, encoder=encoder), task, clustering)
    codebook = replace(codebook, history=list(map(summary, iterations, [None, *iterations])))

    distinct, index = np.unique_inverse(texts.stand_ins)
    placement = place_texts(codebook, texts.corpus, distinct, recipe.settings).take(index)
    fitted = np.isin(np.arange(len(index)), texts.sample)
    seen = Seen.of(texts.corpus.hashes, texts.corpus.rows[: texts.n_rows], fitted, placement)
    codebook = _by_size(replace(codebook, seen=seen))
    space = task.vectors if clustering.vectors is None else unit(clustering.vectors)
    shown = map_sample(codebook, given, texts.stand_ins, space, recipe.settings)
    return Model.of(_with_log(codebook, corpus, teaching, texts.guidance), sample=shown)


def sample_size(n_texts: int, n_clusters: int | None, scale: ScaleSettings) -> int:
    return min(n_texts, max(scale.sample, n_clusters or 0))


def _choose_texts(corpus: Corpus, recipe: Recipe, teaching: Teaching) -> _Texts:
    """What describes a category joins the fit as labelled rows."""
    n_rows, categories = len(corpus.rows), teaching.categories
    names = [category.name for category in categories for _ in category.texts]
    labels = labels_by_row(corpus, teaching) + names
    corpus = corpus.extended([text for category in categories for text in category.texts])
    guidance = Guidance.of(corpus, labels, teaching.pairs, len(names))
    if not recipe.or_fewer:
        check_enough_texts(len(corpus.texts), recipe.n_clusters or 2)
        if guidance and recipe.n_clusters:
            guidance.check_count(recipe.n_clusters)
    stand_ins, usable, flags_non_answers = _usable_texts(corpus, guidance, recipe)
    sample = _sample(corpus, stand_ins, usable, guidance, recipe)
    if guidance:
        guidance = _with_rules(guidance.among(sample), corpus.texts_at(sample), categories)
    return _Texts(corpus, n_rows, stand_ins, sample, guidance, flags_non_answers)


def _usable_texts(
    corpus: Corpus, guidance: Guidance | None, recipe: Recipe
) -> tuple[np.ndarray, np.ndarray, bool]:
    """Each text's stand-in; those that may be fitted on; and whether non-answers are left out."""

    def n_free(texts: np.ndarray) -> int:
        return len(np.unique(guidance.of_text[texts])) if guidance else len(texts)

    own, least = np.arange(len(corpus.texts)), recipe.n_clusters or 2
    bound, flags = (
        guidance.bound if guidance else np.zeros(len(own), bool),
        recipe.flags_non_answers,
    )
    usable = own[bound | ~non_answers(corpus.texts)] if flags else own
    if len(usable) < len(own) and n_free(usable) < (1 if recipe.or_fewer else least):
        _warn(
            f"{least:,} clusters need more than the {len(usable):,} distinct texts that say "
            'something, so non-answers such as "n/a" are clustered and counted too.'
        )
        usable, flags = own, False
    if recipe.cleaner:
        firsts = np.where(bound, own, near_duplicates(corpus.texts))
        if n_free(distinct := usable[firsts[usable] == usable]) >= least:
            return firsts, distinct, flags
    return own, usable, flags


def _sample(
    corpus: Corpus,
    stand_ins: np.ndarray,
    usable: np.ndarray,
    guidance: Guidance | None,
    recipe: Recipe,
) -> np.ndarray:
    """The first texts will do, as their order is random. Floods and constrained texts join them."""
    scale, n_rows = recipe.settings.scale, np.bincount(stand_ins, corpus.counts)[usable]
    floods = usable[n_rows >= max(_FLOOD_ROWS, _FLOOD_SHARE * len(corpus.rows))]
    sample = np.union1d(usable[: sample_size(len(usable), recipe.n_clusters, scale)], floods)
    if guidance and len(sample := np.union1d(sample, guidance.bound.nonzero())) > 2 * scale.sample:
        _warn(
            "Every text with a label or a pair is fitted on, so the sample is "
            f"{len(sample):,} texts. If memory or disk runs out, give fewer labels."
        )
    return sample


def _with_rules(guidance: Guidance, texts: list[str], categories: Sequence[Category]) -> Guidance:
    """Knowing which classes are catch-alls, and which texts mention a category's words."""
    listed = {
        guidance.names.index(own.name): own for own in categories if own.name in guidance.names
    }
    return replace(
        guidance,
        catch_alls=[number for number, own in listed.items() if is_catch_all(own.name)],
        ruled=first_mentioned(texts, {number: own.words for number, own in listed.items()}),
    )


def _encode_and_cluster(chosen: _Texts, recipe: Recipe) -> tuple[Encoder, Task, list[Iteration]]:
    """The encoder as the loop leaves it, the task with frozen unit vectors, and each iteration."""
    encoder, settings, guidance = recipe.encoder, recipe.settings, chosen.guidance
    texts, counts = chosen.corpus.texts_at(chosen.sample), chosen.counts[chosen.sample]
    with ExitStack() as stack:
        state = None
        if recipe.method.tunes:
            state = stack.enter_context(
                encoder.tunable(texts, settings, recipe.cache, with_head=True)
            )
            frozen = state.encodings.embeddings
        else:
            frozen = encoder.embed(chosen.corpus, chosen.sample, settings, recipe.cache, keep=True)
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
        task = Task(texts, vectors, counts, n_clusters, recipe.seed, guidance, state)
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


def _described(chosen: _Texts, recipe: Recipe, task: Task, clustering: Clustering) -> Codebook:
    """The codebook of the sample alone, with its levels, names and outliers."""
    corpus, sample, guidance, labels = (
        chosen.corpus,
        chosen.sample,
        task.guidance,
        clustering.labels,
    )
    texts = corpus.texts_at(sample)  # The task's may be stand-ins in the main language.
    tree = grow_tree(task, clustering, recipe.settings.graph)
    theme_names, descriptions, subcluster_names = describe_levels(
        texts,
        task.vectors,
        tree.themes,
        labels,
        tree.subclusters,
        guidance.cluster_names(labels) if guidance else {},
        recipe.namer,
        recipe.encoder.for_names(corpus, recipe.settings, recipe.cache),
    )
    second, seconds = learn_second(texts, task.vectors, labels)
    reach, strays = learn_reach(task.vectors, labels, task.counts)
    strays &= guidance.classes < 0 if guidance else True
    answers = np.zeros(len(texts), bool)
    placed = Placement(labels, tree.subclusters, seconds, clustering.confidence, strays, answers)
    typical = (corpus.first_rows[sample[each.typical]] for each in descriptions)
    assigner: Any = recipe.method.assigner
    return Codebook(
        method=recipe.name,
        encoder=recipe.encoder,
        cleaner=recipe.cleaner,
        non_answers="apart" if chosen.flags_non_answers else "clustered",
        outlier_confidence=OUTLIER_CONFIDENCE,
        clusters=[
            Cluster(each.name, int(theme), each.keywords, rows[rows < chosen.n_rows].tolist())
            for each, theme, rows in zip(descriptions, tree.themes, typical, strict=True)
        ],
        theme_names=theme_names,
        subcluster_names=subcluster_names,
        notes={},
        new=[],
        assigner=assigner,
        state=clustering.state,
        reach=reach,
        tree=tree.arrays,
        second=second,
        seen=Seen.of(
            corpus.hashes[sample], sample[:0], ~answers, placed.flagged(OUTLIER_CONFIDENCE)
        ),
        said=[],
        history=[],
    )


def _by_size(codebook: Codebook) -> Codebook:
    """With each level numbered by its rows, largest first. This gives the clusters their ids.

    A cluster's subclusters follow one another.
    """
    seen, placed, tree = codebook.seen, codebook.seen.placement, codebook.tree
    counts = np.bincount(seen.rows[seen.rows >= 0], minlength=len(seen.hashes)) * ~placed.non_answer
    theme_of = np.array([each.theme for each in codebook.clusters])
    ids = largest_first(np.bincount(placed.labels, counts))
    themes = largest_first(np.bincount(theme_of[placed.labels], counts))
    order, parents = np.argsort(ids), ids[tree["parents"]]
    below = np.lexsort((-np.bincount(placed.subclusters, counts), parents))
    placed = replace(
        placed,
        labels=ids[placed.labels],
        subclusters=np.argsort(below)[placed.subclusters],
        second=np.append(ids, -1)[placed.second],
    )
    return replace(
        codebook,
        clusters=[replace(codebook.clusters[n], theme=int(themes[theme_of[n]])) for n in order],
        theme_names=[codebook.theme_names[n] for n in np.argsort(themes)],
        subcluster_names=[codebook.subcluster_names[n] for n in below],
        state=codebook.state | {NUMBERS: ids[codebook.state[NUMBERS]]},
        reach={name: values[order] for name, values in codebook.reach.items()},
        tree=tree | {"parents": parents[below], "centroids": tree["centroids"][below]},
        second=codebook.second | {"numbers": ids[codebook.second["numbers"]]},
        seen=Seen.of(seen.hashes, seen.rows, seen.fitted, placed),
    )


def _with_log(
    codebook: Codebook, corpus: Corpus, teaching: Teaching, guidance: Guidance | None
) -> Codebook:
    """With what it was taught in its log, and without the descriptions among its texts."""
    if teaching.categories:
        seen, own = codebook.seen, np.searchsorted(codebook.seen.hashes, corpus.hashes)
        seen = Seen.of(corpus.hashes, corpus.rows, seen.fitted[own], seen.placement.take(own))
        codebook = with_categories(replace(codebook, seen=seen), teaching.categories)
        codebook = with_rules(codebook, corpus)
    with warnings.catch_warnings(action="ignore", category=CeilWarning):  # They have been given.
        for answers in teaching.answers:
            codebook = with_answers(codebook, corpus, answers)
    codebook = with_pairs(codebook, corpus, teaching.pairs)
    if guidance:
        guidance.report_unmet(corpus, codebook.placement.labels[corpus.rows])
    warn_of_empty(codebook, teaching.categories)
    return codebook


def _warn(message: str) -> None:
    warnings.warn(message, CeilWarning, stacklevel=3)
