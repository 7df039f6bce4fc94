"""The manual's commands and programs run, in the order in which a reader meets them.

Each page gets a folder with the bundled example as `tickets.csv`, and the tiny encoder in the
default one's place. A block that follows a file's name and a colon is saved under that name.
"""

import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from command import ceil
from workshop import ROOT, copy_checkout

from ceil.base.settings import Settings

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
EXAMPLE = ROOT / "src/ceil/example.csv"


def blocks(page):
    """Each block's file name or "", its language and its code."""
    pattern = r"(?ms)(?:`([\w/]+\.\w+)`:\n\n)?^```(\w+)\n(.*?)^```"
    return re.findall(pattern, (ROOT / page).read_text("utf-8"))


def commands(page, program):
    lines = "".join(code for _, language, code in blocks(page) if language == "sh").splitlines()
    return [shlex.split(line, comments=True) for line in lines if line.startswith(f"{program} ")]


def save_files(page):
    for name, language, code in blocks(page):
        if name and language != "sh":
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_text(code, "utf-8")


def fill_in(path):
    """Label a file's texts as a reader would, by the example's own labels."""
    asked = pd.read_csv(path)
    asked["label"] = asked["text"].map(pd.read_csv(EXAMPLE).set_index("text")["label"])
    asked.to_csv(path, index=False)


def decide_in_review():
    """Stands in for the page, which is served until Ctrl-C. tests/review runs it."""
    texts = pd.read_csv(EXAMPLE)["text"].head(3).tolist()
    lines = [
        {"format": "ceil-review", "version": 1},
        {"id": "a", "do": "label", "label": "Checked", "texts": texts},
    ]
    Path("groups/review.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))


def follow(page):
    save_files(page)
    for words in commands(page, "ceil"):
        if "--answers" in words:
            fill_in(words[words.index("--answers") + 1])
        if words == ["ceil", "review", "groups"]:
            decide_in_review()
        else:
            ceil(*words[1:])


def python(*arguments):
    done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True)
    assert done.returncode == 0, f"{arguments}\n{done.stdout}{done.stderr}"


@pytest.fixture
def folder(tmp_path, monkeypatch, tiny_model):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "src"))
    # A folder goes before a model of that name on the Hub.
    shutil.copytree(tiny_model, Settings().encoder.model)
    shutil.copy(EXAMPLE, "tickets.csv")


def test_the_readme_clusters_the_example(folder):
    Path("src/ceil").mkdir(parents=True)
    shutil.copy(EXAMPLE, "src/ceil")
    follow("README.md")
    assert Path("groups/report.html").exists()


def test_the_guide_leads_from_an_export_to_audited_shares(folder):
    follow("docs/guide.md")
    shares = pd.read_csv("groups/shares.csv")
    assert shares["share"].between(shares["low"], shares["high"]).all()
    named = re.findall(r"`(\w+\.(?:csv|html))`", (ROOT / "docs/guide.md").read_text("utf-8"))
    # The example has nothing to clean.
    absent = {name for name in named if not Path("groups", name).exists()}
    assert absent <= {"tickets.csv", "audit.csv", "removed.csv"}


def test_the_codebooks_steps_follow_one_another(folder):
    week2 = pd.read_csv(EXAMPLE).head(30)
    week2.assign(text=week2["text"] + " again").to_csv("week2.csv", index=False)
    follow("docs/codebook.md")
    assert len(pd.read_csv("groups2/assignments.csv")) == len(pd.read_csv(EXAMPLE)) + 30
    assert Path("taught/teacher/request-1.txt").exists()


def test_the_python_page_is_one_program(folder):
    program = "".join(
        code for _, language, code in blocks("docs/python.md") if language == "python"
    )
    exec(program, {})
    assert Path("report.html").exists()


@pytest.mark.slow
def test_a_filter_of_ones_own_ends_in_a_latex_table(folder):
    save_files("docs/workflow.md")
    [words] = commands("docs/workflow.md", "ceil")
    python("-m", *words, "--cores", "1")
    table = Path(words[-1]).read_text("utf-8")
    assert r"\begin{tabular}" in table
    assert "mine" in table


@pytest.mark.slow
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_long_commands_can_start(page, folder):
    copy_checkout(Path.cwd(), "results/reference")
    save_files(page)
    Path("config.yaml").unlink(missing_ok=True)
    for words in commands(page, "snakemake"):
        # tests/schedulers runs the profiles.
        if "--profile" not in words:
            python("-m", *words, "--dry-run", "--quiet")
    for words in commands(page, "python"):
        python(ROOT / words[1], "--help")


def test_the_scripts_and_make_targets_exist():
    manual = "".join(page.read_text("utf-8") for page in PAGES)
    scripts = set(re.findall(r"benchmarks/\w+\.py", manual))
    assert [script for script in scripts if not (ROOT / script).exists()] == []
    targets = re.findall(r"(?m)^([\w-]+):", (ROOT / "Makefile").read_text("utf-8"))
    assert set(re.findall(r"(?m)(?:^|`)make ([\w-]+)", manual)) <= set(targets)


def test_the_manual_stays_short():
    words = [page.read_text("utf-8").split() for page in [*PAGES, ROOT / "CHANGELOG.md"]]
    assert sum(map(len, words)) <= 15_000
