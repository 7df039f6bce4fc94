"""What rounds of `learn` do, on labelled sets as real.py takes them. Answered rows are not scored.

confirming  Clusters are renamed and two merged. Ten suggested texts then get their clusters' names.
few         5, 10 and 25 random true labels: the change in ACC from a fit with none.
rounds      100 suggested answers, in five rounds.
steady      Two random 80% of the rows: their AMI on the shared ones, and the ratio of their K.
teacher     A simulated teacher that is right, wrong on a fifth, or random; against none.
unlisted    The classes' names as categories, but for two. Sets with ids for names are skipped.

The simulated user reveals the true label of the texts that it is asked about, and nothing else.
"""

import argparse
import copy
import re
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from corpora import ROOT
from real import CachedEncoder, labelled_sets
from sklearn.metrics import adjusted_mutual_info_score

from ceil import CEIL
from ceil.codebook.teach import as_sent
from ceil.text.cleaning import cleaned
from ceil.text.corpus import Corpus


def confirming(data, make, draft, rng):
    model = copy.copy(draft)
    merged = rng.choice(model.n_clusters_, 2, replace=False)
    model.edit({n: f"Code {n}" for n in range(model.n_clusters_)} | dict.fromkeys(merged, "Both"))
    n_before, asked = model.n_clusters_, model.suggest(n=10)["cluster_name"].to_dict()
    agreeing = copy.copy(model).learn(known_labels=asked)
    wrong = rng.choice(list(asked))
    other = rng.choice(sorted(set(model.names_) - {asked[wrong]}))
    correcting = copy.copy(model).learn(known_labels=asked | {wrong: other})
    return {
        "rows moved": 100 * agreeing.moves_["rows"].sum() / len(data.texts),
        "new clusters": agreeing.n_clusters_ - n_before,
        "moved if one disagrees": 100 * correcting.moves_["rows"].sum() / len(data.texts),
    }


def few(data, make, draft, rng):
    found = {}
    for count in (5, 10, 25):
        rows = rng.choice(len(data.texts), count, replace=False)
        known = dict(zip(rows.tolist(), data.classes[rows].tolist(), strict=True))
        labels = copy.copy(draft).learn(known_labels=known).labels_
        found[str(count)] = data.accuracy(labels, rows) - data.accuracy(draft.labels_, rows)
    return found


def rounds(data, make, draft, rng):
    model, answered = copy.copy(draft), []
    for _ in range(5):
        answered += (rows := model.suggest(n=20).index.tolist())
        model.learn(known_labels={row: data.classes[row] for row in rows})
    before, after = (data.accuracy(own.labels_, answered) for own in (draft, model))
    return {"no answers": before, "100 answers": after}


def steady(data, make, draft, rng):
    parts = [np.flatnonzero(rng.random(len(data.texts)) < 0.8) for _ in range(2)]
    fits = [make().fit([data.texts[row] for row in rows]) for rows in parts]
    one, other = (pd.Series(own.labels_, rows) for own, rows in zip(fits, parts, strict=True))
    counts = [own.n_clusters_ for own in fits]
    return {
        "agreement": 100 * adjusted_mutual_info_score(*one.align(other, join="inner")),
        "ratio of K, in percent": 100 * max(counts) / min(counts),
    }


def unlisted(data, make, draft, rng):
    if all(re.search(r"\d", str(name)) for name in data.names):
        return {}
    truth = np.array(data.names)[data.classes]
    left_off = rng.choice(data.names, 2, replace=False)
    listed = [name for name in data.names if name not in left_off]
    names = make().fit(data.texts, categories=listed).assignments_["cluster_name"]
    outside, absent = ~names.isin(listed) & names.notna(), np.isin(truth, left_off)
    return {
        "theirs outside": 100 * outside[absent].mean(),
        "others outside": 100 * outside[~absent].mean(),
        "others right": 100 * (names == truth)[~absent].mean(),
    }


class Simulated:
    """It knows the classes of the texts that it is shown, and gives a random one at this rate."""

    def __init__(self, data, cleaner, rate, rng):
        corpus = cleaned(Corpus.of(data.texts), cleaner)
        shown = map(as_sent, corpus.texts_at(corpus.rows))
        self.truth, self.names = dict(zip(shown, data.classes, strict=True)), data.names
        self.rate, self.rng, self.n_sent = rate, rng, 0

    def propose(self, question, texts):
        self.n_sent += len(texts)
        return {str(self.names[self.truth[text]]): "" for text in texts}

    def label(self, question, categories, texts):
        self.n_sent += len(texts)
        return [self.answer(str(self.names[self.truth[text]]), categories) for text in texts]

    def answer(self, name, categories):
        others = [own for own in categories if own != name or self.rate == 1]
        return self.rng.choice(others) if self.rng.random() < self.rate else name


def teacher(data, make, draft, rng):
    found = {}
    for name, rate in {"right": 0, "wrong on a fifth": 0.2, "random": 1}.items():
        own = Simulated(data, draft.codebook_.cleaner, rate, rng)
        model = make().set_params(question="Which class?", teacher=own).fit(data.texts)
        codebook = model.codebook_.codebook
        answered = np.flatnonzero(codebook.standing.labels[codebook.seen.rows] >= 0)
        found |= {name: data.accuracy(model.labels_, answered)}
        found["most sent"] = max(found.get("most sent", 0), own.n_sent)
    return {"none": data.accuracy(draft.labels_)} | found


PARTS = {part.__name__: part for part in (confirming, few, rounds, steady, teacher, unlisted)}


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("part", choices=PARTS)
    parser.add_argument("sources", nargs="+")
    parser.add_argument("--draws", type=int, default=1, help="with the seeds 0, 1, and so on")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--cache", type=Path, default=ROOT / "results/real-vectors")
    arguments, rows = parser.parse_args(), []
    warnings.simplefilter("ignore")
    for _, name, data in labelled_sets(arguments.sources):
        encoder = CachedEncoder(name, data.texts, arguments.cache, arguments.threads)

        def make(encoder=encoder):
            return CEIL(model=encoder, threads=arguments.threads)

        draft = None if arguments.part in ("steady", "unlisted") else make().fit(data.texts)
        for seed in range(arguments.draws):
            found = PARTS[arguments.part](data, make, draft, np.random.default_rng(seed))
            rows.append({"dataset": name} | found)
    table = pd.DataFrame(rows).groupby("dataset").mean().dropna()
    print(pd.concat([table, table.mean().to_frame("mean").T]).round(1).to_string())


if __name__ == "__main__":
    main()
