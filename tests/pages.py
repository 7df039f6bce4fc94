"""Reports with given clusters, so that tests know what must show. The texts are model-written."""

import numpy as np
import pandas as pd

from ceil.cluster.step import NUMBERS
from ceil.codebook.encoder import Encoder
from ceil.codebook.model import Group, Model
from ceil.codebook.state import Cluster, Codebook, Placement, Seen
from ceil.counting import Counts, Tally, given_periods, given_segments
from ceil.report import Contents, given_columns
from ceil.text.corpus import Corpus

THEMES = ["Delivery", "Money", "Account"]
CLUSTERS = ["Late parcel", "Lost parcel", "Refund", "Card fees", "Password"]
THEME_OF = np.array([0, 0, 1, 1, 2])
SUBCLUSTERS = ["Weeks late", "Days late", *CLUSTERS[1:]]
CLUSTER_OF = np.array([0, 0, 1, 2, 3, 4])


def tickets(n=900):
    """Refunds are high by phone and passwords rise. Some rows lack a text, a date or a channel."""
    random = np.random.default_rng(0)
    subclusters = random.choice(6, n, p=[0.2, 0.15, 0.15, 0.2, 0.15, 0.15])
    days = np.where(subclusters == 5, random.integers(200, 290, n), random.integers(0, 290, n))
    days[np.flatnonzero(subclusters == 5)[:3]] = 10
    channels = random.choice(["app", "email", "phone", ""], n, p=[0.45, 0.3, 0.2, 0.05])
    rows = pd.DataFrame(
        {
            "text": [f"{SUBCLUSTERS[own]}, case {random.integers(300)}" for own in subclusters],
            "subcluster": subclusters,
            "ticket": [f"T{row:04}" for row in range(n)],
            "channel": np.where((subclusters == 3) & (random.random(n) < 0.6), "phone", channels),
            "plan": random.choice(["free", "paid"], n),
            "created": (np.datetime64("2025-01-01") + days).astype(str),
        }
    )
    rows["outlier"] = rows["text"].str.endswith("00") | rows["text"].str.endswith("13")
    rows["second"] = np.where(rows["text"].str.match(r"Lost parcel, case \d*7$"), 2, -1)
    rows.loc[::70, "created"] = None
    rows.loc[[5, 6], ["text", "subcluster", "outlier", "second"]] = ["", -1, False, -1]
    return rows.assign(cluster=np.append(CLUSTER_OF, -1)[rows["subcluster"]])


def codebook(names=CLUSTERS, keywords=(), themes=THEMES, history=(), new=(), cleaner=None):
    """A model with these clusters, which has seen no texts."""
    nothing = np.empty(0, int)
    book = Codebook(
        method="GRAPH",
        encoder=Encoder(),
        cleaner=cleaner,
        non_answers="apart",
        outlier_confidence=0.1,
        clusters=[Cluster(*own, list(keywords)) for own in zip(names, THEME_OF, strict=True)],
        theme_names=themes,
        subcluster_names=SUBCLUSTERS,
        notes={},
        new=list(new),
        assigner="graph",
        state={NUMBERS: np.arange(5)},
        reach={},
        tree={"parents": CLUSTER_OF},
        second={},
        seen=Seen.of(nothing, nothing, nothing, Placement.blank(0)),
        said=[],
        history=list(history),
    )
    return Model.of(book)


def contents(rows, book=None, *, title="tickets.csv", by=(), date=None, columns=(), **more):
    """`rows` has `text` and `subcluster`, and may have `cluster`, `outlier` and `second`."""
    book, corpus = book or codebook(), Corpus.of(rows["text"], first_number=1)
    found = pd.DataFrame(
        {
            "cluster": rows["cluster"] if "cluster" in rows else CLUSTER_OF[rows["subcluster"]],
            "subcluster": rows["subcluster"],
            "confidence": np.linspace(1, 0.1, len(rows)),
            "outlier": rows.get("outlier", False),
            "second_cluster": rows.get("second", -1),
        }
    )
    counts = Counts.of(
        Tally.assigned(book, corpus, found),
        given_segments(rows[list(by)], len(rows)) if by else [],
        given_periods(rows[date], None, len(rows)) if date else None,
    )
    others = given_columns(rows[list(columns)], len(rows)) if columns else None
    return Contents(title, book, corpus, found, counts, others, **more)


def counted(rows, book=None, **more):
    columns = ["ticket", "channel", "created"]
    return contents(rows, book, by=["channel", "plan"], date="created", columns=columns, **more)


def of_texts(texts, book=None, **more):
    """All in the cluster "Lost parcel", in this order, and one text in "Refund"."""
    rows = pd.DataFrame({"text": [*texts, "zzz"], "subcluster": [2] * len(texts) + [3]})
    return contents(rows, book, **more)


def grouped(n_groups):
    """Each group has the clusters of `codebook`, in its own numbers."""
    random = np.random.default_rng(0)
    owners, own = (
        random.integers(n_groups, size=20 * n_groups),
        random.integers(6, size=20 * n_groups),
    )
    rows = pd.DataFrame(
        {
            "text": [f"{SUBCLUSTERS[each]} {row % 9}" for row, each in enumerate(own)],
            "shop": [f"shop {owner}" if owner else "" for owner in owners],
            "cluster": 5 * owners + CLUSTER_OF[own],
            "subcluster": 6 * owners + own,
        }
    )
    groups = {
        f"shop {i}" if i else "": Group(
            codebook().codebook, 5 * i + np.arange(5), np.flatnonzero(owners == i)
        )
        for i in range(n_groups)
    }
    return rows, contents(rows, Model(groups, len(rows), "shop"))


def downloaded(page, selector):
    with page.expect_download() as download:
        page.click(selector)
    return download.value


def read_download(page, selector):
    return pd.read_csv(downloaded(page, selector).path(), dtype=str, keep_default_na=False)


def on_map(page, name):
    """Where a name is drawn."""
    page.evaluate("() => new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
    find = "(name) => map.painter.labels.find(({ node }) => node.name === name)"
    return page.evaluate(f"(name) => (({{ x, y }}) => ({{ x, y }}))(({find})(name))", name)
