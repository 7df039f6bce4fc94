"""Draws the figures from their tables. Error bars are deviations over seeds, unless they say so."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ceil.io.files import whole_file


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


def draw_sweep(table: pd.DataFrame, name: str) -> Figure:
    """Each point's change in ACC: the average with its interval, and each dataset as a tick."""
    swept = table.columns[2 : table.columns.get_loc("dataset")]
    table = table[table["variant"] != "base"]
    points = table.drop_duplicates("variant").set_index("variant")[swept]
    places = pd.Series(range(len(points)), points.index)
    figure = Figure((9, 1.8 + 0.45 * len(points)), layout="constrained")
    panel = figure.subplots()
    methods = table.groupby("method", sort=False)
    for index, (method, rows) in enumerate(methods):
        heights = rows["variant"].map(places) + 0.5 * (index + 0.5) / len(methods) - 0.25
        mean, change, colour = rows["dataset"] == "average", rows["acc_difference"], f"C{index}"
        panel.plot(change[~mean], heights[~mean], "|", color=colour, alpha=0.5)
        reach = (rows["acc_high"] - change)[mean].fillna(0)
        panel.errorbar(change[mean], heights[mean], xerr=reach, fmt="o", color=colour, label=method)
    labels = [
        "\n".join(f"{key} = {value}" for key, value in point.dropna().items())
        for _, point in points.iterrows()
    ]
    panel.set_yticks(places, labels, parse_math=False)
    panel.axvline(0, color="grey", linewidth=1)
    panel.set(ylim=(len(points) - 0.5, -0.5), title=f"Sweep: {name}")
    panel.set_xlabel("ACC less base's, in points\nDots: average, 95% interval. Ticks: datasets.")
    figure.legend(loc="outside right upper")
    return figure


def _panels(count: int, *, stacked: bool = False) -> tuple[Figure, Any]:
    figure = Figure((10, 7 if stacked else 4), layout="constrained")
    panels: Any = figure.subplots(*((count, 1) if stacked else (1, count)))
    for panel in panels:
        panel.grid(axis="y", alpha=0.3)
        panel.set_axisbelow(True)
    return figure, panels
