"""A sweep's or a comparison's table: each row's scores, and their difference from another row's."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ceil.experiments.config import AVERAGE, BASE
from ceil.experiments.paper_tables import average_over, last_iterations
from ceil.experiments.significance import holm, paired_test
from ceil.experiments.sweeps import SEPARATOR, Row

METRICS = ["acc", "nmi", "ami"]
#: Stands in the average's row for a setting in which its datasets differ.
MIXED = "per dataset"
#: Each metric's further columns. Those that end in `_datasets` take a dataset for the unit.
_DIFFERENCE = ["", "_difference", "_low", "_high"]
_TESTS = ["_std", "_p", "_p_holm"]
_ACROSS = ["_low_datasets", "_high_datasets", "_p_datasets", "_p_holm_datasets"]


def comparison_table(
    scores: pd.DataFrame, rows: Sequence[Mapping[str, Any]], averaged: Sequence[str]
) -> pd.DataFrame:
    """In percent, for the `rows` of `describe_rows`: the datasets' `average`, then each dataset."""
    last = last_iterations(scores)
    datasets = list(last["dataset"].unique())
    counted = average_over(datasets, averaged)
    runs = {
        Row(*names): 100 * own.set_index(["dataset", "seed"]).reindex(columns=METRICS).sort_index()
        for names, own in last.groupby(["method", "variant"])
    }

    def by_seed(row: Row, names: list[str]) -> pd.DataFrame:
        return runs[row].loc[names].astype(float).groupby("seed").mean(skipna=False)

    cells = []
    for dataset, names in {AVERAGE: counted, **{name: [name] for name in datasets}}.items():
        for described in rows:
            row, against = Row.named(described["row"]), Row.named(described["against"])
            own = by_seed(row, names)
            cell = row._asdict() | _common([described["ran"][name] for name in names])
            cell |= {"dataset": dataset, "n_seeds": len(own), "n_datasets": len(names)}
            cell |= {"iterations": described["iterations"], "against": against.name}
            cell["averaged"] = names[0] in counted
            cell |= _paired_by_seed(own, by_seed(against, names))
            if dataset == AVERAGE:
                cell |= _paired_by_dataset((runs[row] - runs[against]).loc[names].astype(float))
            others = dict.fromkeys([against, *(Row.named(each["row"]) for each in rows)])
            first = next(each for each in others if by_seed(each, names).equals(own))
            cells.append(cell | {"same_as": None if first == row else first.name})
    return _laid_out(_corrected(pd.DataFrame(cells)))


def setting_columns(table: pd.DataFrame) -> list[str]:
    return list(table.columns[2 : list(table).index("dataset")])


def row_names(table: pd.DataFrame) -> pd.Series:
    return pd.Series([row.name for row in map(Row, table["method"], table["variant"])], table.index)


def row_label(method: str, variant: str) -> str:
    """For a reader. A sweep's point is told by its settings, as its name is a hash."""
    return method if variant == BASE or SEPARATOR in variant else f"{method} ({variant})"


def scored_metrics(table: pd.DataFrame) -> list[str]:
    """Older scores have no AMI."""
    return [metric for metric in METRICS if table[metric].notna().all()]


def _common(settings: Sequence[Mapping[str, str]]) -> dict[str, str]:
    return {
        key: value if all(other[key] == value for other in settings) else MIXED
        for key, value in settings[0].items()
    }


def _paired_by_seed(own: pd.DataFrame, other: pd.DataFrame) -> dict[str, float]:
    """Both are seeds × metrics."""
    cell: dict[str, float] = {}
    for metric, differences in (own - other).items():
        cell |= {str(metric): own[metric].mean(skipna=False)}
        cell |= {f"{metric}_std": own[metric].std(skipna=False)}
        names = (f"{metric}_{part}" for part in ("difference", "low", "high", "p"))
        cell |= zip(names, paired_test(differences.to_numpy()), strict=True)
    return cell


def _paired_by_dataset(differences: pd.DataFrame) -> dict[str, float]:
    cell: dict[str, float] = {}
    for metric, means in differences.groupby("dataset").mean(skipna=False).items():
        names = (f"{metric}_{part}_datasets" for part in ("low", "high", "p"))
        cell |= zip(names, paired_test(means.to_numpy())[1:], strict=True)
    return cell


def _corrected(table: pd.DataFrame) -> pd.DataFrame:
    """A column's averages are one family of tests, and its single datasets another."""
    families = table.groupby(table["dataset"] == AVERAGE)
    return table.assign(
        **{
            f"{metric}_p_holm{unit}": families[f"{metric}_p{unit}"].transform(
                lambda p_values: holm(p_values.to_numpy())
            )
            for metric in METRICS
            for unit in ("", "_datasets")
        }
    )


def _laid_out(table: pd.DataFrame) -> pd.DataFrame:
    """Scores get two decimals. P-values get three significant digits, so that none becomes 0."""
    numbers = [
        metric + part
        for parts in (_DIFFERENCE, _TESTS, _ACROSS)
        for metric in METRICS
        for part in parts
    ]
    named = table.columns[: list(table).index("n_seeds") + 1]
    about = ["against", "iterations", "n_datasets", "averaged", "same_as"]
    table = table[[*named, *numbers, *about]].copy()
    for name in numbers:
        if "_p" in name:
            table[name] = [float(f"{p:.3g}") for p in table[name]]
        else:
            table[name] = np.round(table[name], 2) + 0.0  # Adding turns −0 into 0.
    return table
