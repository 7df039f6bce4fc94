# Experiments with known labels: the modified-cosine paper's tables, and intent discovery.

from ceil.experiments.studies import estimator_settings
from ceil.cluster.methods import DEFAULT_METHOD


wildcard_constraints:
    features="|".join(FEATURES),


rule split_labels:
    """Reveal some labels. Methods read this file, and never the truth."""
    input:
        texts="<results>/data/{dataset}/texts.parquet",
        truth=truth,
    output:
        "<results>/splits/{dataset}/seed{seed}/constrained.parquet",
    log:
        "<results>/logs/splits/{dataset}/seed{seed}/constrained.log",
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
        texts="<results>/data/{dataset}/texts.parquet",
        labels="<results>/splits/{dataset}/seed{seed}/constrained.parquet",
        encoded=lambda w: (
            plan.encoded(Run(w.dataset, "KMEANS", "base", 0, 0))
            if w.features == "encoder"
            else []
        ),
    output:
        images="<results>/constrained/{dataset}/seed{seed}/{features}/images.safetensors",
        classified="<results>/constrained/{dataset}/seed{seed}/{features}/classified.parquet",
    log:
        "<results>/logs/constrained/{dataset}/seed{seed}/{features}/map.log",
    conda:
        "../../envs/ceil.yaml"
    threads: run_threads
    resources:
        mem_mb=growing(3000, 20),
        disk_mb=disk,
        runtime=growing(10),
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
        texts="<results>/data/{dataset}/texts.parquet",
        labels="<results>/splits/{dataset}/seed{seed}/constrained.parquet",
        images="<results>/constrained/{dataset}/seed{seed}/{features}/images.safetensors",
    output:
        "<results>/constrained/{dataset}/seed{seed}/{features}/clusters.parquet",
    log:
        "<results>/logs/constrained/{dataset}/seed{seed}/{features}/cluster.log",
    conda:
        "../../envs/ceil.yaml"
    threads: run_threads
    resources:
        mem_mb=growing(2000, 20),
        runtime=growing(30),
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
        clusters=for_draws(
            "constrained/{dataset}/seed{seed}/{features}/clusters.parquet", MAPPINGS
        ),
        classified=for_draws(
            "constrained/{dataset}/seed{seed}/{features}/classified.parquet", MAPPINGS
        ),
        labels=for_draws("splits/{dataset}/seed{seed}/constrained.parquet", MAPPINGS),
        truth=[plan.data(run["dataset"], "truth") for run in MAPPINGS],
        provenance="<results>/constrained.provenance.json",
    output:
        "<results>/constrained.csv",
    log:
        "<results>/logs/constrained.log",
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
        images=for_draws(
            "constrained/{dataset}/seed{seed}/{features}/images.safetensors", MAPPINGS
        ),
        labels=for_draws("splits/{dataset}/seed{seed}/constrained.parquet", MAPPINGS),
        truth=[plan.data(run["dataset"], "truth") for run in MAPPINGS],
        provenance="<results>/pair_distances.provenance.json",
    output:
        "<results>/pair_distances.csv",
    log:
        "<results>/logs/pair_distances.log",
    conda:
        "../../envs/ceil.yaml"
    resources:
        mem_mb=growing(2000, 20),
        runtime=growing(5),
    params:
        settings={"runs": MAPPINGS, "pairs": CONSTRAINED.pairs},
        code=lambda w: code_of("pair_distances"),
    script:
        "../scripts/pair_distances.py"


# Intent discovery: fit on a training split with a few labels, and assign its test split.


wildcard_constraints:
    given="labels|no_labels",


rule hold_out:
    input:
        texts="<results>/data/{dataset}/texts.parquet",
    output:
        train="<results>/splits/{dataset}/seed{seed}/train.parquet",
        test="<results>/splits/{dataset}/seed{seed}/test.parquet",
    log:
        "<results>/logs/splits/{dataset}/seed{seed}/hold_out.log",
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
        texts=split_of("train"),
        truth=truth,
    output:
        "<results>/splits/{dataset}/seed{seed}/discovery.parquet",
    log:
        "<results>/logs/splits/{dataset}/seed{seed}/discovery.log",
    params:
        settings={
            "known": CONSTRAINED.discovery_known,
            "labelled": CONSTRAINED.discovery_labelled,
        },
        code=code_of("split_labels"),


rule discover:
    """Fit the estimator on the training texts, and assign the test texts."""
    input:
        train=split_of("train"),
        test=split_of("test"),
        labels=lambda w: (
            for_draws("splits/{dataset}/seed{seed}/discovery.parquet", [w])[0]
            if w.given == "labels"
            else []
        ),
    output:
        "<results>/discovery/{dataset}/seed{seed}/{given}.parquet",
    log:
        "<results>/logs/discovery/{dataset}/seed{seed}/{given}.log",
    conda:
        "../../envs/ceil.yaml"
    threads: run_threads
    resources:
        mem_mb=growing(4000, 20),
        disk_mb=disk,
        runtime=growing(60),
        gpu=gpus(),
    params:
        settings=lambda w: {
            "compute": {"threads": run_threads(w)},
            "k": CATALOG[w.dataset].k,
            "sections": estimator_settings(plan, w.dataset),
        },
        cache=f"{plan.results}/cache",
        code=lambda w: code_of("discover", METHODS[DEFAULT_METHOD].module),
    script:
        "../scripts/discover.py"


rule discovery:
    input:
        steered=for_draws("discovery/{dataset}/seed{seed}/labels.parquet", DRAWS),
        unsteered=for_draws("discovery/{dataset}/seed{seed}/no_labels.parquet", DRAWS),
        truth=[
            plan.data(CATALOG[run["dataset"]].test or run["dataset"], "truth")
            for run in DRAWS
        ],
        provenance="<results>/discovery.provenance.json",
    output:
        "<results>/discovery.csv",
    log:
        "<results>/logs/discovery.log",
    conda:
        "../../envs/ceil.yaml"
    resources:
        **SMALL,
    params:
        settings={"runs": DRAWS},
        code=lambda w: code_of("discovery"),
    script:
        "../scripts/discovery.py"
