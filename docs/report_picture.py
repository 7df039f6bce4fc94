"""Takes the README's picture: the bundled example's report, with made-up channels and dates."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from playwright.sync_api import sync_playwright

ROOT = Path(__file__).parents[1]

rows, random = pd.read_csv(ROOT / "src/ceil/example.csv"), np.random.default_rng(0)
label, chance = rows.pop("label"), random.random(len(rows))
rows["channel"] = random.choice(["chat", "email", "phone"], len(rows))
rows.loc[(label == "billing") & (chance < 0.8), "channel"] = "phone"
rows.loc[(label == "account_access") & (chance < 0.8), "channel"] = "chat"
skew = label.map({"delivery": 0.2, "returns": 3}).fillna(1)
rows["created"] = pd.Timestamp("2025-01-01") + pd.to_timedelta((273 * chance**skew) // 1, "D")
rows["created"] = rows["created"].groupby(label).transform(lambda own: random.permutation(own))

with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
    rows.to_csv(file := Path(folder, "example.csv"), index=False)
    options = ["--by", "channel", "--date", "created", "--out", out := Path(folder, "out")]
    subprocess.run([sys.executable, "-m", "ceil", "cluster", file, *options], check=True)
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": 1360, "height": 800})
    page.goto((out / "report.html").as_uri())
    page.wait_for_function("() => map.painter?.labels.length")
    page.screenshot(path=ROOT / "docs/report.png")
