# Texts with no K, as `ceil cluster` takes them: ceil alone, taught by a language model whose replies
# are recorded, and its peers.


rule fit_real:
    input:
        texts="<results>/data/{dataset}/texts.parquet",
        replies=lambda w: replies_for(w.dataset) if w.tool == "teacher" else [],
    output:
        "<results>/fits/{dataset}/{tool}/seed{seed}.parquet",
    log:
        "<results>/logs/fits/{dataset}/{tool}/seed{seed}.log",
    wildcard_constraints:
        tool=one_of(["ceil", "teacher", *plan.config.peers]),
    conda:
        "../../envs/ceil.yaml"
    threads: run_threads
    resources:
        mem_mb=growing(4000, 20),
        disk_mb=disk,
        runtime=growing(60),
        gpu=gpus(),
    params:
        settings=lambda w: {
            "compute": {"threads": run_threads(w)},
            "sections": command_settings(plan, w.dataset),
            "k": CATALOG[w.dataset].k,
        },
        cache=f"{plan.results}/cache",
        code=lambda w: code_of("fit_real", METHODS[DEFAULT_METHOD].module),
    script:
        "../scripts/fit_real.py"


rule real:
    input:
        runs=lambda w: made_for("real"),
        truth=lambda w: [plan.data(fit["dataset"], "truth") for fit in real_fits()],
        provenance="<results>/real.provenance.json",
    output:
        "<results>/real.csv",
    log:
        "<results>/logs/real.log",
    conda:
        "../../envs/ceil.yaml"
    resources:
        **SMALL,
    params:
        settings=lambda w: {"runs": real_fits(), "prepared": PREPARED},
        code=lambda w: code_of("real"),
    script:
        "../scripts/real.py"


rule teacher:
    input:
        alone=lambda w: fits_of("ceil"),
        taught=lambda w: fits_of("teacher"),
        truth=lambda w: [plan.data(d["dataset"], "truth") for d in draws_of("teacher")],
        provenance="<results>/teacher.provenance.json",
    output:
        "<results>/teacher.csv",
    log:
        "<results>/logs/teacher.log",
    conda:
        "../../envs/ceil.yaml"
    resources:
        **SMALL,
    params:
        settings=lambda w: {"runs": draws_of("teacher")},
        code=lambda w: code_of("teacher"),
    script:
        "../scripts/teacher.py"
