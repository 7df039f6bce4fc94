"""Carries a codebook over to more texts. Old numbers and names stay; new subjects get new ones."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ceil.cluster.graph import learn_state
from ceil.cluster.graph.network import build_network, learn_words
from ceil.cluster.graph.novelty import new_subjects
from ceil.cluster.outliers import out_of_reach
from ceil.cluster.second import learn_second
from ceil.cluster.step import NUMBERS, largest_first
from ceil.errors import CeilError
from ceil.fitting import for_the_map
from ceil.model import BLANK, Codebook, Levels, cleaned, flagged
from ceil.naming import Description, describe_clusters
from ceil.naming.names import Encode
from ceil.neighbours import cluster_sums, unit
from ceil.runtime import Arrays, fixed_threads
from ceil.settings import Settings
from ceil.text.corpus import Corpus
from ceil.text.duplicates import near_duplicates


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
    n_clusters = len(codebook.clusters)
    changed = _changed_rows(old, corpus, revised)
    codebook = replace(
        codebook, clusters=[_without_rows(each, changed) for each in codebook.clusters]
    )

    # The old texts stand in for themselves, so that a new near-duplicate moves none of them.
    own, new = np.arange(len(corpus.texts)), ~np.isin(corpus.hashes, old["hashes"])
    stand_ins = np.where(new, near_duplicates(corpus.texts), own) if codebook.cleaner else own
    fitted = np.isin(corpus.hashes, old["hashes"][old["fitted"]])
    usable = (stand_ins == own) & (fitted | new) & ~codebook.non_answers(corpus.texts)
    sample = np.flatnonzero(usable)[: settings.scale.sample]
    vectors, frozen = codebook.vectors(corpus, sample, settings, cache)
    seen = codebook.assign_texts(corpus, sample, settings, (vectors, frozen))

    texts = corpus.texts_at(sample)
    with fixed_threads(settings.compute.threads):
        counts = learn_words(texts)[1]
        network = build_network(unit(vectors), counts, 0, settings.graph)
        subjects = new_subjects(network, counts.sign(), seen["labels"], new[sample])
        if subjects.max() >= 0:
            rows = np.bincount(stand_ins, corpus.counts)[sample]
            numbers = largest_first(np.bincount(subjects + 1, rows)[1:])
            subjects = np.append(numbers, -1)[subjects]
            first_rows = corpus.first_rows[sample]
            encode = codebook.encoder.for_names(corpus, settings, cache)
            codebook, seen = _with_subjects(
                codebook, seen, subjects, texts, vectors, frozen, first_rows, encode
            )

    # Old texts beyond the sample keep their clusters too.
    rest = ~np.isin(old["hashes"], corpus.hashes[sample])
    hashes = np.concatenate([corpus.hashes[sample], old["hashes"][rest]])
    order = np.argsort(hashes)
    seen = {name: np.concatenate([seen[name], old[name][rest]])[order] for name in BLANK}
    codebook = replace(codebook, seen=seen | {"hashes": hashes[order]})
    codebook = codebook.with_every_text(corpus, stand_ins, sample, settings)
    shown = for_the_map(codebook, given, corpus, stand_ins, network.smoothed, settings)
    return replace(codebook, sample=shown, new=list(range(n_clusters, len(codebook.clusters))))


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
    state, confidence = learn_state(texts, vectors, dense, np.where(moved, 1, seen["confidence"]))
    second = learn_second(texts, frozen, dense)[0] | {"numbers": present}
    changed = flagged(confidence, out_of_reach(reach, frozen)) | {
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
        state=state | {NUMBERS: present},
        reach=reach,
        second=second,
        levels=Levels(
            np.append(levels.themes, len(levels.theme_names) + added - n_before),
            levels.theme_names + names,
            levels.subcluster_names + names,
            tree,
        ),
    ), {name: np.where(moved, changed[name], seen[name]).astype(seen[name].dtype) for name in BLANK}
