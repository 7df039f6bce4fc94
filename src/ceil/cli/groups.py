"""`--group-by`: each group of rows is clustered on its own, and assigned by its own model."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.base import clone

from ceil.cli.found import Found, titled
from ceil.cluster.step import largest_first
from ceil.errors import CeilError, CeilWarning
from ceil.estimator import CEIL, encoder_for
from ceil.experiments.parts import rows_by_group
from ceil.fitting import Sample
from ceil.guidance import Hints, check_count, quote, reconcile
from ceil.runtime import track
from ceil.settings import ScaleSettings
from ceil.storage import GroupIndex
from ceil.text.corpus import UserTexts, warn_if_blank

#: The length of a group's mark beside its texts' unit vectors, which keeps it together on the map.
_MARK = 1.5
_MARK_WIDTH = 16
_LISTED = 10

Column = Sequence[str | None]


def cluster_groups(
    template: CEIL, texts: Column, hints: Hints, column: str, names: Column, folder: Path
) -> Found:
    """Fit a clone of `template` on each group, and save them all in `folder`."""
    groups = _groups(texts, names)
    if not groups:
        raise CeilError("No row has a text. Check --text.")
    own_hints = _checked_hints(hints, texts, groups, template.n_clusters)
    spec = encoder_for(template, list(filter(None, texts)))
    share, parts, small = ScaleSettings().sample / len(texts), [], []
    for number, (name, rows) in enumerate(track(list(groups.items()), "Groups")):
        model, given = clone(template), UserTexts.of([texts[row] for row in rows])
        with _about_group(name):
            found = Found.fitting(model, given, own_hints[name], spec)
        parts.append(_thinned(found, int(share * len(rows))))
        model.save(folder / str(number))
        if model.n_clusters_ < (template.n_clusters or 0):
            small.append(name)
    _warn(f"Groups with too few distinct texts for -k {template.n_clusters} get fewer", small)

    numbers = largest_first(np.concatenate([part.sizes for part in parts]))
    by_group = np.split(numbers, np.cumsum([len(part.names) for part in parts])[:-1])
    index = GroupIndex(
        column, {name: own.tolist() for name, own in zip(groups, by_group, strict=True)}
    )
    index.save(folder)
    return _joined(parts, groups, index, len(texts))


def assign_groups(
    load: Callable[[Path], CEIL], folder: Path, index: GroupIndex, texts: Column, names: Column
) -> tuple[pd.DataFrame, list[str]]:
    """`CEIL.assign` by each row's group, and every cluster's title."""
    groups = _groups(texts, names)
    labels, confidence = np.full(len(texts), -1), np.full(len(texts), np.nan, np.float32)
    outlier = np.array([bool(text) for text in texts], dtype=bool)
    n_clusters = sum(map(len, index.clusters.values()))
    plain, titles = np.full((2, n_clusters + 1), None)
    for number, (name, numbers) in enumerate(track(list(index.clusters.items()), "Groups")):
        if (rows := groups.pop(name, None)) is None:
            continue
        model = load(folder / str(number))
        with _about_group(name):
            found = model.assign([texts[row] for row in rows])
        labels[rows] = np.array(numbers)[found["cluster"]]
        confidence[rows], outlier[rows] = found["confidence"], found["outlier"]
        plain[numbers], titles[numbers] = model.names_, titled([name] * len(numbers), model.names_)
    _warn("Rows of groups that the model does not know get cluster -1", list(groups))
    columns = {"cluster": labels, "cluster_name": plain[labels], "confidence": confidence}
    return pd.DataFrame(columns | {"outlier": outlier}), titles[:-1].tolist()


def _groups(texts: Column, names: Column) -> dict[str, np.ndarray]:
    """Each group's rows that have a text."""
    present = np.array([bool(text) for text in texts], dtype=bool)
    warn_if_blank(present, "cluster -1")
    rows = np.flatnonzero(present)
    return {
        name: rows[own] for name, own in rows_by_group(names[row] for row in rows.tolist()).items()
    }


def _checked_hints(
    hints: Hints, texts: Column, groups: dict[str, np.ndarray], n_clusters: int | None
) -> dict[str, Hints]:
    """Each group's labels and pairs. A K too small for any group's classes fails before any fit."""
    own = {name: hints.among(rows.tolist(), texts) for name, rows in groups.items()}
    held = {pair.place for each in own.values() for pair in each.pairs}
    hints.report_pairs(
        "Must-links whose texts share no group are left out",
        [pair for pair in hints.pairs if pair.must and pair.place not in held],
    )
    for name, rows in groups.items():
        if n_clusters and any(own[name].labels):
            # The fit gives these warnings.
            with _about_group(name), warnings.catch_warnings(action="ignore", category=CeilWarning):
                known = reconcile(own[name], UserTexts.of([texts[row] for row in rows]))
                check_count(known, min(n_clusters, known.n_groups))
    return own


def _thinned(found: Found, size: int) -> Found:
    """With only `size` texts on the map, and the typical ones."""
    typical = [row for each in found.descriptions for row in each.typical]
    kept = np.isin(found.shown.rows, typical)
    kept[:size] = True
    return replace(found, shown=found.shown.take(np.flatnonzero(kept)))


def _joined(
    parts: list[Found], groups: dict[str, np.ndarray], index: GroupIndex, n_rows: int
) -> Found:
    labels, confidence = np.full(n_rows, -1), np.full(n_rows, np.nan, np.float32)
    clusters, shown, random = {}, [], np.random.default_rng(0)
    width = max(part.shown.vectors.shape[1] for part in parts)  # GRAPH's depends on the texts.
    for part, (name, rows) in zip(parts, groups.items(), strict=True):
        numbers = index.clusters[name]
        labels[rows], confidence[rows] = np.array(numbers)[part.labels], part.confidence
        for number, each in zip(numbers, part.descriptions, strict=True):
            clusters[number] = name, replace(each, typical=rows[each.typical].tolist())
        vectors = np.zeros((len(part.shown.rows), width + _MARK_WIDTH), np.float32)
        vectors[:, : part.shown.vectors.shape[1]] = part.shown.vectors
        vectors[:, width:] = random.normal(0, _MARK / _MARK_WIDTH**0.5, _MARK_WIDTH)
        shown.append(replace(part.shown, rows=rows[part.shown.rows], vectors=vectors))
    owners, descriptions = zip(*(clusters[number] for number in sorted(clusters)), strict=True)
    return Found(
        labels,
        confidence,
        list(descriptions),
        Sample(
            [text for each in shown for text in each.texts],
            np.concatenate([each.rows for each in shown]),
            np.concatenate([each.counts for each in shown]),
            np.concatenate([each.vectors for each in shown]),
        ),
        parts[0].facts | {"Groups": f"{len(parts):,}, by {index.column}"},
        groups=list(owners),
    )


@contextmanager
def _about_group(name: str) -> Iterator[None]:
    try:
        yield
    except CeilError as error:
        raise CeilError(f"In the group {quote(name)}: {error}") from error


def _warn(fault: str, names: list[str]) -> None:
    if names:
        more = f" and {len(names) - _LISTED:,} more" * (len(names) > _LISTED)
        listed = ", ".join(map(quote, names[:_LISTED]))
        warnings.warn(f"{fault}: {listed}{more}.", CeilWarning, stacklevel=2)
