"""A sweep's or a comparison's table in LaTeX, with captions that say what its numbers cover."""

from collections.abc import Hashable, Iterator, Mapping
from typing import Any

import pandas as pd

from ceil.experiments.comparison_table import row_label, row_names, scored_metrics, setting_columns
from ceil.experiments.config import AVERAGE
from ceil.experiments.latex import escaped, table_float
from ceil.experiments.paper_tables import software_note

#: One line of the CSV file.
Cell = Mapping[Hashable, Any]
_DASH = "--"
_TEST_HEAD = [r"95\% interval", "$p$"]


def sweep_as_latex(table: pd.DataFrame, name: str) -> str:
    """For each metric, the rows' averages with their tests; then their scores on each dataset."""
    floats = [_averages] if table["dataset"].nunique() == 2 else [_averages, _datasets]
    title = f"The sweep {escaped(name)}"
    return "".join(
        each(table, title, metric) for metric in scored_metrics(table) for each in floats
    )


def pair_as_latex(table: pd.DataFrame) -> str:
    """For two rows and each metric: a line for each dataset, with its own test."""
    return "".join(_pair(table, metric) for metric in scored_metrics(table))


def _averages(table: pd.DataFrame, title: str, metric: str) -> str:
    units = {"seeds": ""} | ({"datasets": "_datasets"} if table["n_datasets"].max() > 1 else {})
    body = []
    for start, is_reference, (mean, *_) in _lines(table):
        tests = [part for unit in units.values() for part in _test(mean, metric, unit)]
        tests = [_signed(mean[f"{metric}_difference"]), *tests]
        if is_reference:
            tests = ["reference", *[""] * 2 * len(units)]
        body.append([*start, _score(mean, metric), *tests])
    keys = setting_columns(table)
    head = ["Method", *map(escaped, keys), metric.upper(), "Difference"]
    spans = [rf"\multicolumn{{2}}{{c}}{{Over {unit}}}" for unit in units]
    heads = [[*[""] * len(head), *spans], [*head, *_TEST_HEAD * len(units)]]
    names = table.loc[table["averaged"] & (table["dataset"] != AVERAGE), "dataset"].unique()
    where = f"on {escaped(names[0])}" if len(names) == 1 else f"averaged over {len(names)} datasets"
    caption = (
        f"{title}, {where}: {_about(table, metric)} Differences from {_reference(table)} are "
        "tested by Student's paired $t$. The $p$-values are Holm-corrected over the rows, and the "
        f"intervals are not.{_marks(body)}"
    )
    return table_float(caption, "l" * (1 + len(keys)) + "r" * (2 + 2 * len(units)), heads, body)


def _datasets(table: pd.DataFrame, title: str, metric: str) -> str:
    def starred(cell: Cell) -> str:
        return _score(cell, metric) + r"\rlap{$^*$}" * (cell[f"{metric}_p_holm"] < 0.05)

    body = [[*start, *map(starred, cells[1:])] for start, _, cells in _lines(table)]
    keys, datasets = setting_columns(table), table["dataset"].unique()[1:]
    caption = f"{title}, by dataset: {_about(table, metric)}"
    if table[f"{metric}_p"].notna().any():
        caption += (
            f" A star marks a difference from {_reference(table)} with $p<0.05$, by Student's "
            "paired $t$ over seeds, Holm-corrected over all cells."
        )
    head = ["Method", *map(escaped, [*keys, *datasets])]
    columns = "l" * (1 + len(keys)) + "r" * len(datasets)
    return table_float(caption + _marks(body), columns, [head], body)


def _pair(table: pd.DataFrame, metric: str) -> str:
    (other_start, _, other), (own_start, _, own) = _lines(table)
    average, *lines = (
        [
            *(escaped(cell["dataset"]), _score(cell, metric), _score(reference, metric)),
            *(_signed(cell[f"{metric}_difference"]), *_test(cell, metric, "")),
        ]
        for cell, reference in zip(own, other, strict=True)
    )
    averages = [["Average, over seeds", *average[1:]]] * (len(lines) > 1)
    if own[0]["n_datasets"] > 1:
        averages += [["Average, over datasets", "", "", "", *_test(own[0], metric, "_datasets")]]
    names = ["Dataset", *map(escaped, setting_columns(table))]
    head = [[*line, "", "", ""] for line in zip(names, own_start, other_start, strict=True)]
    head[0][3:] = ["Difference", *_TEST_HEAD]
    caption = (
        f"{own_start[0]} against {other_start[0]}: {_about(table, metric)} Differences are tested "
        "by Student's paired $t$, over seeds unless a line says otherwise. The datasets' own "
        "$p$-values are Holm-corrected, and the intervals are not."
    )
    blocks = filter(None, [head, lines, averages])
    return table_float(caption + _marks(head + lines + averages), "lrrrrr", *blocks)


def _lines(table: pd.DataFrame) -> Iterator[tuple[list[str], bool, list[Cell]]]:
    """Each row's name and settings, whether it is the reference, and its cells from the average."""
    for name, rows in table.groupby(row_names(table), sort=False):
        cells: list[Cell] = list(rows.to_dict("records"))
        mean = cells[0]
        label = escaped(row_label(mean["method"], mean["variant"]))
        label += r"$^\dagger$" * pd.notna(mean["same_as"])
        values = [escaped(mean[key]) for key in setting_columns(table)]
        yield [label, *values], name == mean["against"], cells


def _about(table: pd.DataFrame, metric: str) -> str:
    seeds = table["n_seeds"].max()
    spread = rf"as mean $\pm$ standard deviation over {seeds} seeds" if seeds > 1 else "at one seed"
    about = f"{metric.upper()} in percent, {spread}."
    if len(left_out := table.loc[~table["averaged"], "dataset"].unique()):
        about += f" The average leaves out {escaped(', '.join(left_out))}."
    loops = table[table["iterations"] > 0].drop_duplicates("method")
    for method, count in zip(loops["method"], loops["iterations"], strict=True):
        about += f" {escaped(method)} runs {count} iteration{'s' * (count > 1)}."
    return about + software_note(table)


def _reference(table: pd.DataFrame) -> str:
    return "the first row" if table["against"].nunique() == 1 else "each method's first row"


def _marks(lines: list[list[str]]) -> str:
    """What the signs in these lines mean."""
    cells = [cell for line in lines for cell in line]
    dash = " A dash stands for no test: there is one difference, or all are equal."
    dagger = r" $^\dagger$Scores exactly as another row does."
    return dash * (_DASH in cells) + dagger * any(r"$^\dagger$" in cell for cell in cells)


def _score(cell: Cell, metric: str) -> str:
    spread = cell[f"{metric}_std"]
    return f"${cell[metric]:.1f}" + ("$" if pd.isna(spread) else rf" \pm {spread:.1f}$")


def _signed(value: float) -> str:
    return f"${value:+z.1f}$"


def _test(cell: Cell, metric: str, unit: str) -> list[str]:
    low, high, p = (cell[f"{metric}_{part}{unit}"] for part in ("low", "high", "p_holm"))
    if pd.isna(p):
        return [_DASH, _DASH]
    return [f"$[{low:+.1f}, {high:+.1f}]$", "$<0.001$" if p < 0.001 else f"${p:.3f}$"]
