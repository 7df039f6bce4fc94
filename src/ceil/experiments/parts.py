"""Dividing texts into groups, and each group into a sample to fit on and shards to assign."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np
import pyarrow as pa

from ceil.settings import ScaleSettings
from ceil.text.corpus import Corpus


def sample_size(n_texts: int, n_clusters: int | None, scale: ScaleSettings) -> int:
    return min(n_texts, max(scale.sample, n_clusters or 0))


def rows_by_group(names: Iterable[str | None]) -> dict[str, np.ndarray]:
    """Each group's rows, in the order of the names. Rows with no name are the group ""."""
    rows = defaultdict(list)
    for row, name in enumerate(names):
        rows[name or ""].append(row)
    return {name: np.array(rows[name]) for name in sorted(rows)}


def part_of(parts: pa.Table, group: int, shard: int) -> pa.Table:
    """One job's rows of a divided table."""
    return parts.filter((parts["group"].to_numpy() == group) & (parts["shard"].to_numpy() == shard))


def divide(
    table: pa.Table, n_clusters: int | None, scale: ScaleSettings
) -> tuple[pa.Table, dict[str, int]]:
    """A dataset's `id` and `text` with `group` and `shard` numbers, and each group's last shard.

    Shard 0 is the sample.
    """
    names = table["group"].to_pylist() if "group" in table.column_names else [""] * len(table)
    groups, shards = np.empty((2, len(table)), np.int32)
    last = {}
    for number, (name, rows) in enumerate(rows_by_group(names).items()):
        corpus = Corpus.of(table["text"].take(rows).to_pylist())
        beyond = corpus.rows - sample_size(len(corpus.texts), n_clusters, scale)
        groups[rows], shards[rows] = number, np.maximum(beyond // scale.shard + 1, 0)
        last[name] = int(shards[rows].max())
    columns = {"id": table["id"], "text": table["text"], "group": groups, "shard": shards}
    return pa.table(columns), last
