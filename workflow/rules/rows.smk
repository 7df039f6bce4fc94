# The rows of Table 3 that need no encoder: the paper's baselines, and other tools' clusters.


rule word_vectors:
    """Once for the four baselines that read them."""
    input:
        texts="<results>/data/{dataset}/texts.parquet",
        word_vectors=word_vectors,
    output:
        temp("<results>/words/{dataset}/{variant}/seed{seed}.parquet"),
    log:
        "<results>/logs/words/{dataset}/{variant}/seed{seed}.log",
    group:
        run_group
    conda:
        "../../envs/ceil.yaml"
    threads: run_threads
    resources:
        mem_mb=growing(2000, 20),
        runtime=growing(10, 0.2),
    params:
        settings=lambda w: plan.word_settings(w.dataset, w.variant),
        code=code_of("word_vectors"),
    script:
        "../scripts/word_vectors.py"


rule baseline:
    input:
        texts="<results>/data/{dataset}/texts.parquet",
        vectors=of_run(plan.vectors),
        words=of_run(plan.words),
        start=baseline_start,
    output:
        clusters="<results>/runs/{dataset}/{method}/{variant}/seed{seed}/iter{iteration}/clusters.parquet",
    log:
        "<results>/logs/runs/{dataset}/{method}/{variant}/seed{seed}/iter{iteration}/cluster.log",
    wildcard_constraints:
        dataset=datasets_that(divided=False),
        method=methods_that(lambda own: own.baseline),
    group:
        run_group
    conda:
        "../../envs/ceil.yaml"
    threads: run_threads
    resources:
        mem_mb=growing(baseline_memory, 30),
        runtime=growing(15, 1),
    params:
        settings=stage_settings("cluster"),
        code=method_code("baseline"),
    script:
        "../scripts/baseline.py"


rule read_assignments:
    input:
        texts="<results>/data/{dataset}/texts.parquet",
        source=source,
        assigned=assigned,
    output:
        clusters="<results>/runs/{dataset}/{method}/{variant}/seed{seed}/iter{iteration}/clusters.parquet",
    log:
        "<results>/logs/runs/{dataset}/{method}/{variant}/seed{seed}/iter{iteration}/cluster.log",
    wildcard_constraints:
        dataset=datasets_that(divided=False),
        method=methods_that(lambda own: own.imported),
    group:
        run_group
    conda:
        "../../envs/ceil.yaml"
    resources:
        mem_mb=growing(1500, 5),
        runtime=growing(5, 0.02),
    params:
        settings=assignment_settings,
        code=lambda w: code_of("read_assignments"),
    script:
        "../scripts/read_assignments.py"
