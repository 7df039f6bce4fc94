import json
import os
from pathlib import Path

import pytest

from ceil.base.errors import CeilError, CeilWarning
from ceil.io.folder import results_folder

FIRST = {"clusters.csv": "1", "assignments.xlsx": "1", "model/a.json": "1", "model/old/b": "1"}
SECOND = {"clusters.csv": "2", "assignments.csv": "2", "model/a.json": "2"}


def put(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def run(out, files, then=lambda: None, **options):
    with results_folder(out, **{"inputs": [], "expected": ["clusters.csv"]} | options) as draft:
        put(draft, files)
        then()


def held(out):
    paths = [p for p in out.rglob("*") if p.is_file() and p.name != ".ceil-results.json"]
    return {path.relative_to(out).as_posix(): path.read_text() for path in paths}


def interrupt():
    raise KeyboardInterrupt


def never():
    pytest.fail("the work began")


@pytest.fixture
def out(tmp_path):
    run(tmp_path / "out", FIRST)
    return tmp_path / "out"


def test_new_results_replace_ours_and_stale_files_go(out):
    assert held(out) == FIRST
    run(out, SECOND)
    assert held(out) == SECOND
    assert not (out / "model/old").exists()


def test_earlier_results_stay_until_the_block_ends(out):
    with results_folder(out, inputs=[], expected=[]) as draft:
        put(draft, SECOND)
        assert FIRST.items() <= held(out).items()


def test_an_interrupted_run_changes_nothing(out):
    with pytest.raises(KeyboardInterrupt):
        run(out, SECOND, interrupt)
    assert held(out) == FIRST


@pytest.mark.parametrize("step", range(10))
@pytest.mark.parametrize(
    ("fault", "seen"), [(KeyboardInterrupt, KeyboardInterrupt), (PermissionError, CeilError)]
)
def test_a_fault_between_moves_restores_earlier_results(out, monkeypatch, step, fault, seen):
    replace, calls = Path.replace, iter(range(100))

    def failing(source, target):
        if next(calls) == step:
            raise fault
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", failing)
    with pytest.raises(seen):
        run(out, SECOND)
    assert held(out) == FIRST
    run(out, SECOND)
    assert held(out) == SECOND


def test_a_failed_first_run_leaves_no_folder(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        run(tmp_path / "a/b", FIRST, interrupt)
    assert not list(tmp_path.iterdir())


def test_files_of_others_stay_also_inside_the_model(out):
    theirs = {"notes.txt": "mine", "model/notes.txt": "mine", "assignments.xlsx": "edited"}
    put(out, theirs)
    run(out, SECOND)
    assert held(out) == SECOND | theirs


def test_a_review_outlives_new_results_and_that_is_said(out):
    put(out, {"review.jsonl": "decisions"})
    with pytest.warns(CeilWarning, match=r"review\.jsonl is kept"):
        run(out, SECOND)
    assert held(out) == SECOND | {"review.jsonl": "decisions"}


def test_a_users_own_file_is_refused_before_the_work(tmp_path):
    put(tmp_path, {"clusters.csv": "mine"})
    with pytest.raises(CeilError, match=r"clusters\.csv was not written by ceil"):
        run(tmp_path, SECOND, never)
    run(tmp_path, {"assignments.csv": "2"}, expected=["assignments.csv"])
    assert held(tmp_path) == {"clusters.csv": "mine", "assignments.csv": "2"}


def test_an_edited_result_is_not_overwritten(out):
    put(out, {"clusters.csv": "better names"})
    with pytest.raises(CeilError, match="changed since"):
        run(out, SECOND, never)


@pytest.mark.parametrize("name", ["model", "model/a.json"])
def test_an_unexpected_clash_is_refused_at_the_end(tmp_path, name):
    put(tmp_path, {name: "mine"})
    with pytest.raises(CeilError, match="not written by ceil"):
        run(tmp_path, SECOND)
    assert held(tmp_path) == {name: "mine"}


@pytest.mark.parametrize("name", ["assignments.xlsx", "model"])
def test_an_earlier_result_that_is_now_an_input_is_protected(out, name):
    with pytest.raises(CeilError, match="is an input"):
        run(out, SECOND, never, inputs=[out / name])


def test_an_input_of_another_name_may_lie_in_the_folder(out):
    put(out, {"tickets.csv": "mine"})
    run(out, SECOND, inputs=[out / "tickets.csv", "-"])
    assert held(out)["tickets.csv"] == "mine"


def test_a_file_is_no_folder(tmp_path):
    put(tmp_path, {"out": "mine"})
    with pytest.raises(CeilError, match="is a file"):
        run(tmp_path / "out", FIRST, never)
    with pytest.raises(CeilError, match="cannot be written"):
        run(tmp_path / "out/below", FIRST, never)


def test_an_unwritable_folder_is_refused_before_the_work(tmp_path):
    out = tmp_path / "out"
    out.mkdir(mode=0o500)
    if os.access(out, os.W_OK):
        pytest.skip("permissions do not bind this user")
    with pytest.raises(CeilError, match="cannot be written"):
        run(out, FIRST, never)


def test_the_manifest_cannot_reach_outside_the_folder(out):
    put(out.parent, {"outside": "1"})
    manifest = json.loads((out / ".ceil-results.json").read_text())
    for name in ("../outside", str(out.parent / "outside")):
        manifest["files"][name] = manifest["files"]["clusters.csv"]
    put(out, {".ceil-results.json": json.dumps(manifest)})
    run(out, SECOND)
    assert (out.parent / "outside").exists()


@pytest.mark.parametrize("text", ["{", "[]", '{"format": 99, "files": {}}'])
def test_an_unreadable_manifest_is_refused(out, text):
    put(out, {".ceil-results.json": text})
    with pytest.raises(CeilError, match="damaged or from a newer version"):
        run(out, SECOND, never)
