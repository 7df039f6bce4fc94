"""Accuracy against the number of answers, on labelled files as real.py takes them.

    python benchmarks/answers.py DIR --methods suggested random --out answers.csv
    python benchmarks/answers.py A.tsv --methods setfit --out answers.csv --plot answers.png

suggested  A simulated user labels what `suggest` asks, in two rounds.
random     The same user labels as many random texts.
loop       GRAPH_CEIL on the suggested answers.
setfit     SetFit (envs/peers.txt) on the random answers, with ceil's encoder and 20 pairs of each
           kind a text, as in its paper.

The user reveals the true label of the texts that it is asked about, and nothing else. ACC is on
the other rows, with no K. `--out` keeps its other rows, and the plot has the sets that every method
in it has run on.
"""

import argparse
import tempfile
import warnings
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from corpora import ROOT
from matplotlib.figure import Figure
from real import CachedEncoder, labelled_sets

from ceil import CEIL

KEYS = ["dataset", "method", "answers", "seed"]
LINES = {
    "suggested": "ceil, suggested texts",
    "random": "ceil, random texts",
    "setfit": "SetFit, random texts",
}


def two_rounds(data, encoder, total, seed):
    model, known = CEIL(model=encoder, random_state=seed, threads=encoder.threads), None
    for _ in range(2):
        model.fit(data.texts, known_labels=known)
        rows = model.suggest(data.texts, total // 2, known_labels=known).index
        known = np.full(len(data.texts), -1) if known is None else known
        known[rows] = data.classes[rows]
    return known


def drawn(data, encoder, total, seed):
    order = np.random.default_rng(seed).permutation(len(data.texts))
    return np.where(order < total, data.classes, -1)


def graph(data, encoder, known, seed):
    model = CEIL(model=encoder, random_state=seed, threads=encoder.threads)
    return model.fit_predict(data.texts, known_labels=known)


def loop(data, encoder, known, seed):
    model = CEIL(method="GRAPH_CEIL", random_state=seed, threads=encoder.threads)
    return model.fit_predict(data.texts, known_labels=known)


def setfit(data, encoder, known, seed):
    from datasets import Dataset
    from setfit import SetFitModel, Trainer, TrainingArguments

    rows = np.flatnonzero(known >= 0)
    examples = Dataset.from_dict({"text": [data.texts[row] for row in rows], "label": known[rows]})
    model = SetFitModel.from_pretrained(encoder.spec.model, device="cpu")
    with tempfile.TemporaryDirectory() as folder:
        arguments = TrainingArguments(
            folder, num_iterations=20, seed=seed, save_strategy="no", report_to="none"
        )
        Trainer(model, arguments, examples).train()
    return np.where(known >= 0, known, model.predict(data.texts, as_numpy=True))


METHODS = {
    "suggested": (two_rounds, graph),
    "random": (drawn, graph),
    "loop": (two_rounds, loop),
    "setfit": (drawn, setfit),
}


def plot(table, path):
    means = table.pivot_table("acc", ["dataset", "answers"], "method")
    means = means[[method for method in LINES if method in means]].dropna()
    names = means.index.unique("dataset")
    figure = Figure((2.6 * len(names), 3.2), layout="constrained")
    panels = figure.subplots(1, len(names), sharey=True, squeeze=False)[0]
    for panel, name in zip(panels, names, strict=True):
        for (method, line), marker in zip(means.loc[name].items(), "os^", strict=False):
            panel.plot(line, marker=marker, label=LINES[method])
        panel.set(title=name, xlabel="Answers", xticks=means.loc[name].index)
        panel.grid(alpha=0.3)
    panels[0].set(ylabel="ACC on the other rows (%)", ylim=(0, 100))
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    figure.savefig(path, dpi=110)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("sources", nargs="*")
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=["suggested", "random"])
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2])
    parser.add_argument("--answers", nargs="+", type=int, default=[50, 100])
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--cache", type=Path, default=ROOT / "results/real-vectors")
    parser.add_argument("--out", type=Path, default=ROOT / "results/answers.csv")
    parser.add_argument("--plot", type=Path)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    rows = pd.read_csv(arguments.out).to_numpy().tolist() if arguments.out.exists() else []
    table = pd.DataFrame(rows, columns=[*KEYS, "acc"])
    for _, name, data in labelled_sets(arguments.sources):
        encoder = CachedEncoder(name, data.texts, arguments.cache, arguments.threads)
        for method, total, seed in product(arguments.methods, arguments.answers, arguments.seeds):
            ask, learn = METHODS[method]
            known = ask(data, encoder, total, seed)
            acc = data.accuracy(learn(data, encoder, known, seed), np.flatnonzero(known >= 0))
            rows.append([name, method, total, seed, round(float(acc), 2)])
            table = pd.DataFrame(rows, columns=table.columns).drop_duplicates(KEYS, keep="last")
            table.sort_values(KEYS).to_csv(arguments.out, index=False)
    means = table.pivot_table("acc", "dataset", ["answers", "method"])
    print(pd.concat([means, means.mean(skipna=False).to_frame("mean").T]).round(1).to_string())
    if arguments.plot:
        plot(table, arguments.plot)


if __name__ == "__main__":
    main()
