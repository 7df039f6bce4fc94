"""Seeded splits of a dataset: the part that is labelled, and the part that is held out.

Both split the distinct texts, so that no text is on two sides.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ceil.base.errors import CeilError
from ceil.base.runtime import derive_seed
from ceil.text.corpus import Corpus


def labelled_part(
    texts: pa.Table, truth: pa.Table, seed: int, *, known: float, labelled: float
) -> pa.Table:
    """`id` and `label` for each row of `texts`. The label is null unless it is revealed.

    `known` is the share of the classes that is revealed, two at least. `labelled` is the share
    of each of these classes' texts, one at least.
    """
    corpus = Corpus.of(texts["text"].to_pylist())
    labels = labels_of(texts, truth)[corpus.first_rows]
    names = sorted(set(labels) - {None})
    if len(names) < 2:
        raise CeilError(
            f"The dataset has {len(names)} true class(es), but experiments with known labels need "
            "two or more. Check its `label` key."
        )
    random = np.random.default_rng(derive_seed(seed, 0, "labels"))
    revealed = np.full(len(labels), None)
    for index in random.permutation(len(names))[: max(2, round(known * len(names)))]:
        members = random.permutation(np.flatnonzero(labels == names[index]))
        revealed[members[: max(1, round(labelled * len(members)))]] = names[index]
    return pa.table({"id": texts["id"], "label": pa.array(revealed[corpus.rows], pa.string())})


def hold_out(texts: pa.Table, seed: int, *, share: float) -> tuple[pa.Table, pa.Table]:
    """The rows to train on, and those of the `share` of the texts to test on, one at least."""
    corpus = Corpus.of(texts["text"].to_pylist())
    random = np.random.default_rng(derive_seed(seed, 0, "hold out"))
    held = random.permutation(len(corpus.texts)) < max(1, round(share * len(corpus.texts)))
    return texts.filter(~held[corpus.rows]), texts.filter(held[corpus.rows])


def labels_of(rows: pa.Table, labels: pa.Table) -> np.ndarray:
    """The `label` that `labels` has for each `id` of `rows`; None where it has none."""
    found = labels["label"].take(pc.index_in(rows["id"], labels["id"]))
    return np.array(found.to_pylist(), dtype=object)
