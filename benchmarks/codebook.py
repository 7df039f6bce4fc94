"""Categories, updates and second subjects, on labelled sets as real.py takes them.

categories  Class names alone: with K given, with no K, and with a quarter of the names withheld.
loop        Class names alone and K, for GRAPH and for GRAPH_CEIL.
update      Two classes are held back, and arrive with 30% of the other texts.
halves      One random half is fitted, and the other arrives with a later date.
growth      A class has 15 old texts, and up to 90 arrive: beside five classes, and beside all.
flood       100 copies of a text arrive, with ids: of a held-back class, and of a known one.
second      Two texts of different classes and clusters are joined into one.
"""

import argparse
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from corpora import ROOT
from real import CachedEncoder, labelled_sets

from ceil import CEIL
from ceil.io.categories import given_categories


def categories(data, make, rng, arguments):
    truth, encoder = np.array(data.names)[data.classes], make().model
    names = encoder.encode([own.texts[0] for own in given_categories(data.names)])
    nearest = (encoder.encode(data.texts) @ names.T).argmax(axis=1)

    def sort(given, k=None):
        return make(k).fit(data.texts, categories=given).assignments_["cluster_name"]

    withheld = rng.permutation(data.names)[: len(data.names) // 4]
    kept = [name for name in data.names if name not in withheld]
    partly, absent = sort(kept), np.isin(truth, withheld)
    return {
        "nearest name": 100 * (nearest == data.classes).mean(),
        "K given": 100 * (sort(data.names, len(data.names)) == truth).mean(),
        "no K": 100 * (sort(data.names) == truth).mean(),
        "withheld: in new clusters": 100 * (~partly[absent].isin(kept)).mean(),
        "the others: right": 100 * (partly == truth)[~absent].mean(),
    }


def loop(data, make, rng, arguments):
    truth, found = np.array(data.names)[data.classes], {}
    for method in ("GRAPH", "GRAPH_CEIL"):
        model = make(data.k).set_params(method=method, model=None)
        model.fit(data.texts, categories=data.names)
        found[method] = 100 * (model.assignments_["cluster_name"] == truth).mean()
    return found


def update(data, make, rng, arguments):
    texts = np.array(data.texts, object)
    held = np.isin(data.classes, rng.choice(data.k, 2, replace=False))
    later = held | (rng.random(len(texts)) < 0.3)

    def in_new_clusters(rows):
        model = make().fit(texts[~later])
        n_before = model.n_clusters_
        return model.update([*texts[~later], *texts[rows]]).labels_[(~later).sum() :] >= n_before

    found = in_new_clusters(later)
    return {
        "held back": 100 * found[held[later]].mean(),
        "others": 100 * found[~held[later]].mean(),
        "with none held back": 100 * in_new_clusters(later & ~held).mean(),
    }


def updated(make, old, new):
    """The model, whether each new text is in a new cluster, and each cluster's trend."""
    model = make().fit(old)
    n_before = model.n_clusters_
    model.update([*old, *new])
    trends = model.trends(["2024-01-01"] * len(old) + ["2024-01-08"] * len(new))
    return model, model.labels_[len(old) :] >= n_before, trends["trend"].to_numpy()


def halves(data, make, rng, arguments):
    texts = rng.permutation(np.array(data.texts, object))
    _, found, trends = updated(make, *np.array_split(texts, 2))
    return {
        "in new clusters": 100 * found.mean(),
        "any new cluster": 100 * found.any(),
        "any trend": 100 * (trends != "steady").any(),
    }


def growth(data, make, rng, arguments):
    texts, sizes, found = np.array(data.texts, object), np.bincount(data.classes), {}
    if sizes.max() < 45:
        return found
    grown = rng.choice(np.flatnonzero(sizes >= 45))
    own = rng.permutation(texts[data.classes == grown])
    others = [other for other in rng.permutation(np.flatnonzero(sizes >= 20)) if other != grown]
    few = [rng.permutation(texts[data.classes == other]) for other in others[:5]]
    rest = rng.permutation(texts[data.classes != grown])
    for name, (old, new) in {
        "five": ([np.concatenate([each[part] for each in few]) for part in np.s_[:15, 15:30]]),
        "all": np.split(rest, [int(0.7 * len(rest))]),
    }.items():
        model, moved, trends = updated(make, [*old, *own[:15]], [*own[15:105], *new])
        labels = model.labels_[len(old) : len(old) + len(own[:105])]
        cluster = np.bincount(labels[15:][labels[15:] >= 0]).argmax()
        found[f"{name}: in new clusters"] = 100 * moved[: len(labels) - 15].mean()
        found[f"{name}: its own rises"] = 100 * (
            cluster in labels[:15] and trends[cluster] == "rising"
        )
    return found


def flood(data, make, rng, arguments):
    texts, found = np.array(data.texts, object), {}
    held = data.classes == rng.integers(data.k)
    old, new = np.array_split(rng.permutation(texts[~held]), 2)
    for name, text in {"held back": rng.choice(texts[held]), "known": new[-1]}.items():
        copies = [f"{text} (ticket {number})" for number in rng.choice(10**5, 100, replace=False)]
        moved = updated(make, old, [*copies, *new[:300]])[1]
        found[f"{name}: in a new cluster"] = 100 * moved[:100].mean()
    return found


def second(data, make, rng, arguments):
    texts = np.array(data.texts, object)
    pairs = rng.integers(len(texts), size=(2000, 2))
    pairs = pairs[np.ptp(data.classes[pairs], axis=1) > 0][: arguments.pairs]
    unseen = np.isin(texts, texts[pairs])
    found = {}
    # A fit that saw the parts knows their rare words, which a text of its own would not give away.
    for name, fitted in {"unseen": texts[~unseen], "seen": texts}.items():
        model = make().fit(fitted)
        parts = np.sort(model.predict(texts[pairs.ravel()]).reshape(-1, 2))
        joined = model.assign([f"{a} {b}" for a, b in texts[pairs]])
        both = (np.sort(joined[["cluster", "second_cluster"]]) == parts).all(axis=1)
        found[f"both found, parts {name}"] = 100 * both[np.ptp(parts, axis=1) > 0].mean()
    singles = model.assignments_["second_cluster"] >= 0
    return found | {"single texts given one": 100 * singles.mean()}


PARTS = {part.__name__: part for part in (categories, loop, update, halves, growth, flood, second)}


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("part", choices=PARTS)
    parser.add_argument("sources", nargs="+")
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2])
    parser.add_argument("--pairs", type=int, default=100)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--cache", type=Path, default=ROOT / "results/real-vectors")
    parser.add_argument("--out", type=Path, help="a CSV file for each set and seed")
    arguments, rows = parser.parse_args(), []
    warnings.simplefilter("ignore")
    for _, name, data in labelled_sets(arguments.sources):
        encoder = CachedEncoder(name, data.texts, arguments.cache, arguments.threads)
        for seed in arguments.seeds:

            def make(k=None, encoder=encoder, seed=seed):
                return CEIL(k, model=encoder, random_state=seed, threads=arguments.threads)

            found = PARTS[arguments.part](data, make, np.random.default_rng(seed), arguments)
            rows.append({"dataset": name, "seed": seed} | found)
    table = pd.DataFrame(rows).round(2)
    if arguments.out:
        table.to_csv(arguments.out, index=False)
    runs = table.drop(columns="seed").set_index("dataset")
    table = runs.groupby("dataset").mean()
    overall = pd.DataFrame({"mean": table.mean(), "highest run": runs.max()}).T
    print(pd.concat([table, overall]).round(1).to_string())


if __name__ == "__main__":
    main()
