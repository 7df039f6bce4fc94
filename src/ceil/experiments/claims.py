"""The paper's claims as differences between rows, and what a table of scores says of each."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from ceil.experiments.config import BASE
from ceil.experiments.paper_tables import last_iterations, published_table
from ceil.experiments.significance import PairedTest, holm, paired_test

#: The variant of a base row that trains for as many steps as its CEIL row.
EQUAL = "equal"
_LEVEL = 0.05


class Claim(NamedTuple):
    says: str
    row: str
    against: str
    #: What the paper reports, where its Table 3 does not have both rows.
    published: str = ""


CLAIMS = [
    Claim("The loop helps", "GMM_CEIL", "GMM_p"),
    *(Claim("The loop helps", f"{name}_CEIL", name) for name in ("GMM", "SCCL", "CDCC")),
    *(
        Claim("It beats as many steps with no loop", f"{name}_CEIL", f"{name}_{EQUAL}", "Not tried")
        for name in ("SCCL", "CDCC")
    ),
    Claim("CDCC beats SCCL", "CDCC", "SCCL"),
    Claim("CDCC beats SCCL", "CDCC_CEIL", "SCCL_CEIL"),
    Claim("The prompt helps", "CDCC_p", "CDCC", "+1.1, with MX"),
    Claim("The prompt helps", "CDCC_CEIL_p", "CDCC_CEIL_f", "A gain"),
    Claim("The filter helps", "GMM_CEIL", "GMM_CEIL_rf", "A large gain"),
    Claim("The filter helps", "CDCC_CEIL", "CDCC_CEIL_rf", "A small gain"),
    Claim("Aggregation helps", "GMM_CEIL", "GMM_CEIL_ra", "A large gain"),
    Claim("Aggregation helps", "CDCC_CEIL", "CDCC_CEIL_ra", "A small gain"),
]


def published_acc() -> pd.DataFrame:
    """Methods × the paper's eight public datasets."""
    table = published_table().filter(regex="_acc$")
    return table.rename(columns=lambda name: name.removesuffix("_acc"))


def final_acc(scores: pd.DataFrame, prompted: str) -> pd.DataFrame:
    """Each run's last ACC on those datasets: (dataset, seed) × rows, under the paper's names.

    `prompted` is the variant of CDCC_CEIL that reads the template. Its iteration 0 is CDCC_p, as
    GMM_CEIL's is GMM_p.
    """
    scores = scores[scores["dataset"].isin(published_acc().columns)]
    last = last_iterations(scores)
    last = last.assign(row=(last["method"] + "_" + last["variant"]).str.removesuffix(f"_{BASE}"))
    own = scores[(scores["method"] == "CDCC_CEIL") & (scores["variant"] == prompted)]
    named = [
        last,
        last_iterations(own).assign(row="CDCC_CEIL_p"),
        own[own["iteration"] == 0].assign(row="CDCC_p"),
        scores.query("method == 'GMM_CEIL' and variant == @BASE and iteration == 0").assign(
            row="GMM_p"
        ),
    ]
    runs = pd.concat(named).drop_duplicates(["dataset", "seed", "row"])
    return runs.pivot_table("acc", ["dataset", "seed"], "row")


def judge(acc: pd.DataFrame, claims: Sequence[Claim] = CLAIMS) -> pd.DataFrame:
    """A row for each claim, from the runs that both of its rows have. A dataset is the unit."""
    published, lines = published_acc(), []
    for claim in claims:
        pair = acc.reindex(columns=[claim.row, claim.against]).dropna()
        by_dataset = (pair[claim.row] - pair[claim.against]).groupby("dataset")
        gains, seeds = by_dataset.mean(), by_dataset.size()
        line = claim._asdict() | {"datasets": len(gains), "gaining": int((gains > 0).sum())}
        line |= {"fewest_seeds": seeds.min(), "most_seeds": seeds.max()}
        line |= dict.fromkeys([*PairedTest._fields, "published_mean"], np.nan)
        if len(gains):
            line |= paired_test(gains.to_numpy())._asdict()
            if not claim.published:
                theirs = published.loc[claim.row] - published.loc[claim.against.removesuffix("_p")]
                line["published_mean"] = theirs[gains.index].mean()
        lines.append(line)
    table = pd.DataFrame(lines)
    table["p_holm"] = holm(table["p"].to_numpy())
    return table.assign(verdict=[_verdict(line) for _, line in table.iterrows()])


def _verdict(line: pd.Series) -> str:
    if not line["datasets"]:
        return "Not run"
    if not line["p"] < _LEVEL:
        verdict = "Not shown"
    elif line["p_holm"] < _LEVEL:
        verdict = "Yes" if line["mean"] > 0 else "No"
    else:
        verdict = "Probably" if line["mean"] > 0 else "Probably not"
    smaller = line["high"] < line["published_mean"] and not line["high"] < 0
    return f"{verdict}; less than published" if smaller else verdict
