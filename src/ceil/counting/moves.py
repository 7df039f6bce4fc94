"""The rows that a step moved."""

import numpy as np
import pandas as pd

from ceil.codebook.model import Model


def moves_table(before: Model, after: Model) -> pd.DataFrame:
    """How many `rows` went `from` each cluster `to` each other, most first. A merge moves rows."""
    ends = np.array([before.placement.labels, after.placement.labels])
    (old, new), counts = np.unique(ends[:, ends[0] != ends[1]], axis=1, return_counts=True)
    names = ([*(each.name for each in model.clusters), None] for model in (before, after))
    was, now = (np.array(own, object) for own in names)
    columns = {"from": old, "from_name": was[old], "to": new, "to_name": now[new], "rows": counts}
    return pd.DataFrame(columns).sort_values(
        "rows", ascending=False, kind="stable", ignore_index=True
    )
