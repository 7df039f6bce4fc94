"""The paper's Tables 1, 3 and 4, Table 3's layouts, and its comparison with the published one."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from ceil.experiments.latex import escaped, table_float
from ceil.text.words import split_words


def dataset_statistics(texts: Sequence[str], labels: Sequence[str | None]) -> dict[str, Any]:
    """The paper's |V|, N, L, C and P. The last two are empty without labels."""
    words = [split_words(text) for text in texts]
    sizes = Counter(label for label in labels if label is not None).values()
    return {
        "vocabulary": len({word for text in words for word in text}),
        "texts": len(texts),
        "mean_words": round(sum(map(len, words)) / len(texts), 2),
        "classes": len(sizes) or None,
        "imbalance": round(max(sizes) / min(sizes), 2) if sizes else None,
    }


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


def software_note(table: pd.DataFrame) -> str:
    """A sentence to end a caption with, where the table has a column `software`."""
    note = " The runs were made with different software; the CSV file's last column says which."
    return note if "software" in table else ""


def as_markdown(table: pd.DataFrame) -> str:
    parts = []
    for caption, groups, rows in _parts(table, "**{}**"):
        header = ["Method", *(cell for group in groups for cell in (f"{group} ACC", "NMI"))]
        lines = [header, ["---", *["--:"] * (len(header) - 1)], *rows]
        parts += [caption, "\n".join(f"| {' | '.join(line)} |" for line in lines)]
    return "\n\n".join([*parts, software_note(table).strip()]).strip() + "\n"


def as_latex(table: pd.DataFrame) -> str:
    """Two floats."""
    floats = []
    for caption, groups, rows in _parts(table, r"\textbf{{{}}}"):
        spans = [rf"\multicolumn{{2}}{{c}}{{{escaped(group)}}}" for group in groups]
        head = [["Method", *spans], ["", *["ACC", "NMI"] * len(groups)]]
        body = [[escaped(method), *cells] for method, *cells in rows]
        caption += software_note(table)
        floats.append(table_float(caption, "l" + "rr" * len(groups), head, body))
    return "".join(floats)


def _parts(table: pd.DataFrame, bold: str) -> Iterator[tuple[str, list[str], list[list[str]]]]:
    """Each part's caption, its groups of two columns, and its rows."""
    datasets, seeds = datasets_of(table), int(table["n_seeds"].max())

    def rows(groups: list[str], suffix: str) -> list[list[str]]:
        columns = [table["method"].tolist()]
        for name in (f"{group}_{metric}{suffix}" for group in groups for metric in ("acc", "nmi")):
            digits, best = (2, None) if suffix else (1, table[name].max())
            columns.append(
                [
                    "-" if pd.isna(x) else (bold if x == best else "{}").format(f"{x:.{digits}f}")
                    for x in table[name]
                ]
            )
        return [list(row) for row in zip(*columns, strict=True)]

    yield (
        f"(a) ACC and NMI in percent, as means of {seeds} seed{'s' * (seeds > 1)}. The average is "
        f"over {table['n_datasets'].max()} of the datasets. The best of each column is bold.",
        ["Average", *datasets],
        rows(["average", *datasets], ""),
    )
    yield "(b) Standard deviations over seeds; none for one seed.", datasets, rows(datasets, "_std")


def published_table() -> pd.DataFrame:
    """The paper's Table 3a: methods × `{dataset}_acc` and `{dataset}_nmi`."""
    return pd.read_csv(Path(__file__).with_name("published.csv"), comment="#", index_col=0)


def versus_paper(table: pd.DataFrame) -> pd.DataFrame:
    """A row for each method and dataset, and each method's average over the cells that both have.

    Where the paper has no figure, as for any dataset but its public eight, those columns are empty.
    """
    published, rows = published_table(), []
    for method, ours in table.set_index("method").iterrows():
        theirs = published.loc[method] if method in published.index else {}
        cells = pd.DataFrame(
            {
                f"{metric}{suffix}": {
                    name: source.get(f"{name}_{metric}") for name in datasets_of(table)
                }
                for metric in ("acc", "nmi")
                for suffix, source in (("", ours), ("_published", theirs))
            },
            dtype=float,
        )
        if len(both := cells.dropna()):
            cells.loc["average"] = both.mean()
        for place, metric in ((2, "acc"), (5, "nmi")):
            difference = cells[metric] - cells[f"{metric}_published"]
            cells.insert(place, f"{metric}_difference", difference)
        rows.append(cells)
    return pd.concat(rows, keys=table["method"], names=["method", "dataset"]).round(2).reset_index()
