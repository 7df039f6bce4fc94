# One iteration of a run, in order. `classify` gives the weights of the next one's `embed`.
# A method with no loop has only iteration 0's `embed`, `cluster` and `evaluate`.


rule embed:
    input:
        texts=texts,
        encoded=encoded,
        weights=previous("classify"),
    output:
        plan.pattern("embed"),
    log:
        f"{RUN_LOGS}/embed.log",
    conda:
        "../../envs/ceil.yaml"
    threads: run_threads
    resources:
        mem_mb=memory(by_depth(2000, 4000), 100),
        disk_mb=disk,
        runtime=minutes(by_depth(10, 60)),
        gpu=gpus(lambda w: int(w.iteration) > 0),
    params:
        settings=stage_settings("embed"),
        code=code_of("embed"),
    script:
        "../scripts/embed.py"


rule cluster:
    input:
        texts=texts,
        encoded=encoded,
        word_vectors=word_vectors,
        embeddings=current("embed"),
        weights=previous("classify"),
        last_clusters=previous("cluster", only=looks_back),
        last_weights=previous("weights", only=looks_back),
        last_classes=previous("aggregate", only=asks_for_merged),
    output:
        clusters=plan.pattern("cluster"),
        weights=plan.pattern("weights"),
    log:
        f"{RUN_LOGS}/cluster.log",
    wildcard_constraints:
        dataset=datasets_that(divided=False),
    conda:
        "../../envs/ceil.yaml"
    threads: run_threads
    resources:
        mem_mb=cluster_memory,
        disk_mb=disk,
        runtime=minutes(by_depth(30, 720)),
        gpu=gpus(lambda w: METHODS[w.method].trains),
    params:
        settings=stage_settings("cluster"),
        code=method_code("cluster"),
    script:
        "../scripts/cluster.py"


rule filter:
    input:
        texts=texts,
        encoded=encoded_for_voters,
        embeddings=current("embed"),
        clusters=current("cluster"),
    output:
        plan.pattern("filter"),
    log:
        f"{RUN_LOGS}/filter.log",
    conda:
        "../../envs/ceil.yaml"
    threads: run_threads
    resources:
        mem_mb=memory(1500),
        disk_mb=disk,
        runtime=minutes(10),
    params:
        settings=stage_settings("filter"),
        code=code_of("filter"),
    script:
        "../scripts/filter.py"


rule aggregate:
    input:
        texts=texts,
        embeddings=current("embed"),
        clusters=current("cluster"),
        filtered=current("filter"),
    output:
        plan.pattern("aggregate"),
    log:
        f"{RUN_LOGS}/aggregate.log",
    conda:
        "../../envs/ceil.yaml"
    threads: run_threads
    resources:
        mem_mb=memory(1500),
        runtime=minutes(10),
    params:
        settings=stage_settings("aggregate"),
        code=code_of("aggregate"),
    script:
        "../scripts/aggregate.py"


rule verbalize:
    input:
        texts=texts,
        encoded=encoded,
        aggregated=current("aggregate"),
    output:
        plan.pattern("verbalize"),
    log:
        f"{RUN_LOGS}/verbalize.log",
    conda:
        "../../envs/ceil.yaml"
    resources:
        mem_mb=memory(1500),
        disk_mb=disk,
        runtime=minutes(10),
    params:
        settings=stage_settings("verbalize"),
        code=code_of("verbalize"),
    script:
        "../scripts/verbalize.py"


rule classify:
    input:
        texts=texts,
        encoded=encoded,
        weights=current("weights"),
        aggregated=current("aggregate"),
        verbalizer=current("verbalize"),
    output:
        plan.pattern("classify"),
    log:
        f"{RUN_LOGS}/classify.log",
    conda:
        "../../envs/ceil.yaml"
    threads: run_threads
    resources:
        mem_mb=memory(by_depth(3000, 16000), 100),
        disk_mb=disk,
        runtime=minutes(by_depth(30, 360)),
        gpu=gpus(),
    params:
        settings=stage_settings("classify"),
        code=code_of("classify"),
    script:
        "../scripts/classify.py"


rule evaluate:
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
    resources:
        **SMALL,
    params:
        settings={},
        code=code_of("evaluate"),
    script:
        "../scripts/evaluate.py"
