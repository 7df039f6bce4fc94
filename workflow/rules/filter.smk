rule filter:
    input:
        texts=texts,
        embeddings=current("embed"),
        clusters=current("cluster"),
    output:
        plan.pattern("filter"),
    log:
        f"{RUN_LOGS}/filter.log",
    params:
        settings=stage_settings("filter"),
        code=code_of("filter"),
    conda:
        "../../envs/ceil.yaml"
    threads: run_threads
    resources:
        mem_mb=1500,
        runtime=10,
    script:
        "../scripts/filter.py"
