import re

import pytest
import yaml
from workshop import ROOT, shipped_config

from ceil.base.errors import CeilError
from ceil.experiments.comparisons import Comparison
from ceil.experiments.plan import Plan
from ceil.experiments.studies import study_runs

WARD = {"WARD": {"class": "sklearn.cluster.AgglomerativeClustering"}}
OWN_FILTER = {"filter.method": f"{__name__}.keep_first"}


def keep_first(vectors, labels, share=0.5, least=1):
    raise NotImplementedError


@pytest.fixture
def compare(tmp_path):
    def make(sweep, **config):
        """`sweep` is a sweep file's content, or a study's name."""
        (tmp_path / "mine.yaml").write_text(yaml.safe_dump(sweep, sort_keys=False))
        values = shipped_config() | {"sweeps": str(tmp_path), "datasets": ["tweet"], "seeds": [0]}
        plan = Plan(values | {"clusterers": WARD} | config, ROOT / "config/sweeps")
        return Comparison(plan, sweep if isinstance(sweep, str) else "sweeps/mine")

    return make


def ran(comparison, dataset="tweet"):
    return [list(row["ran"][dataset].values()) for row in comparison.describe_rows()]


@pytest.mark.parametrize(
    ("method", "key", "value", "more", "reason"),
    [
        ("GMM_CEIL", "filter.beta", 0.2, {}, "filter.method is neighbours"),
        ("GMM_CEIL", "filter.least", 0.2, {"filter.method": "none"}, "filter.method is none"),
        ("GMM_CEIL", "aggregate.delta", 0.2, {}, "aggregate.method is spread"),
        ("GMM_CEIL", "verbalize.n_words", 2, {"classify.head": "mlp"}, "classify.head is mlp"),
        ("GMM_CEIL", "encoder.layers", 2, {"encoder.depth": "all"}, "encoder.depth is all"),
        ("CDCC_CEIL", "encoder.template", "[X] [MASK]", {}, "encoder.prompted is auto"),
        ("CDCC", "cdcc.first_augmenter", "other", {}, "cdcc.views is dropout"),
        ("GMM", "pretrain.batch_size", 2, {}, "pretrain.steps is 0"),
    ],
)
def test_an_unread_key_is_refused_and_the_way_out_works(compare, method, key, value, more, reason):
    sweep = {"methods": [method], "grid": {key: [value]}, "fixed": more}
    message = rf"mine\.yaml: {method} never reads {key}, as {reason}"
    with pytest.raises(CeilError, match=message) as refusal:
        compare(sweep)
    sweep["fixed"] = (
        more | yaml.safe_load(re.search("`(fixed: .*)`", str(refusal.value))[1])["fixed"]
    )
    assert ran(compare(sweep))[1][0] == str(value)


@pytest.mark.parametrize(
    ("sweep", "message"),
    [
        ({"methods": ["CDCC"], "grid": {"sccl.steps": [1]}}, "settings are under `cdcc`"),
        ({"methods": ["GMM"], "grid": {"filter.least": [1]}}, "it has no loop"),
        ({"methods": ["GMM"], "grid": {"graph.smoothing": [1]}}, "does not cluster with GRAPH"),
        ({"methods": ["GMM"], "grid": {"encoder.layers": [2]}}, "does not tune"),
        ({"methods": ["GMM"], "grid": {"scale.sample": [9]}}, "neither `streamed` nor grouped"),
        ({"methods": ["GMM"], "grid": {"encoder.multilingual_model": ["m"]}}, "language is en"),
        ({"methods": ["BOW"], "grid": {"baselines.epochs": [1]}}, "for other baselines"),
        ({"methods": ["BOW"], "grid": {"encoder.max_length": [9]}}, "uses no encoder"),
        ({"methods": ["GMM"], "grid": {"WARD.linkage": ["single"]}}, "not use that clusterer"),
        ({"methods": ["WARD"], "grid": {"WARD.n_clusters": [3]}}, "`k` replaces it"),
        ({"methods": ["GMM_CEIL"], "iterations": 0, "grid": {"filter.least": [1]}}, "0 iterations"),
        ({"methods": ["GMM", "KMEANS"], "grid": {"gmm.floor": [1]}}, "take KMEANS out of"),
        (
            {"methods": ["GMM_CEIL"], "grid": {"gmm.floor": [1, 2], "filter.beta": [0.1, 0.2]}},
            "never reads filter.beta",
        ),
        (
            {"methods": ["SCCL", "CDCC"], "grid": {"sccl.steps": [1, 2], "cdcc.steps": [1, 2]}},
            "SCCL never reads cdcc.steps",
        ),
        ({"methods": ["GMM_CEIL"], "grid": {"classify.steps": [60]}}, "no point changes"),
        ({"methods": ["GMM_CEIL"], "grid": {"encoder.prompted": [True]}}, "no point changes"),
        ("comparisons/CDCC@rf/CDCC", "only one run"),
        ("comparisons/CDCC/CDCC", "only one run"),
        ("comparisons/CDC/CDCC", "Did you mean 'CDCC'"),
    ],
)
def test_rows_that_could_not_differ_are_refused(compare, sweep, message):
    with pytest.raises(CeilError, match=message):
        compare(sweep)


def test_datasets_without_labels_are_refused_before_any_job(compare):
    catalog = shipped_config()["catalog"] | {"bare": {"path": "example"}}
    with pytest.raises(CeilError, match="true labels"):
        compare("comparisons/GMM/KMEANS", catalog=catalog, datasets=["bare"])


def test_a_datasets_own_vectors_and_anothers_clusters_leave_the_encoder_unread(compare):
    catalog = {"own": {"path": "example", "label": "label", "vectors": "vector"}}
    config = {"catalog": shipped_config()["catalog"] | catalog, "datasets": ["own"]}
    config["methods"] = ["GMM"]
    with pytest.raises(CeilError, match="has its own vectors"):
        compare({"methods": ["GMM"], "grid": {"encoder.max_length": [9]}}, **config)
    sweep = {"methods": ["GMM"], "grid": {"encoder.normalize": [False]}, "against": "THEIRS"}
    comparison = compare(sweep, assignments={"THEIRS": {"path": "theirs.csv"}}, **config)
    assert ran(comparison, "own") == [["unused"], ["True"], ["False"]]


def test_a_key_may_matter_in_some_points_alone(compare):
    points = [{"filter.method": method, "filter.beta": 0.3} for method in ("search", "none")]
    rows = ran(compare({"methods": ["GMM_CEIL"], "points": points}))
    assert rows == [["neighbours", "unused"], ["search", "0.3"], ["none", "unused"]]


def test_rows_show_the_fixed_keys_and_each_methods_settled_values(compare):
    grid = {"aggregate.closeness": [0.5], "classify.steps": [3]}
    sweep = {"methods": ["GMM_CEIL", "CDCC_CEIL"], "grid": grid, "fixed": {"cdcc.theta": "1e-1"}}
    assert ran(compare(sweep)) == [
        ["0.93", "60", "unused"],
        ["0.5", "3", "unused"],
        ["1", "20", "unset"],
        ["0.5", "3", "0.1"],
    ]


def test_each_dataset_shows_its_own_values(compare):
    comparison = compare(
        {"methods": ["GMM"], "grid": {"gmm.restarts": [1], "encoder.model": ["other"]}},
        datasets=["tweet", "mercadona"],
        encoder={"model": "mine"},
        per_dataset={"tweet": {"gmm": {"restarts": 7}}},
    )
    assert ran(comparison) == [["7", "mine"], ["1", "other"]]
    assert ran(comparison, "mercadona") == [["3", "unused"], ["1", "unused"]]


def test_a_parameter_of_ones_own_function_is_swept_beside_the_others(compare):
    sweep = {"methods": ["GMM_CEIL"], "grid": {"filter.parameters.share": ["1e-1"]}}
    assert ran(compare(sweep | {"fixed": OWN_FILTER | {"filter.parameters.least": 2}})) == [
        ["unused", "neighbours", "unused"],
        ["0.1", OWN_FILTER["filter.method"], "2"],
    ]
    own = {"method": OWN_FILTER["filter.method"]}
    assert ran(compare(sweep, filter=own)) == [["its default"], ["0.1"]]


def test_rows_are_paired_with_their_own_base_or_with_the_one_that_is_named(compare):
    def pairs(sweep):
        rows = compare(sweep).describe_rows()
        return [(row["row"].partition("@mine")[0], row["against"]) for row in rows]

    sweep = {"methods": ["GMM", "KMEANS"], "grid": {"encoder.max_length": [9]}}
    assert pairs(sweep) == [("GMM", "GMM")] * 2 + [("KMEANS", "KMEANS")] * 2
    rows = ["GMM_CEIL@rf", "GMM", "GMM", "KMEANS", "KMEANS"]
    assert pairs(sweep | {"against": rows[0]}) == [(row, rows[0]) for row in rows]
    assert pairs({"methods": ["GMM", "BOW"], "against": "BOW"}) == [("BOW", "BOW"), ("GMM", "BOW")]


def test_a_comparison_takes_a_sweeps_point_and_shows_its_settings(compare):
    point = compare("sweeps/beta").describe_rows()[1]["row"]
    comparison = compare(f"comparisons/{point}/GMM_CEIL@rf")
    assert ran(comparison) == [["none", "unused"], ["search", "0.2"]]
    assert {run.variant for run in comparison.runs()} == {"rf", point.removeprefix("GMM_CEIL@")}


@pytest.mark.parametrize("preset", ["paper", "demo"])
def test_no_shipped_sweep_is_refused_under_a_preset(preset):
    plan = Plan(shipped_config(f"presets/{preset}"), ROOT / "config/sweeps")
    for name in plan.variants.sweep_files:
        assert len(Comparison(plan, f"sweeps/{name}").pairs) > 1


def test_a_variant_must_change_something_for_one_method_at_least():
    config = shipped_config() | {"methods": ["GMM_CEIL", "BOW"], "datasets": ["tweet"]}
    runs = study_runs(Plan(config | {"variants": {"v": {"filter": {"least": 1}}}}), "table3")
    assert {run.variant for run in runs} == {"base", "v"}
    with pytest.raises(CeilError, match=r"variants\.v .* as filter\.method is neighbours"):
        study_runs(Plan(config | {"variants": {"v": {"filter": {"beta": 1}}}}), "table3")


def test_figure_5_is_refused_where_the_whole_method_already_lacks_a_stage():
    plan = Plan(shipped_config() | {"filter": {"method": "none"}})
    with pytest.raises(CeilError, match="GMM_CEIL and GMM_CEIL@rf"):
        study_runs(plan, "figure5")
