"""A results folder, opened again by a later command."""

import warnings
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

from ceil.base.errors import CeilError, CeilWarning, check_format
from ceil.cli.inputs import cache_folder, label_cells, quiet_class_names, read_corpus, thread_count
from ceil.cli.run import AFRESH, ROWS, RUN, VECTORS, Run, damaged
from ceil.cluster.guidance import Pair
from ceil.codebook.assign import own_corpus, with_non_answers
from ceil.codebook.model import Model, Sample
from ceil.codebook.options import Options
from ceil.codebook.said import Edit
from ceil.codebook.state import Codebook
from ceil.codebook.store import load_model
from ceil.codebook.teaching import Answers, with_answers, with_categories, with_pairs
from ceil.io.categories import given_categories
from ceil.io.tables import UserTable, read_table
from ceil.io.vectors import read_vectors
from ceil.text.corpus import Corpus

#: The vectors that the report's map is drawn from, so that `ceil apply` encodes nothing.
MAP = "map.safetensors"
_MAP_FORMAT = 1


@dataclass(frozen=True)
class Results:
    folder: Path
    run: Run
    #: The rows as `ceil cluster` got them, and their texts.
    source: UserTable
    corpus: Corpus
    model: Model
    options: Options
    #: Each row's cluster as the files have it. Those of 0.2.0 gave non-answers one.
    written: np.ndarray

    @classmethod
    def read(
        cls,
        folder: Path,
        encoder: Path | None = None,
        device: str | None = None,
        trust: bool = False,
        threads: int | None = None,
    ) -> "Results":
        run = Run.read(folder)
        if run.group_by is not None:
            raise CeilError(
                f"{folder} was clustered with --group-by, and this command takes one model's "
                "results. Run `ceil cluster` on one group's rows."
            )
        model = load_model(folder / "model", encoder and str(encoder.resolve()))
        options = Options.restored(model.parameters, None, trust=trust)
        cache = cache_folder() if run.cache else None
        options = replace(
            options, device=device or run.device, cache_dir=cache, threads=thread_count(threads)
        )
        source, corpus = _read_rows(folder, run, model)
        results = cls(folder, run, source, corpus, model, options, model.placement.labels)
        if run.is_unlogged or model.codebook.non_answers == "among outliers":
            return replace(results, model=model.holding(_with_earlier_log(results)))
        return results

    @property
    def texts(self) -> list[str | None]:
        """Each row's."""
        return [self.corpus.texts[i] if i >= 0 else None for i in self.corpus.rows.tolist()]

    def labels(self, column: str | None) -> list[str | None]:
        """Each row's cell in a column of classes."""
        if not column:
            return [None] * len(self.corpus.rows)
        return quiet_class_names(label_cells(self.source, column))


def write_map(sample: Sample, folder: Path) -> None:
    arrays = {"rows": sample.rows, "vectors": sample.vectors.astype(np.float16)}
    (folder / MAP).write_bytes(save(arrays | {"format": np.array([_MAP_FORMAT])}))


def read_map(results: Results) -> Sample:
    path = results.folder / MAP
    if results.run.ceil == "0.1.0":  # It drew none.
        return Sample.empty()
    with suppress(OSError, SafetensorError, KeyError):
        arrays = load(path.read_bytes())
        check_format(path, arrays["format"][0], _MAP_FORMAT)
        if arrays["rows"].max(initial=0) < len(results.corpus.rows):
            return Sample(arrays["rows"], arrays["vectors"].astype(np.float32))
    raise CeilError(f"{path} is missing or damaged. Put it back, or {AFRESH}.")


def _read_rows(folder: Path, run: Run, model: Model) -> tuple[UserTable, Corpus]:
    path = folder / ROWS
    if not path.is_file():
        raise CeilError(f"{path} is missing. Put it back, or {AFRESH}.")
    table, n_own = read_table(path).table, len(run.columns)
    if table.column_names[n_own : n_own + 1] != ["cluster"] or (
        table["cluster"].to_pylist() != model.placement.labels.tolist()
    ):
        raise CeilError(
            f"{path} has been changed, or is from another run than {folder / 'model'}. "
            f"Put it back, or {AFRESH}."
        )
    named = [*(max(a, b) for a, b, _ in run.pairs), *(row for row, _ in run.answers)]
    if max(named, default=0) > len(table):
        raise damaged(folder / RUN)
    table = table.select(range(n_own)).rename_columns(run.columns)
    source = UserTable(table, str(folder), errors_are_texts=run.errors_are_texts)
    corpus = read_corpus(source, run.text)
    if not model.encoder.spec:
        corpus = corpus.with_vectors(read_vectors(folder / VECTORS))
    return source, corpus


def _with_earlier_log(results: Results) -> Codebook:
    """Up to 0.2.0, what was said lay in `run.json` and in the input's column of labels."""
    run, codebook = results.run, results.model.codebook
    corpus = own_corpus(codebook, results.corpus)
    codebook = with_non_answers(codebook, corpus)
    if run.edited:  # Which names are the user's is not known, so all count as theirs.
        names = {int(number): codebook.names[number] for number in codebook.live}
        codebook = codebook.told(*(Edit(n, "name", name, name) for n, name in names.items()))
    listed = given_categories(run.categories)
    codebook = with_categories(
        codebook, [c for c in listed if codebook.cluster_named(c.name) is not None]
    )
    pairs = [Pair((a - 1, b - 1), link == "must", RUN) for a, b, link in run.pairs]
    answers = Answers("answers", {row - 1: label for row, label in run.answers})
    with warnings.catch_warnings(action="ignore", category=CeilWarning):  # The run has given them.
        for own in (Answers.of("column", results.labels(run.labels)), answers):
            codebook = _with_obeyed(codebook, corpus, own)
    return with_pairs(codebook, corpus, pairs)


def _with_obeyed(codebook: Codebook, corpus: Corpus, answers: Answers) -> Codebook:
    """The labels that hold. One whose rows all lie in a cluster of another name was renamed."""
    clusters, found = codebook.placement.take(corpus.rows).labels, defaultdict(set)
    for row, name in answers.labels.items():
        if name and clusters[row] >= 0 and codebook.cluster_named(name) is None:
            found[name].add(int(clusters[row]))
    renamed = {name: min(own) for name, own in found.items() if len(own) == 1}
    codebook = codebook.told(
        *(Edit(n, "claimed", name, codebook.names[n]) for name, n in renamed.items())
    )
    labels = answers.labels.items()
    held = {
        row: name for row, name in labels if codebook.cluster_named(name or "") == clusters[row]
    }
    return with_answers(codebook, corpus, replace(answers, labels=held))
