"""The data of Figures 4 to 6, and of the comparison of templates."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from ceil.errors import CeilError
from ceil.experiments.evaluation.scores import score_row
from ceil.experiments.evaluation.table3 import last_iterations


def scored(scores: pa.Table) -> pd.DataFrame:
    """The rows of the datasets that have true labels."""
    rows = scores.to_pandas().dropna(subset="acc")
    if rows.empty:
        raise CeilError("No dataset here has true labels to score by. Give one a `label` column.")
    return rows


def score_trials(labels: pa.Table, trials: Sequence[dict], truth: pa.Table | None) -> pd.DataFrame:
    """The trials with their `acc` and `nmi`. Column `i` has trial i's clusters, or −1."""
    rows = []
    for index, trial in enumerate(trials):
        clusters = pa.table({"id": labels["id"], "cluster": labels[str(index)]})
        clusters = clusters.filter(clusters["cluster"].to_numpy() >= 0)
        own = truth and truth.filter(np.isin(truth["id"], clusters["id"]))
        scores = score_row(clusters, own).select(["acc", "nmi"])
        rows.append(trial | scores.to_pylist()[0])
    return pd.DataFrame(rows).astype({"acc": float, "nmi": float})


def over_seeds(scores: pd.DataFrame, keys: list[str], more: Sequence[str] = ()) -> pd.DataFrame:
    """For each of `keys`: `n_seeds`, means and deviations in percent, and the means of `more`."""
    groups = scores.groupby(keys, sort=False)
    percent = groups[["acc", "nmi"]]
    parts = [
        groups["seed"].nunique().rename("n_seeds"),
        (100 * percent.mean()).round(2),
        (100 * percent.std()).round(2).add_suffix("_std"),
        groups[list(more)].mean().round(5),
    ]
    return pd.concat(parts, axis=1).reset_index()


def figure5(scores: pd.DataFrame) -> pd.DataFrame:
    """Each run's last iteration, with its variant as the paper's suffix."""
    last = last_iterations(scores)
    names = (last["method"] + "_" + last["variant"]).str.removesuffix("_base")
    return over_seeds(last.assign(method=names), ["method", "dataset"])


def figure6(scores: pd.DataFrame) -> pd.DataFrame:
    return over_seeds(scores, ["method", "dataset", "iteration"])


def template_table(trials: pd.DataFrame) -> pd.DataFrame:
    """Marks, for each dataset and vector, the best template by `score` and the best by ACC."""
    table = over_seeds(trials, ["dataset", "vector", "template"], ["score"])
    for mark, column in {"label_free_choice": "score", "choice_with_labels": "acc"}.items():
        ranks = table.groupby(["dataset", "vector"])[column].rank(method="first", ascending=False)
        table[mark] = ranks == 1
    return table.sort_values(["dataset", "vector"], kind="stable")
