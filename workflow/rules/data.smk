# Once for each dataset: fetch it, read it, and encode its texts.


rule download:
    output:
        f"{RESULTS}/downloads/{{dataset}}/{{file}}",
    log:
        f"{RESULTS}/logs/data/{{dataset}}/download-{{file}}.log",
    conda:
        "../../envs/ceil.yaml"
    resources:
        mem_mb=memory(500),
        runtime=minutes(10),
    params:
        settings=lambda w: {
            "url": CATALOG[w.dataset].url,
            "sha256": CATALOG[w.dataset].sha256,
        },
    script:
        "../scripts/download.py"


rule read_texts:
    input:
        source=lambda w: source(w.dataset),
    output:
        plan.data("{dataset}", "texts"),
    log:
        f"{RESULTS}/logs/data/{{dataset}}/texts.log",
    conda:
        "../../envs/ceil.yaml"
    resources:
        mem_mb=memory(1500, 30),
        runtime=minutes(10),
    params:
        settings=lambda w: CATALOG[w.dataset].source_settings("text"),
        column="text",
        code=source_code,
    script:
        "../scripts/read_dataset.py"


# A rule of its own, so that clusters can be built where no truth exists.
use rule read_texts as read_truth with:
    output:
        plan.data("{dataset}", "truth"),
    log:
        f"{RESULTS}/logs/data/{{dataset}}/truth.log",
    params:
        settings=lambda w: CATALOG[w.dataset].source_settings("label"),
        column="label",
        code=source_code,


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
        disk_mb=disk,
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
        disk_mb=disk,
        runtime=minutes(20, 10),
        gpu=gpus(),
    params:
        settings=lambda w: plan.by_key(w.dataset, w.key)[0],
        code=code_of("encode"),
    script:
        "../scripts/encode.py"
