"""The log of all that was said to a codebook, and what stands of it.

It names clusters by their ids and texts by their hashes, so it outlasts renames and merges, and
holds no text. A person outranks a teacher, and later outranks earlier.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeVar

import numpy as np

Speaker = Literal["person", "teacher"]
#: A column of the input, a file of answers or a program, the assignments' sheet, the review, or a
#: language model.
Source = Literal["column", "answers", "recoded", "review", "teacher"]
Aspect = Literal["name", "theme", "definition", "words", "note", "listed", "claimed"]


@dataclass(frozen=True)
class Labels:
    """Texts, each with its cluster; or with −1, which takes an earlier word back."""

    source: Source
    texts: np.ndarray
    clusters: np.ndarray
    #: Where this is true, the text is not in that cluster.
    strays: np.ndarray
    #: The review's decisions behind these, by their ids, each with the cluster it named or −1.
    decisions: dict[str, int] = field(default_factory=dict)
    by: Speaker = "person"
    #: The ids of decisions that were made before these, and were not learnt yet.
    outranks: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Links:
    """Pairs of texts (pairs × 2), and whether each must share a cluster, or cannot."""

    pairs: np.ndarray
    must: np.ndarray
    by: Speaker = "person"


@dataclass(frozen=True)
class Edit:
    """A change to a cluster. It was `listed` as a category, or `claimed` by a new label."""

    cluster: int
    aspect: Aspect
    was: str
    now: str
    by: Speaker = "person"


Entry = Labels | Links | Edit
_Kind = TypeVar("_Kind", Labels, Links, Edit)


@dataclass(frozen=True)
class Standing:
    """The last word on each text."""

    #: Its cluster's id, or −1.
    labels: np.ndarray
    #: Pairs of a text and a cluster that it is not in (pairs × 2).
    barred: np.ndarray
    #: Where that was said or taken back; "" where nothing ever was.
    sources: np.ndarray


def entries(said: Sequence[Entry], kind: type[_Kind]) -> list[_Kind]:
    """Those of one kind, each outranking the ones before it."""
    own = (entry for entry in said if isinstance(entry, kind))
    return sorted(own, key=lambda entry: entry.by == "person")


def standing_labels(said: Sequence[Entry], hashes: np.ndarray) -> Standing:
    """For the texts with these sorted hashes."""
    labels, barred = np.full(len(hashes), -1), np.empty((0, 2), np.int64)
    sources = np.full(len(hashes), "", object)
    for entry in entries(said, Labels):
        places, known = find_hashes(hashes, entry.texts)
        places, clusters, strays = places[known], entry.clusters[known], entry.strays[known]
        labels[places], sources[places] = np.where(strays, -1, clusters), entry.source
        put_back = np.isin(barred[:, 0], places[clusters < 0]) | (
            labels[barred[:, 0]] == barred[:, 1]
        )
        barred = np.vstack([barred[~put_back], np.column_stack([places, clusters])[strays]])
    return Standing(labels, barred, sources)


def standing_links(said: Sequence[Entry], hashes: np.ndarray) -> list[tuple[int, int, bool]]:
    """Pairs of indices into the sorted `hashes`, and whether each is a must-link.

    A pair that one entry gives both ways stands both ways, and is a contradiction.
    """
    links: list[tuple[int, int, bool]] = []
    for entry in entries(said, Links):
        places, known = find_hashes(hashes, entry.pairs)
        cells = zip(places.tolist(), entry.must.tolist(), known.tolist(), strict=True)
        own = [(one, other, must) for (one, other), must, is_known in cells if all(is_known)]
        overruled = {frozenset(link[:2]) for link in own}
        links = [link for link in links if frozenset(link[:2]) not in overruled] + own
    return list(dict.fromkeys(links))


def find_hashes(hashes: np.ndarray, wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each `wanted` one's index among the sorted `hashes`, and whether it is there at all."""
    places = np.searchsorted(hashes, wanted).clip(max=len(hashes) - 1)
    return places, hashes[places] == wanted
