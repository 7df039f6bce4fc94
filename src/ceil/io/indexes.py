"""A pandas index on the texts: other pandas arguments meet it by label, and results carry it."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from ceil.base.errors import CeilError, quote


def index_of(texts: Any) -> pd.Index | None:
    return texts.index if isinstance(texts, pd.Series | pd.DataFrame) else None


def aligned(given: Any, index: pd.Index | None, name: str, *, gaps: bool = False) -> Any:
    """The argument `name` in the order of the texts, whose `index` this is.

    It goes by position where either has no index, or where its own says nothing of the texts'.
    With `gaps`, it may hold only some of them.
    """
    if isinstance(given, Mapping):
        return {key: aligned(own, index, name) for key, own in given.items()}
    own = index_of(given)
    if index is None or own is None or own.equals(index):
        return given
    same_length, comparable = len(own) == len(index), own.nlevels == index.nlevels
    is_numbering = same_length and own.equals(pd.RangeIndex(len(own)))
    if comparable and own.is_unique and not (is_numbering and index.has_duplicates):
        if index.isin(own).all():
            return given.reindex(index)
        if gaps and index.is_unique and own.isin(index).all():
            return given.astype(object).reindex(index)
    shared = index.isin(own) if comparable else None
    if same_length and (is_numbering or shared is None or not shared.any()):
        return given
    if own.has_duplicates or shared is None or shared.all():
        fault = "is not the texts', and repeats a label or has other levels"
    else:
        fault = f"lacks the texts' label {quote(index[~shared].tolist()[0])}"
    raise CeilError(
        f"The index of {name} {fault}. Give it the texts' index, or pass its .to_numpy() to match "
        "them by position."
    )


def row_numbers(index: pd.Index | None) -> list[int] | None:
    """The labels of an index of whole numbers, where they could be mistaken for positions."""
    if index is None or not pd.api.types.is_integer_dtype(index) or index.hasnans:
        return None
    return None if index.equals(pd.RangeIndex(len(index))) else index.tolist()
