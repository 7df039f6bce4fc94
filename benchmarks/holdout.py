"""Fit on a random 80% of the distinct texts, and compare ACC there with that of the other 20%.

Takes bench.py's arguments. Both parts are scored under the matching found on the fitted part.
"""

from dataclasses import asdict

import numpy as np
from bench import Trial, class_of_cluster, measure, parse_arguments

from ceil import CEIL


def holdout_rows(trial: Trial) -> list[dict]:
    corpus, truth = trial.load()
    run, task = trial.run, trial.task(corpus)
    fitted = np.random.default_rng(run.seed).random(len(corpus.texts)) < 0.8
    texts, tunes = np.array(corpus.texts, dtype=object), task.encoder is not None
    model = CEIL(
        trial.k,
        method=run.method,
        n_iterations=run.iteration,
        settings=asdict(trial.settings),
        model=task.encoder.encodings.spec.model if tunes else None,
        random_state=run.seed,
    ).fit(texts[fitted], vectors=None if tunes else task.vectors[fitted])
    labels = model.predict(texts, vectors=None if tunes else task.vectors)

    labels, fitted = labels[corpus.rows], fitted[corpus.rows]
    right = class_of_cluster(truth[fitted], labels[fitted])[labels] == truth
    return [vars(run) | {"fitted": right[fitted].mean(), "held_out": right[~fitted].mean()}]


if __name__ == "__main__":
    rows = measure(holdout_rows, parse_arguments(__doc__))
    table = 100 * rows.groupby(["method", "dataset"])[["fitted", "held_out"]].mean()
    table["gap"] = table["held_out"] - table["fitted"]
    print(table.round(1).to_string(), table.groupby("method").mean().round(1), sep="\n\n")
