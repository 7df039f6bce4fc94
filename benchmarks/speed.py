"""Times each command and each Python method, on other texts than speed_bertopic.py has.

    python benchmarks/speed.py --sizes 300 20000 200000

The texts are those of clinc150 and banking77; past their number, seeded pairs from one class.
Next week's file has a tenth as many more. Each command is a new process, and the cache starts
empty. `width` rows are 120 texts with vectors of the widest kind.
"""

import os
import sys
import tempfile
import time
import warnings
from contextlib import chdir
from pathlib import Path

import numpy as np
import pandas as pd
from corpora import Labelled, announce, new_process, parser_for

from ceil import CEIL

WIDEST = 8192


def rows_of(count):
    """With a true class, and a made-up channel and date."""
    one, other = Labelled.named("clinc150"), Labelled.named("banking77")
    data = Labelled(one.texts + other.texts, np.append(one.classes, one.k + other.classes))
    data = data.joined(data.pairs(count)) if count > len(data.texts) else data
    random = np.random.default_rng(0)
    rows = pd.DataFrame({"text": data.texts, "class": [f"c{n}" for n in data.classes]})
    rows = rows.sample(count, random_state=0, ignore_index=True)
    rows["channel"] = random.choice(["email", "chat", "phone", "app"], count)
    rows["date"] = np.datetime64("2024-01-01") + random.integers(0, 180, count)
    return rows


def commands(rows, size):
    """Each one's name and arguments, once its input is there."""

    def answer(path):
        table = pd.read_csv(path)
        table.assign(label=rows["class"].to_numpy()[table["row"] - 1]).to_csv(path, index=False)

    rows[:size].to_csv("old.csv", index=False)
    rows[size:].to_csv("new.csv", index=False)
    yield "cluster", "cluster old.csv --text text --by channel --date date --out out"
    yield "suggest, pairs", "suggest out"
    yield "suggest", "suggest out --texts --out answers.csv"
    answer("answers.csv")
    yield "learn", "learn out --answers answers.csv"
    clusters = pd.read_csv("out/clusters.csv")
    clusters.loc[0, "name"] = "Renamed"
    clusters.to_csv("out/clusters.csv", index=False)
    yield "apply / edit", "apply out"
    yield "undo", "undo out"
    yield "audit, draw", "audit out -n 200 --out audit.csv"
    answer("audit.csv")
    yield "audit, read", "audit out --answers audit.csv"
    yield "predict", "predict out/model new.csv --out predicted"
    yield "update", "update out new.csv --out updated"
    yield "evaluate", "evaluate out/assignments.csv --labels class"


def methods(rows, size, threads):
    """Each one's name, and a function that calls it."""
    model, old, texts = CEIL(threads=threads), rows[:size], rows["text"].tolist()
    asked, drawn = [], []

    def labels(positions):
        return rows["class"][positions].to_dict()

    yield "cluster", lambda: model.fit(texts[:size])
    yield "suggest", lambda: asked.extend(model.suggest(n=100).index)
    yield "learn", lambda: model.learn(known_labels=labels(asked))
    yield "apply / edit", lambda: model.edit({int(model.labels_.max()): "Renamed"})
    yield "undo", model.undo
    yield "audit, draw", lambda: drawn.extend(model.audit(200).index)
    yield "audit, read", lambda: model.audit(answers=labels(drawn))
    yield "shares", lambda: model.shares(old["channel"])
    yield "differences", lambda: model.differences(old["channel"])
    yield "summary", model.summary
    yield "breakdown", lambda: model.breakdown(old["channel"])
    yield "trends", lambda: model.trends(old["date"])
    yield "report", lambda: model.report().save("report.html")
    yield "save", lambda: model.save("model")
    yield "load", lambda: CEIL.load("model")
    yield "predict", lambda: model.predict(texts[size:])
    yield "transform", lambda: model.transform(texts[size:])
    yield "update", lambda: model.update(texts)


def wide(rows):
    rows.to_csv("old.csv", index=False)
    np.save("wide.npy", np.random.default_rng(0).normal(size=(len(rows), WIDEST)).astype("f4"))
    yield f"width {WIDEST}", "cluster old.csv --text text --vectors wide.npy --out wide"


def main():
    parser = parser_for(__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[300, 20_000, 200_000])
    parser.add_argument("--doors", nargs="+", default=["command", "Python"])
    parser.add_argument("--out", type=Path, help="a CSV file for the seconds")
    announce(arguments := parser.parse_args())
    warnings.simplefilter("ignore")
    found = []

    def note(door, size, step, seconds, memory=None):
        found.append((door, size, step, seconds, memory))
        print(f"{door:8}{size:8,} {step:16}{seconds:7.2f} s", flush=True)

    def run(steps, size):
        for step, words in steps:
            command = [sys.executable, "-m", "ceil", *words.split()]
            note("command", size, step, *new_process(command, arguments.threads))

    for size in arguments.sizes:
        rows = rows_of(size + size // 10)
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            os.environ["CEIL_CACHE"] = str(Path(folder, "cache"))
            if "command" in arguments.doors:
                run(commands(rows, size), size)
                run(wide(rows[:120]) if size == arguments.sizes[0] else (), 120)
            steps = methods(rows, size, arguments.threads)
            for step, call in steps if "Python" in arguments.doors else ():
                started = time.perf_counter()
                call()
                note("Python", size, step, time.perf_counter() - started)
    if arguments.out:
        table = pd.DataFrame(found, columns=["door", "texts", "step", "seconds", "gigabytes"])
        table.round(2).to_csv(arguments.out, index=False)


if __name__ == "__main__":
    main()
