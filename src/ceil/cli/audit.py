"""`ceil audit`: random rows go out to be labelled blind, and their labels correct the shares."""

import os
import shlex
from dataclasses import replace
from pathlib import Path

import pyarrow as pa

from ceil.base.errors import CeilError
from ceil.cli.counts import SHARES, CountBy
from ceil.cli.findings import print_findings
from ceil.cli.inputs import read_aloud
from ceil.cli.outputs import CLUSTERS, REPORT, numbered_files
from ceil.cli.results import Results
from ceil.cli.revising import revising, say_of_edits
from ceil.codebook.audit import NO_ANSWER, draw_rows, warn_of_other_labels, with_audit_labels
from ceil.codebook.state import Codebook
from ceil.counting import Counts
from ceil.io.categories import read_answers
from ceil.io.grid import Layout
from ceil.io.writers import write_csv, write_xlsx
from ceil.text.words import fold

_COLUMNS = ["row", "text", "label"]


def draw_file(
    results: Results, count: int, out: Path | None, seed: int, asked: CountBy, afresh: bool
) -> None:
    folder, texts, path = results.folder, results.texts, _destination(results.folder, out)
    with revising(results, asked) as revision:
        say_of_edits(results, revision.model)
        codebook = revision.model.codebook
        codebook, rows = draw_rows(replace(codebook, audit=[]) if afresh else codebook, count, seed)
        if not rows:
            raise CeilError(f"Every row of {folder} is audited already.")
        revision.model = revision.model.holding(codebook)
        cells = [row + 1 for row in rows], [texts[row] for row in rows], [None] * len(rows)
        table, codes = pa.table(list(cells), _COLUMNS), _codes(codebook)
        if path.suffix.lower() == ".xlsx":
            write_xlsx(table, path, {"codes": codes}, choices={"label": "codes"})
            offered = "Its drop-down has the names, and the sheet `codes` explains them."
        else:
            write_csv(table, path)
            write_csv(codes, _codes_file(path))
            offered = f"The names are in {_codes_file(path)}."
    print(f"Random rows to label in {path}: {len(rows):,}.")
    print(f"Write each one's cluster in the column `label`, or a new name. {offered}")
    print("Work from the top, and do not look up ceil's guess. You may stop anywhere.")
    print(f"Then run: {shlex.join(['ceil', 'audit', str(folder), '--answers', str(path)])}")


def read_back(
    results: Results, files: list[str], encoding: str | None, asked: CountBy, afresh: bool
) -> None:
    with revising(results, asked) as revision:
        say_of_edits(results, revision.model)
        codebook = revision.model.codebook
        if afresh:
            unlabelled = [
                replace(own, label=None, clusters=[], n_codes=0) for own in codebook.audit
            ]
            codebook = replace(codebook, audit=unlabelled)
        for file in files:
            codebook = with_audit_labels(codebook, _labels(file, encoding, results))
        warn_of_other_labels(codebook)
        revision.model = revision.model.holding(codebook)
    print_shares(results.folder, revision.counts)


def print_shares(folder: Path, counts: Counts) -> None:
    print_findings(counts)
    print(f"The shares are in {folder / SHARES}, and each cluster's errors in {CLUSTERS}.")
    print(f"Open {folder / REPORT}.")


def _labels(file: str, encoding: str | None, results: Results) -> dict[int, str]:
    table = read_aloud(file, Layout(encoding, hidden=True, heads=tuple(_COLUMNS)))
    if {"clustername", "cluster"} & set(map(fold, table.table.column_names)):
        raise CeilError(
            f"{table.name} shows ceil's own clusters, so it is no blind audit. Teach with it "
            f"through `ceil learn`, or draw rows with `ceil audit {results.folder} -n 200`."
        )
    labels = read_answers(table, results.corpus, blanks=True)
    if not any(labels.values()):
        raise CeilError(f"{table.name} holds no labels. Write them in its column `label`.")
    return labels


def _codes(codebook: Codebook) -> pa.Table:
    """By theme and name, as any order by size would be a hint."""
    clusters = [codebook.clusters[number] for number in codebook.live]
    lines = sorted(
        (codebook.theme_names[own.theme], own.name, own.definition, ", ".join(own.keywords))
        for own in clusters
    )
    lines.append(("", NO_ANSWER, "The text says nothing. It is left out of the shares.", ""))
    table = pa.table(list(zip(*lines, strict=True)), ["theme", "name", "definition", "keywords"])
    return table.select(["name", "definition", "keywords", "theme"])


def _codes_file(path: Path) -> Path:
    return path.with_stem(f"{path.stem}-codes")


def _destination(folder: Path, out: Path | None) -> Path:
    def taken(path: Path) -> Path | None:
        beside = [_codes_file(path)] * (path.suffix.lower() == ".csv")
        return next(filter(os.path.lexists, [path, *beside]), None)

    if out is None:
        return next(path for path in numbered_files(folder, "audit") if not taken(path))
    if out.suffix.lower() not in {".csv", ".xlsx"}:
        raise CeilError(f"An audit is written as CSV or xlsx. End --out {out} in .csv or .xlsx.")
    if path := taken(out):
        raise CeilError(f"{path} is already there. Move it away, or choose another --out.")
    return out
