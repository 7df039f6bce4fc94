"""Fits GRAPH's constants on labelled sets, and scores that choice by leaving one set out.

    python benchmarks/constants.py draft DIR

draft    The first draft with no K, by AMI.
second   Second subjects: joined texts whose two clusters are found, less single texts given one.
answers  One round of 100 suggested answers, by ACC on the other rows.

Each constant is tried at a lower and a higher value. For each set, the change that is best on the
others is scored. Today's values are the centre of that grid, and were chosen on all the sets.
"""

import argparse
import copy
import warnings
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
from corpora import ROOT
from real import CachedEncoder, labelled_sets

from ceil import CEIL
from ceil.base.metrics import score_clusters
from ceil.base.settings import GraphSettings
from ceil.cluster.graph import fit_graph
from ceil.cluster.second import learn_second, second_clusters
from ceil.text.corpus import Corpus

TODAY = "today"
#: By part, and by module of `ceil.cluster`, with the values to try. None is half and double.
CONSTANTS = {
    "draft": {
        "settings": {
            "lexical_weight": [0, 0.35],
            "neighbours": [15],
            "sharpness": [0, 4],
            "smoothing": [0, 10],
            "readouts": [1],
            "skew": [0, 12],
            "refinements": [0, 6],
            "balance": [False],
        },
        "views": {"_LEXICAL_DIMENSIONS": [128], "_DIMENSIONS": None},
        "graph": {"_EVEN_FIT_CHOSEN": [0.935]},
        "graph.network": {"_STAY": [0, 0.4], "_FEW_NEIGHBOURS": [0, 30], "_ENOUGH_FOR_WORDS": [1]},
        "graph.linkage": {"_PRICE": [0.14, 0.22], "_NOISE": None, "_NEAR": [0]},
        "graph.classifier": dict.fromkeys(
            ["VECTOR_EVIDENCE", "WORD_EVIDENCE", "PSEUDO_COUNT", "_NEIGHBOUR_EVIDENCE"]
        ),
    },
    "second": {
        "second": {
            "_REST": [0, 21],
            "_ALIKE": [0, 2.6],
            "_CHANGE": [0, 5],
            "_SHORT": [0, 3],
            "_LEAST_ODDS": [0, 5],
            "_DEVIATIONS": [0, 2.8],
        }
    },
    "answers": {
        "graph.answers": {"_OWN_VOTE": None, "_PATIENCE": None, "_NOISE": None}
        | {"_WORDS_SHARE": [0, 0.4], "_SURE": [0.7, 9], "_LEAST_DENSITY": [0]},
        "graph.classifier": {"_SCORE_EVIDENCE": None},
    },
}


# A part prepares one set, and gives the function that scores it under any settings.
def draft(data, encoder):
    corpus = Corpus.of(data.texts)
    vectors = encoder.encode(corpus.texts)

    def score(settings):
        labels = fit_graph(corpus.texts, vectors, 0, settings).labels[corpus.rows]
        return 100 * score_clusters(data.classes, labels, ["ami"])["ami"]

    return score


def second(data, encoder):
    texts, random = Corpus.of(data.texts).texts, np.random.default_rng(0)
    labels = fit_graph(texts, vectors := encoder.encode(texts), 0, GraphSettings()).labels
    pairs = random.integers(len(texts), size=(200, 2))
    pairs = pairs[labels[pairs[:, 0]] != labels[pairs[:, 1]]]
    joined = [f"{texts[a]} {texts[b]}" for a, b in pairs]
    both, (first, other) = encoder.encode(joined), labels[pairs].T

    def score(_):
        arrays, singles = learn_second(texts, vectors, labels)
        found = second_clusters(arrays, joined, both, first) == other
        return 100 * (found.mean() - (singles >= 0).mean())

    return score


def answers(data, encoder):
    model = CEIL(model=encoder).fit(data.texts)
    rows = model.suggest(n=100).index.tolist()
    known = dict(zip(rows, data.classes[rows].tolist(), strict=True))
    return lambda _: data.accuracy(copy.copy(model).learn(known_labels=known).labels_, rows)


def changes(part):
    """Each change's name, and a context that holds it and gives the settings."""
    yield TODAY, changed("settings", {})
    for module, constants in CONSTANTS[part].items():
        for name, values in constants.items():
            if values is None:
                now = getattr(import_module(f"ceil.cluster.{module}"), name)
                values = [type(now)(now / 2), 2 * now]
            yield from ((f"{name}={value}", changed(module, {name: value})) for value in values)


@contextmanager
def changed(module, values):
    if module == "settings":
        yield replace(GraphSettings(), **values)
    else:
        with patch.multiple(f"ceil.cluster.{module}", **values):
            yield GraphSettings()


def left_out(scores):
    """For each set (a column), the change that is best on the others, and its score on this one."""
    best = {name: scores.drop(columns=name).mean(axis=1).idxmax() for name in scores}
    return pd.DataFrame({"change": best, "score": {n: scores.loc[best[n], n] for n in scores}})


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("part", choices=CONSTANTS)
    parser.add_argument("sources", nargs="+")
    parser.add_argument("--cache", type=Path, default=ROOT / "results/real-vectors")
    parser.add_argument("--out", type=Path, help="a CSV file for every change's scores")
    arguments, scores = parser.parse_args(), {}
    warnings.simplefilter("ignore")
    for _, name, data in labelled_sets(arguments.sources):
        encoder = CachedEncoder(name, data.texts, arguments.cache, 1)
        score, scores[name] = globals()[arguments.part](data, encoder), {}
        for change, context in changes(arguments.part):
            with context as settings:
                scores[name][change] = score(settings)
    table = pd.DataFrame(scores).rename_axis("change")
    if arguments.out:
        table.round(2).to_csv(arguments.out)
    gains = table - table.loc[TODAY]
    print(gains.agg(["mean", "sem"], axis=1).sort_values("mean").round(2).to_string())
    print((chosen := left_out(table)).round(1).to_string())
    print(f"Today's: {table.loc[TODAY].mean():.1f}. Leaving one out: {chosen['score'].mean():.1f}.")


if __name__ == "__main__":
    main()
