"""Finds the new messages that come in many copies, each of which is one text in the graph."""

import numpy as np

from ceil.base.neighbours import row_blocks
from ceil.cluster.graph.novelty import LEAST_P

#: A flood has this many copies, and this share of the new rows.
LEAST_COPIES, _LEAST_SHARE = 10, 0.01
#: A text's closeness is its mean cosine to this many nearest others.
_NEAREST = 3
#: Enough texts for a median; and the most-repeated ones that may start a flood.
_MOST_COMPARED = 1000


def new_floods(
    vectors: np.ndarray, rows: np.ndarray, new_rows: np.ndarray, subjects: np.ndarray
) -> np.ndarray:
    """Each text's flood, from 0, or −1. The texts have unit `vectors` and so many `rows`.

    A flood is a new text and its variants, with more copies than chance leaves out of the old
    rows. As in a fit, one that is in the thick of an old subject, or of these new `subjects`,
    stays there.
    """
    floods, new = np.full(len(rows), -1), new_rows == rows
    repeated = np.flatnonzero(new & (rows > 1))
    known = np.flatnonzero(~new | ((subjects >= 0) & (rows == 1)))
    if not len(repeated) or (~new).sum() < 2:
        return floods
    usual = np.median(_closeness(vectors, np.flatnonzero(~new)[:_MOST_COMPARED], known))
    # Each text with copies could have had them all among the new rows, so each is paid for.
    by_chance = np.log(LEAST_P / (rows > 1).sum()) / np.log(new_rows.sum() / rows.sum())
    least = max(LEAST_COPIES, _LEAST_SHARE * new_rows.sum(), by_chance)

    repeated = repeated[np.argsort(-rows[repeated], kind="stable")][:_MOST_COMPARED]
    for text, closeness in zip(repeated, _closeness(vectors, repeated, known), strict=True):
        if floods[text] < 0 and closeness < usual:
            # A variant is at most half as far away as the nearest texts that are no part of it.
            variants = new & (floods < 0) & (vectors @ vectors[text] >= (1 + closeness) / 2)
            if rows[variants & (rows > 1)].sum() >= least:
                floods[variants] = floods.max() + 1
    return floods


def _closeness(vectors: np.ndarray, texts: np.ndarray, others: np.ndarray) -> np.ndarray:
    nearest, among = min(_NEAREST, len(others) - 1), vectors[others]
    closeness = np.empty(len(texts), np.float32)
    for block in row_blocks(len(texts), len(others)):
        cosines = np.where(texts[block, None] == others, -1, vectors[texts[block]] @ among.T)
        closeness[block] = np.partition(cosines, -nearest)[:, -nearest:].mean(axis=1)
    return closeness
