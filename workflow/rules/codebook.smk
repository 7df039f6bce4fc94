# Simulated audits of a taught codebook. The simulated person answers from the truth.


rule teach_codebook:
    input:
        texts="<results>/data/{dataset}/texts.parquet",
        truth=truth,
    output:
        directory("<results>/audits/{dataset}/seed{seed}/model"),
    log:
        "<results>/logs/audits/{dataset}/seed{seed}/teach.log",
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
            "answers": plan.config.audit.answers,
            "sections": estimator_settings(plan, w.dataset),
        },
        cache=f"{plan.results}/cache",
        code=lambda w: code_of("teach_codebook", METHODS[DEFAULT_METHOD].module),
    script:
        "../scripts/teach_codebook.py"


rule simulate_audits:
    input:
        model="<results>/audits/{dataset}/seed{seed}/model",
        truth=truth,
    output:
        "<results>/audits/{dataset}/seed{seed}/scores.parquet",
    log:
        "<results>/logs/audits/{dataset}/seed{seed}/simulate.log",
    conda:
        "../../envs/ceil.yaml"
    resources:
        mem_mb=growing(2000, 20),
        runtime=growing(30),
    params:
        settings=asdict(plan.config.audit),
        code=lambda w: code_of("simulate_audits"),
    script:
        "../scripts/simulate_audits.py"


rule audit:
    input:
        runs=lambda w: made_for("audit"),
        provenance="<results>/audit.provenance.json",
    output:
        figure_files("<results>/audit", "audit", "The codebook"),
    log:
        "<results>/logs/audit.log",
    conda:
        "../../envs/ceil.yaml"
    resources:
        **SMALL,
    params:
        settings={},
        code=lambda w: code_of("audit"),
    script:
        "../scripts/audit.py"
