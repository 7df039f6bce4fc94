"""A grouped or streamed dataset's jobs: divide it, fit a group, assign a shard, and gather them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from ceil.base.errors import CeilError
from ceil.base.settings import ScaleSettings, Settings
from ceil.cluster.methods import METHODS, Method
from ceil.codebook.assign import assign_rows
from ceil.codebook.encoder import Encoder
from ceil.codebook.fit import Recipe, fit_codebook, sample_size
from ceil.codebook.groups import number_clusters
from ceil.codebook.model import Model, rows_by_group
from ceil.codebook.state import Codebook
from ceil.encoding.spec import EncodingSpec
from ceil.text.corpus import Corpus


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
        corpus = Corpus.of(table["text"].take(rows))
        beyond = corpus.rows - sample_size(len(corpus.texts), n_clusters, scale)
        groups[rows], shards[rows] = number, np.maximum(beyond // scale.shard + 1, 0)
        last[name] = int(shards[rows].max())
    columns = {"id": table["id"], "text": table["text"], "group": groups, "shard": shards}
    return pa.table(columns), last


def part_of(parts: pa.Table, group: int, shard: int) -> pa.Table:
    """One job's rows of a divided table."""
    return parts.filter((parts["group"].to_numpy() == group) & (parts["shard"].to_numpy() == shard))


def check_can_assign(method: str, last_shards: Mapping[str, int]) -> None:
    if method in METHODS and METHODS[method].baseline and any(last_shards.values()):
        raise CeilError(
            f"{method} cannot assign texts beyond those that it is fitted on. "
            "Leave it out of `methods`, or raise scale.sample."
        )


def fit_group(
    sample: pa.Table, method: Method, run: Any, read: Mapping[str, Any], cache: Path
) -> Model:
    """The whole loop on one group's sample, for a `run`'s wildcards and `Plan.loop_settings`."""
    settings = Settings.trusting(read["sections"])
    own = settings.encoder
    encoder = Encoder(EncodingSpec(**read["spec"]), vector=own.vector, normalize=own.normalize)
    numbers = read["k"], int(run.iteration), int(run.seed)
    recipe = Recipe(run.method, method, encoder, settings, *numbers, cache, or_fewer=True)
    model = fit_codebook(Corpus.of(sample["text"]), recipe)
    return replace(model, parameters={"method": run.method})


def assign_part(codebook: Codebook, part: pa.Table, read: Mapping[str, Any]) -> pa.Table:
    """`id`, `cluster`, `cluster_name` and `confidence`, numbered within the group."""
    found = assign_rows(codebook, Corpus.of(part["text"]), Settings.trusting(read["sections"]))
    names = pa.array(codebook.names).take(found.labels)
    columns = {"cluster": found.labels, "cluster_name": names, "confidence": found.confidence}
    return pa.table({"id": part["id"], **columns})


def gather(ids: pa.ChunkedArray, groups: Mapping[str, Sequence[pa.Table]]) -> pa.Table:
    """Every group's shards as one table in the order of `ids`, with the largest cluster first."""
    tables = [pa.concat_tables(shards) for shards in groups.values()]
    labels = [own["cluster"].to_numpy() for own in tables]
    numbered = zip(groups, tables, labels, number_clusters(labels), strict=True)
    table = pa.concat_tables(
        own.set_column(1, "cluster", pa.array(numbers[clusters])).append_column(
            "group", pa.repeat(name, len(own))
        )
        for name, own, clusters, numbers in numbered
    )
    found = table["id"].to_numpy()
    order = np.argsort(found)
    return table.take(order[np.searchsorted(found, ids.to_numpy(), sorter=order)])
