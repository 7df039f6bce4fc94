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
        runtime=minutes(by_depth(30, 720)),
        gpu=gpus(),
    params:
        settings=lambda w: plan.stage_settings("cluster", w.dataset, w.method, "base"),
        code=lambda w: code_of("trace", METHODS[w.method].module),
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
    threads: 1
    resources:
        mem_mb=memory(1000),
        runtime=minutes(5),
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
    threads: 1
    resources:
        mem_mb=memory(1000),
        runtime=minutes(5),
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
        figure_files("sweeps/{sweep}", "sweep", "Sweeps"),
    log:
        f"{RESULTS}/logs/sweeps/{{sweep}}.log",
    conda:
        "../../envs/ceil.yaml"
    threads: 1
    resources:
        mem_mb=memory(1000),
        runtime=minutes(5),
    params:
        settings=sweep_settings,
        code=code_of("sweep"),
    script:
        "../scripts/sweep.py"
