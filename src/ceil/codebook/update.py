"""Carries a codebook over to more texts. Old numbers and names stay; new subjects get new ones."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy import sparse

from ceil.base.errors import CeilError
from ceil.base.neighbours import cluster_sums, unit
from ceil.base.runtime import Arrays, fixed_threads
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
from ceil.codebook.fit import for_the_map
from ceil.codebook.state import BLANK, Codebook, Levels, cleaned, flagged
from ceil.naming import Description, describe_clusters
from ceil.naming.names import Encode
from ceil.text.cleaning import Cleaner
from ceil.text.corpus import Corpus
from ceil.text.duplicates import near_duplicates

_ROUNDS = 3
#: Above this K, EM's table of memberships would near n × n.
_MOST_REFINED = 1000


def update_codebook(
    codebook: Codebook,
    given: Corpus,
    settings: Settings,
    cache: Path | None,
    revised: Sequence[int] = (),
) -> Codebook:
    """`given` holds the rows that the codebook was fitted on, and then any new ones.

    The old rows in `revised`, from 0, may have another text now, which counts as a new one.
    """
    codebook.require_levels()
    corpus, old = cleaned(given, codebook.cleaner), codebook.seen
    changed = _changed_rows(old, corpus, revised)
    if not corpus.texts:
        raise CeilError(
            "No row has a text after these revisions. Check the new file's text column."
        )
    clusters = [_without_rows(each, changed) for each in codebook.clusters]
    codebook = replace(codebook, clusters=clusters)

    known = np.isin(corpus.hashes, old["hashes"])
    leaders = _leaders(codebook, corpus, known)
    new_rows = np.append(corpus.rows[changed], corpus.rows[len(old["rows"]) :])
    rows = np.bincount(leaders, corpus.counts, len(known))
    new_rows = np.bincount(leaders[new_rows[new_rows >= 0]], minlength=len(known))
    sample = _choose_texts(codebook, corpus, known, rows, settings)
    rows, new_rows = rows[sample], new_rows[sample]
    vectors, frozen = codebook.vectors(corpus, sample, settings, cache)
    seen = codebook.assign_texts(corpus, sample, settings, (vectors, frozen))
    plain_texts, plain = _cleaned_alike(codebook, given, corpus, sample, frozen, settings)

    blind, search_p, space = seen["labels"], np.zeros(len(sample)), plain
    if len(sample) > 1:
        with fixed_threads(settings.compute.threads):
            counts = learn_words(plain_texts)[1]
            network, words = build_network(plain, counts, 0, settings.graph), counts.sign()
            subjects, search_p = new_subjects(network, words, seen["labels"], new_rows / rows)
            floods = new_floods(frozen, rows, new_rows, subjects)
            subjects = _by_size(np.where(floods >= 0, subjects.max() + 1 + floods, subjects), rows)
            search_p[floods >= 0] = LEAST_P
            if subjects.max() >= 0:
                texts, first_rows = corpus.texts_at(sample), corpus.first_rows[sample]
                encode = codebook.encoder.for_names(corpus, settings, cache)
                codebook, seen = _with_subjects(
                    codebook, seen, subjects, texts, vectors, frozen, first_rows, encode
                )
            blind = _blind_labels(network, words, seen["labels"], rows > 1, subjects >= 0)
            space = network.smoothed

    # Old texts keep their clusters, beyond the sample too, and whatever near-duplicates came.
    stand_ins = np.where(known, np.arange(len(known)), leaders)
    codebook = replace(codebook, seen=_with_old_texts(seen, corpus.hashes[sample], old))
    codebook = codebook.with_every_text(corpus, stand_ins, sample, settings)
    return replace(
        codebook,
        seen=codebook.seen | _for_tests(codebook.seen, old, sample, blind, search_p),
        sample=for_the_map(codebook, given, corpus, stand_ins, space, settings),
        new=list(range(len(clusters), len(codebook.clusters))),
    )


def _with_old_texts(seen: Arrays, hashes: np.ndarray, old: Arrays) -> Arrays:
    """The assignments of the texts with these hashes, and of all other old ones, by hash."""
    rest = ~np.isin(old["hashes"], hashes)
    seen, order = seen | {"hashes": hashes}, np.argsort(np.append(hashes, old["hashes"][rest]))
    return {name: np.append(seen[name], old[name][rest])[order] for name in [*BLANK, "hashes"]}


def _for_tests(
    seen: Arrays, old: Arrays, sample: np.ndarray, blind: np.ndarray, search_p: np.ndarray
) -> Arrays:
    """What trends and breakdowns need of every text. An earlier update's search still counts."""
    labels, p_values = seen["labels"].copy(), np.zeros(len(seen["labels"]))
    labels[sample], p_values[sample] = blind, search_p
    if "search_p" in old:
        _, now, before = np.intersect1d(seen["hashes"], old["hashes"], return_indices=True)
        p_values[now] = np.maximum(p_values[now], old["search_p"][before])
    return {"blind_labels": labels, "search_p": p_values}


def _leaders(codebook: Codebook, corpus: Corpus, known: np.ndarray) -> np.ndarray:
    """For each text, the one that speaks for its near-duplicates: an old one, if there is one."""
    if not codebook.cleaner:
        return np.arange(len(known))
    families = np.unique_inverse(near_duplicates(corpus.texts)).inverse_indices
    order = np.lexsort((~codebook.was_fitted(corpus), ~known))
    return order[np.unique(families[order], return_index=True)[1]][families]


def _choose_texts(
    codebook: Codebook, corpus: Corpus, known: np.ndarray, rows: np.ndarray, settings: Settings
) -> np.ndarray:
    """A sample of the answers that stand for `rows`, old and new alike, with every flood in it."""
    old = codebook.seen
    empty = np.isin(corpus.hashes, old["hashes"][old["non_answer"]])
    empty[~known] = codebook.non_answers(corpus.texts_at(np.flatnonzero(~known)))
    usable = np.flatnonzero((rows > 0) & ~empty)
    if len(usable) < 2:
        usable = np.flatnonzero(rows > 0)
    # The texts' order is random.
    order = np.argsort(rows[usable] < LEAST_COPIES, kind="stable")
    return np.sort(usable[order[: settings.scale.sample]])


def _cleaned_alike(
    codebook: Codebook,
    given: Corpus,
    corpus: Corpus,
    sample: np.ndarray,
    frozen: np.ndarray,
    settings: Settings,
) -> tuple[list[str], np.ndarray]:
    """The sample's texts and frozen vectors, as cleaned by rules that were learned from all rows.

    The codebook's rules know the old rows' wrappers alone, so a new footer would seem a subject.
    """
    texts = corpus.texts_at(sample)
    if not codebook.cleaner or given.vectors is not None:
        return texts, frozen
    plain = Cleaner.learn(given.texts).clean(given.texts_at(given.rows[corpus.first_rows[sample]]))
    if differing := [index for index, text in enumerate(texts) if text != plain[index]]:
        own, frozen = Corpus.of([plain[index] for index in differing]), frozen.copy()
        embedded = codebook.encoder.embed(own, np.arange(len(own.texts)), settings)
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


def _changed_rows(old: Arrays, corpus: Corpus, revised: Sequence[int]) -> np.ndarray:
    """The old rows whose text is not the fitted one. Only `revised` ones may be."""
    n_old = len(old["rows"])
    if beyond := [row for row in revised if not 0 <= row < n_old]:
        raise CeilError(f"Row {beyond[0]} cannot be revised: the old rows are 0 to {n_old - 1}.")
    if len(corpus.rows) >= n_old:
        before = np.append(old["hashes"], np.uint64(0))[old["rows"]]
        now = np.append(corpus.hashes, np.uint64(0))[corpus.rows[:n_old]]
        if np.isin(changed := np.flatnonzero(before != now), revised).all():
            return changed
    raise CeilError(
        f"The first {n_old:,} texts are not those that the model was fitted on. "
        "Give these again, in their order, and then the new ones."
    )


def _without_rows(cluster: Description, rows: np.ndarray) -> Description:
    return replace(cluster, typical=np.setdiff1d(cluster.typical, rows, True).tolist())


def _with_subjects(
    codebook: Codebook,
    seen: Arrays,
    subjects: np.ndarray,
    texts: list[str],
    vectors: np.ndarray,
    frozen: np.ndarray,
    first_rows: np.ndarray,
    encode: Encode | None,
) -> tuple[Codebook, Arrays]:
    """Each new subject becomes a cluster, with a theme and a subcluster of its own."""
    levels, moved, n_before = codebook.require_levels(), subjects >= 0, len(codebook.clusters)
    added = n_before + np.arange(subjects.max() + 1)
    labels = np.where(moved, n_before + subjects, seen["labels"])
    present, dense = np.unique_inverse(labels)

    old_names = {
        i: codebook.clusters[n].name for i, n in enumerate(present[: -len(added)].tolist())
    }
    described = describe_clusters(texts, frozen, dense, old_names, encode)[-len(added) :]
    clusters = [replace(each, typical=first_rows[each.typical].tolist()) for each in described]
    names = [each.name for each in clusters]

    def centroids(space: np.ndarray) -> np.ndarray:
        return unit(cluster_sums(space[moved], subjects[moved], len(added)))

    tree, reach = levels.arrays, codebook.reach
    reach = {
        "centroids": np.vstack([reach["centroids"], centroids(frozen)]),
        "floors": np.append(reach["floors"], np.full(len(added), reach["floors"].min())),
    }
    # GRAPH's classifier learns the new clusters beside the old, whatever method found those.
    # A cluster with no text here, as an empty category is, stands for itself by name and centroid.
    absent = np.setdiff1d(codebook.live, present)
    numbers, classes = np.unique_inverse(np.append(labels, absent))
    state, confidence = learn_state(
        texts + [codebook.clusters[number].name for number in absent],
        np.vstack([vectors, reach["centroids"][absent]]),
        classes,
        np.append(np.where(moved, 1, seen["confidence"]), np.ones(len(absent))),
    )
    second = learn_second(texts, frozen, dense)[0] | {"numbers": present}
    changed = flagged(confidence[: len(texts)], out_of_reach(reach, frozen)) | {
        "labels": labels,
        "subclusters": len(tree["parents"]) + subjects,
        "second": np.full(len(labels), -1),
    }
    tree = tree | {
        "parents": np.append(tree["parents"], added),
        "centroids": np.vstack([tree["centroids"], centroids(unit(frozen - tree["centre"]))]),
    }
    return replace(
        codebook,
        assigner="graph",
        clusters=codebook.clusters + clusters,
        state=state | {NUMBERS: numbers},
        reach=reach,
        second=second,
        levels=Levels(
            np.append(levels.themes, len(levels.theme_names) + added - n_before),
            levels.theme_names + names,
            levels.subcluster_names + names,
            tree,
        ),
    ), {name: np.where(moved, changed[name], seen[name]).astype(seen[name].dtype) for name in BLANK}
