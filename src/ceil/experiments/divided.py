"""The jobs of a grouped or streamed dataset: fit a group, assign a shard, and gather them."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from ceil.cluster.step import largest_first
from ceil.encoding.spec import EncodingSpec
from ceil.errors import CeilError
from ceil.fitting import fit_model
from ceil.guidance import Hints, reconcile
from ceil.methods import METHODS
from ceil.model import Fitted
from ceil.settings import Settings
from ceil.text.corpus import UserTexts


def check_can_assign(method: str, last_shards: Mapping[str, int]) -> None:
    if METHODS[method].baseline and any(last_shards.values()):
        raise CeilError(
            f"{method} cannot assign texts beyond those that it is fitted on. "
            "Leave it out of `methods`, or raise scale.sample."
        )


def fit_group(
    sample: pa.Table,
    method: str,
    settings: Mapping[str, Any],
    iterations: int,
    seed: int,
    cache: Path,
) -> Fitted:
    """The whole loop on one group's sample, with `Plan.loop_settings`."""
    given = UserTexts.of(sample["text"])
    fitted, _ = fit_model(
        given,
        reconcile(Hints(), given),
        method,
        EncodingSpec(**settings["spec"]),
        Settings.trusting(settings["sections"]),
        settings["k"],
        iterations,
        seed,
        cache,
        or_fewer=True,
    )
    return fitted


def assign_part(fitted: Fitted, part: pa.Table, settings: Mapping[str, Any]) -> pa.Table:
    """`id`, `cluster`, `cluster_name` and `confidence`, numbered within the group."""
    given = UserTexts.of(part["text"])
    found = fitted.assign(given.corpus.texts, Settings.trusting(settings["sections"]))
    labels, confidence = (values[given.corpus.rows] for values in found[:2])
    names = pa.array(fitted.names).take(labels)
    return pa.table(
        {"id": part["id"], "cluster": labels, "cluster_name": names, "confidence": confidence}
    )


def gather(ids: pa.ChunkedArray, groups: Mapping[str, Sequence[pa.Table]]) -> pa.Table:
    """Every group's shards as one table in the order of `ids`, with the largest cluster first."""
    tables, n_clusters = [], 0
    for name, shards in groups.items():
        table = pa.concat_tables(shards)
        labels = table["cluster"].to_numpy()
        # As in the estimator, which numbers a group's clusters before the command joins them.
        labels = largest_first(np.bincount(labels))[labels] + n_clusters
        table = table.set_column(1, "cluster", pa.array(labels))
        tables.append(table.append_column("group", pa.repeat(name, len(table))))
        n_clusters = int(labels.max()) + 1
    table = pa.concat_tables(tables)
    labels, found = table["cluster"].to_numpy(), table["id"].to_numpy()
    table = table.set_column(1, "cluster", pa.array(largest_first(np.bincount(labels))[labels]))
    order = np.argsort(found)
    return table.take(order[np.searchsorted(found, ids.to_numpy(), sorter=order)])
