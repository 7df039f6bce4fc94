# Clustering with known labels: the modified-cosine paper's tables.

from itertools import product

from ceil.experiments.config import FEATURES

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
    threads: 1
    resources:
        mem_mb=memory(1000),
        runtime=minutes(5),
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
    threads: 1
    resources:
        mem_mb=memory(1000),
        runtime=minutes(5),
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
    threads: 1
    resources:
        mem_mb=memory(2000),
        runtime=minutes(5),
    params:
        settings={"runs": MAPPINGS, "pairs": CONSTRAINED.pairs},
        code=lambda w: code_of("pair_distances"),
    script:
        "../scripts/pair_distances.py"
