"""A sweep's or a comparison's picture: a curve, a heat map, or the differences side by side."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ceil.experiments.comparison_table import row_label, row_names, scored_metrics, setting_columns
from ceil.experiments.config import AVERAGE
from ceil.experiments.sweeps import UNUSED

#: Values whose largest is this many times the smallest get a logarithmic axis.
_WIDE_RANGE = 20


def draw_sweep(table: pd.DataFrame, rows: Sequence[Mapping[str, Any]], name: str) -> Figure:
    """The picture that suits the keys in which the points differ."""
    asked = pd.DataFrame({row["row"]: row["asked"] for row in rows if row["asked"]}).T
    varied = asked.loc[:, asked.nunique(dropna=False) > 1]
    whole = varied.notna().all(axis=None)
    if whole and varied.shape[1] == 1 and np.isfinite(_numbers(varied.iloc[:, 0])).all():
        figure = _curves(table, varied.iloc[:, 0])
    elif whole and varied.shape[1] == 2 and len(varied.drop_duplicates()) > varied.nunique().max():
        figure = _heat_maps(table, varied)
    else:
        figure = _differences_by_row(table)
    points = table[(table["dataset"] == AVERAGE) & row_names(table).isin(asked.index)]
    alike = [key for key in setting_columns(table) if points[key].nunique() == 1]
    fixed = {key: points[key].iloc[0] for key in alike if key not in varied}
    shared = [f"{key} = {value}" for key, value in fixed.items() if value != UNUSED]
    figure.suptitle(", ".join([f"Sweep: {name}", *shared]), parse_math=False, wrap=True)
    return figure


def draw_pair(table: pd.DataFrame) -> Figure:
    """One row's difference from the other on each dataset."""
    own = table[row_names(table) != table["against"]]
    figure, panels = _forest(table, list(own["dataset"]))
    for metric, panel in panels.items():
        _with_intervals(panel, np.arange(len(own)), own, metric, "C0", across=True)
    figure.suptitle(f"{row_names(own).iloc[0]} − {own['against'].iloc[0]}")
    figure.supxlabel("Bars: 95% intervals over seeds", fontsize="medium")
    return figure


def _curves(table: pd.DataFrame, values: pd.Series) -> Figure:
    """Above, the average and its deviation. Below, its difference, and each dataset's."""
    key, metrics, names = str(values.name), scored_metrics(table), row_names(table)
    is_mean = table["dataset"] == AVERAGE
    places = names.map(_numbers(values))
    # A base row is a point of the curve where it differs from the points in this key alone.
    rest = table.loc[is_mean, ["method", *setting_columns(table)]].drop(columns=key)
    alike = rest.apply(tuple, axis=1).isin(rest[places.notna()[is_mean]].apply(tuple, axis=1))
    at_base = _numbers(table.loc[is_mean, key])[alike].rename(names)
    places = places.fillna(names.map(at_base))

    figure = Figure((4 * len(metrics), 6.5), layout="constrained")
    panels = figure.subplots(2, len(metrics), sharex=True, squeeze=False)
    colours = {method: f"C{i}" for i, method in enumerate(table["method"].unique())}
    points = table.assign(place=places).dropna(subset="place").sort_values("place")
    for metric, (top, bottom) in zip(metrics, panels.T, strict=True):
        for method, own in points.groupby("method"):
            colour, mean = colours[method], own[own["dataset"] == AVERAGE]
            spread = mean[f"{metric}_std"].fillna(0)
            top.errorbar(mean["place"], mean[metric], spread, fmt="o-", c=colour, label=method)
            for _, each in own.groupby("dataset"):
                bottom.plot(each["place"], each[f"{metric}_difference"], c=colour, lw=1, alpha=0.3)
            _with_intervals(bottom, mean["place"], mean, metric, colour, line="-")
        for _, reference in table[is_mean & (names == table["against"])].iterrows():
            label, colour = f"{reference['against']}, the reference", colours[reference["method"]]
            top.axhline(reference[metric], c=colour, ls="--", lw=1, label=label)
        top.set_ylabel(f"{metric.upper()} (%), mean ± sd")
        bottom.axhline(0, c="grey", lw=1)
        bottom.set_ylabel(f"{metric.upper()} difference, 95% interval")
        bottom.set_xlabel(key, parse_math=False)
        _mark_values(bottom, points["place"].unique())
    note = "Dots: the average over datasets, with bars over seeds. Thin lines: each dataset."
    entries = panels[0, 0].get_legend_handles_labels()
    figure.legend(*entries, loc="outside lower center", ncols=4, title=note, frameon=False)
    return figure


def _mark_values(panel: Axes, values: np.ndarray) -> None:
    positive = values[values > 0]
    if values.min() >= 0 and positive.max() >= _WIDE_RANGE * positive.min():
        if values.min():
            panel.set_xscale("log")
        else:
            panel.set_xscale("symlog", linthresh=positive.min())
    panel.set_xticks(values, [f"{value:g}" for value in values])
    panel.minorticks_off()


def _heat_maps(table: pd.DataFrame, values: pd.DataFrame) -> Figure:
    """For each method and metric, the average, coloured by its difference."""
    means = table[table["dataset"] == AVERAGE]
    means = means.set_index(row_names(means)).loc[values.index]
    metrics, methods = scored_metrics(table), means.groupby("method", sort=False)
    (down, down_labels), (along, along_labels) = (_in_order(values[key]) for key in values)
    width, height = 1.9 + 0.8 * len(along_labels), 1.2 + 0.6 * len(down_labels)
    figure = Figure((width * len(metrics), 0.8 + height * len(methods)), layout="constrained")
    panels = figure.subplots(len(methods), len(metrics), squeeze=False)
    for metric, column in zip(metrics, panels.T, strict=True):
        reach = means[f"{metric}_difference"].abs().max() or 1
        for panel, (method, own) in zip(column, methods, strict=True):
            grid = np.full((len(down_labels), len(along_labels)), np.nan)
            for name, cell in own.iterrows():
                grid[down[name], along[name]] = change = cell[f"{metric}_difference"]
                text = f"{cell[metric]:.1f}\n{change:+z.1f}" + "*" * (
                    cell[f"{metric}_p_holm"] < 0.05
                )
                ink = "white" if abs(change) > 0.6 * reach else "black"
                panel.text(along[name], down[name], text, ha="center", va="center", color=ink)
            panel.imshow(grid, cmap="RdBu", vmin=-reach, vmax=reach, aspect="auto")
            panel.set_xticks(range(len(along_labels)), along_labels, parse_math=False)
            panel.set_yticks(range(len(down_labels)), down_labels, parse_math=False)
            panel.set(title=f"{method}: {metric.upper()}", ylabel=values.columns[0])
            panel.set_xlabel(values.columns[1])
    note = f"The average in percent, and its difference from {_reference(table)}."
    figure.supxlabel(f"{note} * Holm's p < 0.05 over seeds.", fontsize="medium")
    return figure


def _in_order(values: pd.Series) -> tuple[pd.Series, list[str]]:
    """Each value's place, and the values at those places: numbers rise, words stay as written."""
    labels = list(values.loc[_numbers(values).sort_values(kind="stable").index].unique())
    return values.map(labels.index), labels


def _differences_by_row(table: pd.DataFrame) -> Figure:
    names = row_names(table)
    references = table[(names == table["against"]) & (table["dataset"] == AVERAGE)]
    references = references.set_index("against")
    own = table[names != table["against"]]
    means = own[own["dataset"] == AVERAGE]
    labels = []
    for _, row in means.iterrows():
        reference = references.loc[row["against"]]
        changed = [key for key in setting_columns(table) if row[key] != reference[key]]
        title = row_label(row["method"], row["variant"])
        labels.append("\n".join([title, *(f"{key} = {row[key]}" for key in changed)]))
    figure, panels = _forest(table, labels)
    places = names[own.index].map(list(names[means.index]).index)
    for metric, panel in panels.items():
        panel.plot(own[f"{metric}_difference"], places, "|", c="C0", alpha=0.5, markersize=10)
        _with_intervals(panel, places[means.index], means, metric, "C0", across=True)
    note = "Dots: the average, with its 95% interval over seeds. Ticks: datasets."
    figure.supxlabel(f"Against {_reference(table)}. {note}", fontsize="medium")
    return figure


def _forest(table: pd.DataFrame, labels: list[str]) -> tuple[Figure, dict[str, Axes]]:
    metrics, lines = scored_metrics(table), max(label.count("\n") for label in labels)
    size = 3 + 3 * len(metrics), 1.6 + (0.3 + 0.17 * lines) * len(labels)
    figure = Figure(size, layout="constrained")
    panels = figure.subplots(1, len(metrics), sharey=True, squeeze=False)[0]
    panels[0].set_yticks(range(len(labels)), labels, parse_math=False)
    for metric, panel in zip(metrics, panels, strict=True):
        panel.axvline(0, c="grey", lw=1)
        panel.set(xlabel=f"{metric.upper()} difference, in points", ylim=(len(labels) - 0.5, -0.5))
    return figure, dict(zip(metrics, panels, strict=True))


def _with_intervals(
    panel: Axes,
    places: Any,
    rows: pd.DataFrame,
    metric: str,
    colour: str,
    *,
    across: bool = False,
    line: str = "",
) -> None:
    change = rows[f"{metric}_difference"]
    reach = (rows[f"{metric}_high"] - change).fillna(0)
    if across:
        panel.errorbar(change, places, xerr=reach, fmt="o", c=colour)
    else:
        panel.errorbar(places, change, reach, fmt=f"o{line}", c=colour)


def _reference(table: pd.DataFrame) -> str:
    return table["against"].iloc[0] if table["against"].nunique() == 1 else "each method's base"


def _numbers(values: pd.Series) -> pd.Series:
    return pd.to_numeric(values, errors="coerce").astype(float)
