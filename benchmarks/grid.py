"""The workflow's scores without Snakemake: the runs that a CSV file lacks, cheapest first.

It reads the workflow's config files and calls the same stages, in memory and several runs side by
side. It keeps no clusters and no weights. Cut it off at any time: started again, it goes on from
each run's last save.
"""

import argparse
import multiprocessing
import os
import shutil
import signal
import threading
import traceback
import warnings
from concurrent.futures import ProcessPoolExecutor, as_completed
from pathlib import Path

import yaml
from grid_run import Run, finish, labelled, plan_of

from ceil.base.errors import CeilError, CeilWarning
from ceil.base.validation import check_choice
from ceil.experiments.config import BASE
from ceil.experiments.paper_tables import last_iterations
from ceil.experiments.score_file import ScoreFile, settings_read

#: A step costs this many forward passes.
_STEP = 3


def cost(files, run):
    """About how many characters pass through the encoder."""
    plan, texts = plan_of(files), labelled(files, run.dataset)[0].texts
    method, updates = plan.methods[run.method], plan.iterations(run.method)
    settings = method.settled(plan.settings(run.dataset, run.variant))

    def read_by(stage):
        return _STEP * min(stage.steps * stage.batch_size, stage.passes * len(texts))

    clustering = len(texts)
    if method.trains:
        own = getattr(settings, method.section)
        clustering += (2 + own.clean_pass) * read_by(own)
    read = (updates + 1) * clustering + updates * read_by(settings.classify)
    return read * sum(map(len, texts)) / len(texts)


def wanted_runs(plan, rows, datasets, seeds):
    """A variant that changes nothing for a method would only repeat `base` under its name."""
    pairs = [(method, variant or BASE) for method, _, variant in (r.partition("/") for r in rows)]
    for method, _ in pairs:
        check_choice("--rows", method, plan.methods, "method")
    for name in datasets or []:
        check_choice("--datasets", name, plan.config.catalog, "dataset")
    runs = [
        Run(run.dataset, run.method, run.variant, run.seed)
        for run in plan.runs(pairs, datasets, seeds, 0)
    ]
    distinct = {
        (method, variant)
        for dataset, method, variant in {run[:3] for run in runs}
        if variant == BASE
        or settings_read(plan, dataset, method, variant)
        != settings_read(plan, dataset, method, BASE)
    }
    for method, variant in set(pairs) - distinct:
        raise CeilError(f"--rows: {variant} changes no setting that {method} reads.")
    return [run for run in runs if run[1:3] in distinct]


def missing_runs(files, scores, rows, datasets, seeds):
    plan, done = plan_of(files), scores.runs()
    wanted = wanted_runs(plan, rows or [], datasets, seeds)
    missing = [run for run in wanted if run not in done]
    growing = {run[:3] for run in missing}
    for row in dict.fromkeys(run[:3] for run in wanted):
        if row in growing or scores.settings(*row):
            scores.check(plan, *row)
    return sorted(missing, key=lambda run: cost(files, run))


def end_with_the_parent():
    """So that no worker outlives a grid that was killed, and holds on to a GPU."""

    def watch():
        multiprocessing.parent_process().join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def count_failures(files, runs, arguments, work):
    """Do the runs, and say why each that fails does."""
    failed, forking = 0, multiprocessing.get_context("fork")
    with ProcessPoolExecutor(arguments.jobs, forking, end_with_the_parent) as pool:
        try:
            given = arguments.out, work, arguments.save_every
            futures = {pool.submit(finish, files, run, *given): run for run in runs}
            for future in as_completed(futures):
                if error := future.exception():
                    failed += 1
                    print(*futures[future], f"failed: {error}")
                    if not isinstance(error, CeilError):
                        traceback.print_exception(error)
        except KeyboardInterrupt:
            for worker in multiprocessing.active_children():
                worker.kill()
            raise SystemExit("Stopped. The same command goes on from the last saves.") from None
    return failed


def arguments_given():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("out", type=Path, help="the CSV file")
    parser.add_argument(
        "--configfile", nargs="+", action="extend", default=[], help="each over the one before"
    )
    parser.add_argument("--rows", nargs="+", help="METHOD or METHOD/variant; else the config's")
    parser.add_argument("--datasets", nargs="+")
    parser.add_argument("--seeds", type=int, nargs="+")
    parser.add_argument("--jobs", type=int, default=1, help="runs at a time")
    parser.add_argument("--save-every", type=float, default=15, help="seconds of training")
    parser.add_argument("--work", type=Path, help="a folder to keep for encodings and saves")
    parser.add_argument("--list", action="store_true", help="only name the missing runs")
    arguments = parser.parse_args()
    if arguments.jobs < 1 or min(arguments.seeds or [0]) < 0:
        parser.error("--jobs starts at 1, and --seeds at 0.")
    return arguments


def main():
    arguments = arguments_given()
    warnings.filterwarnings("ignore", ".*had to be cut", CeilWarning)
    os.environ["TOKENIZERS_PARALLELISM"] = "false"
    files, out = tuple(arguments.configfile), arguments.out
    scores = ScoreFile(out)
    runs = missing_runs(files, scores, arguments.rows, arguments.datasets, arguments.seeds)
    if arguments.list:
        print(
            *(" ".join(map(str, run)) for run in runs), f"{len(runs)} runs are missing.", sep="\n"
        )
        return
    work = arguments.work or out.with_name(f".{out.stem}.work")
    if failed := count_failures(files, runs, arguments, work):
        raise SystemExit(f"{failed} runs failed.")
    # A run that was cut off, or that another command is doing, has a folder there.
    if not arguments.work and not any(work.glob("runs/*/")):
        shutil.rmtree(work, ignore_errors=True)
    last = last_iterations(scores.read())
    print(last.pivot_table("acc", ["method", "variant"], "dataset").round(1).to_string())


if __name__ == "__main__":
    try:
        main()
    except (CeilError, OSError, yaml.YAMLError) as error:
        raise SystemExit(f"Error: {error}") from None
