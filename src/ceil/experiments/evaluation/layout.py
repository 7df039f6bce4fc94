"""Table 3 for readers, as the paper lays it out: (a) the means, then (b) the deviations."""

from collections.abc import Iterator

import pandas as pd

from ceil.experiments.evaluation.table3 import datasets_of


def as_markdown(table: pd.DataFrame) -> str:
    parts = []
    for caption, groups, rows in _parts(table, "**{}**"):
        header = ["Method", *(cell for group in groups for cell in (f"{group} ACC", "NMI"))]
        lines = [header, ["---", *["--:"] * (len(header) - 1)], *rows]
        parts += [caption, "\n".join(f"| {' | '.join(line)} |" for line in lines)]
    return "\n\n".join(parts) + "\n"


def as_latex(table: pd.DataFrame) -> str:
    """Two floats. They need the packages booktabs and graphicx."""
    lines = []
    for caption, groups, rows in _parts(table, r"\textbf{{{}}}"):
        spans = ["Method", *(rf"\multicolumn{{2}}{{c}}{{{group}}}" for group in groups)]
        head, units, *body = (
            " & ".join(row) + r" \\" for row in [spans, ["", *["ACC", "NMI"] * len(groups)], *rows]
        )
        lines += [
            r"\begin{table*}",
            rf"\caption{{{caption}}}",
            rf"\resizebox{{\textwidth}}{{!}}{{\begin{{tabular}}{{l{'rr' * len(groups)}}}",
            *(r"\toprule", head, units, r"\midrule", *body, r"\bottomrule"),
            r"\end{tabular}}",
            r"\end{table*}",
        ]
    # Of LaTeX's special characters, a method's or dataset's name can hold this one alone.
    return "\n".join(lines).replace("_", r"\_") + "\n"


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
