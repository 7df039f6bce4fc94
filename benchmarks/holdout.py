"""Fit on a random 80% of the distinct texts, and compare ACC there with that of the other 20%.

Takes bench.py's arguments. Both parts are scored under the matching found on the fitted part.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np
from bench import Trial, class_of_cluster, measure, parse_arguments

from ceil.cluster.step import NUMBERS
from ceil.encoding.tokens import Tokens
from ceil.loop import run_loop
from ceil.methods import METHODS
from ceil.runtime import fixed_threads
from ceil.text.corpus import Corpus
from ceil.train.encodings import EncoderState, Encodings


def part_of(whole: Encodings, rows: np.ndarray) -> Encodings:
    """The encodings of some texts, without encoding them again."""
    tokens = whole.tokens
    positions, real = tokens.positions(rows)
    offsets = np.r_[0, tokens.lengths[rows].cumsum()]
    part = replace(whole)
    vars(part).update(
        tokens=Tokens(tokens.ids[positions[real]], offsets, tokens.slots[rows], tokens.cut[rows]),
        mean=whole.mean[rows],
        token=whole.token[rows],
        states=whole.states[:, positions[real]],
    )
    return part


def holdout_rows(trial: Trial) -> list[dict]:
    corpus, truth = trial.load()
    run, settings, method = trial.run, trial.settings, METHODS[trial.run.method]
    whole, texts = Encodings(Path(trial.encoded)), np.array(corpus.texts, dtype=object)
    fitted = np.random.default_rng(run.seed).random(len(texts)) < 0.8
    old, new = np.flatnonzero(fitted), np.flatnonzero(~fitted)

    training = Corpus(list(texts[old]), np.arange(len(old)))
    *_, last = run_loop(
        training, part_of(whole, old), method, settings, trial.k, run.iteration, run.seed
    )
    found, own = last.step.clustering, settings.encoder
    encoder = EncoderState(
        list(texts[new]),
        part_of(whole, new),
        last.step.weights,
        last.last_accepted,
        own.vector,
        own.normalize,
        settings.compute,
    )
    labels = np.empty(len(texts), np.int64)
    with fixed_threads(settings.compute.threads):
        assigned, _ = method.load().assign(found.state, encoder.texts, encoder.embed())
    labels[old], labels[new] = found.labels, found.state[NUMBERS][assigned]

    labels, fitted = labels[corpus.rows], fitted[corpus.rows]
    right = class_of_cluster(truth[fitted], labels[fitted])[labels] == truth
    return [vars(run) | {"fitted": right[fitted].mean(), "held_out": right[~fitted].mean()}]


if __name__ == "__main__":
    rows = measure(holdout_rows, parse_arguments(__doc__))
    table = 100 * rows.groupby(["method", "dataset"])[["fitted", "held_out"]].mean()
    table["gap"] = table["held_out"] - table["fitted"]
    print(table.round(1).to_string(), table.groupby("method").mean().round(1), sep="\n\n")
