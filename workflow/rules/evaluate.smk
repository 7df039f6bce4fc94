rule evaluate:
    """The only rule that reads the truth."""
    input:
        truth=truth,
        clusters=current("cluster"),
        timed=timed_files,
    output:
        plan.pattern("evaluate"),
    log:
        f"{RUN_LOGS}/evaluate.log",
    conda:
        "../../envs/ceil.yaml"
    threads: 1
    resources:
        mem_mb=1000,
        runtime=5,
    params:
        settings={},
        code=code_of("evaluate"),
    script:
        "../scripts/evaluate.py"


rule scores:
    input:
        [plan.path("evaluate", run) for run in plan.runs()],
    output:
        f"{RESULTS}/scores.parquet",
    log:
        f"{RESULTS}/logs/scores.log",
    conda:
        "../../envs/ceil.yaml"
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        # A variant may share base's file, so each row is given its variant here.
        settings={"variants": [run.variant for run in plan.runs()]},
        code=code_of("scores"),
    script:
        "../scripts/scores.py"


rule table3:
    input:
        scores=rules.scores.output[0],
    output:
        f"{RESULTS}/table3.csv",
    log:
        f"{RESULTS}/logs/table3.log",
    conda:
        "../../envs/ceil.yaml"
    threads: 1
    resources:
        mem_mb=1000,
        runtime=5,
    params:
        settings={
            "methods": [name for name in METHODS if name in plan.config.methods],
            "datasets": plan.config.datasets,
            "averaged": [n for n in plan.config.datasets if CATALOG[n].averaged],
        },
        code=code_of("table3"),
    script:
        "../scripts/table3.py"
