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
_LARGEST = 15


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
        "size": _sizes(model),
        "keywords": [", ".join(keywords) for keywords in model.keywords_],
        **{f"typical_{rank + 1}": [own[rank] for own in typical] for rank in range(_TYPICAL)},
    }
    if isinstance(model.codebook_, GroupedCodebook):
        columns["group"] = model.codebook_.owners
    levels, inliers = model.codebook_.levels, _sizes(model, ~model.outliers_)
    assert levels
    columns["theme_name"] = [levels.theme_names[theme] for theme in levels.themes]
    columns["share"] = (inliers / max(inliers.sum(), 1)).round(6)
    write_csv(pa.table(columns), path)


def write_page(path: Path, model: CEIL, corpus: Corpus, title: str) -> None:
    codebook, sizes = model.codebook_, _sizes(model)
    shown, levels = codebook.sample, codebook.levels
    assert shown
    assert levels
    facts = {"Method": codebook.method, "Encoder": codebook.encoder.name}
    facts["Seed"] = str(model.random_state)
    if isinstance(codebook, GroupedCodebook):
        facts["Groups"] = f"{len(codebook.groups):,}, by {codebook.column}"
    if model.cleaning_:
        facts["Cleaning"] = model.cleaning_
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
            outliers=model.outliers_[shown.rows],
            n_outliers=_sizes(model, model.outliers_),
            themes=[levels.theme_names[theme] for theme in levels.themes],
        )


def print_summary(model: CEIL, found: pd.DataFrame) -> None:
    """The largest clusters under their themes. Outliers are counted apart."""
    placed = found[(found["cluster"] >= 0) & ~found["outlier"]]
    sizes = (
        placed["cluster"].value_counts().sort_index().sort_values(ascending=False, kind="stable")
    )
    names, levels, shown = _titles(model), model.codebook_.levels, sizes[:_LARGEST]
    above = f", under {_plural(placed['theme'].nunique(), 'theme')}" if levels else ""
    print(f"{_plural(len(placed), 'text')} in {_plural(len(sizes), 'cluster')}{above}:\n")
    print("  cluster    texts  name")
    themes = levels.themes[shown.index] if levels else np.zeros(len(shown), int)
    for theme in np.unique(themes):
        if levels:
            size = (placed["theme"] == theme).sum()
            print(f"    theme {size:8,}  {printable(levels.theme_names[theme])}")
        for cluster, size in shown[themes == theme].items():
            print(f"  {cluster:7} {size:8,}  {'  ' * bool(levels)}{printable(names[cluster])}")
    print(f"  and {len(sizes) - _LARGEST:,} more clusters\n" if len(sizes) > _LARGEST else "")
    if outliers := int(found["outlier"].sum()):
        print(
            f"Not counted above: {_plural(outliers, 'outlier')}, with no answer or no fitting "
            "cluster. See the column `outlier`."
        )


def _plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _sizes(model: CEIL, among: np.ndarray | bool = True) -> np.ndarray:
    return np.bincount(model.labels_[(model.labels_ >= 0) & among], minlength=model.n_clusters_)


def _titles(model: CEIL) -> list[str]:
    """Names that tell clusters of different groups apart."""
    if not isinstance(model.codebook_, GroupedCodebook):
        return model.names_
    named = zip(model.codebook_.owners, model.names_, strict=True)
    return [f"{group or '(no group)'}: {name}" for group, name in named]
