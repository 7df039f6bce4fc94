"""The paper's Table 3: one row for each method."""

from collections.abc import Sequence

import pandas as pd


def table3(
    scores: pd.DataFrame, methods: Sequence[str], datasets: Sequence[str], averaged: Sequence[str]
) -> pd.DataFrame:
    """Means and sample deviations over seeds, in percent, of each run's last iteration.

    The average is over the `averaged` datasets, or over all where none of those was scored.
    """
    base = scores[scores["variant"] == "base"].sort_values("iteration")
    last = base.drop_duplicates(["method", "dataset", "seed"], keep="last")
    scored = [name for name in datasets if last.loc[last["dataset"] == name, "acc"].notna().any()]
    in_average = [name for name in scored if name in averaged] or scored
    rows = []
    for method in methods:
        runs = last[last["method"] == method]
        cells = runs.groupby("dataset")[["acc", "nmi"]]
        means, deviations = 100 * cells.mean(), 100 * cells.std()
        row = {"method": method, "n_seeds": runs["seed"].nunique(), "n_datasets": len(in_average)}
        row |= means.loc[in_average].mean().add_prefix("average_").to_dict()
        for name in scored:
            row |= means.loc[name].add_prefix(f"{name}_").to_dict()
            row |= deviations.loc[name].add_prefix(f"{name}_").add_suffix("_std").to_dict()
        rows.append(row)
    return pd.DataFrame(rows).round(2)
