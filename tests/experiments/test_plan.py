import pytest
import yaml
from workshop import ROOT, shipped_config

from ceil.base.errors import CeilError
from ceil.base.validation import parse_settings
from ceil.experiments.clusterers import job_method
from ceil.experiments.config import laid_over
from ceil.experiments.plan import STAGES, Plan, Run
from ceil.experiments.studies import estimator_settings, study_runs


def plan_of(*presets, **overrides):
    return Plan(shipped_config(*presets) | overrides)


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"method": ["GMM"]}, "method: unknown key 'method'. Did you mean 'methods'"),
        ({"filter": {"betta": 1}}, r"filter\.betta: unknown key.*Choose from: method, neighbours"),
        ({"datasets": ["tweets"]}, "datasets: unknown dataset 'tweets'.*Choose from: .*agnews"),
        ({"methods": ["DEC"]}, "methods: unknown method 'DEC'.*Choose from: BOW"),
        ({"encoder": {"template": "[X] ."}}, r"^encoder\.template: .* has 0 \[MASK\]"),
        ({"encoder": {"depth": "deep"}}, r"encoder\.depth: .*'stream', 'top' or 'all'"),
        ({"encoder": {"vector": "mask"}}, r"encoder\.vector: .*encoder\.depth"),
        ({"constrained": {"maps": ["DD"]}}, "unknown map 'DD'"),
        ({"sccl": {"views": "words"}}, r"sccl\.views: .*encoder\.depth"),
        ({"classify": {"steps": 0}}, r"classify\.steps: .*greater than or equal to 1, not 0"),
        ({"classify": {"learning_rate": "fast"}}, r"classify\.learning_rate: .*number"),
        ({"seeds": [0, 0]}, "seeds: .* twice"),
        ({"seeds": []}, "seeds: .*at least 1"),
        ({"iterations": {"GMM": 2}}, "iterations: unknown CEIL method 'GMM'"),
        ({"variants": {"v": {"filter": {"x": 1}}}}, r"variants\.v\.filter\.x: unknown key"),
        ({"variants": {"a/b": {}}}, "variants: 'a/b' cannot be a name"),
        ({"per_dataset": {"tweet": {"gmm": {"floor": -1}}}}, r"per_dataset\.tweet\.gmm\.floor"),
        ({"datasets": ["d"], "catalog": {"d": {"k": 2}}}, "catalog.d: give either"),
        ({"datasets": ["d"], "catalog": {"d": {"path": "no.csv"}}}, "there is no file no.csv"),
        ({"datasets": ["d"], "catalog": {"d": {"K": 2}}}, r"catalog\.d\.K: unknown key"),
    ],
)
def test_a_bad_config_names_the_key_and_the_way_out(overrides, message):
    with pytest.raises(CeilError, match=message):
        plan_of(**overrides)


@pytest.mark.parametrize(
    ("name", "entry", "message"),
    [
        ("MINE", {"class": "absent.Ward"}, r"clusterers\.MINE\.class: cannot import absent\.Ward"),
        ("MINE", {"class": "sklearn.cluster.Warp"}, "no attribute 'Warp'"),
        ("MINE", {"class": "sklearn.svm.SVC"}, "has no fit_predict"),
        ("MINE", {"class": "sklearn.cluster.Birch", "parameters": {"k": 2}}, "argument 'k'"),
        ("MINE", {"class": "a.B", "params": {}}, "unknown key 'params'. Did you mean 'parameters'"),
        ("MINE", {"parameters": {}}, "write {class: module.Class"),
        ("GMM", {"class": "a.B"}, "'GMM' cannot be a name"),
        ("MINE_CEIL", {"class": "a.B"}, "'MINE_CEIL' cannot be a name"),
    ],
)
def test_a_bad_clusterer_is_named_before_any_job(name, entry, message):
    with pytest.raises(CeilError, match=message):
        plan_of(clusterers={name: entry}, methods=[name])


def test_a_clusterers_parameters_are_overridden_as_settings_are_and_read_from_strings():
    entry = {"class": "sklearn.cluster.Birch", "parameters": {"threshold": "1e-2"}}
    plan = plan_of(
        clusterers={"BIRCH": entry},
        per_dataset={"tweet": {"BIRCH": {"branching_factor": "9"}}},
        variants={"v": {"BIRCH": {"threshold": 0.3, "compute_labels": "false"}}},
    )

    def parameters(dataset, variant):
        settings = plan.stage_settings("cluster", dataset, "BIRCH_CEIL", variant)
        made = job_method("BIRCH_CEIL", settings).estimator
        return made.threshold, made.branching_factor, made.compute_labels

    assert parameters("agnews", "base") == (0.01, 50, True)
    assert parameters("tweet", "v") == (0.3, 9, False)


def test_scalars_that_yaml_or_the_command_line_leave_as_strings_are_read():
    plan = plan_of(
        seeds=["3"], cdcc={"learning_rate": "1e-5", "theta": "null", "clean_pass": "true"}
    )
    cdcc = plan.settings("tweet", "base").cdcc
    assert (plan.config.seeds, cdcc.learning_rate, cdcc.theta, cdcc.clean_pass) == (
        [3],
        1e-5,
        None,
        True,
    )


@pytest.mark.parametrize(
    ("overrides", "first_own"),
    [
        ({"encoder": {"max_length": 9}}, 0),
        ({"gmm": {"floor": 0.5}}, 1),
        ({"aggregate": {"method": "none"}}, 3),
        ({"classify": {"steps": 1}}, 5),
        ({"cdcc": {"steps": 1}}, 12),
    ],
)
def test_a_variant_shares_bases_files_up_to_the_stage_that_it_changes(overrides, first_own):
    plan = plan_of(variants={"v": overrides})
    paths = [
        plan.path(stage, Run("tweet", "GMM_CEIL", "v", 0, i)) for i in (0, 1) for stage in STAGES
    ]
    assert [path.split("/")[4] for path in paths] == ["base"] * first_own + ["v"] * (12 - first_own)


@pytest.mark.parametrize(
    ("method", "closeness", "steps"),
    [("GMM_CEIL", 0.93, 60), ("GRAPH_CEIL", 0.93, 60), ("SCCL_CEIL", 1, 20), ("CDCC_CEIL", 1, 20)],
)
def test_the_update_depends_on_the_clusterer_unless_it_is_set(method, closeness, steps):
    plan = plan_of(variants={"v": {"aggregate": {"closeness": 0.5}, "classify": {"steps": 7}}})
    for variant, expected in {"base": [closeness, steps], "v": [0.5, 7]}.items():
        assert expected == [
            plan.stage_settings(stage, "tweet", method, variant)["own"][key]
            for stage, key in [("aggregate", "closeness"), ("classify", "steps")]
        ]


def test_the_steps_sweep_trains_as_long_as_the_loop():
    plan = plan_of()
    for method, section in [("SCCL", "sccl"), ("CDCC", "cdcc")]:
        runs = study_runs(plan, "sweeps/steps")
        (variant,) = {run.variant for run in runs if run.method == method} - {"base"}
        loop = plan.methods[method].settled(plan.settings("tweet", "base"))
        n = plan.iterations(f"{method}_CEIL")
        total = (n + 1) * getattr(loop, section).steps + n * loop.classify.steps
        assert getattr(plan.settings("tweet", variant), section).steps == total


def test_methods_and_seeds_share_encodings_and_languages_choose_the_model():
    plan = plan_of(datasets=["tweet", "mercadona"])
    folders = sorted({plan.encoded(run) for run in plan.runs()})
    assert ["multilingual" in folder for folder in folders] == [True, True, False, False]


def test_iterations_are_each_rows_own_unless_asked_for():
    rows = ["GMM", "GMM_CEIL", "CDCC_CEIL"]
    assert list(map(plan_of().iterations, rows)) == [0, 8, 5]
    assert list(map(plan_of(iterations=2).iterations, rows)) == [0, 2, 2]
    assert list(map(plan_of(iterations={"CDCC_CEIL": 1}).iterations, rows)) == [0, 8, 1]


def test_the_literal_preset_has_table_2s_row_for_googlenews_s():
    settings = over_paper("literal").settings("googlenews_s", "base")
    cdcc = settings.cdcc
    assert (cdcc.learning_rate, cdcc.batch_size, settings.classify.batch_size) == (5e-6, 400, 300)
    assert (cdcc.theta, settings.filter.beta, settings.aggregate.delta) == (0.7, 0.78, 0.98)
    assert (settings.verbalize.n_words, settings.encoder.template) == (35, "Category : [MASK] [X]")


UPSTREAM = {"urls": ["file:///a"], "text": "body", "label": "queue"}


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"url": "file:///a"}, "needs the file's `sha256`"),
        ({"upstream": UPSTREAM, "file": "a"}, "needs its `sha256`"),
        ({"upstream": UPSTREAM}, "Add text: text, label: label"),
        ({"path": "a", "format": "rakib", "group_by": "label"}, "only a `table`"),
        ({"path": "a", "label": "queue", "group_by": "queue"}, "names something twice"),
    ],
)
def test_an_entry_is_checked_although_only_a_sweep_may_run_it(entry, message):
    catalog = shipped_config()["catalog"]
    with pytest.raises(CeilError, match=message):
        plan_of(catalog=catalog | {"mine": entry})


def over_paper(name):
    return Plan(laid_over(shipped_config("presets/paper"), shipped_overlay(name)))


def shipped_overlay(name):
    return yaml.safe_load((ROOT / f"config/presets/{name}.yaml").read_bytes())


def test_the_paper_preset_has_one_reading_beside_table_2s_templates_and_words():
    plan = plan_of("presets/paper")
    each = [plan.settings(dataset, "base") for dataset in plan.config.datasets]
    assert (
        len({(own.filter.method, own.classify, own.cdcc, own.sccl, own.gmm) for own in each}) == 1
    )
    assert [own.filter.beta for own in each] == [0.8] + [0.6] * 8
    assert {own.aggregate.delta for own in each} == {0.95, 1}


def test_the_literal_preset_has_the_papers_rates_on_any_dataset():
    plan = over_paper("literal")
    for dataset, rate in {"example": 1e-5, "agnews": 1e-5, "tweet": 5e-6}.items():
        own = plan.settings(dataset, "base")
        assert {stage.learning_rate for stage in (own.cdcc, own.classify)} == {rate}


@pytest.mark.parametrize(
    ("preset", "expected"),
    [("literal", ("dropout", False, 0.5, 1000)), ("substitution", ("substitution", True, 1, 3000))],
)
def test_each_of_sccls_recipes_is_whole_in_its_preset(preset, expected):
    own = over_paper(preset).settings("tweet", "base").sccl
    assert (own.learning_rate, own.batch_size, own.contrast_weight) == (1e-5, 400, 10)
    assert (own.views, own.clean_pass, own.cluster_weight, own.steps) == expected


def test_the_estimator_gets_the_settings_and_the_encoder_of_the_datasets_language():
    plan = plan_of(filter={"method": "none"})
    settings = plan.settings("tweet", "base")
    assert parse_settings(estimator_settings(plan, "tweet")) == settings
    spanish = estimator_settings(plan, "mercadona")
    assert spanish["encoder"]["model"] == settings.encoder.multilingual_model
    with pytest.raises(CeilError, match="cannot pretrain"):
        study_runs(plan_of(pretrain={"steps": 1}), "discovery")


@pytest.mark.parametrize(
    ("presets", "encoder", "expected"),
    [
        ((), {}, ["GMM_CEIL"]),
        ((), {"prompted": "true"}, ["GMM_CEIL", "SCCL_CEIL", "CDCC_CEIL"]),
        ((), {"prompted": False}, []),
        (("presets/paper",), None, ["GMM_CEIL", "SCCL_CEIL", "CDCC_CEIL"]),
    ],
)
def test_which_rows_read_the_template(presets, encoder, expected):
    plan = plan_of(*presets, **({"encoder": encoder} if encoder else {}))
    templates = {
        name: plan.encoding("tweet", name, "base")[1]["spec"]["template"]
        for name in plan.config.methods
    }
    assert [name for name, template in templates.items() if "[MASK]" in template] == expected
