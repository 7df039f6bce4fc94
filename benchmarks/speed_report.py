"""How long a large report takes to open and to answer, in Chromium, up to the painted frame.

The texts are real, and their segments, dates and ticket numbers are made up. The page's speed does
not depend on the encoder, so the vectors are projected word counts.
"""

import argparse
import os
import shutil
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from corpora import Labelled, announce
from playwright.sync_api import sync_playwright
from sklearn.feature_extraction.text import TfidfVectorizer

from ceil import CEIL

DATASETS = ["stackoverflow", "biomedical", "googlenews_t"]
PAINTED = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"
CHOOSE = "const list = byId('filter-{}'); list.selectedIndex = {}; list.onchange()"
TYPE = "searchBox.value = {!r}; searchBox.oninput()"
STEPS = {
    "filter by segment": CHOOSE.format("by.channel", 1),
    "filter by period too": CHOOSE.format("from", 3),
    "clear the filters": "byId('clear').click()",
    "search a common word": TYPE.format("the"),
    "search a phrase": TYPE.format('"how to"'),
    "clear the search": TYPE.format(""),
    "open a theme": "document.querySelector('.node').click()",
    "open all texts": "visit('#view=texts')",
    "filter the texts": CHOOSE.format("by.channel", 1),
    "open the segments": "visit('#view=segments&column=country')",
    "filter the segments": CHOOSE.format("by.channel", 1),
    "open the trends": "visit('#view=trends')",
    "filter the trends": CHOOSE.format("by.channel", 1),
}


def write(path, n_texts):
    random = np.random.default_rng(0)
    texts = [text for name in DATASETS for text in Labelled.named(name).texts]
    texts = [texts[row % len(texts)] for row in range(n_texts)]
    words = TfidfVectorizer(min_df=2).fit_transform(texts)
    vectors = words @ random.normal(size=(words.shape[1], 64)) + 1e-3
    model = CEIL(150, method="KMEANS", settings={"scale": {"sample": 10_000}})
    labels = model.fit(texts, vectors=vectors).labels_
    # A tenth of the clusters differ and rise, so that there are findings to show.
    planted = (labels % 10 == 0) & (random.random(n_texts) < 0.5)
    days = random.integers(np.where(planted, 300, 0), 365)
    rows = pd.DataFrame(
        {
            "ticket": [f"T-{row:06}" for row in range(n_texts)],
            "channel": np.where(planted, "app", random.choice(["app", "chat", "email"], n_texts)),
            "country": [f"Country {code}" for code in random.integers(20, size=n_texts)],
            "created": (np.datetime64("2025-01-01") + days).astype(str),
        }
    )
    report = model.report(by=rows[["channel", "country"]], dates=rows["created"], columns=rows)
    started = time.perf_counter()
    report.save(path)
    print(f"Wrote {path.stat().st_size / 1e6:.1f} MB in {time.perf_counter() - started:.1f} s")


def one_round(browser, path):
    """Each step's seconds by the clock, and those that the page's own thread worked."""
    page = browser.new_page(viewport={"width": 1440, "height": 900})
    tools, times, before = page.context.new_cdp_session(page), [], 0
    tools.send("Performance.enable", {"timeDomain": "threadTicks"})
    page.goto(path.as_uri())
    for name, step in {"open": "start = 0", **STEPS}.items():
        timed = f"let start = performance.now(); {step}; await {PAINTED}"
        clock = page.evaluate(f"async () => {{ {timed}; return performance.now() - start }}")
        metrics = tools.send("Performance.getMetrics")["metrics"]
        worked = next(each["value"] for each in metrics if each["name"] == "TaskDuration")
        times.append({"step": name, "clock": clock / 1000, "cpu": worked - before})
        before = worked
    page.close()
    return pd.DataFrame(times)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--texts", type=int, default=50_000)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--report", type=Path, help="Keep the page here, or time it if it exists.")
    arguments = parser.parse_args()
    announce(arguments)
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        path = (arguments.report or Path(folder, "report.html")).resolve()
        if not path.exists():
            write(path, arguments.texts)
        chromium = os.environ.get("CEIL_CHROMIUM") or shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])
        rounds = pd.concat(one_round(browser, path) for _ in range(arguments.rounds))
        print(f"Seconds in Chromium {browser.version}:")
    print(rounds.groupby("step", sort=False).agg(["median", "max"]).round(3).to_string())


if __name__ == "__main__":
    main()
