"""What `run.json` remembers for later commands."""

import json
import shutil
from pathlib import Path

import pytest
from command import ceil
from exports import cluster, rows, save, tickets
from workshop import ROOT

from ceil.cli.run import Run

CELLS = {"mail": "someone@example.org", "town": "Smalltown"}


@pytest.fixture(autouse=True)
def _in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def shown(folder):
    page = Path(folder, "report.html").read_text("utf-8")
    return [name for name, cell in CELLS.items() if cell in page]


def test_the_columns_to_show_hold_until_a_command_names_others():
    first, second = (save(f"w{n}.csv", tickets(range(n, n + 30), **CELLS)) for n in (0, 30))
    assert "no column 'twon'" in cluster(first, "--show", "twon", status=1).stderr
    cluster(first, "--show", "Town")
    ceil("update", "g", *second, "--out", "g2")
    ceil("predict", "g/model", *second, "--out", "p")
    assert [shown(folder) for folder in ("g", "g2", "p")] == [["town"]] * 3
    for flags, columns in [
        (["--report-columns"], ["mail", "town"]),
        ([], ["mail", "town"]),
        (["--show", "mail"], ["mail"]),
        (["--show", ""], []),
        (["--show", "town"], ["town"]),
        (["--no-report-columns"], []),
    ]:
        ceil("apply", "g", *flags)
        assert shown("g") == columns


def test_the_default_of_0_2_0_does_not_ask_for_every_column():
    cluster(save("w1.csv", tickets(range(30), **CELLS)))
    run = json.loads(Path("g/run.json").read_text("utf-8"))
    folder = shutil.copytree("g", "old", ignore=shutil.ignore_patterns("run.json"))
    Path(folder, "run.json").write_text(json.dumps(run | {"format": 2, "report_columns": True}))
    ceil("update", folder, *save("w2.csv", tickets(range(30, 60), **CELLS)), "--out", "g2")
    assert shown("g2") == []


def test_error_cells_that_0_2_0_fitted_as_texts_have_none_after_an_update(monkeypatch):
    first = tickets(range(30))
    first.loc[[4, 5], "text"] = "#NAME?"
    with monkeypatch.context() as patch:
        patch.setattr("ceil.io.columns.is_error", lambda cell: False)
        cluster(save("w1.csv", first))
    run = json.loads(Path("g/run.json").read_text("utf-8"))
    Path("g/run.json").write_text(json.dumps(run | {"format": 2}))
    ceil("update", "g", *save("w2.csv", tickets(range(30, 60))), "--out", "g2")
    assert rows("g2").query("cluster < 0").index.tolist() == [4, 5]
    ceil("update", "g2", *save("w3.csv", tickets(range(60, 70))), "--out", "g3")


@pytest.mark.parametrize("release", ["1", "2"])
def test_a_stored_run_is_read_as_todays(release):
    run = Run.read(ROOT / "tests/released" / release / "graph")
    assert (run.format, run.text, run.show, run.report_columns) == (3, ["text"], [], None)
