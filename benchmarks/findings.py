"""How often `--by` and `--date` report what is not there, and find what is.

    python benchmarks/findings.py banking77

It clusters 3,000 of the texts with the defaults, and then draws dates over 180 days, and columns of
2, 4 and 12 values, at random. To plant a finding, the cluster nearest to 100 texts is cut to 100 or
filled up with others' rows, and gets three times the share in one value or from one day on.
"""

import argparse
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
from corpora import ROOT
from real import CachedEncoder, labelled_sets

from ceil import CEIL
from ceil.counting import Periods, Segments, Tally

DAYS, SIZE = np.arange(180), 100


def with_one_of_size(tally):
    """The tally, a cluster of it that has `SIZE` rows, and these rows."""
    labels = tally.labels.copy()
    cluster = np.abs(np.bincount(labels[labels >= 0]) - SIZE).argmin()
    own = np.lexsort((labels < 0, labels != cluster))[:SIZE]
    labels[labels == cluster] = -1
    labels[own] = cluster
    return replace(tally, labels=labels), cluster, own


def rates(tally, runs):
    random, found = np.random.default_rng(0), {}
    planted, cluster, own = with_one_of_size(tally)
    span = Periods.of(np.datetime64("2024-01-01") + DAYS, "date")

    def draw(n_values, weights=None):
        codes = random.integers(0, n_values, len(tally.labels))
        if weights is not None:
            codes[own] = random.choice(n_values, SIZE, p=weights / weights.sum())
        return codes

    def trends(tally, weights=None):
        days = draw(len(DAYS), weights)
        return tally.trends(replace(span, codes=span.codes[days], days=span.days[days]))["trend"]

    def verdicts(tally, weights=None, n_columns=3):
        columns = [draw(4, weights), draw(2), draw(12)][:n_columns]
        return tally.breakdown(
            [Segments("by", own, [*map(str, range(own.max() + 1))]) for own in columns]
        )

    for _ in range(runs):
        false = (trends(tally) != "steady").any(), (verdicts(tally)["verdict"] != "usual").any()
        seen = {"false trend": false[0], "false segment": false[1], "either": any(false)}
        for name, n_columns in (("in one of four values", 1), ("among three columns", 3)):
            seen[name] = (
                verdicts(planted, np.array([3, 1, 1, 1]), n_columns)["verdict"][cluster] == "high"
            )
        shapes = {f"from day {day}": np.where(day <= DAYS, 3, 1) for day in (90, 120, 150, 45)}
        for name, weights in (shapes | {"gradually": np.linspace(1, 3, len(DAYS))}).items():
            seen[name] = trends(planted, weights)[cluster] == "rising"
        found = {name: found.get(name, 0) + int(hit) for name, hit in seen.items()}
    return {name: 100 * hits / runs for name, hits in found.items()}


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("sources", nargs="+")
    parser.add_argument("--runs", type=int, default=400)
    parser.add_argument("--cache", type=Path, default=ROOT / "results/real-vectors")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    for _, name, data in labelled_sets(arguments.sources):
        rows = np.random.default_rng(0).permutation(len(data.texts))[:3000]
        encoder = CachedEncoder(name, data.texts, arguments.cache, threads=1)
        model = CEIL(model=encoder).fit([data.texts[row] for row in rows])
        print(f"{name}: {len(rows):,} texts in {model.n_clusters_} clusters")
        for what, rate in rates(Tally.fitted(model.codebook_), arguments.runs).items():
            print(f"  {what:24}{rate:5.1f}%")


if __name__ == "__main__":
    main()
