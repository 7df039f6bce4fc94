"""The workflow's scores without Snakemake: each run in memory, several runs side by side.

It reads the workflow's config files and calls the same stages. It keeps no clusters and no
weights, and appends a run's rows to the CSV file as the run ends. Started again with the same file,
it skips the runs that the file holds.
"""

import argparse
import csv
import multiprocessing
import os
import tempfile
import traceback
import warnings
from concurrent.futures import ProcessPoolExecutor, as_completed
from functools import cache
from pathlib import Path

import pandas as pd
import yaml
from filelock import FileLock

from ceil.cluster import Task
from ceil.encoding.spec import EncodingSpec
from ceil.errors import CeilError, CeilWarning
from ceil.experiments.config import laid_over, over_defaults
from ceil.experiments.datasets import fetch, load_dataset
from ceil.experiments.hardware import hardware
from ceil.experiments.plan import Plan
from ceil.loop import run_loop
from ceil.metrics import score_clusters
from ceil.text.corpus import Corpus
from ceil.train.encodings import EncoderState, Encodings, encode

CONFIG = Path(__file__).parents[1] / "config"
RUN = ["dataset", "method", "variant", "seed"]
COLUMNS = [*RUN, "iteration", "acc", "nmi", "n_clusters", "kept", "classes", "seconds", "hardware"]


@cache
def plan_of(files):
    values = {}
    for path in files:
        values = laid_over(values, yaml.safe_load(Path(path).read_bytes()))
    return Plan(over_defaults(values, CONFIG), CONFIG / "sweeps")


@cache
def labelled(files, name):
    """A dataset's distinct texts, and each row's true label."""
    plan = plan_of(files)
    entry = plan.config.catalog[name]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, entry.file_name) if entry.url else Path(plan.source(name))
        if entry.url:
            fetch(entry.url, entry.sha256, path)
        table = load_dataset(path, entry).to_pydict()
    return Corpus.of(table["text"]), table["label"]


@cache
def encodings_of(files, name, spec, compute, scratch):
    """Made by the first run that needs them."""
    folder = Path(scratch, f"{name}-{spec.key(repr(compute))}")
    with FileLock(f"{folder}.lock"):
        if (folder / "about.json").exists():  # It is written last.
            return Encodings(folder)
        return encode(labelled(files, name)[0].texts, spec, compute, folder)


def iterations_of(files, scratch, name, method_name, variant, seed):
    plan = plan_of(files)
    settings, method = plan.settings(name, variant), plan.methods[method_name]
    entry = plan.config.catalog[name]
    if settings.pretrain.steps or entry.divided:
        raise CeilError("Pretraining, and grouped or streamed datasets, need the workflow.")
    if method.estimator or method.imported or entry.vectors:
        raise CeilError("Your own clusterers, assignments and vectors need the workflow.")
    corpus, own, compute = labelled(files, name)[0], settings.encoder, settings.compute
    spec = EncodingSpec(**plan.encoding(name, method_name, variant)[1]["spec"])
    encodings = encodings_of(files, name, spec, compute, scratch)
    encoder = EncoderState(corpus.texts, encodings, {}, 0, own.vector, own.normalize, compute)
    k = plan.config.catalog[name].k or 0
    task = Task(corpus.texts, encoder.embed(), corpus.counts, k, seed, encoder=encoder)
    return run_loop(task, method, settings, plan.iterations(method_name))


def rows_of(files, scratch, *run):
    """A row for each iteration. `kept` and `classes` describe the update that led to it."""
    (corpus, truth), rows = labelled(files, run[0]), []
    for each in iterations_of(files, scratch, *run):
        labels, classes = each.step.clustering.labels, each.classes
        scores = score_clusters(truth, labels[corpus.rows], ["acc", "nmi"]).values()
        update = ["", ""] if classes is None else [(classes >= 0).sum(), classes.max() + 1]
        found = [*(round(100 * score, 2) for score in scores), labels.max() + 1, *update]
        rows.append([*run, each.number, *found, round(each.seconds, 1), hardware()])
    return rows


def final_scores(table):
    """Each run's last iteration."""
    return table.sort_values("iteration").groupby(RUN, as_index=False).last()


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("out", type=Path, help="the CSV file")
    parser.add_argument("--configfile", nargs="+", default=[], help="presets and your own files")
    parser.add_argument("--rows", nargs="+", help="METHOD or METHOD/variant; else the config's")
    parser.add_argument("--datasets", nargs="+")
    parser.add_argument("--seeds", type=int, nargs="+")
    parser.add_argument("--jobs", type=int, default=1, help="runs at a time")
    arguments = parser.parse_args()
    warnings.filterwarnings("ignore", ".*had to be cut", CeilWarning)
    os.environ["TOKENIZERS_PARALLELISM"] = "false"
    files, out = tuple(arguments.configfile), arguments.out
    pairs = [tuple(f"{row}/base".split("/")[:2]) for row in arguments.rows or []]
    wanted = plan_of(files).runs(pairs, arguments.datasets, arguments.seeds, 0)
    runs = [(run.dataset, run.method, run.variant, run.seed) for run in wanted]
    if not out.exists():
        out.write_text(",".join(COLUMNS) + "\n", "utf-8")
    done = set(pd.read_csv(out)[RUN].itertuples(index=False, name=None))
    # Seed by seed, so that a grid that is stopped early has whole tables.
    runs = sorted((run for run in runs if run not in done), key=lambda run: run[-1])

    failed, forking = 0, multiprocessing.get_context("fork")
    with (
        tempfile.TemporaryDirectory() as scratch,
        ProcessPoolExecutor(arguments.jobs, forking) as pool,
    ):
        for future in as_completed(pool.submit(rows_of, files, scratch, *run) for run in runs):
            if error := future.exception():
                failed += 1
                traceback.print_exception(error)
                continue
            with out.open("a", newline="", encoding="utf-8") as file:
                csv.writer(file, lineterminator="\n").writerows(future.result())
    scores = final_scores(pd.read_csv(out))
    print(scores.pivot_table("acc", ["method", "variant"], "dataset").round(1).to_string())
    print(f"{scores.shape[0]} runs in {pd.read_csv(out)['seconds'].sum():.0f} s of their jobs.")
    if failed:
        raise SystemExit(f"{failed} runs failed.")


if __name__ == "__main__":
    main()
