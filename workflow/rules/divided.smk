# Grouped and streamed datasets: a job a group runs the whole loop, and a job a shard assigns.


checkpoint divide:
    input:
        texts="<results>/data/{dataset}/texts.parquet",
    output:
        "<results>/data/{dataset}/parts-{sample}-{size}.parquet",
    log:
        "<results>/logs/data/{dataset}/parts-{sample}-{size}.log",
    conda:
        "../../envs/ceil.yaml"
    resources:
        mem_mb=growing(1000, 2),
        runtime=growing(10),
    params:
        settings=lambda w: {"k": CATALOG[w.dataset].k},
        code=code_of("divide"),
    script:
        "../scripts/divide.py"


rule fit_group:
    input:
        parts=parts,
        model=pretrained_for_run,
        word_vectors=word_vectors,
    output:
        model=directory(
            "<results>/runs/{dataset}/{method}/{variant}/seed{seed}/iter{iteration}/groups/{part}/model"
        ),
        sample="<results>/runs/{dataset}/{method}/{variant}/seed{seed}/iter{iteration}/groups/{part}/shard0.parquet",
    log:
        "<results>/logs/runs/{dataset}/{method}/{variant}/seed{seed}/iter{iteration}/groups/{part}/fit.log",
    conda:
        "../../envs/ceil.yaml"
    threads: run_threads
    resources:
        mem_mb=growing(group_memory, 0.3),
        disk_mb=disk,
        runtime=growing(by_depth(90, 1440)),
        gpu=gpus(),
    params:
        settings=loop_settings,
        cache=f"{plan.results}/cache",
        code=method_code("fit_group"),
    script:
        "../scripts/fit_group.py"


rule assign_shard:
    input:
        parts=parts,
        model="<results>/runs/{dataset}/{method}/{variant}/seed{seed}/iter{iteration}/groups/{part}/model",
        pretrained=pretrained_for_run,
    output:
        "<results>/runs/{dataset}/{method}/{variant}/seed{seed}/iter{iteration}/groups/{part}/shard{shard}.parquet",
    log:
        "<results>/logs/runs/{dataset}/{method}/{variant}/seed{seed}/iter{iteration}/groups/{part}/shard{shard}.log",
    conda:
        "../../envs/ceil.yaml"
    threads: run_threads
    resources:
        mem_mb=growing(3000, 0.3),
        disk_mb=disk,
        runtime=growing(30),
        gpu=gpus(),
    params:
        settings=loop_settings,
        code=lambda w: code_of("assign_shard", METHODS[w.method].module),
    script:
        "../scripts/assign_shard.py"


rule gather:
    input:
        parts=parts,
        shards=shards,
    output:
        "<results>/runs/{dataset}/{method}/{variant}/seed{seed}/iter{iteration}/clusters.parquet",
    log:
        "<results>/logs/runs/{dataset}/{method}/{variant}/seed{seed}/iter{iteration}/gather.log",
    wildcard_constraints:
        dataset=datasets_that(divided=True),
    conda:
        "../../envs/ceil.yaml"
    resources:
        mem_mb=growing(1500, 1),
        runtime=growing(10),
    params:
        settings={},
        code=lambda w: code_of("gather"),
    script:
        "../scripts/gather.py"
