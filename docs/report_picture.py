"""Takes the README's picture: the report that its command gives for the bundled example."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

ROOT = Path(__file__).parents[1]
COMMAND = "ceil cluster src/ceil/example.csv --by channel --date date"

with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
    out = Path(folder, "groups")
    subprocess.run([sys.executable, "-m", *COMMAND.split(), "--out", out], cwd=ROOT, check=True)
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": 1360, "height": 800})
    page.goto((out / "report.html").as_uri())
    page.wait_for_function("() => map.painter?.labels.length")
    page.screenshot(path=ROOT / "docs/report.png")
