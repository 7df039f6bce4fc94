# Scores, and the paper's tables and figures.
# Each table takes its provenance as an input, so that asking for the one makes both.

from hashlib import sha256
from importlib.resources import files as package_files


rule scores:
    input:
        lambda w: [plan.path("evaluate", run) for run in runs_of("table3")],
    output:
        "<results>/scores.parquet",
    log:
        "<results>/logs/scores.log",
    conda:
        "../../envs/ceil.yaml"
    resources:
        mem_mb=growing(1000),
        runtime=growing(10),
    params:
        settings=lambda w: run_names(plan.runs()),
        code=code_of("scores"),
    script:
        "../scripts/scores.py"


use rule scores as study_scores with:
    input:
        lambda w: [plan.path("evaluate", run) for run in runs_of(w.study)],
    output:
        "<results>/studies/{study}.parquet",
    log:
        "<results>/logs/studies/{study}.log",
    params:
        settings=lambda w: run_names(runs_of(w.study)),
        code=code_of("scores"),


rule provenance:
    input:
        made=lambda w: made_for(w.study),
    output:
        "<results>/{study}.provenance.json",
    log:
        "<results>/logs/provenance/{study}.log",
    conda:
        "../../envs/ceil.yaml"
    resources:
        **SMALL,
    params:
        settings=lambda w: {"config": resolved_config(plan, w.study)},
        code=study_code,
    script:
        "../scripts/provenance.py"


PUBLISHED = package_files("ceil.experiments") / "published.csv"


rule table1:
    input:
        **tables_of("texts"),
        **tables_of("truth"),
        provenance="<results>/table1.provenance.json",
    output:
        reported("<results>/table1.csv", "table1"),
    log:
        "<results>/logs/table1.log",
    conda:
        "../../envs/ceil.yaml"
    resources:
        **SMALL,
    params:
        settings={"datasets": plan.config.datasets},
        code=code_of("table1"),
    script:
        "../scripts/table1.py"


rule table3:
    input:
        scores="<results>/scores.parquet",
        provenance="<results>/table3.provenance.json",
    output:
        reported("<results>/table3.csv", "table3"),
    log:
        "<results>/logs/table3.log",
    conda:
        "../../envs/ceil.yaml"
    resources:
        **SMALL,
    params:
        settings={
            "methods": [name for name in METHODS if name in plan.config.methods],
            "datasets": plan.config.datasets,
            "averaged": AVERAGED,
        },
        code=code_of("table3"),
    script:
        "../scripts/table3.py"


rule table3_layouts:
    input:
        "<results>/table3.csv",
    output:
        markdown=reported("<results>/table3.md", "table3"),
        latex=reported("<results>/table3.tex", "table3"),
        versus=reported("<results>/table3_vs_paper.csv", "versus"),
    log:
        "<results>/logs/table3_layouts.log",
    conda:
        "../../envs/ceil.yaml"
    resources:
        **SMALL,
    params:
        settings={"published": sha256(PUBLISHED.read_bytes()).hexdigest()},
        code=code_of("table3_layouts"),
    script:
        "../scripts/table3_layouts.py"


rule table4:
    input:
        scores="<results>/studies/table4.parquet",
        provenance="<results>/table4.provenance.json",
    output:
        reported("<results>/table4.csv", "table4"),
    log:
        "<results>/logs/table4.log",
    conda:
        "../../envs/ceil.yaml"
    resources:
        **SMALL,
    params:
        settings={
            "rows": {name: list(row) for name, row in TABLE4.items()},
            "datasets": plan.config.datasets,
            "averaged": AVERAGED,
        },
        code=code_of("table4"),
    script:
        "../scripts/table4.py"


rule try_templates:
    input:
        texts="<results>/data/{dataset}/texts.parquet",
        encoded=lambda w: plan.encoded(Run(w.dataset, "KMEANS", "base", 0, 0)),
    output:
        "<results>/templates/{dataset}.parquet",
    log:
        "<results>/logs/templates/{dataset}.log",
    conda:
        "../../envs/ceil.yaml"
    threads: run_threads
    resources:
        mem_mb=growing(4000),
        disk_mb=disk,
        runtime=growing(60),
        gpu=gpus(),
    params:
        settings=template_settings,
        code=code_of("try_templates"),
    script:
        "../scripts/try_templates.py"


rule templates:
    input:
        **tables_of("truth"),
        trials=lambda w: made_for("templates"),
        provenance="<results>/templates.provenance.json",
    output:
        reported("<results>/templates.csv", "templates"),
    log:
        "<results>/logs/templates.log",
    conda:
        "../../envs/ceil.yaml"
    resources:
        **SMALL,
    params:
        settings={},
        code=code_of("templates"),
    script:
        "../scripts/templates.py"


rule trace:
    """Train again, and read the clusters out on the way."""
    input:
        texts="<results>/data/{dataset}/texts.parquet",
        encoded=lambda w: plan.encoded(first_run(w)),
        neighbours=lambda w: plan.neighbours("cluster", first_run(w)) or [],
        clusters=lambda w: plan.path("cluster", first_run(w)),
    output:
        "<results>/traces/{dataset}/{method}/seed{seed}.parquet",
    log:
        "<results>/logs/traces/{dataset}/{method}/seed{seed}.log",
    conda:
        "../../envs/ceil.yaml"
    threads: run_threads
    resources:
        mem_mb=growing(by_depth(3000, 24000)),
        disk_mb=disk,
        runtime=growing(by_depth(30, 720)),
        gpu=gpus(),
    params:
        settings=lambda w: plan.stage_settings("cluster", w.dataset, w.method, "base"),
        code=method_code("trace"),
    script:
        "../scripts/trace.py"


rule figure4:
    input:
        traces=lambda w: made_for("figure4"),
        truth=figure4_truth,
        provenance="<results>/figure4.provenance.json",
    output:
        figure_files("<results>/figure4", "figure4"),
    log:
        "<results>/logs/figure4.log",
    conda:
        "../../envs/ceil.yaml"
    resources:
        **SMALL,
    params:
        settings={},
        code=code_of("figure4"),
    script:
        "../scripts/figure4.py"


rule figure5:
    input:
        scores="<results>/studies/figure5.parquet",
        provenance="<results>/figure5.provenance.json",
    output:
        figure_files("<results>/figure5", "figure5"),
    log:
        "<results>/logs/figure5.log",
    conda:
        "../../envs/ceil.yaml"
    resources:
        **SMALL,
    params:
        settings={},
        code=code_of("figure"),
    script:
        "../scripts/figure.py"


use rule figure5 as figure6 with:
    input:
        scores="<results>/studies/figure6.parquet",
        provenance="<results>/figure6.provenance.json",
    output:
        figure_files("<results>/figure6", "figure6"),
    log:
        "<results>/logs/figure6.log",


rule claims:
    """In a checkout: the page on the paper's claims, from the committed scores."""
    input:
        committed=[
            "results/reference/paper/scores.csv",
            "results/reference/paper/scores.provenance.json",
            "results/reference/scores.parquet",
            *sorted(map(str, Path("results/reference/studies").glob("*.parquet"))),
        ],
    output:
        page="results/reference/claims.md",
        figure="results/reference/claims.png",
    log:
        "<results>/logs/claims.log",
    conda:
        "../../envs/ceil.yaml"
    resources:
        **SMALL,
    params:
        settings={"published": sha256(PUBLISHED.read_bytes()).hexdigest()},
        code=code_of("claims"),
    script:
        "../scripts/claims.py"
