"""Try any methods and settings on any datasets, in memory, on the workflow's cached encodings.

    python benchmarks/bench.py --methods GRAPH GRAPH_CEIL --seeds 0 1 2 --set graph.smoothing=0

Labels equal the workflow's for the same settings and seed.
"""

import argparse
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import roc_auc_score

from ceil.cluster import Task
from ceil.experiments.plan import Plan, Run
from ceil.loop import run_loop
from ceil.methods import METHODS
from ceil.metrics import contingency, score_clusters
from ceil.settings import Settings
from ceil.text.corpus import Corpus
from ceil.train.encodings import EncoderState, Encodings

ROOT = Path(__file__).parents[1]


@dataclass(frozen=True)
class Trial:
    run: Run
    texts: str
    truth: str
    encoded: str
    settings: Settings
    k: int | None

    def load(self) -> tuple[Corpus, np.ndarray]:
        """The texts, and each row's class from 0."""
        labels = pd.read_parquet(self.truth)["label"]
        corpus = Corpus.of(pd.read_parquet(self.texts)["text"].tolist())
        return corpus, pd.factorize(labels, sort=True)[0]

    def task(self, corpus: Corpus) -> Task:
        own, compute = self.settings.encoder, self.settings.compute
        encodings = Encodings(Path(self.encoded))
        state = EncoderState(corpus.texts, encodings, {}, 0, own.vector, own.normalize, compute)
        tuned = state if METHODS[self.run.method].tunes else None
        return Task(
            corpus.texts, state.embed(), corpus.counts, self.k or 0, self.run.seed, encoder=tuned
        )


def loop_rows(trial: Trial) -> list[dict]:
    """One row of scores for each iteration."""
    corpus, truth = trial.load()
    run, rows = trial.run, []
    for each in run_loop(trial.task(corpus), METHODS[run.method], trial.settings, run.iteration):
        found = each.step.clustering
        labels = found.labels[corpus.rows]
        right = class_of_cluster(truth, labels)[labels] == truth
        rows.append(
            vars(run)
            | score_clusters(truth, labels)
            | {
                "iteration": each.number,
                "n_clusters": labels.max() + 1,
                "accepted": each.step.accepted,
                "score": each.step.score,
                "auroc": roc_auc_score(right, found.confidence[corpus.rows]),
                "seconds": each.seconds,
            }
        )
    return rows


def class_of_cluster(truth: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The class that the best matching gives each cluster, or −1."""
    clusters, classes = linear_sum_assignment(contingency(truth, labels), maximize=True)
    matching = np.full(labels.max() + 1, -1)
    matching[np.unique(labels)[clusters]] = np.unique(truth)[classes]
    return matching


def parse_arguments(description: str) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description.partition("\n")[0])
    parser.add_argument("--datasets", nargs="+", help="by default all eleven")
    parser.add_argument("--methods", nargs="+", default=["GRAPH_CEIL"])
    parser.add_argument("--seeds", nargs="+", default=[0])
    parser.add_argument("--iterations")
    parser.add_argument("--set", nargs="+", default=[], metavar="STAGE.KEY=VALUE")
    parser.add_argument("--choose-k", action="store_true", help="do not give the true K")
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--out", type=Path, help="a CSV file for every row")
    return parser.parse_args()


def trials_of(arguments: argparse.Namespace) -> list[Trial]:
    """Has the workflow build whatever data and encodings are missing."""
    config = {}
    for name in ("datasets", "config"):
        config |= yaml.safe_load((ROOT / f"config/{name}.yaml").read_text("utf-8"))
    tests = {entry.get("test") for entry in config["catalog"].values()}
    public = [name for name, own in config["catalog"].items() if "url" in own and name not in tests]
    asked = {key: getattr(arguments, key) for key in ("methods", "seeds", "iterations")}
    asked["datasets"] = arguments.datasets or public
    for setting in arguments.set:
        key, _, value = setting.partition("=")
        stage, _, name = key.partition(".")
        asked.setdefault(stage, {})[name] = value
    plan = Plan(config | asked)
    trials = [
        Trial(
            run,
            plan.data(run.dataset, "texts"),
            plan.data(run.dataset, "truth"),
            plan.encoded(run),
            plan.settings(run.dataset, run.variant),
            None if arguments.choose_k else plan.config.catalog[run.dataset].k,
        )
        for run in plan.runs()
        if run.iteration == plan.iterations(run.method)
    ]
    needed = {path for trial in trials for path in (trial.texts, trial.truth, trial.encoded)}
    if missing := sorted(path for path in needed if not Path(path).exists()):
        snakemake = [sys.executable, "-m", "snakemake", "--snakefile", ROOT / "Snakefile"]
        overrides = [f"{key}={value}" for key, value in asked.items()]
        options = ["--cores", str(arguments.jobs), "--config", *overrides]
        subprocess.run([*snakemake, *missing, *options], check=True)
    return trials


def measure(rows_of, arguments: argparse.Namespace) -> pd.DataFrame:
    """Run every trial. `--out` is rewritten after each, so a stopped bench loses little."""
    rows = []
    with ProcessPoolExecutor(arguments.jobs, get_context("spawn")) as pool:
        for found in pool.map(rows_of, trials_of(arguments)):
            rows += found
            if arguments.out:
                pd.DataFrame(rows).to_csv(arguments.out, index=False)
    return pd.DataFrame(rows)


def main() -> None:
    rows = measure(loop_rows, parse_arguments(__doc__))
    last = rows.drop_duplicates(["method", "dataset", "seed"], keep="last")
    first = rows[(rows["iteration"] == 0) & rows["method"].str.endswith("_CEIL")]
    shown = pd.concat([first.assign(method=first["method"] + " at 0"), last])
    for column, scale in {
        "acc": 100,
        "nmi": 100,
        "ami": 100,
        "auroc": 100,
        "n_clusters": 1,
    }.items():
        table = scale * shown.pivot_table(
            column, "dataset", "method", margins=True, margins_name="mean"
        )
        print(f"\n{column}\n{table.iloc[:, :-1].round(1).to_string()}")


if __name__ == "__main__":
    main()
