rule pretrain:
    """Continue masked-LM pretraining on the dataset, once for all methods and seeds."""
    input:
        texts=texts,
    output:
        directory(f"{RESULTS}/pretrained/{{dataset}}/{{key}}"),
    log:
        f"{RESULTS}/logs/pretrained/{{dataset}}/{{key}}.log",
    conda:
        "../../envs/ceil.yaml"
    threads: lambda w: plan.by_key(w.dataset, w.key)[1]["compute"]["threads"]
    resources:
        mem_mb=memory(8000),
        runtime=minutes(360),
        gpu=gpus(),
    params:
        settings=lambda w: plan.by_key(w.dataset, w.key)[1],
        code=code_of("pretrain"),
    script:
        "../scripts/pretrain.py"


rule encode:
    """Run the frozen encoder once, for all methods and seeds."""
    input:
        texts=texts,
        model=pretrained,
    output:
        directory(f"{RESULTS}/encoded/{{dataset}}/{{key}}"),
    log:
        f"{RESULTS}/logs/encoded/{{dataset}}/{{key}}.log",
    conda:
        "../../envs/ceil.yaml"
    threads: lambda w: plan.by_key(w.dataset, w.key)[0]["compute"]["threads"]
    resources:
        mem_mb=memory(3000, 500),
        runtime=minutes(20, 10),
        gpu=gpus(),
    params:
        settings=lambda w: plan.by_key(w.dataset, w.key)[0],
        code=code_of("encode"),
    script:
        "../scripts/encode.py"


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
        runtime=minutes(by_depth(10, 60)),
        gpu=gpus(lambda w: int(w.iteration) > 0),
    params:
        settings=stage_settings("embed"),
        code=code_of("embed"),
    script:
        "../scripts/embed.py"
