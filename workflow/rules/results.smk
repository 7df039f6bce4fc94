# Scores, tables, figures and sweeps.
# Each table takes its provenance as an input, so that asking for the one makes both.

from hashlib import sha256
from importlib.resources import files as package_files


rule scores:
    input:
        [plan.path("evaluate", run) for run in plan.runs()],
    output:
        f"{RESULTS}/scores.parquet",
    log:
        f"{RESULTS}/logs/scores.log",
    conda:
        "../../envs/ceil.yaml"
    resources:
        mem_mb=memory(1000),
        runtime=minutes(10),
    params:
        # A variant may share base's file, so each row is given its variant here.
        settings={"variants": [run.variant for run in plan.runs()]},
        code=code_of("scores"),
    script:
        "../scripts/scores.py"


use rule scores as study_scores with:
    input:
        lambda w: [plan.path("evaluate", run) for run in runs_of(w.study)],
    output:
        f"{RESULTS}/studies/{{study}}.parquet",
    log:
        f"{RESULTS}/logs/studies/{{study}}.log",
    params:
        settings=lambda w: {"variants": [run.variant for run in runs_of(w.study)]},
        code=code_of("scores"),


rule provenance:
    input:
        made=lambda w: made_for(w.study),
        sources=sources_of,
        word_vectors=word_vectors_of,
        encoded=encodings_of,
    output:
        f"{RESULTS}/{{study}}.provenance.json",
    log:
        f"{RESULTS}/logs/provenance/{{study}}.log",
    conda:
        "../../envs/ceil.yaml"
    resources:
        **SMALL,
        disk_mb=disk,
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
        provenance=f"{RESULTS}/table1.provenance.json",
    output:
        reported("table1.csv", "table1"),
    log:
        f"{RESULTS}/logs/table1.log",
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
        scores=rules.scores.output[0],
        provenance=f"{RESULTS}/table3.provenance.json",
    output:
        reported("table3.csv", "table3"),
    log:
        f"{RESULTS}/logs/table3.log",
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
        rules.table3.output[0],
    output:
        markdown=reported("table3.md", "table3"),
        latex=reported("table3.tex", "table3"),
        versus=reported("table3_vs_paper.csv", "versus"),
    log:
        f"{RESULTS}/logs/table3_layouts.log",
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
        scores=f"{RESULTS}/studies/table4.parquet",
        provenance=f"{RESULTS}/table4.provenance.json",
    output:
        reported("table4.csv", "table4"),
    log:
        f"{RESULTS}/logs/table4.log",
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
        texts=texts,
        encoded=lambda w: plan.encoded(Run(w.dataset, "KMEANS", "base", 0, 0)),
    output:
        TRIALS,
    log:
        f"{RESULTS}/logs/templates/{{dataset}}.log",
    conda:
        "../../envs/ceil.yaml"
    threads: run_threads
    resources:
        mem_mb=memory(4000),
        disk_mb=disk,
        runtime=minutes(60),
        gpu=gpus(),
    params:
        settings=template_settings,
        code=code_of("try_templates"),
    script:
        "../scripts/try_templates.py"


rule templates:
    input:
        **tables_of("truth"),
        trials=made_for("templates"),
        provenance=f"{RESULTS}/templates.provenance.json",
    output:
        reported("templates.csv", "templates"),
    log:
        f"{RESULTS}/logs/templates.log",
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
        texts=texts,
        encoded=lambda w: plan.encoded(first_run(w)),
        clusters=lambda w: plan.path("cluster", first_run(w)),
    output:
        TRACE,
    log:
        f"{RESULTS}/logs/traces/{{dataset}}/{{method}}/seed{{seed}}.log",
    conda:
        "../../envs/ceil.yaml"
    threads: run_threads
    resources:
        mem_mb=memory(by_depth(3000, 24000)),
        disk_mb=disk,
        runtime=minutes(by_depth(30, 720)),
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
        provenance=f"{RESULTS}/figure4.provenance.json",
    output:
        figure_files("figure4", "figure4"),
    log:
        f"{RESULTS}/logs/figure4.log",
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
        scores=f"{RESULTS}/studies/figure5.parquet",
        provenance=f"{RESULTS}/figure5.provenance.json",
    output:
        figure_files("figure5", "figure5"),
    log:
        f"{RESULTS}/logs/figure5.log",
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
        scores=f"{RESULTS}/studies/figure6.parquet",
        provenance=f"{RESULTS}/figure6.provenance.json",
    output:
        figure_files("figure6", "figure6"),
    log:
        f"{RESULTS}/logs/figure6.log",


rule sweep:
    input:
        scores=f"{RESULTS}/studies/sweeps/{{sweep}}.parquet",
        provenance=f"{RESULTS}/sweeps/{{sweep}}.provenance.json",
    output:
        figure=figure_files("sweeps/{sweep}", "sweep", "Sweeps"),
        latex=reported("sweeps/{sweep}.tex", "sweep", "Sweeps"),
    log:
        f"{RESULTS}/logs/sweeps/{{sweep}}.log",
    conda:
        "../../envs/ceil.yaml"
    resources:
        **SMALL,
    params:
        settings=sweep_settings,
        code=code_of("sweep"),
    script:
        "../scripts/sweep.py"
