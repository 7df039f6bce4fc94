"""Do suggested pairs gain more than random ones? True labels stand in for the person who answers.

Takes bench.py's arguments.
"""

from dataclasses import replace

import numpy as np
from bench import Trial, measure, parse_arguments

from ceil.cluster.graph.suggest import suggest_pairs
from ceil.guidance import Guidance
from ceil.loop import run_loop
from ceil.methods import METHODS
from ceil.metrics import score_clusters
from ceil.neighbours import unit
from ceil.runtime import fixed_threads

PAIRS = 500


def asking_rows(trial: Trial) -> list[dict]:
    corpus, truth = trial.load()
    run, task, classes = trial.run, trial.task(corpus), truth[corpus.first_rows]

    def cluster(pairs: np.ndarray | None) -> np.ndarray:
        guidance = None
        if pairs is not None:
            same = classes[pairs[:, 0]] == classes[pairs[:, 1]]
            guidance = Guidance.from_arrays(np.full(len(classes), -1), pairs[same], pairs[~same])
        guided = replace(task, guidance=guidance)
        *_, last = run_loop(guided, METHODS[run.method], trial.settings, run.iteration)
        return last.step.clustering.labels

    found = {"none": cluster(None)}
    drawn = np.random.default_rng(run.seed).choice(len(classes), (PAIRS, 2), replace=False)
    with fixed_threads(trial.settings.compute.threads):
        suggested = suggest_pairs(unit(task.vectors), found["none"], None, PAIRS, run.seed)
    found |= {"random": cluster(drawn), "suggested": cluster(suggested)}
    scores = {name: score_clusters(truth, x[corpus.rows])["acc"] for name, x in found.items()}
    return [vars(run) | scores]


if __name__ == "__main__":
    rows = measure(asking_rows, parse_arguments(__doc__))
    table = rows.groupby(["method", "dataset"])[["none", "random", "suggested"]].mean()
    print((100 * table).round(1).to_string())
