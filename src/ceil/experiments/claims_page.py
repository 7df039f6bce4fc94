"""The manual's page on the paper's claims, and its figure, from the committed scores."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from ceil.experiments.claims import EQUAL, final_acc, judge, published_acc
from ceil.experiments.config import BASE
from ceil.experiments.paper_tables import last_iterations
from ceil.experiments.score_file import COLUMNS, ScoreFile
from ceil.experiments.sweeps import SEPARATOR

_SHOWN = ["GMM", "GMM_CEIL", "SCCL", "SCCL_CEIL", "CDCC", "CDCC_CEIL"]
_PAGE = """\
<!-- Made by `snakemake --cores 1 results/reference/claims.md`. Edit claims_page.py. -->
# The paper's claims

Each claim of [the CEIL paper](../../docs/papers.md), first on its own checkpoint and then on ours.
Figures are ACC in percent at a run's last iteration, on the paper's eight public datasets at the
true K.
[Results](../../docs/results.md#the-papers-table) has the hardware. `make paper-rows` makes the runs
on the paper's checkpoint, each of which had one thread of an EPYC with bfloat16.

## On the paper's checkpoint

The `paper` preset, in [our reading](../../docs/papers.md#the-paper-preset), with the few steps
that a CPU allows.
That reading was **chosen with the labels of tweet and agnews**, and the paper's own settings with
the labels of each dataset. A mean, and the published one below it, cover the datasets that ran.

{paper_rows}

{paper_claims}

![ACC of CDCC and CDCC_CEIL against gradient steps, beside the published scores](claims.png)

## On ours

The default preset has another encoder, tunes one token of one layer, and [departs from the
paper](../../docs/papers.md#departures) in other ways.
A claim that fails here fails for this preset alone.
These are **development scores**: its one configuration was chosen on these datasets.

{own_rows}

{own_claims}

## How to read them

- **Ours** is the mean difference over the runs that both rows have, and ± its 95% interval [over
  datasets](../../docs/workflow.md#compare-and-sweep). p is Holm-corrected within the table.
  "Probably" is a difference whose interval leaves out 0, but which fails that correction.
- **Published** is over the same datasets. Our copy of the paper has no numbers for its Figure 5,
  nor the averages of Table 4's CEIL rows.
- `_equal` trains for as many steps as the CEIL row. `_rf` has no filter and `_ra` no aggregation.
  `_p` and `_f` are [Table 4's](../../docs/papers.md#rebuild-the-tables).
  GMM_p is GMM_CEIL's own start, on the template.
- The scores are in this folder: `paper/scores.csv`, and for ours
  `scores.parquet` and `studies/`.
"""


def default_scores(paths: Iterable[str]) -> pd.DataFrame:
    """The workflow's tables of scores as one, in percent. The sweep `steps` gives equal steps."""
    scores = pd.concat(map(pd.read_parquet, paths)).drop_duplicates(COLUMNS[:5])
    variants = scores["variant"].mask(scores["variant"].str.startswith(f"steps{SEPARATOR}"), EQUAL)
    return scores.assign(acc=100 * scores["acc"], variant=variants)


def claims_page(paper: pd.DataFrame, own: pd.DataFrame) -> str:
    parts: dict[str, str] = {}
    for name, acc in {"paper": final_acc(paper, BASE), "own": final_acc(own, "p")}.items():
        parts |= {f"{name}_rows": _rows(acc), f"{name}_claims": _claims(judge(acc))}
    return _PAGE.format(**parts)


def _rows(acc: pd.DataFrame) -> str:
    published = published_acc()
    lines = []
    for method in (name for name in _SHOWN if name in acc):
        runs = acc[method].dropna().groupby("dataset")
        means, seeds = runs.mean(), runs.size()
        counts = _span(seeds.min(), seeds.max())
        for name, seeds_run, cells in [
            (f"**{method}**", counts, means),
            ("published", "5", published.loc[method, means.index]),
        ]:
            scores = [cells.mean(), *cells.reindex(published.columns)]
            lines.append([name, seeds_run, *("" if pd.isna(x) else f"{x:.1f}" for x in scores)])
    return _table(["Row", "Seeds", "Mean", *published.columns], lines, numbers_from=1)


def _claims(table: pd.DataFrame) -> str:
    lines, said = [], ""
    for line in table[table["datasets"] > 0].to_dict("records"):
        reach = "" if pd.isna(line["high"]) else f" ± {line['high'] - line['mean']:.1f}"
        lines.append(
            [
                "" if line["says"] == said else line["says"],
                f"{line['row']} − {line['against']}",
                line["verdict"],
                line["published"] or _signed(line["published_mean"]),
                _signed(line["mean"]) + reach,
                "" if pd.isna(line["p_holm"]) else f"{line['p_holm']:.2g}",
                f"{line['gaining']} of {line['datasets']}",
                _span(line["fewest_seeds"], line["most_seeds"]),
            ]
        )
        said = line["says"]
    head = ["Claim", "Compared", "Holds?", "Published", "Ours", "p", "Datasets that gain", "Seeds"]
    left = table[table["datasets"] == 0]
    missing = ", ".join(left["row"] + " − " + left["against"])
    return _table(head, lines, numbers_from=3) + (missing and f"\n\nNot run: {missing}.")


def _signed(value: float) -> str:
    return f"{round(value, 1) + 0.0:+.1f}".replace("-", "−")


def _span(fewest: float, most: float) -> str:
    return f"{fewest:.0f}" if fewest == most else f"{fewest:.0f} to {most:.0f}"


def _table(head: Sequence[str], lines: Sequence[Sequence[str]], numbers_from: int) -> str:
    rule = ["---"] * numbers_from + ["--:"] * (len(head) - numbers_from)
    return "\n".join(f"| {' | '.join(line)} |" for line in [head, rule, *lines])


def steps_table(path: Path) -> pd.DataFrame:
    """ACC by gradient steps, as means over seeds. CDCC's step 0 is the KMEANS row."""
    file = ScoreFile(path)
    scores = file.read()
    looped = scores[(scores["method"] == "CDCC_CEIL") & (scores["variant"] == BASE)]
    plain = last_iterations(scores[scores["method"].isin(["KMEANS", "CDCC"])])
    points = pd.concat([looped, plain[plain["dataset"].isin(looped["dataset"])]])

    def steps(run: pd.Series) -> int:
        read = file.settings(run["dataset"], run["method"], run["variant"])
        updates = run["iteration"]
        return int(
            (updates + 1) * read.get("cdcc.steps", 0) + updates * read.get("classify.steps", 0)
        )

    points = points.assign(
        steps=[steps(run) for _, run in points.iterrows()],
        method=points["method"].replace("KMEANS", "CDCC"),
    )
    return points.groupby(["dataset", "method", "steps"], as_index=False)[["acc"]].mean()


def draw_steps(table: pd.DataFrame) -> Figure:
    figure = Figure((10, 3.6), layout="constrained")
    datasets, published = table["dataset"].unique(), published_acc()
    columns = min(len(datasets), 4)
    for place, dataset in enumerate(datasets, start=1):
        panel = figure.add_subplot(-(-len(datasets) // columns), columns, place)
        for colour, method in enumerate(["CDCC", "CDCC_CEIL"]):
            rows = table[(table["dataset"] == dataset) & (table["method"] == method)]
            panel.plot(rows["steps"], rows["acc"], f"C{colour}o-", label=method)
            theirs = published.loc[method].get(dataset, float("nan"))
            panel.axhline(theirs, color=f"C{colour}", ls=":", label=f"{method}, published")
        panel.set(title=dataset, xlabel="Gradient steps of all stages", ylabel="ACC (%)")
        panel.grid(axis="y", alpha=0.3)
    for panel in figure.axes[:1]:
        figure.legend(*panel.get_legend_handles_labels(), loc="outside lower center", ncols=4)
    return figure
