"""An audit's tables as the page's data."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from ceil.counting import Audit, Segments

_DECIMALS = 6


def audit_data(audit: Audit, segments: Sequence[Segments]) -> dict[str, Any]:
    """As corrections.js reads it."""
    # The index of a column and of one of its values.
    places = {("", ""): (-1, -1)} | {
        (own.column, value): (column, index)
        for column, own in enumerate(segments)
        for index, value in enumerate(own.values)
    }
    clear = audit.differences[audit.differences["clear"].astype(bool)]
    quality = audit.quality.round(_DECIMALS).astype(object)
    return {
        "nRows": audit.n_rows,
        "remarks": audit.remarks,
        "cluster": _estimates(audit.shares, "cluster", places),
        "theme": _estimates(audit.theme_shares, "theme", places),
        "differences": [
            {
                "cluster": own["cluster"],
                "column": places[own["column"], own["value"]][0],
                **{name: own[name] for name in ("value", "other", "difference", "low", "high")},
            }
            for own in clear.round(_DECIMALS).to_dict("records")
        ],
        "quality": quality.where(quality.notna(), None).to_dict("records"),
    }


def _estimates(
    table: pd.DataFrame, level: str, places: dict[tuple[str, str], tuple[int, int]]
) -> dict[str, Any]:
    """Each class once, and its estimate in each part of the rows that has audited ones."""
    figures = ["share", "low", "high"]
    table = table[table["audited"] > 0].dropna(subset=figures).round(_DECIMALS)
    classes, parts = dict[tuple[int, str], int](), dict[tuple[int, int], dict[str, Any]]()
    for own in table.to_dict("records"):
        place = places[own["column"], own["value"]]
        part = parts.setdefault(place, {"place": place, "audited": own["audited"], "shares": {}})
        index = classes.setdefault((own[level], own["name"]), len(classes))
        part["shares"][index] = [own[name] for name in figures]
    return {"classes": list(classes), "parts": list(parts.values())}
