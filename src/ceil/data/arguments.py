"""The estimator's `known_labels`, `must_link` and `cannot_link`, as hints."""

from collections.abc import Iterable, Iterator, Mapping
from numbers import Real
from typing import Any

import numpy as np

from ceil.data.finder import TextFinder
from ceil.data.hints import Hints, Pair, quote, report
from ceil.data.labels import class_names
from ceil.data.texts import UserTexts, one_column
from ceil.errors import CeilError


def hints_of(given: UserTexts, known_labels: Any, must_link: Any, cannot_link: Any) -> Hints:
    labels = []
    if known_labels is not None:
        labels = class_names(_column(known_labels))
        if len(labels) != len(given.present):
            raise CeilError(
                f"known_labels has {len(labels):,} entries for {len(given.present):,} texts. "
                "Give one for each text, with None where it is unknown."
            )
    finder = TextFinder(given)
    must = _pairs(must_link, "must_link", finder, must=True)
    return Hints(labels, [*must, *_pairs(cannot_link, "cannot_link", finder, must=False)])


def _column(labels: Any) -> Iterable[Any]:
    if not _is_collection(labels):
        raise CeilError(
            f"known_labels must be a list with one label or None a text; not {quote(labels)}."
        )
    return one_column(labels, "known_labels")


def _pairs(given: Any, name: str, finder: TextFinder, *, must: bool) -> Iterator[Pair]:
    if given is None:
        return
    if hasattr(given, "shape"):  # Iterating a DataFrame would give its columns' names.
        given = np.asarray(given, dtype=object)
    if not _is_collection(given):
        raise CeilError(f"{name} must be a list of pairs, such as [(0, 5)]; not {quote(given)}.")
    unknown = []
    for number, item in enumerate(given):
        place = f"{name}[{number}]"
        ends = list(item) if _is_collection(item) else []
        if len(ends) != 2:
            raise CeilError(
                f"{place} is {quote(item)}, not a pair. Pass a list of pairs, such as [(0, 5)]."
            )
        first, second = (_row(end, place, finder) for end in ends)
        if first is None or second is None:
            unknown.append(f"{quote(ends[first is not None])} ({place})")
        else:
            yield Pair((first, second), must, place)
    report("Pairs that name a text which is not in the input are left out", unknown)


def _is_collection(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)


def _row(end: Any, place: str, finder: TextFinder) -> int | None:
    if isinstance(end, str):
        return finder.find(end)
    if isinstance(end, Real) and not isinstance(end, bool):
        position = float(end)
        if position.is_integer() and 0 <= position < finder.n_rows:
            return int(position)
    raise CeilError(
        f"{place} holds {quote(end)}. Give a text, or its position from 0 to {finder.n_rows - 1}."
    )
