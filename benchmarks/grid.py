"""The workflow's scores without Snakemake: the runs that a CSV file lacks, cheapest first.

It reads the workflow's config files and calls the same stages, in memory and several runs side by
side. It keeps no clusters and no weights. Cut it off at any time: started again, it goes on from
each run's last save.
"""

import argparse
import multiprocessing
import os
import shutil
import traceback
import warnings
from concurrent.futures import ProcessPoolExecutor, as_completed
from pathlib import Path

from grid_run import Run, finish, labelled, plan_of

from ceil.errors import CeilError, CeilWarning
from ceil.experiments.score_file import RUN, ScoreFile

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


def missing_runs(files, scores, rows, datasets, seeds):
    plan = plan_of(files)
    pairs = [tuple(f"{row}/base".split("/")[:2]) for row in rows or []]
    wanted = [
        Run(run.dataset, run.method, run.variant, run.seed)
        for run in plan.runs(pairs, datasets, seeds, 0)
    ]
    for row in dict.fromkeys(run[:3] for run in wanted):
        scores.check(plan, *row)
    done = scores.runs()
    return sorted((run for run in wanted if run not in done), key=lambda run: cost(files, run))


def arguments_given():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("out", type=Path, help="the CSV file")
    parser.add_argument("--configfile", nargs="+", default=[], help="presets and your own files")
    parser.add_argument("--rows", nargs="+", help="METHOD or METHOD/variant; else the config's")
    parser.add_argument("--datasets", nargs="+")
    parser.add_argument("--seeds", type=int, nargs="+")
    parser.add_argument("--jobs", type=int, default=1, help="runs at a time")
    parser.add_argument("--save-every", type=float, default=15, help="seconds of training")
    parser.add_argument("--work", type=Path, help="a folder to keep for encodings and saves")
    parser.add_argument("--list", action="store_true", help="only name the missing runs")
    return parser.parse_args()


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
    work.mkdir(parents=True, exist_ok=True)
    failed = 0
    with ProcessPoolExecutor(arguments.jobs, multiprocessing.get_context("fork")) as pool:
        futures = {
            pool.submit(finish, files, run, out, work, arguments.save_every): run for run in runs
        }
        for future in as_completed(futures):
            if error := future.exception():
                failed += 1
                print(*futures[future], "failed:")
                traceback.print_exception(error, limit=0 if isinstance(error, CeilError) else None)
    if failed:
        raise SystemExit(f"{failed} runs failed. The same command tries them again.")
    if not arguments.work:
        shutil.rmtree(work)
    last = scores.read().sort_values("iteration").groupby(RUN, as_index=False).last()
    print(last.pivot_table("acc", ["method", "variant"], "dataset").round(1).to_string())


if __name__ == "__main__":
    try:
        main()
    except CeilError as error:
        raise SystemExit(f"Error: {error}") from None
