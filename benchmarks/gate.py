"""Does GRAPH_CEIL's label-free score move with ACC? Runs the loop with its gate held open.

Takes bench.py's arguments.
"""

from dataclasses import replace
from pathlib import Path

from bench import Trial, measure, parse_arguments

from ceil.cluster.graph import partition_score
from ceil.loop import run_loop
from ceil.methods import METHODS
from ceil.metrics import score_clusters
from ceil.neighbours import unit
from ceil.runtime import fixed_threads
from ceil.train.encodings import Encodings


def gate_rows(trial: Trial) -> list[dict]:
    corpus, truth = trial.load()
    run, settings, encodings = trial.run, trial.settings, Encodings(Path(trial.encoded))
    method, rows = replace(METHODS[run.method], gated=False), []
    for each in run_loop(trial.task(corpus), method, settings, run.iteration):
        labels = each.step.clustering.labels
        with fixed_threads(settings.compute.threads):
            score = partition_score(corpus.texts, unit(encodings.mean), labels, settings.graph)
        acc = 100 * score_clusters(truth, labels[corpus.rows])["acc"]
        rows.append(vars(run) | {"iteration": each.number, "score": score, "acc": acc})
    return rows


if __name__ == "__main__":
    rows = measure(gate_rows, parse_arguments(__doc__))
    changes = rows.groupby(["method", "dataset", "seed"])[["score", "acc"]].diff().dropna()
    print(f"Spearman correlation of their changes: {changes.corr('spearman').iloc[0, 1]:.2f}")
    by_verdict = changes.groupby((changes["score"] > 0).rename("score rose"))["acc"]
    print(by_verdict.agg(["count", "mean", "min", "max"]).round(2))
