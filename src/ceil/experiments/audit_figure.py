"""The table and the figure of `audit.csv`."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ceil.experiments.config import AVERAGE

_PANELS = {
    "hold": "95% intervals that hold (%)",
    "width": "Width against the sample's (%),\nclasses above 5%",
    "worst_error": "The worst share's error (points)",
}


def audit_table(runs: pd.DataFrame) -> pd.DataFrame:
    """Means over the seeds, and then over the datasets."""
    table = runs.drop(columns="seed").groupby(["dataset", "method"], sort=False).mean()
    means = pd.concat({AVERAGE: table.groupby("method", sort=False).mean()}, names=["dataset"])
    return pd.concat([table, means]).round(2).reset_index()


def draw_audit(table: pd.DataFrame) -> Figure:
    datasets = list(table["dataset"].unique())
    figure = Figure((11, 1.6 + 0.36 * len(datasets)), layout="constrained")
    panels = figure.subplots(1, len(_PANELS), sharey=True)
    for panel, (column, title) in zip(panels, _PANELS.items(), strict=True):
        for place, (method, rows) in enumerate(table.groupby("method", sort=False)):
            lines = np.array(list(map(datasets.index, rows["dataset"]))) + 0.12 * (place - 1.5)
            panel.plot(rows[column], lines, "osx^"[place], label=method)
        panel.set_title(title, fontsize="medium")
        panel.set_xlim(left=0)
        panel.grid(axis="y", alpha=0.3)
    panels[0].axvline(95, color="grey", linewidth=0.8)
    panels[0].set_yticks(range(len(datasets)), datasets)
    panels[0].invert_yaxis()
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    return figure
