"""Carries a codebook over to more texts. Old numbers and names stay; new subjects get new ones."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy import sparse

from ceil.base.errors import CeilError
from ceil.base.neighbours import cluster_sums, unit
from ceil.base.runtime import fixed_threads
from ceil.base.settings import Settings
from ceil.cluster.graph import learn_state
from ceil.cluster.graph.classifier import refine
from ceil.cluster.graph.floods import LEAST_COPIES, new_floods
from ceil.cluster.graph.network import Network, build_network
from ceil.cluster.graph.novelty import LEAST_P, new_subjects
from ceil.cluster.outliers import out_of_reach
from ceil.cluster.second import learn_second
from ceil.cluster.step import NUMBERS, largest_first
from ceil.cluster.views import learn_words
from ceil.codebook.assign import (
    are_non_answers,
    classify_texts,
    place_texts,
    was_fitted,
    with_non_answers,
    with_rules,
)
from ceil.codebook.model import Model, map_sample
from ceil.codebook.refit import family_leaders
from ceil.codebook.said import find_hashes
from ceil.codebook.space import Space
from ceil.codebook.state import Codebook, Placement, Seen, Wave
from ceil.naming import describe_clusters
from ceil.text.cleaning import Cleaner, cleaned
from ceil.text.corpus import Corpus

_ROUNDS = 3
#: Above this K, EM's table of memberships would near n × n.
_MOST_REFINED = 1000


def update_model(
    model: Model,
    given: Corpus,
    settings: Settings,
    cache: Path | None,
    revised: Sequence[int] = (),
    sources: tuple[str | None, str | None] = (None, None),
) -> Model:
    """`given` holds the rows that the model was fitted on, and then any new ones.

    The old rows in `revised`, from 0, may have another text now, which counts as a new one.
    `sources` name the waves: the first, if it has no name yet, and the new one.
    """
    corpus = cleaned(given, model.codebook.cleaner)
    changed = _changed_rows(model.codebook.seen, corpus, revised)
    old = _without_rows(with_non_answers(model.codebook, corpus), changed)
    known = np.isin(corpus.hashes, old.seen.hashes)
    leaders = family_leaders(old, corpus.texts, was_fitted(old, corpus), known)
    new_rows = np.append(corpus.rows[changed], corpus.rows[len(old.seen.rows) :])
    rows = np.bincount(leaders, corpus.counts, len(known))
    new_rows = np.bincount(leaders[new_rows[new_rows >= 0]], minlength=len(known))

    space = Space(old, corpus, _choose_texts(old, corpus, known, rows, settings), settings, cache)
    with fixed_threads(settings.compute.threads):
        codebook, vectors = _searched(space, given, rows[space.sample], new_rows[space.sample])
    # Old texts keep their clusters, beyond the sample too, and whatever near-duplicates came.
    stand_ins = np.where(known, np.arange(len(known)), leaders)
    codebook = replace(codebook, seen=_every_text(codebook, space, stand_ins))
    new = list(range(len(old.clusters), len(codebook.clusters)))
    audit = [own for own in model.codebook.audit if own.row not in changed]
    waves = _waves(model.codebook, len(corpus.rows), *sources)
    codebook = with_rules(replace(codebook, new=new, audit=audit, waves=waves), corpus)
    sample = map_sample(codebook, given, stand_ins, vectors, settings)
    return replace(model.holding(codebook), steps=(), sample=sample)


def _waves(old: Codebook, n_rows: int, first: str | None, name: str | None) -> list[Wave]:
    """Each has a name of its own, though every week's export may have the same."""
    if n_rows == len(old.seen.rows):
        return old.waves
    waves = old.waves or [Wave(first or "wave 1", 0)]
    name = name or f"wave {len(waves) + 1}"
    if name in {own.name for own in waves}:
        name = f"{name} ({len(waves) + 1})"
    return [*waves, Wave(name, len(old.seen.rows))]


def _searched(
    space: Space, given: Corpus, rows: np.ndarray, new_rows: np.ndarray
) -> tuple[Codebook, np.ndarray]:
    """The codebook of the sample alone, with its new subjects; and vectors for the map.

    Each text of the sample stands for so many `rows`, of which so many are new.
    """
    codebook, placed, hashes = space.codebook, _placed(space), space.corpus.hashes[space.sample]
    texts, vectors = _cleaned_alike(space, given)
    blind, search_p = placed.labels, np.zeros(len(texts))
    if len(texts) > 1:
        counts = learn_words(texts)[1]
        network = build_network(vectors, counts, 0, space.settings.graph, rough=True)
        words, labels = counts.sign(), codebook.numbers[placed.labels]
        subjects, search_p = new_subjects(network, words, labels, new_rows / rows)
        floods = new_floods(space.frozen, rows, new_rows, subjects)
        subjects = _by_size(np.where(floods >= 0, subjects.max() + 1 + floods, subjects), rows)
        search_p[floods >= 0] = LEAST_P
        if subjects.max() >= 0:
            codebook, placed = _with_subjects(space, placed, subjects)
        labels, vectors = codebook.numbers[placed.labels], network.smoothed
        blind = _blind_labels(network, words, labels, rows > 1, subjects >= 0)
    seen = Seen.of(hashes, space.sample[:0], np.ones(len(texts), bool), placed)
    return replace(codebook, seen=replace(seen, blind_labels=blind, search_p=search_p)), vectors


def _placed(space: Space) -> Placement:
    """The sample's old texts where they are, and its new ones as the classifier has them."""
    codebook, corpus = space.codebook, space.corpus
    places, known = find_hashes(codebook.seen.hashes, corpus.hashes[space.sample])
    placed, new = codebook.seen.placement.take(places), np.flatnonzero(~known)
    if not len(new):
        return placed
    vectors, frozen = (own[new] for own in space.encoded)
    texts = corpus.texts_at(space.sample[new])
    return placed.put(new, classify_texts(codebook, texts, vectors, frozen))


def _every_text(codebook: Codebook, space: Space, stand_ins: np.ndarray) -> Seen:
    """From the `codebook` of the sample. An earlier update's search still counts for the tests."""
    corpus, old, searched = space.corpus, space.codebook.seen, codebook.seen
    places, known = find_hashes(old.hashes, corpus.hashes)
    new = np.unique(stand_ins[~known[stand_ins]])
    placed = old.placement.take(places).put(new, place_texts(codebook, corpus, new, space.settings))
    placed = placed.put(space.sample, searched.placement).take(stand_ins)
    blind, search_p = placed.labels.copy(), np.zeros(len(known))
    blind[space.sample], search_p[space.sample] = searched.blind_labels, searched.search_p
    seen = Seen.of(corpus.hashes, corpus.rows, np.isin(np.arange(len(known)), space.sample), placed)
    search_p = np.maximum(search_p, old.search_p[places] * known)
    return replace(seen, blind_labels=blind, search_p=search_p)


def _choose_texts(
    codebook: Codebook, corpus: Corpus, known: np.ndarray, rows: np.ndarray, settings: Settings
) -> np.ndarray:
    """A sample of the answers that stand for `rows`, old and new alike, with every flood in it."""
    old = codebook.seen
    empty = np.isin(corpus.hashes, old.hashes[old.placement.non_answer])
    empty[~known] = are_non_answers(codebook, corpus.texts_at(np.flatnonzero(~known)))
    usable = np.flatnonzero((rows > 0) & ~empty)
    if len(usable) < 2:
        usable = np.flatnonzero(rows > 0)
    # The texts' order is random.
    order = np.argsort(rows[usable] < LEAST_COPIES, kind="stable")
    return np.sort(usable[order[: settings.scale.sample]])


def _cleaned_alike(space: Space, given: Corpus) -> tuple[list[str], np.ndarray]:
    """The sample's texts and frozen vectors, as cleaned by rules that were learned from all rows.

    The codebook's rules know the old rows' wrappers alone, so a new footer would seem a subject.
    """
    codebook, texts, frozen = space.codebook, space.texts, space.frozen
    if not codebook.cleaner or given.vectors is not None:
        return texts, frozen
    originals = given.texts_at(given.rows[space.corpus.first_rows[space.sample]])
    plain = Cleaner.learn(given.texts).clean(originals)
    if differing := [index for index, text in enumerate(texts) if text != plain[index]]:
        own, frozen = Corpus.of([plain[index] for index in differing]), frozen.copy()
        embedded = codebook.encoder.embed(own, np.arange(len(own.texts)), space.settings)
        frozen[differing] = unit(embedded.vectors)[own.rows]
    return plain, frozen


def _by_size(subjects: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The subjects, numbered from 0 by their rows."""
    dense = np.unique_inverse(np.append(subjects, -1)).inverse_indices[:-1]
    return np.append(-1, largest_first(np.bincount(dense, rows)[1:]))[dense]


def _blind_labels(
    network: Network,
    words: sparse.csr_array,
    labels: np.ndarray,
    repeated: np.ndarray,
    found: np.ndarray,
) -> np.ndarray:
    """The clusters after EM on all texts. Fitted and predicted labels differ by their rule."""
    present, dense = np.unique_inverse(labels)
    if len(present) > _MOST_REFINED:
        return labels
    return np.where(repeated | found, labels, present[refine(network, words, dense, _ROUNDS)])


def _changed_rows(old: Seen, corpus: Corpus, revised: Sequence[int]) -> np.ndarray:
    """The old rows whose text is not the fitted one. Only `revised` ones may be."""
    n_old = len(old.rows)
    if beyond := [row for row in revised if not 0 <= row < n_old]:
        raise CeilError(f"Row {beyond[0]} cannot be revised: the old rows are 0 to {n_old - 1}.")
    if not corpus.texts:
        raise CeilError(
            "No row has a text after these revisions. Check the new file's text column."
        )
    if len(corpus.rows) >= n_old:
        before = np.append(old.hashes, np.uint64(0))[old.rows]
        now = np.append(corpus.hashes, np.uint64(0))[corpus.rows[:n_old]]
        if np.isin(changed := np.flatnonzero(before != now), revised).all():
            return changed
    raise CeilError(
        f"The first {n_old:,} texts are not those that the model was fitted on. "
        "Give these again, in their order, and then the new ones."
    )


def _without_rows(codebook: Codebook, rows: np.ndarray) -> Codebook:
    """With none of these among the typical ones."""
    left = (np.setdiff1d(each.typical, rows, True).tolist() for each in codebook.clusters)
    return codebook.with_changes({number: {"typical": own} for number, own in enumerate(left)})


def _with_subjects(
    space: Space, placed: Placement, subjects: np.ndarray
) -> tuple[Codebook, Placement]:
    """Each new subject becomes a cluster, with a theme and a subcluster of its own."""
    old, moved = space.codebook, np.flatnonzero(subjects >= 0)
    ids = np.where(subjects >= 0, len(old.clusters) + subjects, placed.labels)
    codebook = _named(space, np.where(subjects >= 0, ids, old.numbers[placed.labels]))

    def with_centroids(arrays: dict[str, np.ndarray], vectors: np.ndarray) -> dict[str, np.ndarray]:
        added = unit(cluster_sums(vectors, subjects, subjects.max() + 1))
        return arrays | {"centroids": np.vstack([arrays["centroids"][: -len(added)], added])}

    reach = with_centroids(codebook.reach, space.frozen)
    tree = with_centroids(codebook.tree, unit(space.frozen - codebook.tree["centre"]))
    # GRAPH's classifier learns the new clusters beside the old, whatever method found those.
    # A cluster with no text here, as an empty category is, stands for itself by name and centroid.
    absent = np.setdiff1d(old.state[NUMBERS], ids)
    numbers, classes = np.unique_inverse(np.append(ids, absent))
    state, confidence = learn_state(
        space.texts + [old.clusters[number].name for number in absent],
        np.vstack([space.encoded[0], reach["centroids"][absent]]),
        classes,
        np.append(np.where(subjects >= 0, 1, placed.confidence), np.ones(len(absent))),
    )
    present, dense = np.unique_inverse(ids)
    second = learn_second(space.texts, space.frozen, dense)[0] | {"numbers": present}
    new = replace(
        Placement.blank(len(moved)),
        labels=ids[moved],
        subclusters=len(old.subcluster_names) + subjects[moved],
        confidence=confidence[moved],
        outlier=out_of_reach(reach, space.frozen[moved]),
    )
    state |= {NUMBERS: numbers}
    codebook = replace(
        codebook, assigner="graph", state=state, reach=reach, tree=tree, second=second
    )
    return codebook, placed.put(moved, new.flagged(old.outlier_confidence))


def _named(space: Space, labels: np.ndarray) -> Codebook:
    """With a cluster for each of the labels that is new, under a name unlike all others."""
    old, (present, dense) = space.codebook, np.unique_inverse(labels)
    known = {place: old.names[n] for place, n in enumerate(present) if n < len(old.clusters)}
    encode = old.encoder.for_names(space.corpus, space.settings, space.cache)
    added = describe_clusters(space.texts, space.frozen, dense, known, encode)[len(known) :]
    taken = {old.names[number] for number in old.live}
    names = [f"{each.name} (new)" if each.name in taken else each.name for each in added]
    rows, changes = space.corpus.first_rows[space.sample], {}
    for number, each in enumerate(added, len(old.clusters)):
        changes[number] = {"keywords": each.keywords, "typical": rows[each.typical].tolist()}
    return old.with_clusters(dict.fromkeys(names, -1)).with_changes(changes)
