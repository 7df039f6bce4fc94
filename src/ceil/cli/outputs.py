"""From a fitted estimator to the tables, the report and the printed summary."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from ceil.cli.terminal import printable, say
from ceil.estimator import CEIL
from ceil.groups import GroupedCodebook
from ceil.io.writers import WRITERS, add_columns, write_csv
from ceil.report.page import write_report
from ceil.runtime import fixed_threads
from ceil.text.corpus import Corpus

_TYPICAL = 3
_LARGEST = 10


def assignment_files(sheet: str) -> list[str]:
    return ["assignments.parquet", f"assignments.{sheet}"]


def write_assignments(folder: Path, table: pa.Table, found: pd.DataFrame, sheet: str) -> None:
    table, notes = add_columns(table, {name: pa.array(own) for name, own in found.items()})
    for note in notes:
        say(note)
    for name in assignment_files(sheet):
        WRITERS[Path(name).suffix](table, folder / name)


def write_clusters(path: Path, model: CEIL, corpus: Corpus) -> None:
    typical = [[*corpus.texts_at(corpus.rows[rows]), *[None] * _TYPICAL] for rows in model.typical_]
    columns = {
        "cluster": range(model.n_clusters_),
        "name": model.names_,
        "size": _sizes(model.labels_),
        "keywords": [", ".join(keywords) for keywords in model.keywords_],
        **{f"typical_{rank + 1}": [own[rank] for own in typical] for rank in range(_TYPICAL)},
    }
    if isinstance(model.codebook_, GroupedCodebook):
        columns["group"] = model.codebook_.owners
    write_csv(pa.table(columns), path)


def write_page(path: Path, model: CEIL, corpus: Corpus, title: str) -> None:
    codebook, sizes = model.codebook_, _sizes(model.labels_)
    shown = codebook.sample
    assert shown
    facts = {"Method": codebook.method, "Encoder": codebook.encoder.name}
    facts["Seed"] = str(model.random_state)
    if isinstance(codebook, GroupedCodebook):
        facts["Groups"] = f"{len(codebook.groups):,}, by {codebook.column}"
    if blank := int((model.labels_ < 0).sum()):
        facts["Rows with no text"] = f"{blank:,}"
    if shown.counts.sum() < sizes.sum():
        facts["Map and search"] = f"A sample of {shown.counts.sum():,} texts"
    index = {row: number for number, row in enumerate(shown.rows.tolist())}
    with fixed_threads(model.threads):
        write_report(
            path,
            title=title,
            texts=corpus.texts_at(corpus.rows[shown.rows]),
            counts=shown.counts,
            vectors=shown.vectors,
            labels=model.labels_[shown.rows],
            confidence=model.confidence_[shown.rows],
            descriptions=[
                replace(each, name=name, typical=[index[row] for row in each.typical])
                for each, name in zip(codebook.clusters, _titles(model), strict=True)
            ],
            history=model.history_,
            facts=facts,
            sizes=sizes,
        )


def print_summary(model: CEIL, found: pd.DataFrame) -> None:
    sizes, names = _sizes(found["cluster"].to_numpy()), _titles(model)
    order = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
    print(f"{sizes.sum():,} texts in {len(order):,} clusters:\n\n  cluster    texts  name")
    for cluster in order[:_LARGEST]:
        print(f"  {cluster:7} {sizes[cluster]:8,}  {printable(names[cluster])}")
    print(f"  and {len(order) - _LARGEST:,} more\n" if len(order) > _LARGEST else "")
    if outliers := found["outlier"].sum():
        print(f"{outliers:,} of them fit no cluster well, and are marked in the column `outlier`.")


def _sizes(labels: np.ndarray) -> np.ndarray:
    return np.bincount(labels[labels >= 0])


def _titles(model: CEIL) -> list[str]:
    """Names that tell clusters of different groups apart."""
    if not isinstance(model.codebook_, GroupedCodebook):
        return model.names_
    named = zip(model.codebook_.owners, model.names_, strict=True)
    return [f"{group or '(no group)'}: {name}" for group, name in named]
