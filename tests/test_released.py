"""The two promises. `released/1/` holds what 0.1.0 stored, `2/` what 0.2.0 did, and `3/` 0.3.0.

All have the tiny random encoder of the first, and model-written texts. The workflow's tables have
had one format. Never rewrite those files.
"""

import inspect
import json
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import typer
import yaml
from command import ceil as run
from workshop import ROOT, Workshop

import ceil
import ceil.constraints
from ceil.cli import app
from ceil.experiments.tables import read_table

RELEASED = Path(__file__).parent / "released"
DOCS = "".join(path.read_text("utf-8") for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")])
#: Names that are gone. Each needs its step in the changelog.
RETIRED = {"--pieces", "graph.stability"}


def only(name):
    return pytest.mark.parametrize("release", [name])


@pytest.fixture(params=["1", "2", "3"])
def release(request):
    return request.param


@pytest.fixture(params=["2", "3"])
def names(request):
    """Those that a release had."""
    names = json.loads((RELEASED / request.param / "names.json").read_text("utf-8"))
    names["config"] += json.loads((RELEASED / "2/more_config.json").read_text("utf-8"))
    return names


@pytest.fixture
def stored(release, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(RELEASED / release, tmp_path / "stored"))
    shutil.copytree(RELEASED / "1/encoder", "encoder", dirs_exist_ok=True)
    return Path.cwd()


def public():
    return {
        f"{module.__name__}.{name}": getattr(module, name)
        for module in (ceil, ceil.constraints)
        for name in module.__all__
    }


def flags():
    return {
        name: [flag for own in command.params for flag in own.opts + own.secondary_opts]
        for name, command in typer.main.get_command(app).commands.items()
    }


def config_keys():
    schema = json.loads((ROOT / "workflow/schemas/config.schema.json").read_text("utf-8"))

    def keys(part, prefix):
        for key, value in part.get("properties", {}).items():
            yield prefix + key
            for name in re.findall(r"#/\$defs/(\w+)", json.dumps(value)):
                yield from keys(schema["$defs"][name], f"{prefix}{key}.")

    return list(keys(schema, ""))


def test_released_calls_still_bind_to_the_same_parameters(names):
    for name, methods in names["python"].items():
        kind = public()[name]
        for method, released in methods.items():
            signature = inspect.signature(getattr(kind, method))
            positional, named = released["positional"], released["named"]
            assert list(signature.parameters)[: len(positional)] == positional, (name, method)
            signature.bind(*positional, **dict.fromkeys(named))
            signature.bind(*positional[: released["required"]])


def test_released_flags_and_config_keys_remain(names):
    for command, released in names["commands"].items():
        assert set(released) - RETIRED <= set(flags()[command])
    assert set(names["config"]) - RETIRED <= set(config_keys())


def test_the_changelog_has_a_step_for_each_retired_name():
    changes = (ROOT / "CHANGELOG.md").read_text("utf-8").partition("## 0.2.0")[0]
    assert [name for name in RETIRED if f"`{name}`" not in changes] == []


def test_released_targets_remain(names, tmp_path, tiny_model):
    workshop = Workshop(tmp_path, tiny_model, figure4="tiny", constrained={"datasets": ["tiny"]})
    planned = workshop.run("-n", *names["targets"])
    assert [name for name in names["targets"] if name not in planned] == []


def test_every_public_name_and_flag_is_documented():
    for name, kind in public().items():
        assert f"`{name.rpartition('.')[2]}`" in DOCS
        for parameter in inspect.signature(kind).parameters if kind is ceil.CEIL else ():
            assert f"\n{parameter} : " in inspect.getdoc(kind)
    for name, command in typer.main.get_command(app).commands.items():
        assert f"ceil {name}" in DOCS
        assert [own.name for own in command.params if not own.help] == []


@pytest.mark.parametrize("folder", ["graph", "cdcc", "gmm", "grouped"])
def test_a_stored_model_assigns_new_texts_as_it_did(stored, folder):
    assert_assigns_as_it_did(folder)


@only("2")
def test_a_stored_model_with_retired_settings_assigns_and_fits_again(stored):
    assert_assigns_as_it_did("retired")
    model = ceil.CEIL.load("retired/model", model="encoder")
    assert model.settings == {"graph": {"neighbours": 8}}
    assert model.fit(pd.read_csv("texts.csv")["text"]).n_clusters_ == 3


def assert_assigns_as_it_did(folder):
    run("predict", f"{folder}/model", "new.csv", "--out=now", "--model=encoder", "--device=cpu")
    expected = pd.read_csv(f"{folder}.csv")
    if "theme" in expected:  # 0.2.0 gave a non-answer its nearest cluster.
        empty, numbers = expected["text"].isna(), ["cluster", "theme", "subcluster"]
        expected.loc[empty, numbers] = -1
        expected.loc[empty, ["confidence", *(f"{name}_name" for name in numbers)]] = np.nan
    found = pd.read_csv("now/assignments.csv")
    pd.testing.assert_frame_equal(found[expected.columns], expected, atol=1e-3)


def test_a_stored_model_keeps_what_it_learned(stored):
    model = ceil.CEIL.load("graph/model", model="encoder")
    rows, clusters = pd.read_parquet("graph/assignments.parquet"), pd.read_csv("graph/clusters.csv")
    assert (
        model.labels_.tolist() == model.predict(rows["text"]).tolist() == rows["cluster"].tolist()
    )
    np.testing.assert_array_equal(model.confidence_, rows["confidence"])
    assert model.names_ == clusters["name"].tolist()
    assert [", ".join(words) for words in model.keywords_] == clusters["keywords"].tolist()
    assert [rows["text"][own[0]] for own in model.typical_] == clusters["typical_1"].tolist()
    assert (model.n_clusters_, model.history_[0]["iteration"]) == (3, 0)


def test_a_stored_review_exports_the_same_labels(stored):
    run("review", "graph", "--export", "now.csv")
    labels = pd.read_csv("now.csv", keep_default_na=False)["reviewed_label"]
    # Row 0 came labelled. Rows 1 to 3 were named, 2 thrown out, and a renaming of 3 undone.
    assert labels[:5].tolist() == ["billing", "Money", "", "Money", ""]


@only("1")
def test_a_stored_run_passes_its_answers_on_and_can_be_replaced(stored):
    run("suggest", "graph", "-n", "1", "--model", "encoder")
    answered = pd.read_csv("graph/pairs.csv").dropna()[["a", "b", "link"]]
    assert answered.to_numpy().tolist() == [[21, 22, "must"], [21, 41, "cannot"]]
    run("cluster", "texts.csv", "--out", "graph", "-k", "2", "--model", "encoder")
    assert len(pd.read_csv("graph/clusters.csv")) == 2


@only("2")
def test_a_stored_run_keeps_its_edits_and_counts_through_another_edit(stored):
    before = {name: pd.read_csv(f"graph/{name}.csv") for name in ("breakdown", "trends")}
    clusters = Path("graph/clusters.csv")
    clusters.write_bytes(clusters.read_bytes().replace(b"Parcels", b"Shipping"))
    run("apply", "graph")
    assert pd.read_csv(clusters)["name"].tolist() == ["billing", "Shipping", "Signing in"]
    for name, table in before.items():
        now = pd.read_csv(f"graph/{name}.csv")
        pd.testing.assert_frame_equal(now, table.replace("Parcels", "Shipping"))


@only("2")
def test_a_stored_run_takes_another_week_and_passes_its_answers_on(stored):
    run("update", "graph", "new.csv", "--out=next", "--model=encoder")
    old, now = (pd.read_parquet(f"{folder}/assignments.parquet") for folder in ("graph", "next"))
    columns = ["text", "cluster", "cluster_name", "theme_name", "subcluster_name"]
    assert len(now) == len(old) + len(pd.read_csv("new.csv", keep_default_na=False))
    pd.testing.assert_frame_equal(now[columns][: len(old)], old[columns])
    run("suggest", "graph", "--texts", "-n", "1", "--model=encoder")
    answered = pd.read_csv("graph/answers.csv").dropna(subset="label")
    assert answered[["text", "label"]].to_numpy().tolist() == [[old["text"][21], "Parcels"]]


def test_a_stored_folder_learns_is_edited_and_undoes_both(stored):
    def rows():
        return pd.read_parquet("graph/assignments.parquet")[["cluster", "cluster_name"]]

    Path("graph/review.jsonl").unlink()
    run("apply", "graph")
    before, clusters = rows(), Path("graph/clusters.csv")
    assert "nothing new to learn" in run("learn", "graph", "--model=encoder").stdout
    Path("a.csv").write_text("row,label\n45,billing\n")
    run("learn", "graph", "--answers=a.csv", "--model=encoder")
    clusters.write_bytes(clusters.read_bytes().replace(b"billing", b"Bills"))
    run("apply", "graph")
    assert rows()["cluster_name"][[0, 44]].tolist() == ["Bills", "Bills"]
    run("update", "graph", "new.csv", "--out=next", "--model=encoder")
    for _ in range(2):
        run("undo", "graph")
    pd.testing.assert_frame_equal(rows(), before)


@only("3")
def test_a_stored_codebook_keeps_its_teacher_waves_and_audit(stored):
    assert_assigns_as_it_did("taught")
    model = ceil.CEIL.load("taught/model", model="encoder")
    assert "by Scripted. The question was: Subject?" in model.codebook_.teacher_note
    assert model.definitions_[model.names_.index("Shipping")] == "A shipment."
    assert model.words_[model.names_.index("Pins")] == ["pin"]
    assert pd.Series(model.sources_).value_counts().to_dict() == {"week1.csv": 45, "week2.csv": 15}

    tables = "shares", "theme_shares", "differences", "breakdown", "trends", "clusters"
    before = {name: pd.read_csv(f"taught/{name}.csv") for name in tables}
    waiting = Path("taught/audit.jsonl").rename("waiting.jsonl")
    run("apply", "taught", "--show=id")
    for name, table in before.items():
        pd.testing.assert_frame_equal(pd.read_csv(f"taught/{name}.csv"), table)
    waiting.rename("taught/audit.jsonl")
    run("apply", "taught", "--show=label")
    assert pd.read_csv("taught/shares.csv")["audited"].max() == 31


@only("3")
def test_a_stored_codebook_undoes_its_stored_steps(stored):
    def names():
        return set(pd.read_csv("taught/assignments.csv")["cluster_name"])

    assert {"Shipping", "Refunds"} <= names()
    run("undo", "taught")
    assert {"Parcels", "Refunds"} <= names()
    run("undo", "taught")
    assert names() == {"Bills", "Parcels", "Signing in"}


@only("1")
def test_a_stored_config_gives_the_stored_tables(stored):
    workshop = Workshop(stored, None)
    workshop.config = yaml.safe_load(Path("workflow.yaml").read_text("utf-8"))
    workshop.run("results/table3.csv", compute={"device": "cpu"})
    pd.testing.assert_frame_equal(pd.read_csv("results/table3.csv"), pd.read_csv("table3.csv"))
    then, now = (read_table(f"{folder}/scores.parquet").to_pandas() for folder in (".", "results"))
    columns = then.columns.drop("seconds")
    pd.testing.assert_frame_equal(now[columns], then[columns])
