# One iteration of a run, in order. `classify` gives the weights of the next one's `embed`.
# A method with no loop has only iteration 0's `cluster` and `evaluate`.
# Of the temporary files, those stay that ceil.experiments.disk names.


rule embed:
    input:
        texts="<results>/data/{dataset}/texts.parquet",
        encoded=of_run(plan.encoded),
        weights=previous("classify"),
    output:
        vectors=temp(
            "<results>/runs/{dataset}/{method}/{variant}/seed{seed}/iter{iteration}/embeddings.parquet"
        ),
    log:
        "<results>/logs/runs/{dataset}/{method}/{variant}/seed{seed}/iter{iteration}/embed.log",
    group:
        run_group
    conda:
        "../../envs/ceil.yaml"
    threads: run_threads
    resources:
        mem_mb=growing(by_depth(2000, 4000), 20),
        disk_mb=disk,
        runtime=growing(5, 0.2),
        gpu=gpus(lambda w: int(w.iteration) > 0),
    params:
        settings=stage_settings("embed"),
        code=code_of("embed"),
    script:
        "../scripts/embed.py"


rule cluster:
    input:
        texts="<results>/data/{dataset}/texts.parquet",
        vectors=of_run(plan.vectors),
        encoded=encoded_to_tune,
        neighbours=of_run(plan.neighbours, "cluster"),
        weights=previous("classify"),
        last_clusters=previous("cluster", only=looks_back),
        last_weights=previous("weights", only=is_gated),
        last_classes=previous("aggregate", only=asks_for_merged),
    output:
        clusters="<results>/runs/{dataset}/{method}/{variant}/seed{seed}/iter{iteration}/clusters.parquet",
        weights=temp(
            "<results>/runs/{dataset}/{method}/{variant}/seed{seed}/iter{iteration}/cluster.safetensors"
        ),
        vectors=temp(
            "<results>/runs/{dataset}/{method}/{variant}/seed{seed}/iter{iteration}/vectors.parquet"
        ),
    log:
        "<results>/logs/runs/{dataset}/{method}/{variant}/seed{seed}/iter{iteration}/cluster.log",
    wildcard_constraints:
        dataset=datasets_that(divided=False),
        method=methods_that(lambda own: not own.baseline and not own.imported),
    group:
        run_group
    conda:
        "../../envs/ceil.yaml"
    threads: run_threads
    resources:
        mem_mb=growing(by_depth(2500, 24000), 30),
        disk_mb=disk,
        runtime=growing(training_time(), 0.5),
        gpu=gpus(lambda w: METHODS[w.method].trains),
    params:
        settings=stage_settings("cluster"),
        code=method_code("cluster"),
    script:
        "../scripts/cluster.py"


rule filter:
    input:
        texts="<results>/data/{dataset}/texts.parquet",
        vectors=clustered_vectors,
        neighbours=of_run(plan.neighbours, "filter"),
        clusters=current("cluster"),
    output:
        "<results>/runs/{dataset}/{method}/{variant}/seed{seed}/iter{iteration}/filtered.parquet",
    log:
        "<results>/logs/runs/{dataset}/{method}/{variant}/seed{seed}/iter{iteration}/filter.log",
    group:
        run_group
    conda:
        "../../envs/ceil.yaml"
    threads: run_threads
    resources:
        mem_mb=growing(1500, 20),
        runtime=growing(3, 0.1),
    params:
        settings=stage_settings("filter"),
        code=stage_code("filter"),
    script:
        "../scripts/filter.py"


rule aggregate:
    input:
        texts="<results>/data/{dataset}/texts.parquet",
        vectors=clustered_vectors,
        filtered=current("filter"),
    output:
        "<results>/runs/{dataset}/{method}/{variant}/seed{seed}/iter{iteration}/aggregated.parquet",
    log:
        "<results>/logs/runs/{dataset}/{method}/{variant}/seed{seed}/iter{iteration}/aggregate.log",
    group:
        run_group
    conda:
        "../../envs/ceil.yaml"
    threads: run_threads
    resources:
        mem_mb=growing(1500, 20),
        runtime=growing(3, 0.02),
    params:
        settings=stage_settings("aggregate"),
        code=stage_code("aggregate"),
    script:
        "../scripts/aggregate.py"


rule verbalize:
    input:
        texts="<results>/data/{dataset}/texts.parquet",
        encoded=of_run(plan.encoded),
        aggregated=current("aggregate"),
    output:
        "<results>/runs/{dataset}/{method}/{variant}/seed{seed}/iter{iteration}/verbalizer.parquet",
    log:
        "<results>/logs/runs/{dataset}/{method}/{variant}/seed{seed}/iter{iteration}/verbalize.log",
    group:
        run_group
    conda:
        "../../envs/ceil.yaml"
    resources:
        mem_mb=growing(1500, 5),
        disk_mb=disk,
        runtime=growing(3, 0.02),
    params:
        settings=stage_settings("verbalize"),
        code=stage_code("verbalize"),
    script:
        "../scripts/verbalize.py"


rule classify:
    input:
        texts="<results>/data/{dataset}/texts.parquet",
        encoded=of_run(plan.encoded),
        weights=current("weights"),
        aggregated=current("aggregate"),
        verbalizer=current("verbalize"),
    output:
        next_weights=temp(
            "<results>/runs/{dataset}/{method}/{variant}/seed{seed}/iter{iteration}/classify.safetensors"
        ),
    log:
        "<results>/logs/runs/{dataset}/{method}/{variant}/seed{seed}/iter{iteration}/classify.log",
    group:
        run_group
    conda:
        "../../envs/ceil.yaml"
    threads: run_threads
    resources:
        mem_mb=growing(by_depth(3000, 16000), 20),
        disk_mb=disk,
        runtime=growing(training_time("classify")),
        gpu=gpus(),
    params:
        settings=stage_settings("classify"),
        code=stage_code("classify"),
    script:
        "../scripts/classify.py"


rule evaluate:
    input:
        truth=truth,
        clusters=current("cluster"),
    output:
        "<results>/runs/{dataset}/{method}/{variant}/seed{seed}/iter{iteration}/scores.parquet",
    log:
        "<results>/logs/runs/{dataset}/{method}/{variant}/seed{seed}/iter{iteration}/evaluate.log",
    group:
        run_group
    conda:
        "../../envs/ceil.yaml"
    resources:
        **SMALL,
    params:
        settings={},
        code=code_of("evaluate"),
    script:
        "../scripts/evaluate.py"
