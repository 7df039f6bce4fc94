from pathlib import Path

import pytest
from workshop import ROOT, shipped_config

from ceil.base.errors import CeilError
from ceil.experiments.plan import Plan
from ceil.experiments.studies import resolved_config, study_runs

CONFIG = ROOT / "config"


@pytest.fixture
def plan_with(tmp_path):
    def make(sweep="", **overrides):
        (tmp_path / "mine.yaml").write_text(sweep)
        values = shipped_config() | {"sweeps": str(tmp_path)}
        return Plan(values | {"datasets": ["tweet"], "seeds": [0]} | overrides, CONFIG / "sweeps")

    return make


@pytest.mark.parametrize("path", sorted((CONFIG / "sweeps").iterdir()), ids=lambda path: path.stem)
def test_every_point_of_a_shipped_sweep_is_a_run_of_its_own(plan_with, path):
    plan = plan_with()
    runs = study_runs(plan, f"sweeps/{path.stem}")
    last = {(run.method, run.variant): plan.path("cluster", run) for run in runs}
    # One point of `loss` is each preset's own.
    assert len(set(last.values())) == len(last) - (path.stem == "loss") > 1


def test_points_share_each_others_files_up_to_the_stage_that_parts_them(plan_with):
    plan = plan_with(
        "methods: [GMM_CEIL]\niterations: 1\n"
        "grid: {gmm.floor: [0.1, 0.5], verbalize.n_words: [2, 3]}"
    )
    runs = study_runs(plan, "sweeps/mine")
    assert len(runs) == 5 * 2
    first = [run for run in runs if not run.iteration]
    files = {
        stage: len({plan.path(stage, run) for run in first})
        for stage in ("embed", "cluster", "aggregate", "verbalize")
    }
    assert files == {"embed": 1, "cluster": 2, "aggregate": 2, "verbalize": 5}


def test_a_point_keeps_its_folder_when_others_are_added(plan_with):
    few, more = (
        {run.variant for run in study_runs(plan_with(text), "sweeps/mine")}
        for text in (
            "methods: [GMM]\ngrid: {gmm.restarts: [4]}",
            "methods: [GMM]\npoints: [{gmm.restarts: 2}, {gmm.restarts: 4}]",
        )
    )
    assert few < more


@pytest.mark.parametrize(
    ("sweep", "message"),
    [
        ("", "must hold `methods`"),
        ("methods: [GMM", "not valid YAML"),
        ("methods: [GMM]", "varies nothing"),
        ("methods: [GMN]\ngrid: {gmm.floor: [1]}", "Did you mean 'GMM'"),
        ("methods: [GMM]\ngrid: {floor: [1]}", "write 'floor' as stage.key"),
        ("methods: [GMM]\ngrid: {gmm.floor: 1}", r"grid.gmm.floor: .*list"),
        ("methods: [GMM]\ngrid: {gmm.flor: [1]}", r"gmm.flor: unknown key"),
        ("methods: [GMM]\ngrid: {gmm.floor: [1, -1]}", r"gmm.floor: .*greater than 0"),
        ("methods: [GMM]\ngrid: {gmm.floor: [1]}\npoints: [{gmm.floor: 2}]", "Give it once"),
        ("methods: [GMM@rf]\ngrid: {gmm.floor: [1]}", "Name the method alone"),
        ("methods: [GMM]\nagainst: GMM_CEIL/rf", "METHOD@variant"),
        ("methods: [GMM]\nagainst: GMM_CEIL@fr", "unknown variant 'fr'"),
        ("methods: [GMM]\npoints: [{a.b: 1}, {a.b.c: 2}]", "a.b.c is a part of a.b"),
        ("methods: [GMM]\ngrids: {}", "Did you mean 'grid'"),
        ("methods: [GMM]\ndatasets: [twet]\ngrid: {gmm.floor: [1]}", "Did you mean 'tweet'"),
    ],
)
def test_a_bad_sweep_names_its_file_and_stops_nothing_else(plan_with, sweep, message):
    plan = plan_with(sweep)
    with pytest.raises(CeilError, match=rf"(?s)mine\.yaml.*{message}"):
        study_runs(plan, "sweeps/mine")
    run = study_runs(plan, "sweeps/pretrain")[-1]
    encoding = plan.by_key("tweet", Path(plan.encoded(run)).name)[0]
    assert encoding["spec"]["model"].startswith("results/pretrained/tweet/")


def test_table_4s_plain_loop_reads_the_base_rows_encodings(plan_with):
    plan = plan_with()
    folders = {(run.method, run.variant): plan.encoded(run) for run in study_runs(plan, "table4")}
    assert folders["CDCC_CEIL", "f"] == folders["CDCC", "base"] != folders["CDCC_CEIL", "p"]


def test_the_resolved_config_has_the_defaults_and_the_studys_own_variants(plan_with):
    config = resolved_config(plan_with(iterations=2), "figure5")
    assert config["filter"]["neighbours"] == 10
    assert config["variants"]["rf"] == {"filter": {"method": "none"}}
    assert (list(config["catalog"]), config["iterations"]["GMM_CEIL"]) == (["tweet"], 2)
