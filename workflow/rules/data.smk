# Once for each dataset: fetch it, read it, and encode its texts for all methods and seeds.


# A cluster's nodes may have no network.
rule download:
    output:
        "<results>/downloads/{dataset}/{file}",
    log:
        "<results>/logs/data/{dataset}/download-{file}.log",
    localrule: True
    conda:
        "../../envs/ceil.yaml"
    resources:
        mem_mb=growing(500),
        runtime=growing(10),
    params:
        settings=lambda w: {
            "url": CATALOG[w.dataset].url,
            "sha256": CATALOG[w.dataset].sha256,
        },
        code=code_of("download"),
    script:
        "../scripts/download.py"


rule sample:
    output:
        "<results>/samples/{dataset}.tsv",
    log:
        "<results>/logs/data/{dataset}/sample.log",
    wildcard_constraints:
        dataset=one_of(name for name, entry in CATALOG.items() if entry.upstream),
    localrule: True
    conda:
        "../../envs/ceil.yaml"
    resources:
        mem_mb=growing(1000),
        runtime=growing(10),
    params:
        settings=sample_settings,
        code=lambda w: code_of("sample"),
    script:
        "../scripts/sample.py"


rule read_texts:
    input:
        source=source,
    output:
        "<results>/data/{dataset}/texts.parquet",
    log:
        "<results>/logs/data/{dataset}/texts.log",
    group:
        together("read")
    conda:
        "../../envs/ceil.yaml"
    resources:
        mem_mb=growing(1500, 5),
        runtime=growing(5, 0.02),
    params:
        settings=lambda w: CATALOG[w.dataset].source_settings("text"),
        code=source_code("read_dataset"),
        column="text",
    script:
        "../scripts/read_dataset.py"


# A rule of its own, so that clusters can be built where no truth exists.
use rule read_texts as read_truth with:
    output:
        "<results>/data/{dataset}/truth.parquet",
    log:
        "<results>/logs/data/{dataset}/truth.log",
    params:
        settings=lambda w: CATALOG[w.dataset].source_settings("label"),
        code=source_code("read_dataset"),
        column="label",


rule read_vectors:
    """A dataset's own vectors take the place of the encoder's."""
    input:
        texts="<results>/data/{dataset}/texts.parquet",
        source=source,
        own_vectors=vector_file,
    output:
        "<results>/data/{dataset}/vectors-{scale}.parquet",
    log:
        "<results>/logs/data/{dataset}/vectors-{scale}.log",
    group:
        together("read")
    conda:
        "../../envs/ceil.yaml"
    resources:
        mem_mb=growing(1500, 50),
        runtime=growing(5, 0.02),
    params:
        settings=lambda w: CATALOG[w.dataset].source_settings("vectors"),
        code=lambda w: code_of("read_vectors"),
    script:
        "../scripts/read_vectors.py"


rule pretrain:
    """Continue masked-LM pretraining on the dataset."""
    input:
        texts="<results>/data/{dataset}/texts.parquet",
    output:
        directory("<results>/pretrained/{dataset}/{key}"),
    log:
        "<results>/logs/pretrained/{dataset}/{key}.log",
    conda:
        "../../envs/ceil.yaml"
    threads: lambda w: plan.by_key(w.dataset, w.key)[1]["compute"]["threads"]
    resources:
        mem_mb=growing(8000),
        disk_mb=disk,
        runtime=growing(360),
        gpu=gpus(),
    params:
        settings=lambda w: plan.by_key(w.dataset, w.key)[1],
        code=code_of("pretrain"),
    script:
        "../scripts/pretrain.py"


# It waits while any other job can run, so that few datasets' token states are on the disk at once.
rule encode:
    input:
        texts="<results>/data/{dataset}/texts.parquet",
        model=pretrained,
    output:
        encoded=temp(directory("<results>/encoded/{dataset}/{key}")),
    log:
        "<results>/logs/encoded/{dataset}/{key}.log",
    priority: encoding_priority
    group:
        together("encode")
    conda:
        "../../envs/ceil.yaml"
    threads: encoding_threads
    resources:
        mem_mb=growing(3000, 25),
        disk_mb=disk,
        runtime=growing(20, 0.5),
        gpu=gpus(),
    params:
        settings=lambda w: plan.by_key(w.dataset, w.key)[0],
        code=encoding_code,
    script:
        "../scripts/encode.py"


rule frozen_vectors:
    """Iteration 0's vectors."""
    input:
        texts="<results>/data/{dataset}/texts.parquet",
        encoded="<results>/encoded/{dataset}/{key}",
    output:
        "<results>/frozen/{dataset}/{key}/vectors-{scale}.parquet",
    log:
        "<results>/logs/frozen/{dataset}/{key}/vectors-{scale}.log",
    group:
        together("encode")
    conda:
        "../../envs/ceil.yaml"
    resources:
        mem_mb=growing(1500, 20),
        disk_mb=disk,
        runtime=growing(3, 0.02),
    params:
        settings={},
        code=code_of("frozen_vectors"),
    script:
        "../scripts/frozen_vectors.py"


rule frozen_neighbours:
    """Each text's nearest, for every iteration's filter and pairs of views."""
    input:
        texts="<results>/data/{dataset}/texts.parquet",
        encoded="<results>/encoded/{dataset}/{key}",
    output:
        "<results>/frozen/{dataset}/{key}/neighbours-{nearest}-{weight}.parquet",
    log:
        "<results>/logs/frozen/{dataset}/{key}/neighbours-{nearest}-{weight}.log",
    wildcard_constraints:
        nearest=r"\d+",
    group:
        together("encode")
    conda:
        "../../envs/ceil.yaml"
    threads: encoding_threads
    resources:
        mem_mb=growing(1500, 20),
        disk_mb=disk,
        runtime=growing(5, 0.1),
    params:
        settings=lambda w: {"compute": {"threads": encoding_threads(w)}},
        code=code_of("frozen_neighbours"),
    script:
        "../scripts/frozen_neighbours.py"
