"""Figures 4 to 6 and the comparison of templates: their tables, then their drawings.

Error bars are deviations over seeds.
"""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ceil.base.errors import CeilError
from ceil.base.files import whole_file
from ceil.experiments.paper_tables import last_iterations
from ceil.experiments.scores import score_row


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


def save_figure(table: pd.DataFrame, figure: Figure, paths: Iterable[str]) -> None:
    """The table into the CSV file among `paths`, and the figure into each other."""
    for path in map(Path, paths):
        undated = {"CreationDate": None} if path.suffix == ".pdf" else {}
        with whole_file(path) as draft:
            if path.suffix == ".csv":
                table.to_csv(draft, index=False)
            else:
                figure.savefig(draft, dpi=150, metadata=undated)


def draw_figure4(table: pd.DataFrame) -> Figure:
    figure, (left, right) = _panels(2)
    for method, rows in table.groupby("method", sort=False):
        left.plot(rows["step"], rows["distance"], marker="o", label=method)
        right.errorbar(rows["step"], rows["acc"], rows["acc_std"].fillna(0), marker="o")
    left.set(xlabel="Training step", ylabel="Mean cosine distance between centres")
    right.set(xlabel="Training step", ylabel="ACC (%)")
    left.legend()
    figure.suptitle(f"Training on {table['dataset'].iloc[0]}")
    return figure


def draw_figure5(table: pd.DataFrame) -> Figure:
    figure, panels = _panels(2, stacked=True)
    titles = {"_rf": "(a) With and without filtering", "_ra": "(b) With and without aggregation"}
    methods = [name for name in table["method"].unique() if not name.endswith(tuple(titles))]
    for panel, (suffix, title) in zip(panels, titles.items(), strict=True):
        for place, name in enumerate(name + end for name in methods for end in ("", suffix)):
            rows = table[table["method"] == name]
            panel.bar(
                np.arange(len(rows)) + 0.2 * (place - 1.5),
                rows["acc"],
                0.2,
                yerr=rows["acc_std"],
                label=name,
                color=f"C{place // 2}",
                alpha=0.45 if place % 2 else 1,
            )
            panel.set_xticks(range(len(rows)), rows["dataset"], rotation=20, ha="right")
        panel.set(title=title, ylabel="ACC (%)")
        panel.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return figure


def draw_figure6(table: pd.DataFrame) -> Figure:
    figure, panels = _panels(2)
    for panel, (method, runs) in zip(panels, table.groupby("method", sort=False), strict=False):
        for dataset, rows in runs.groupby("dataset", sort=False):
            spread = rows["acc_std"].fillna(0)
            panel.errorbar(rows["iteration"], rows["acc"], spread, marker="o", label=dataset)
        panel.set(title=method, xlabel="Iteration", ylabel="ACC (%)")
        panel.xaxis.set_major_locator(MaxNLocator(integer=True))
    panels[-1].sharey(panels[0])
    panels[-1].autoscale()
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right upper")
    return figure


def _panels(count: int, *, stacked: bool = False) -> tuple[Figure, Any]:
    figure = Figure((10, 7 if stacked else 4), layout="constrained")
    panels: Any = figure.subplots(*((count, 1) if stacked else (1, count)))
    for panel in panels:
        panel.grid(axis="y", alpha=0.3)
        panel.set_axisbelow(True)
    return figure, panels
