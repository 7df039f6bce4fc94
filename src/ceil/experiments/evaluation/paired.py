"""A sweep's table: each point beside `base`, seed for seed."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import t as student

from ceil.experiments.evaluation.table3 import average_over, last_iterations


def paired_interval(differences: np.ndarray) -> tuple[float, float, float]:
    """The mean, and the ends of its 95% Student's t interval. One value gives no interval."""
    mean, count = float(differences.mean()), len(differences)
    if count < 2:
        return mean, np.nan, np.nan
    reach = float(student.ppf(0.975, count - 1) * differences.std(ddof=1) / np.sqrt(count))
    return mean, mean - reach, mean + reach


def sweep_table(
    scores: pd.DataFrame, points: Mapping[str, Mapping[str, Any]], averaged: Sequence[str]
) -> pd.DataFrame:
    """In percent: a row for each method, variant and dataset, and for the datasets' `average`."""
    last = last_iterations(scores)
    keys = ["method", "variant", "seed"]
    counted = last[last["dataset"].isin(average_over(last["dataset"].unique(), averaged))]
    means = counted.groupby(keys, sort=False)[["acc", "nmi"]].mean().reset_index()
    groups = pd.concat([means.assign(dataset="average"), last]).set_index("seed")
    runs = dict(list(groups.groupby(["method", "variant", "dataset"], sort=False)))
    swept = list(dict.fromkeys(key for point in points.values() for key in point))
    rows = []
    for (method, variant, dataset), own in runs.items():
        point = points.get(variant, {})
        row = {"method": method, "variant": variant}
        # As text, so that a whole number stays one beside the empty cells of `base`.
        row |= {key: str(point[key]) if key in point else None for key in swept}
        row |= {"dataset": dataset, "n_seeds": len(own)}
        for metric in ("acc", "nmi"):
            row[metric] = 100 * own[metric].mean()
            change = 100 * (own[metric] - runs[method, "base", dataset][metric])
            names = (f"{metric}_{part}" for part in ("difference", "low", "high"))
            row |= zip(names, paired_interval(change.to_numpy()), strict=True)
        rows.append(row)
    return pd.DataFrame(rows).round(2)
