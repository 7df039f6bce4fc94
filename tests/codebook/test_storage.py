"""A model's folder that was edited by hand."""

import json
import shutil
from pathlib import Path

import pytest
import tiny
from words import Words

from ceil import CEIL, CeilError

RELEASED = Path(__file__).parents[1] / "released/1"


@pytest.fixture(params=["released", "today's"])
def edit(request, tmp_path, monkeypatch):
    """Changes `model.json`, then opens the model and assigns a text."""
    monkeypatch.chdir(RELEASED)
    folder, own = tmp_path / "model", None
    if request.param == "released":
        shutil.copytree("graph/model", folder)
    else:
        CEIL(3, model=(own := Words())).fit(tiny.TEXTS).save(folder)
    stored = (folder / "model.json").read_text("utf-8")

    def run(change):
        change(about := json.loads(stored))
        (folder / "model.json").write_text(json.dumps(about))
        return CEIL.load(folder, model=own).assign(["my parcel is late"])["cluster_name"][0]

    run.stored = json.loads(stored)
    return run


def clusters(about):
    return about["model"].get("names") or about["model"]["clusters"]


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        (lambda about: clusters(about).pop(), "it describes 2 of its 3 clusters"),
        (lambda about: clusters(about).__setitem__(1, None), r"clusters\.1.*Input should be"),
        (lambda about: about["model"].update(method="X", assigner="X"), "(method 'X'|assigner)"),
        (lambda about: about["parameters"].update(colour=1), "unknown parameter 'colour'"),
        (lambda about: about.pop("arrays"), "it lacks 'arrays'"),
    ],
)
def test_the_error_names_the_file_and_the_fault(edit, change, fault):
    with pytest.raises(CeilError, match=rf"model\.json .*{fault}"):
        edit(change)


def test_any_missing_entry_is_an_error_or_changes_nothing(edit):
    expected = edit(lambda about: None)
    for part in ("model", "parameters"):
        for key in edit.stored[part]:
            try:
                found = edit(lambda about, part=part, key=key: about[part].pop(key))
            except CeilError as error:
                found = expected if "model.json" in str(error) else error
            assert found == expected, key
