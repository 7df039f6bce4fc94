# Experiments with known labels: the modified-cosine paper's tables, and intent discovery.

from itertools import product

from ceil.experiments.config import FEATURES
from ceil.experiments.studies import estimator_settings
from ceil.methods import DEFAULT_METHOD

CONSTRAINED = plan.config.constrained
DRAW = "{dataset}/seed{seed}"
SPLITS = f"{RESULTS}/splits/{DRAW}"
MAPPED = f"{RESULTS}/constrained/{DRAW}/{{features}}"
DRAWS = [
    {"dataset": name, "seed": seed}
    for name, seed in product(CONSTRAINED.datasets, plan.config.seeds)
]
MAPPINGS = [draw | {"features": kind} for draw, kind in product(DRAWS, FEATURES)]


wildcard_constraints:
    features="|".join(FEATURES),


rule split_labels:
    """Reveal some labels. Methods read this file, and never the truth."""
    input:
        texts=texts,
        truth=truth,
    output:
        f"{SPLITS}/constrained.parquet",
    log:
        f"{RESULTS}/logs/splits/{DRAW}/constrained.log",
    conda:
        "../../envs/ceil.yaml"
    resources:
        **SMALL,
    params:
        settings={"known": CONSTRAINED.known, "labelled": CONSTRAINED.labelled},
        code=code_of("split_labels"),
    script:
        "../scripts/split_labels.py"


rule map_features:
    input:
        texts=texts,
        labels=rules.split_labels.output[0],
        encoded=lambda w: (
            plan.encoded(Run(w.dataset, "KMEANS", "base", 0, 0))
            if w.features == "encoder"
            else []
        ),
    output:
        images=f"{MAPPED}/images.safetensors",
        classified=f"{MAPPED}/classified.parquet",
    log:
        f"{RESULTS}/logs/constrained/{DRAW}/{{features}}/map.log",
    conda:
        "../../envs/ceil.yaml"
    threads: run_threads
    resources:
        mem_mb=memory(3000),
        disk_mb=disk,
        runtime=minutes(10),
    params:
        settings=lambda w: {
            "compute": {"threads": run_threads(w)},
            "own": {
                "maps": CONSTRAINED.maps_of(w.features),
                "penalty": CONSTRAINED.penalty,
                "balanced": CONSTRAINED.balanced,
            },
        },
        code=lambda w: code_of("map_features"),
    script:
        "../scripts/map_features.py"


rule cluster_images:
    input:
        texts=texts,
        labels=rules.split_labels.output[0],
        images=rules.map_features.output.images,
    output:
        f"{MAPPED}/clusters.parquet",
    log:
        f"{RESULTS}/logs/constrained/{DRAW}/{{features}}/cluster.log",
    conda:
        "../../envs/ceil.yaml"
    threads: run_threads
    resources:
        mem_mb=memory(2000),
        runtime=minutes(30),
    params:
        settings=lambda w: {
            "compute": {"threads": run_threads(w)},
            "own": {
                "clusters": [CATALOG[w.dataset].k or 1, *CONSTRAINED.clusters],
                "restarts": CONSTRAINED.restarts,
            },
        },
        code=lambda w: code_of("cluster_images"),
    script:
        "../scripts/cluster_images.py"


rule constrained:
    input:
        clusters=[f"{MAPPED}/clusters.parquet".format(**run) for run in MAPPINGS],
        classified=[f"{MAPPED}/classified.parquet".format(**run) for run in MAPPINGS],
        labels=[f"{SPLITS}/constrained.parquet".format(**run) for run in MAPPINGS],
        truth=[plan.data(run["dataset"], "truth") for run in MAPPINGS],
        provenance=f"{RESULTS}/constrained.provenance.json",
    output:
        f"{RESULTS}/constrained.csv",
    log:
        f"{RESULTS}/logs/constrained.log",
    conda:
        "../../envs/ceil.yaml"
    resources:
        **SMALL,
    params:
        settings={"runs": MAPPINGS},
        code=lambda w: code_of("constrained"),
    script:
        "../scripts/constrained.py"


rule pair_distances:
    input:
        texts=[plan.data(run["dataset"], "texts") for run in MAPPINGS],
        images=[f"{MAPPED}/images.safetensors".format(**run) for run in MAPPINGS],
        labels=rules.constrained.input.labels,
        truth=rules.constrained.input.truth,
        provenance=f"{RESULTS}/pair_distances.provenance.json",
    output:
        f"{RESULTS}/pair_distances.csv",
    log:
        f"{RESULTS}/logs/pair_distances.log",
    conda:
        "../../envs/ceil.yaml"
    resources:
        mem_mb=memory(2000),
        runtime=minutes(5),
    params:
        settings={"runs": MAPPINGS, "pairs": CONSTRAINED.pairs},
        code=lambda w: code_of("pair_distances"),
    script:
        "../scripts/pair_distances.py"


# Intent discovery: fit on a training split with a few labels, and assign its test split.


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
    resources:
        **SMALL,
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
        disk_mb=disk,
        runtime=minutes(60),
        gpu=gpus(),
    params:
        settings=lambda w: {
            "compute": {"threads": run_threads(w)},
            "k": CATALOG[w.dataset].k,
            "sections": estimator_settings(plan, w.dataset),
        },
        cache=f"{RESULTS}/cache",
        code=lambda w: code_of("discover", METHODS[DEFAULT_METHOD].module),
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
    resources:
        **SMALL,
    params:
        settings={"runs": DRAWS},
        code=lambda w: code_of("discovery"),
    script:
        "../scripts/discovery.py"
