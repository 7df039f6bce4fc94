from hashlib import sha256
from importlib.resources import files as package_files

PUBLISHED = package_files("ceil.experiments.evaluation") / "published.csv"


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
    threads: 1
    resources:
        mem_mb=memory(1000),
        runtime=minutes(5),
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
    threads: 1
    resources:
        mem_mb=memory(1000),
        runtime=minutes(5),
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
    threads: 1
    resources:
        mem_mb=memory(1000),
        runtime=minutes(5),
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
    threads: 1
    resources:
        mem_mb=memory(1000),
        runtime=minutes(5),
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
    threads: 1
    resources:
        mem_mb=memory(1000),
        runtime=minutes(5),
    params:
        settings={},
        code=code_of("templates"),
    script:
        "../scripts/templates.py"
