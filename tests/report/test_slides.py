"""Charts, the map and file names, with many clusters. The texts are model-written."""

from dataclasses import replace

import numpy as np
import pages
import pandas as pd
import pytest

from ceil.cluster.step import NUMBERS
from ceil.codebook.model import Model
from ceil.codebook.state import Cluster

NAMES = [f"Question {number} about delivery of my order" for number in range(45)]
#: Each text of a saved chart, with its box.
BOXES = """(markup) => {
    document.body.innerHTML = markup;
    const frame = document.querySelector("svg").getBoundingClientRect();
    return [frame.width, frame.height, [...document.querySelectorAll("text")].map((text) => {
        const { left, top, right, bottom } = text.getBoundingClientRect();
        const [x, y] = [frame.left, frame.top];
        return [text.textContent, left - x, top - y, right - x, bottom - y];
    })];
}"""


@pytest.fixture(scope="module")
def many():
    numbers, random = np.arange(45), np.random.default_rng(0)
    book = replace(
        pages.codebook().codebook,
        clusters=[Cluster(name, number % 3, []) for number, name in enumerate(NAMES)],
        subcluster_names=NAMES,
        state={NUMBERS: numbers},
        tree={"parents": numbers},
    )
    labels = np.repeat(numbers, 100 - 2 * numbers)
    rows = pd.DataFrame({"text": labels.astype(str), "cluster": labels, "subcluster": labels})
    rows["plan"] = random.choice(["free", "paid"], len(rows))
    rows["country"] = random.choice([*"ABCDEFGH"], len(rows))
    rows["created"] = np.datetime64("2025-01-01") + random.integers(300, size=len(rows))
    return pages.contents(rows, Model.of(book), by=["plan", "country"], date="created")


@pytest.mark.parametrize(
    ("address", "chart", "n_named"),
    [
        ("level=cluster", "shares", 45),
        ("view=segments", "segments", 45),
        ("view=segments&column=country", "segments", 20),
        ("view=trends&lines=" + ",".join(f"cluster-{n}" for n in range(45)), "trends", 45),
    ],
    ids=["bars", "narrow table", "wide table", "lines"],
)
def test_a_chart_of_45_clusters_fits_a_slide(show, many, address, chart, n_named):
    page = show(many, address)
    markup = pages.downloaded(page, f"#{chart}-svg").path().read_text("utf-8")
    width, height, boxes = page.evaluate(BOXES, markup)
    assert width / height == 16 / 9
    texts = pd.DataFrame(boxes, columns=["words", "left", "top", "right", "bottom"])
    assert texts.query(f"left < 0 or top < 0 or right > {width} or bottom > {height}").empty
    named = texts["words"].str.startswith("Question").sum()
    assert named >= n_named
    assert named == 45 or texts["words"].str.contains(f"{named} of 45 clusters").any()


def test_the_map_names_the_largest_clusters(show, many):
    page = show(many, "level=cluster")
    pages.on_map(page, NAMES[0])
    named = page.evaluate("() => map.painter.labels.map(({ node }) => node.name)")
    assert set(NAMES[:15]) <= set(named)


@pytest.mark.slow
def test_downloads_of_different_things_have_different_names(show, rows):
    long = "a value that goes on and on " * 8
    plans = rows["plan"].map({"free": f"{long}<5", "paid": f"{long}>5"})
    page = show(pages.counted(rows.assign(plan=plans)))
    base, names = page.url, []
    for address, button in [
        ("", "shares-svg"),
        ("by.channel=app", "shares-svg"),
        (f"by.plan={long}<5", "shares-svg"),
        (f"by.plan={long}>5", "shares-svg"),
        ("view=segments", "segments-csv"),
        ("view=segments&level=theme", "segments-csv"),
        ("view=trends", "trends-svg"),
        ("view=trends&lines=cluster-0", "trends-svg"),
        ("view=texts", "rows-csv"),
        ("view=texts&show=outliers", "rows-csv"),
    ]:
        page.goto(f"{base}{address}")
        page.reload()
        names.append(pages.downloaded(page, f"#{button}").suggested_filename)
    assert len(set(names)) == len(names)
    assert all(name.startswith("tickets-") and len(name.encode()) < 160 for name in names)
