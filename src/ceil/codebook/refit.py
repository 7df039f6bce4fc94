"""Brings all of a codebook in line with new clusters for its sample."""

from dataclasses import replace

import numpy as np

from ceil.base.neighbours import unit
from ceil.cluster.graph import learn_state
from ceil.cluster.graph.partition import membership
from ceil.cluster.second import learn_second
from ceil.cluster.step import NUMBERS
from ceil.codebook.assign import nearest_subclusters, predict
from ceil.codebook.space import Space
from ceil.codebook.state import Codebook, Placement
from ceil.naming import keywords_and_typical
from ceil.text.duplicates import near_duplicates


def refitted(codebook: Codebook, space: Space, labels: np.ndarray, support: np.ndarray) -> Codebook:
    """No name and no number changes. A text that stays keeps its subcluster."""
    before = codebook.seen.placement.take(space.sample)
    moved = codebook.numbers[before.labels] != labels
    ids = np.where(moved, labels, before.labels)  # The parts of a merge stay apart underneath.
    codebook = _with_subclusters_following(codebook, space, before, labels)
    codebook, confidence, second = _with_classifiers(codebook, space, ids, support)
    codebook = _described(codebook, space, labels, np.union1d(labels[moved], before.labels[moved]))

    is_nested = codebook.numbers[codebook.tree["parents"][before.subclusters]] == labels
    nearest = nearest_subclusters(codebook, labels, space.frozen)
    subclusters = np.where(is_nested, before.subclusters, nearest)
    strays = before.outlier & ~before.non_answer
    now = Placement(ids, subclusters, second, confidence, strays, np.zeros(len(ids), bool))
    placement = _spread(codebook, space, now.flagged(codebook.outlier_confidence), moved)
    return replace(codebook, seen=codebook.seen.placed(placement))


def _with_classifiers(
    codebook: Codebook, space: Space, ids: np.ndarray, support: np.ndarray
) -> tuple[Codebook, np.ndarray, np.ndarray]:
    """Able to place new texts as the sample is; and the sample's confidence and second clusters.

    GRAPH's classifier serves, whatever method found the clusters.
    """
    present, dense = np.unique_inverse(ids)
    state, confidence = learn_state(space.texts, space.vectors, dense, support)
    second, others = learn_second(space.texts, space.frozen, dense)
    centroids = codebook.reach["centroids"].copy()
    centroids[present] = unit(membership(dense).T @ space.frozen)
    learnt = replace(
        codebook,
        assigner="graph",
        state=state | {NUMBERS: present},
        second=second | {"numbers": present},
        reach=codebook.reach | {"centroids": centroids},
    )
    return learnt, confidence, np.append(present, -1)[others]


def _with_subclusters_following(
    codebook: Codebook, space: Space, before: Placement, labels: np.ndarray
) -> Codebook:
    """A subcluster goes where most of its texts went. A cluster that is left none gets one."""
    parents = codebook.tree["parents"].copy()
    counts = (membership(before.subclusters, len(parents)).T @ membership(labels)).toarray()
    leaving = (2 * counts.max(axis=1) > counts.sum(axis=1)) & (
        counts.argmax(axis=1) != codebook.numbers[parents]
    )
    parents[leaving] = counts.argmax(axis=1)[leaving]
    codebook = replace(codebook, tree=codebook.tree | {"parents": parents})
    return codebook.with_subclusters(np.setdiff1d(codebook.numbers[:-1], codebook.numbers[parents]))


def _described(
    codebook: Codebook, space: Space, labels: np.ndarray, changed: np.ndarray
) -> Codebook:
    """With new keywords and typical texts for the `changed` clusters."""
    if not len(changed):
        return codebook
    held = codebook.placement.labels[space.sample]
    ruled = (codebook.seen.ruled[space.sample] >= 0) & (held >= 0)
    present, dense = np.unique_inverse(np.where(ruled, held, labels))
    rows, changes = space.corpus.first_rows[space.sample], {}
    for number, own in zip(
        present, keywords_and_typical(space.texts, space.frozen, dense), strict=True
    ):
        if number in codebook.numbers[changed]:
            changes[int(number)] = {"keywords": own[0], "typical": rows[own[1]].tolist()}
    return codebook.with_changes(changes)


def _spread(codebook: Codebook, space: Space, now: Placement, moved: np.ndarray) -> Placement:
    """Every seen text's placement, from that of the sample, in which some have `moved`.

    A near-duplicate goes with its original. Texts beyond the sample are placed again where their
    cluster has lost some.
    """
    seen, corpus, everyone = codebook.seen, space.corpus, np.arange(len(space.corpus.texts))
    placement = seen.placement.take(everyone).put(space.sample, now)
    losers = codebook.numbers[seen.placement.labels[space.sample[moved]]]
    in_sample = np.isin(everyone, space.sample)
    is_open = np.isin(codebook.numbers[seen.placement.labels], losers)
    others = np.flatnonzero(is_open & ~in_sample & ~seen.placement.non_answer)
    if not len(others):
        return placement
    leaders = family_leaders(codebook, corpus.texts, codebook.standing.labels >= 0, in_sample)
    beyond = np.setdiff1d(leaders[others], space.sample)
    placement.put(beyond, predict(codebook, corpus, beyond, space.settings))
    return placement.put(others, placement.take(leaders[others]))


def family_leaders(codebook: Codebook, texts: list[str], *preferred: np.ndarray) -> np.ndarray:
    """For each text, the one that speaks for its near-duplicates. The last mask counts most."""
    if not codebook.cleaner:
        return np.arange(len(texts))
    families = np.unique_inverse(near_duplicates(texts)).inverse_indices
    order = np.lexsort([~mask for mask in preferred])
    return order[np.unique(families[order], return_index=True)[1]][families]
