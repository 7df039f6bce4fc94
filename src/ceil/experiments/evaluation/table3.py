"""The paper's Tables 3 and 4: one row for each method, and columns for each dataset."""

from collections.abc import Mapping, Sequence

import pandas as pd


def table3(
    scores: pd.DataFrame, methods: Sequence[str], datasets: Sequence[str], averaged: Sequence[str]
) -> pd.DataFrame:
    return method_table(
        scores, {name: (name, "base", True) for name in methods}, datasets, averaged
    )


def method_table(
    scores: pd.DataFrame,
    rows: Mapping[str, tuple[str, str, bool]],
    datasets: Sequence[str],
    averaged: Sequence[str],
) -> pd.DataFrame:
    """Means and sample deviations over seeds, in percent.

    A row is a method, a variant, and whether it takes each run's last iteration or its first.
    """
    scored = [name for name in datasets if name in set(scores.dropna(subset="acc")["dataset"])]
    in_average = average_over(scored, averaged)
    table = []
    for label, (method, variant, last) in rows.items():
        runs = scores[(scores["method"] == method) & (scores["variant"] == variant)]
        runs = last_iterations(runs) if last else runs[runs["iteration"] == 0]
        cells = runs.groupby("dataset")[["acc", "nmi"]]
        means, deviations = 100 * cells.mean(), 100 * cells.std()
        row = {"method": label, "n_seeds": runs["seed"].nunique(), "n_datasets": len(in_average)}
        row |= means.loc[in_average].mean().add_prefix("average_").to_dict()
        for name in scored:
            row |= means.loc[name].add_prefix(f"{name}_").to_dict()
            row |= deviations.loc[name].add_prefix(f"{name}_").add_suffix("_std").to_dict()
        table.append(row)
    return pd.DataFrame(table).round(2)


def average_over(scored: Sequence[str], averaged: Sequence[str]) -> list[str]:
    """The `averaged` datasets, or all where none of those was scored."""
    return [name for name in scored if name in averaged] or list(scored)


def last_iterations(scores: pd.DataFrame) -> pd.DataFrame:
    runs = scores.groupby(["dataset", "method", "variant", "seed"])["iteration"]
    return scores[scores["iteration"] == runs.transform("max")]


def datasets_of(table: pd.DataFrame) -> list[str]:
    """The datasets that a method table has columns for."""
    return [name.removesuffix("_acc_std") for name in table if name.endswith("_acc_std")]
