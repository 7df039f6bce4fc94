"""One run of `grid.py`, in memory, with saves from which it goes on after it was cut off."""

import json
import shutil
import tempfile
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import yaml
from filelock import FileLock
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

from ceil.base.errors import CeilError
from ceil.base.files import whole_file
from ceil.base.metrics import score_clusters
from ceil.cluster import Clustering, Task
from ceil.cluster.step import Step
from ceil.encoding.spec import EncodingSpec
from ceil.experiments.config import laid_over, over_defaults
from ceil.experiments.datasets import fetch, load_dataset
from ceil.experiments.hardware import hardware
from ceil.experiments.plan import Plan
from ceil.experiments.records import digest
from ceil.experiments.score_file import ScoreFile, settings_read
from ceil.experiments.software import software
from ceil.text.corpus import Corpus
from ceil.train.encoder import EncoderState, encode
from ceil.train.encodings import Encodings
from ceil.train.loop import run_loop

CONFIG = Path(__file__).parents[1] / "config"
#: The packages that compute the scores.
PACKAGES = ["numpy", "onnxruntime", "scikit-learn", "scipy", "torch", "transformers"]


class Run(NamedTuple):
    dataset: str
    method: str
    variant: str
    seed: int


@cache
def plan_of(files):
    values = {}
    for path in files:
        values = laid_over(values, yaml.safe_load(Path(path).read_bytes()) or {})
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


def encodings_of(files, name, spec, compute, work):
    """Made by the first run that needs them."""
    texts = labelled(files, name)[0].texts
    folder = work / "encoded" / f"{name}-{spec.key(digest(texts), compute.mixed_precision)}"
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if (folder / "about.json").exists():  # It is written last.
            return Encodings(folder)
        return encode(texts, spec, compute, folder)


def first_task(files, run, work):
    plan = plan_of(files)
    settings, method = plan.settings(run.dataset, run.variant), plan.methods[run.method]
    entry, corpus = plan.config.catalog[run.dataset], labelled(files, run.dataset)[0]
    if settings.pretrain.steps or entry.divided:
        raise CeilError("Pretraining, and grouped or streamed datasets, need the workflow.")
    if method.estimator or method.imported or entry.vectors:
        raise CeilError("Your own clusterers, assignments and vectors need the workflow.")
    task = Task(corpus.texts, np.empty(0), corpus.counts, entry.k or 0, run.seed)
    if not plan.reads_vectors(run.dataset, run.method):
        return task
    own, compute = settings.encoder, settings.compute
    spec = EncodingSpec(**plan.encoding(*run[:3])[1]["spec"])
    encodings = encodings_of(files, run.dataset, spec, compute, work)
    encoder = EncoderState(corpus.texts, encodings, {}, 0, own.vector, own.normalize, compute)
    return replace(task, vectors=encoder.embed(), encoder=encoder)


def save_iteration(path, step, rows):
    found = step.clustering
    arrays = {f"weights.{name}": value for name, value in step.weights.items()}
    arrays |= {"labels": found.labels, "confidence": found.confidence}
    if found.vectors is not None:
        arrays["vectors"] = found.vectors
    about = {"rows": rows, "accepted": step.accepted, "score": step.score}
    with whole_file(path) as draft:
        arrays = {name: np.ascontiguousarray(value) for name, value in arrays.items()}
        save_file(arrays, draft, {"about": json.dumps(about)})


def saved_iteration(path, task):
    """The task and the step of the last iteration that ended, and the rows so far."""
    if not path.exists():
        return task, None, []
    with safe_open(path, "np") as file:
        about, arrays = json.loads(file.metadata()["about"]), load_file(path)
    found = Clustering(
        arrays.pop("labels"), arrays.pop("confidence"), {}, arrays.pop("vectors", None)
    )
    weights = {name.removeprefix("weights."): value for name, value in arrays.items()}
    encoder = replace(task.encoder, weights=weights, iteration=len(about["rows"]) - 1)
    vectors = encoder.embed() if found.vectors is None else task.vectors
    task = replace(task, vectors=vectors, n_clusters=int(found.labels.max()) + 1, encoder=encoder)
    return task, Step(found, weights, about["accepted"], about["score"]), about["rows"]


def row_of(run, iteration, corpus, truth):
    """`kept` and `classes` describe the update that led to the iteration."""
    labels, classes = iteration.step.clustering.labels, iteration.classes
    scores = score_clusters(truth, labels[corpus.rows], ["acc", "nmi"]).values()
    update = [None] * 2 if classes is None else [int((classes >= 0).sum()), int(classes.max()) + 1]
    found = [*(round(100 * score, 2) for score in scores), int(labels.max()) + 1, *update]
    return [*run, iteration.number, *found, round(iteration.seconds, 1), hardware()]


def made_with(task):
    used = software()
    packages = {name: used["packages"].get(name) for name in PACKAGES}
    about = task.encoder and task.encoder.encodings.about
    model = about and {"name": about["spec"]["model"], "revision": about["commit"]}
    return used | {"packages": packages, "model": model}


def finish(files, run, out, work, save_every):
    """Run what is left of the run, and add its rows to the file `out`."""
    from ceil.train.progress import saving_to  # Torch must not be imported before the fork.

    plan = plan_of(files)
    read, iterations = settings_read(plan, *run[:3]), plan.iterations(run.method)
    home = work / "runs" / "-".join(map(str, run))
    folder = home / digest([read, software()["code"]["sha256"]])
    saved = folder / "iteration.safetensors"
    home.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{home}.lock"):
        if run in ScoreFile(out).runs():  # Another command shares the file.
            return
        if not folder.exists():  # What other settings or other code saved is never taken up.
            shutil.rmtree(home, ignore_errors=True)
            folder.mkdir(parents=True)
        task, step, rows = saved_iteration(saved, first_task(files, run, work))
        method, settings = plan.methods[run.method], plan.settings(run.dataset, run.variant)
        with saving_to(folder, save_every):
            for iteration in run_loop(task, method, settings, iterations, step):
                rows.append(row_of(run, iteration, *labelled(files, run.dataset)))
                print(*run, f"iteration {iteration.number}: ACC {rows[-1][5]}", flush=True)
                if iteration.number < iterations:
                    save_iteration(saved, iteration.step, rows)
                for training in folder.glob("*training-*"):
                    training.unlink()
        ScoreFile(out).add(rows, read, made_with(task))
        shutil.rmtree(home)
