# Which runs and files lie behind each table, figure and sweep.

from dataclasses import asdict
from itertools import product

from ceil.experiments.comparisons import Comparison
from ceil.experiments.config import FEATURES
from ceil.experiments.studies import (
    TABLE4,
    command_settings,
    resolved_config,
    study_runs,
)

AVERAGED = [name for name, dataset in CATALOG.items() if dataset.averaged]
PAPER = [
    f"{plan.results}/{file}"
    for file in [
        *["table1.csv", "table3.csv", "table3.md", "table4.csv", "templates.csv"],
        *["figure4.png", "figure5.png", "figure6.png"],
    ]
]
SWEEPS = [f"{plan.results}/sweeps/{name}.csv" for name in plan.variants.sweep_files]
#: The scripts of the studies that have others than the one of their own name.
SCRIPTS = {
    "table3": ["table3", "table3_layouts"],
    "figure5": ["figure"],
    "figure6": ["figure"],
    "audit": ["teach_codebook", "simulate_audits", "audit"],
    "teacher": ["fit_real", "teacher"],
    "real": ["fit_real", "real"],
    "constrained": ["split_labels", "map_features", "cluster_images", "constrained"],
    "pair_distances": ["split_labels", "map_features", "pair_distances"],
}
FIT = "fits/{dataset}/{tool}/seed{seed}.parquet"
PREPARED = {
    name: (entry.sha256 or "").lower()
    for name, entry in CATALOG.items()
    if entry.upstream
}
CONSTRAINED = plan.config.constrained
DRAWS = [
    {"dataset": name, "seed": seed}
    for name, seed in product(CONSTRAINED.datasets, plan.config.seeds)
]
MAPPINGS = [draw | {"features": kind} for draw, kind in product(DRAWS, FEATURES)]


def built_tables():
    comparisons = sorted(map(str, Path(plan.results).glob("comparisons/*/*.csv")))
    return [path for path in [*PAPER, *SWEEPS, *comparisons] if Path(path).exists()]


def reported(path, caption, category="The paper"):
    """An output that `snakemake --report` gathers."""
    caption = ROOT / "workflow" / "report" / f"{caption}.rst"
    label = path.removeprefix("<results>/")
    return report(path, str(caption), category, labels={"file": label})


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


def run_names(runs):
    """A row of scores may come from a file that several methods and variants share."""
    return {"runs": [[run.method, run.variant] for run in runs]}


def made_for(study):
    """The files that a study's table is made from, whose records say how they were made."""
    runs, results = runs_of(study), plan.results
    if study == "table1":
        return [*tables_of("texts").values(), *tables_of("truth").values()]
    if study == "table3":
        return [f"{results}/scores.parquet"]
    if study == "figure4":
        traces = [(run.dataset, run.method, run.seed) for run in runs]
        return [
            "{}/traces/{}/{}/seed{}.parquet".format(results, *own) for own in traces
        ]
    if study == "templates":
        return [f"{results}/templates/{name}.parquet" for name in plan.config.datasets]
    if study == "audit":
        return for_draws("audits/{dataset}/seed{seed}/scores.parquet", draws_of(study))
    if study == "teacher":
        return fits_of("ceil") + fits_of("teacher")
    if study == "real":
        return for_draws(FIT, real_fits())
    if study == "discovery":
        return for_draws("discovery/{dataset}/seed{seed}/labels.parquet", DRAWS)
    if study in {"constrained", "pair_distances"}:
        file = "clusters.parquet" if study == "constrained" else "images.safetensors"
        return for_draws(
            f"constrained/{{dataset}}/seed{{seed}}/{{features}}/{file}", MAPPINGS
        )
    return [f"{results}/studies/{study}.parquet"]


def draws_of(study):
    pairs = dict.fromkeys((run.dataset, run.seed) for run in runs_of(study))
    return [{"dataset": name, "seed": seed} for name, seed in pairs]


def for_draws(path, draws):
    return [f"{plan.results}/{path.format(**draw)}" for draw in draws]


def replies_for(dataset):
    return f"{plan.config.replies}/{dataset}.json"


def real_fits():
    """A teacher's replies are about a prepared sample, and miss most texts of one drawn anew."""
    fits = []
    for draw in draws_of("real"):
        name = draw["dataset"]
        as_recorded = not CATALOG[name].upstream or is_prepared(name)
        taught = as_recorded and Path(replies_for(name)).is_file()
        tools = ["ceil", *["teacher"] * taught, *plan.config.peers]
        fits += [draw | {"tool": tool} for tool in tools]
    return fits


def fits_of(tool):
    return for_draws(FIT, [draw | {"tool": tool} for draw in draws_of("teacher")])


def study_code(wildcards):
    """With the code between a study's scores and its table, whose version the provenance names."""
    study = wildcards.study
    scripts = ["sweep"] if "/" in study else SCRIPTS.get(study, [study])
    return {"ceil": [code_of(script)["ceil"] for script in ["provenance", *scripts]]}


def split_of(part):
    """A dataset's texts to `train` or `test` on: its own splits, or else a seeded pair."""

    def path(wildcards):
        if test := CATALOG[wildcards.dataset].test:
            return plan.data(test if part == "test" else wildcards.dataset, "texts")
        return for_draws(
            f"splits/{{dataset}}/seed{{seed}}/{part}.parquet", [wildcards]
        )[0]

    return path


def rows_of(study):
    """The settings of a study's table. `study` is a pattern of the wildcards."""

    def settings(wildcards):
        runs_of(name := study.format(**wildcards))  # Fails with a message, if it must.
        return {"rows": Comparison(plan, name).describe_rows(), "averaged": AVERAGED}

    return settings


def template_settings(wildcards):
    settings = plan.settings(wildcards.dataset, "base")
    return {
        "templates": plan.config.templates,
        "n_clusters": CATALOG[wildcards.dataset].k,
        "seeds": plan.config.seeds,
        "compute": asdict(settings.compute),
        "graph": asdict(settings.graph),
    }


def figure_files(stem, caption, category="The paper"):
    kinds = ["png", "pdf", "csv"]
    return [reported(f"{stem}.{kind}", caption, category) for kind in kinds]


def first_run(wildcards):
    return Run(wildcards.dataset, wildcards.method, "base", int(wildcards.seed), 0)


def figure4_truth(wildcards):
    name = runs_of("figure4")[0].dataset
    if not CATALOG[name].labelled:
        sys.exit(f"Bad config. figure4: {name} has no `label` to score by.")
    return plan.data(name, "truth")
