"""The runs behind each table and figure."""

from dataclasses import asdict
from itertools import product
from typing import Any

from ceil.base.errors import CeilError
from ceil.base.settings import EncoderSettings
from ceil.base.validation import check_choice
from ceil.cluster.methods import DEFAULT_METHOD
from ceil.experiments.comparisons import COMPARISONS, SWEEPS, Comparison, check_variants
from ceil.experiments.config import BASE
from ceil.experiments.plan import Plan, Run
from ceil.experiments.sweeps import Row

#: Table 4's rows, as a method, a variant and whether it is the run's last iteration or its first.
#: Seeds do not depend on the method, so CDCC on the prompt is CDCC_CEIL before any update.
TABLE4 = {
    "CDCC_f": ("CDCC", BASE, True),
    "CDCC_p": ("CDCC_CEIL", "p", False),
    "CDCC_CEIL_f": ("CDCC_CEIL", "f", True),
    "CDCC_CEIL_p": ("CDCC_CEIL", "p", True),
}
_ABLATED = ["GMM_CEIL", "CDCC_CEIL"]
_PAIRS = {
    "table4": list(dict.fromkeys((method, variant) for method, variant, _ in TABLE4.values())),
    "figure5": list(product(_ABLATED, [BASE, "rf", "ra"])),
    "figure6": list(product(_ABLATED, [BASE])),
}
_ANY_DATASET = {"table1", "table3"}


def study_runs(plan: Plan, study: str) -> list[Run]:
    """Every iteration that a table, a figure, a sweep or a comparison rests on."""
    runs = _runs(plan, study)
    divided = [run.dataset for run in runs if plan.config.catalog[run.dataset].divided]
    if divided and study not in _ANY_DATASET and not study.startswith((SWEEPS, COMPARISONS)):
        raise CeilError(
            f"{study} needs each stage's files, and {divided[0]} is grouped or streamed. "
            "Leave it out of the datasets."
        )
    return runs


def _runs(plan: Plan, study: str) -> list[Run]:
    if study == "table3":
        check_variants(plan)
        return plan.runs()
    if study == "figure4":
        check_choice("figure4", plan.config.figure4, plan.config.catalog, "dataset")
        return plan.runs([("SCCL", BASE), ("CDCC", BASE)], [plan.config.figure4])
    if study in {"table1", "templates"}:
        return plan.runs([("KMEANS", BASE)])
    if study in {"constrained", "pair_distances"}:
        return plan.runs([("KMEANS", BASE)], plan.config.constrained.datasets)
    if study in {"audit", "teacher", "real"}:
        if not (names := [n for n in plan.config.datasets if plan.config.catalog[n].labelled]):
            raise CeilError(f"{study}.csv needs true labels. Give a dataset a `label` column.")
        _check_estimator(plan, study, names)
        return plan.runs([(DEFAULT_METHOD, BASE)], names)
    if study == "discovery":
        _check_estimator(plan, study, names := plan.config.constrained.datasets)
        tests = [plan.config.catalog[name].test or name for name in names]
        return plan.runs([(DEFAULT_METHOD, BASE)], [*names, *tests])
    if study == "figure5":
        for method, ablation in product(_ABLATED, ["rf", "ra"]):
            # Refused where the config already lacks the stage, as both bars would then.
            Comparison(plan, f"{COMPARISONS}{Row(method, ablation).name}/{method}")
    if study in _PAIRS:
        return plan.runs(_PAIRS[study])
    runs = Comparison(plan, study).runs()
    plan.check_clusterers(runs)
    return runs


def _check_estimator(plan: Plan, study: str, datasets: list[str]) -> None:
    if any(plan.settings(name, BASE).pretrain.steps for name in datasets):
        raise CeilError(
            f"{study}.csv fits the estimator, which cannot pretrain. Set pretrain.steps to 0."
        )


def estimator_settings(plan: Plan, dataset: str) -> dict[str, Any]:
    """The estimator's `settings`, under which it takes the encoder that the workflow would."""
    sections = asdict(plan.settings(dataset, BASE))
    del sections["baselines"]  # The estimator has none, so they should rerun nothing.
    spec = plan.encoding(dataset, DEFAULT_METHOD, BASE)[1]["spec"]
    sections["encoder"] |= {"model": spec["model"], "revision": spec["revision"]}
    return sections


def command_settings(plan: Plan, dataset: str) -> dict[str, Any]:
    """The estimator's `settings`, under which the texts decide the encoder unless one is named."""
    sections = asdict(plan.settings(dataset, BASE))
    del sections["baselines"]
    defaults = asdict(EncoderSettings())
    sections["encoder"] = {k: own for k, own in sections["encoder"].items() if own != defaults[k]}
    return sections


def resolved_config(plan: Plan, study: str) -> dict[str, Any]:
    """The config with every default written out, cut to the datasets and variants of a study."""
    runs, config = study_runs(plan, study), asdict(plan.config)
    datasets, methods, variants, seeds = (
        list(dict.fromkeys(getattr(run, key) for run in runs))
        for key in ("dataset", "method", "variant", "seed")
    )
    return config | {
        "datasets": datasets,
        "methods": methods,
        "seeds": seeds,
        "iterations": {run.method: run.iteration for run in runs},
        "catalog": {name: config["catalog"][name] for name in datasets},
        "variants": {name: plan.variants.family(name)[name] for name in variants if name != BASE},
    }
