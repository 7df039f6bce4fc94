"""How long a round of learning takes in `ceil review`, on a file with `label` and `text`.

A simulated user takes the groups in the page's order, gives each the commonest true label of its
texts, and throws out the rest. `page` is the wait until the page has its new groups; `files` is
until the learnt results are written too, while the person carries on. `suggested` is the share of
the open texts whose group's cluster has their true label as its name, and `ACC` is on those too.
"""

import argparse
import os
import tempfile
import time
from collections import Counter
from pathlib import Path

import pandas as pd

from ceil.base.metrics import score_clusters
from ceil.cli import app
from ceil.cli.results import Results
from ceil.cli.review import open_session
from ceil.review.journal import Label, Unlabel
from ceil.review.session import Sync


def decide(texts, truth):
    label = Counter(truth[text] for text in texts).most_common(1)[0][0]
    strays = [text for text in texts if truth[text] != label]
    yield Label(id=f"label {texts[0]}", do="label", label=label, texts=texts)
    yield Unlabel(id=f"stray {texts[0]}", do="stray", texts=strays)


def rounds(results, arguments):
    texts, labels = results.corpus.texts, results.source.table["label"].to_pylist()
    truth, decided = dict(zip(results.texts, labels, strict=True)), set()
    (results.folder / ".review").mkdir()
    session = open_session(results, lambda: Results.read(results.folder), None)

    def open_groups():
        own = ([texts[i] for i in g.texts if texts[i] not in decided] for g in session.plan.groups)
        return [(rest, group) for rest, group in zip(own, session.plan.groups, strict=True) if rest]

    for _ in range(arguments.rounds):
        named = [own for own, _ in open_groups()[: arguments.groups]]
        decided.update(*named)
        session.sync(Sync(add=[each for own in named for each in decide(own, truth)]))
        start, busy = time.perf_counter(), time.process_time()
        session.sync(Sync(learn_at=named[-1][0]))
        while session.sync(Sync())["learning"]["fitting"]:
            time.sleep(0.05)
        page, page_cpu = time.perf_counter() - start, time.process_time() - busy
        session.wait()
        files = time.perf_counter() - start
        if fault := session.sync(Sync())["learning"]["fault"]:
            raise SystemExit(fault)
        names = session.plan.clusters
        right = [truth[text] == names[g.cluster] for own, g in open_groups() for text in own]
        scored = [text not in decided for text in results.texts]
        clusters = pd.read_parquet(results.folder / "assignments.parquet")["cluster"][scored]
        classes = pd.factorize(pd.Series(labels))[0][scored]
        yield {
            "texts decided": len(decided),
            "page, s": page,
            "page, CPU s": page_cpu,
            "files, s": files,
            "suggested": 100 * sum(right) / max(len(right), 1),
            "ACC": 100 * score_clusters(classes, clusters)["acc"],
        }


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("file")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--groups", type=int, default=20, help="named in each round")
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        options = ["--text", "text", "--threads", str(arguments.threads), "--out", folder]
        app(["cluster", arguments.file, *options], standalone_mode=False)
        table = pd.DataFrame(rounds(Results.read(Path(folder)), arguments))
    print(table.round(1).to_string(index=False))


if __name__ == "__main__":
    main()
