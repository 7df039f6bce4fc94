# Which runs and files lie behind each table, figure and sweep.

from dataclasses import asdict

from ceil.experiments.studies import TABLE4, resolved_config, study_runs, sweep_points

AVERAGED = [name for name, dataset in CATALOG.items() if dataset.averaged]
PAPER = expand(
    f"{RESULTS}/{{file}}",
    file=[
        *["table1.csv", "table3.csv", "table3.md", "table4.csv", "templates.csv"],
        *["figure4.png", "figure5.png", "figure6.png"],
    ],
)
SWEEPS = [f"{RESULTS}/sweeps/{name}.csv" for name in plan.variants.sweep_files]
#: The scripts of the studies that have others than the one of their own name.
SCRIPTS = {
    "table3": ["table3", "table3_layouts"],
    "figure5": ["figure"],
    "figure6": ["figure"],
    "constrained": ["split_labels", "map_features", "cluster_images", "constrained"],
    "pair_distances": ["split_labels", "map_features", "pair_distances"],
}
TRACE = f"{RESULTS}/traces/{{dataset}}/{{method}}/seed{{seed}}.parquet"
TRIALS = f"{RESULTS}/templates/{{dataset}}.parquet"


def built(paths):
    return [path for path in paths if Path(path).exists()]


def reported(path, caption, category="The paper"):
    """An output that `snakemake --report` gathers."""
    caption = HERE / "workflow" / "report" / f"{caption}.rst"
    return report(f"{RESULTS}/{path}", str(caption), category, labels={"file": path})


def runs_of(study):
    try:
        return study_runs(plan, study)
    except CeilError as error:
        # Snakemake would bury any error of an input function in a traceback.
        sys.exit(f"Bad config. {error}")


def tables_of(table):
    """Each configured dataset's `texts` or `truth`, as named inputs."""
    names = plan.config.datasets
    names = [name for name in names if table == "texts" or CATALOG[name].labelled]
    return {f"{table}:{name}": plan.data(name, table) for name in names}


def made_for(study):
    """The files of a study that say which hardware made them."""
    if study == "figure4":
        return [TRACE.format_map(vars(run)) for run in runs_of(study)]
    if study == "templates":
        return expand(TRIALS, dataset=plan.config.datasets)
    if study == "table3":
        return [f"{RESULTS}/scores.parquet"]
    if study == "discovery":
        return [f"{DISCOVERED}/labels.parquet".format(**run) for run in DRAWS]
    unscored = {"table1", "constrained", "pair_distances"}
    return [] if study in unscored else [f"{RESULTS}/studies/{study}.parquet"]


def study_code(wildcards):
    """The code between a study's scores and its table, which no input of its provenance shows."""
    study = wildcards.study
    scripts = ["sweep"] if study.startswith("sweeps/") else SCRIPTS.get(study, [study])
    return [code_of(script) for script in ["provenance", *scripts]]


def word_vectors_of(wildcards):
    return sorted(
        {path for run in runs_of(wildcards.study) if (path := word_vectors(run))}
    )


def sources_of(wildcards):
    names = dict.fromkeys(run.dataset for run in runs_of(wildcards.study))
    return list(map(source, names))


def encodings_of(wildcards):
    """Where the models' revisions are read. Jobs that run the whole loop record theirs."""
    unencoded = wildcards.study in {"table1", "discovery"}
    runs = [] if unencoded else runs_of(wildcards.study)
    return sorted(
        {plan.encoded(run) for run in runs if not CATALOG[run.dataset].divided}
    )


def template_settings(wildcards):
    settings = plan.settings(wildcards.dataset, "base")
    return {
        "templates": plan.config.templates,
        "n_clusters": CATALOG[wildcards.dataset].k,
        "seeds": plan.config.seeds,
        "compute": asdict(settings.compute),
        "graph": asdict(settings.graph),
    }


def figure_files(name, caption, category="The paper"):
    kinds = ["png", "pdf", "csv"]
    return [reported(f"{name}.{kind}", caption, category) for kind in kinds]


def first_run(wildcards):
    return Run(wildcards.dataset, wildcards.method, "base", int(wildcards.seed), 0)


def figure4_truth(wildcards):
    name = runs_of("figure4")[0].dataset
    if not CATALOG[name].labelled:
        sys.exit(f"Bad config. figure4: {name} has no `label` to score by.")
    return plan.data(name, "truth")


def sweep_settings(wildcards):
    runs_of(f"sweeps/{wildcards.sweep}")  # A bad key fails there, with its message.
    return {"points": sweep_points(plan, wildcards.sweep), "averaged": AVERAGED}
