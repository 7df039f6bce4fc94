"""Our Table 3 beside the paper's."""

from pathlib import Path

import pandas as pd

from ceil.experiments.evaluation.table3 import datasets_of


def versus_paper(table: pd.DataFrame) -> pd.DataFrame:
    """A row for each method and dataset, and each method's average over the cells that both have.

    Where the paper has no figure, as for any dataset but its public eight, those columns are empty.
    """
    published = pd.read_csv(Path(__file__).with_name("published.csv"), comment="#", index_col=0)
    rows = []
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
