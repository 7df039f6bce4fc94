# Grouped and streamed datasets: a job a group runs the whole loop, and a job a shard assigns.


checkpoint divide:
    input:
        texts=texts,
    output:
        PARTS,
    log:
        f"{RESULTS}/logs/data/{{dataset}}/parts-{{sample}}-{{size}}.log",
    conda:
        "../../envs/ceil.yaml"
    resources:
        mem_mb=memory(1000, 40),
        runtime=minutes(10),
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
        model=directory(f"{GROUP}/model"),
        sample=f"{GROUP}/shard0.parquet",
    log:
        f"{RUN_LOGS}/groups/{{part}}/fit.log",
    conda:
        "../../envs/ceil.yaml"
    threads: run_threads
    resources:
        mem_mb=memory(group_memory, 5),
        disk_mb=disk,
        runtime=minutes(by_depth(90, 1440), 0),
        gpu=gpus(),
    params:
        settings=loop_settings,
        cache=f"{RESULTS}/cache",
        code=method_code("fit_group"),
    script:
        "../scripts/fit_group.py"


rule assign_shard:
    input:
        parts=parts,
        model=f"{GROUP}/model",
        pretrained=pretrained_for_run,
    output:
        f"{GROUP}/shard{{shard}}.parquet",
    log:
        f"{RUN_LOGS}/groups/{{part}}/shard{{shard}}.log",
    conda:
        "../../envs/ceil.yaml"
    threads: run_threads
    resources:
        mem_mb=memory(3000, 5),
        disk_mb=disk,
        runtime=minutes(30, 0),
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
        plan.pattern("cluster"),
    log:
        f"{RUN_LOGS}/gather.log",
    wildcard_constraints:
        dataset=datasets_that(divided=True),
    conda:
        "../../envs/ceil.yaml"
    resources:
        mem_mb=memory(1500, 15),
        runtime=minutes(10),
    params:
        settings={},
        code=lambda w: code_of("gather"),
    script:
        "../scripts/gather.py"
