# Intent discovery: fit on a training split with a few labels, and assign its test split.

from ceil.methods import DEFAULT_METHOD
from ceil.experiments.studies import estimator_settings

DISCOVERED = f"{RESULTS}/discovery/{DRAW}"
# A dataset's texts to fit on and to test on: its own splits, or else a seeded pair.
TRAIN_TEXTS = {
    name: plan.data(name, "texts") if entry.test else f"{SPLITS}/train.parquet"
    for name, entry in CATALOG.items()
}
TEST_TEXTS = {
    name: plan.data(entry.test, "texts") if entry.test else f"{SPLITS}/test.parquet"
    for name, entry in CATALOG.items()
}


wildcard_constraints:
    given="labels|no_labels",


rule hold_out:
    input:
        texts=texts,
    output:
        train=f"{SPLITS}/train.parquet",
        test=f"{SPLITS}/test.parquet",
    log:
        f"{RESULTS}/logs/splits/{DRAW}/hold_out.log",
    conda:
        "../../envs/ceil.yaml"
    threads: 1
    resources:
        mem_mb=memory(1000),
        runtime=minutes(5),
    params:
        settings={"share": CONSTRAINED.held_out},
        code=code_of("hold_out"),
    script:
        "../scripts/hold_out.py"


use rule split_labels as split_training_labels with:
    input:
        texts=lambda w: TRAIN_TEXTS[w.dataset].format(**w),
        truth=truth,
    output:
        f"{SPLITS}/discovery.parquet",
    log:
        f"{RESULTS}/logs/splits/{DRAW}/discovery.log",
    params:
        settings={
            "known": CONSTRAINED.discovery_known,
            "labelled": CONSTRAINED.discovery_labelled,
        },
        code=code_of("split_labels"),


rule discover:
    """Fit the estimator on the training texts, and assign the test texts."""
    input:
        train=lambda w: TRAIN_TEXTS[w.dataset].format(**w),
        test=lambda w: TEST_TEXTS[w.dataset].format(**w),
        labels=lambda w: (
            f"{SPLITS}/discovery.parquet".format(**w) if w.given == "labels" else []
        ),
    output:
        f"{DISCOVERED}/{{given}}.parquet",
    log:
        f"{RESULTS}/logs/discovery/{DRAW}/{{given}}.log",
    conda:
        "../../envs/ceil.yaml"
    threads: run_threads
    resources:
        mem_mb=memory(4000),
        runtime=minutes(60),
        gpu=gpus(),
    params:
        settings=lambda w: {
            "compute": {"threads": run_threads(w)},
            "k": CATALOG[w.dataset].k,
            "iterations": plan.iterations(DEFAULT_METHOD),
            "sections": estimator_settings(plan, w.dataset),
        },
        cache=f"{RESULTS}/cache",
        code=lambda w: code_of("discover", METHODS[DEFAULT_METHOD].module, CHOOSES_K),
    script:
        "../scripts/discover.py"


rule discovery:
    input:
        steered=[f"{DISCOVERED}/labels.parquet".format(**run) for run in DRAWS],
        unsteered=[f"{DISCOVERED}/no_labels.parquet".format(**run) for run in DRAWS],
        truth=[
            plan.data(CATALOG[run["dataset"]].test or run["dataset"], "truth")
            for run in DRAWS
        ],
        provenance=f"{RESULTS}/discovery.provenance.json",
    output:
        f"{RESULTS}/discovery.csv",
    log:
        f"{RESULTS}/logs/discovery.log",
    conda:
        "../../envs/ceil.yaml"
    threads: 1
    resources:
        mem_mb=memory(1000),
        runtime=minutes(5),
    params:
        settings={"runs": DRAWS},
        code=lambda w: code_of("discovery"),
    script:
        "../scripts/discovery.py"
