"""From a fitted model to the tables, the report and the printed summary."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from safetensors import SafetensorError
from safetensors.numpy import load, save

from ceil.base.errors import CeilError, check_format
from ceil.cli.counts import BREAKDOWN, TRENDS, noted
from ceil.cli.inputs import Request
from ceil.cli.results import ROWS, RUN, VECTORS, Run
from ceil.cli.terminal import plural, printable, say
from ceil.codebook.groups import GroupedCodebook
from ceil.codebook.state import Codebook, Sample, removals
from ceil.codebook.store import GROUPS, MODEL, Stored
from ceil.counting import Counts, Tally, assignment_table, uncounted
from ceil.io.tables import UserTable
from ceil.io.writers import add_columns, unescaped, write_csv, write_parquet, write_xlsx
from ceil.report import Contents, Report
from ceil.text.corpus import Corpus
from ceil.text.removals import Removal, listed

CLUSTERS, REPORT, REMOVED = "clusters.csv", "report.html", "removed.csv"
#: The vectors that the report's map is drawn from, so that `ceil apply` encodes nothing.
MAP = "map.safetensors"
_MAP_FORMAT = 1
_TYPICAL = ["typical_1", "typical_2", "typical_3"]
CLUSTER_COLUMNS = ["cluster", "name", "size", "keywords", *_TYPICAL, "group", "theme_name", "share"]
_LARGEST = 15


def result_files(request: Request, sheet: str) -> list[str]:
    saved = f"model/{MODEL if request.group_by is None else GROUPS}"
    vectors = [VECTORS] * bool(request.vectors)
    return [*assignment_files(sheet), CLUSTERS, REPORT, REMOVED, MAP, saved, RUN, *vectors]


def write_results(
    folder: Path,
    model: Stored,
    source: UserTable,
    corpus: Corpus,
    run: Run,
    counts: Counts,
    earlier: Path | None = None,
) -> Counts:
    """Every file of a results folder. Returns `counts` with its tables.

    `earlier` is a folder of the same texts, which spares cleaning them again.
    """
    model.save(folder / "model")
    found, tally = assignment_table(model.codebook), Tally.fitted(model.codebook)
    counts = write_tables(folder, source, found, tally, counts, run.spreadsheet)
    clusters = _cluster_table(model.codebook, tally.summary(), corpus)
    live = model.codebook.live.tolist()
    notes = {name: [own.get(number, "") for number in live] for name, own in run.notes.items()}
    write_csv(add_columns(clusters, notes)[0], folder / CLUSTERS)
    removed = _read_removed(earlier) if earlier else removals(model.codebook.cleaner, corpus)
    write_page(folder, model, source, corpus, found, run, counts, fitted=True, removed=removed)
    if removed:
        write_csv(pa.table(list(zip(*removed, strict=True)), Removal._fields), folder / REMOVED)
    shown = model.codebook.sample
    assert shown
    arrays = vars(shown) | {"vectors": shown.vectors.astype(np.float16)}
    (folder / MAP).write_bytes(save(arrays | {"format": np.array([_MAP_FORMAT])}))
    if corpus.vectors is not None:
        np.save(folder / VECTORS, corpus.vectors)
    run.model_copy(update=noted(counts)).write(folder)
    return counts


def write_tables(
    folder: Path, source: UserTable, found: pd.DataFrame, tally: Tally, counts: Counts, sheet: str
) -> Counts:
    """The rows and their counts. Returns `counts` with its tables."""
    counts = Counts.of(tally, counts.segments, counts.periods)
    rows, notes = add_columns(source.table, {name: pa.array(own) for name, own in found.items()})
    for note in notes:
        say(note)
    sheets = {"summary": _rounded(tally.summary())}
    for name, table in ((BREAKDOWN, counts.breakdown), (TRENDS, counts.trends)):
        if table is not None:
            sheets[Path(name).stem] = _rounded(table)
            write_csv(sheets[Path(name).stem], folder / name)
    write_parquet(rows, folder / ROWS)
    if sheet == "xlsx":
        write_xlsx(rows, folder / "assignments.xlsx", sheets)
    else:
        write_csv(rows, folder / "assignments.csv")
    return counts


def write_page(
    folder: Path,
    model: Stored,
    source: UserTable,
    corpus: Corpus,
    found: pd.DataFrame,
    run: Run,
    counts: Counts,
    *,
    fitted: bool,
    removed: Sequence[Removal] = (),
) -> None:
    counted = [own.column for own in (*counts.segments, counts.periods) if own]
    shown = Contents(
        run.heading,
        model.codebook,
        corpus,
        found,
        counts,
        source.table.select(run.shown_columns(source, counted)),
        fitted=fitted,
        editable=True,
        seed=model.parameters.get("random_state"),
        removed=removed,
    )
    Report(shown).save(folder / REPORT)


def _read_removed(folder: Path) -> list[Removal]:
    with suppress(OSError, ValueError):
        table = pd.read_csv(folder / REMOVED, dtype=str, keep_default_na=False)
        return [
            Removal(kind, str(unescaped(passage)), int(rows), int(spellings))
            for kind, passage, rows, spellings in table.itertuples(index=False)
        ]
    return []


def _rounded(table: pd.DataFrame) -> pa.Table:
    rounded = table.round(6)
    if "p_value" in table:
        rounded["p_value"] = [float(f"{p:.3g}") for p in table["p_value"]]
    return pa.table({name: pa.array(own) for name, own in rounded.items()})


def read_map(path: Path, n_rows: int) -> Sample:
    with suppress(OSError, SafetensorError, KeyError):
        arrays = load(path.read_bytes())
        check_format(path, arrays["format"][0], _MAP_FORMAT)
        if arrays["rows"].max() < n_rows:
            return Sample(arrays["rows"], arrays["vectors"].astype(np.float32))
    raise CeilError(
        f"{path} is missing or damaged. Put it back, or run `ceil cluster` with another --out."
    )


def assignment_files(sheet: str) -> list[str]:
    return [ROWS, f"assignments.{sheet}"]


def _cluster_table(
    codebook: Codebook | GroupedCodebook, summary: pd.DataFrame, corpus: Corpus
) -> pa.Table:
    clusters = codebook.clusters
    texts = [corpus.texts_at(corpus.rows[clusters[number].typical]) for number in codebook.live]
    typical = {
        name: [own[rank] if rank < len(own) else None for own in texts]
        for rank, name in enumerate(_TYPICAL)
    }
    return _rounded(summary.assign(size=summary["count"], **typical).filter(CLUSTER_COLUMNS))


def say_what_was_removed(codebook: Codebook | GroupedCodebook, corpus: Corpus, out: Path) -> None:
    if codebook.cleaner and (removed := removals(codebook.cleaner, corpus)):
        say("\n".join(filter(None, [codebook.cleaner.summary, listed(removed)])))
        say(f"All of it is in {out / REMOVED}. Your rows keep their text; --raw turns this off.")


def print_summary(
    codebook: Codebook | GroupedCodebook, found: pd.DataFrame, corpus: Corpus | None = None
) -> None:
    """The largest clusters under their themes, and the rows that have none."""
    placed = found[found["cluster"] >= 0]
    sizes = (
        placed["cluster"].value_counts().sort_index().sort_values(ascending=False, kind="stable")
    )
    names, levels, shown = _titles(codebook), codebook.levels, sizes[:_LARGEST]
    above = f", under {plural(placed['theme'].nunique(), 'theme')}" if levels else ""
    head = f"{plural(len(placed), 'text')} in {plural(len(sizes), 'cluster')}{above}:"
    print(f"{head}\n\n  cluster    texts  name" if len(placed) else "No text has a cluster.")
    themes = levels.themes[shown.index] if levels else np.zeros(len(shown), int)
    for theme in np.unique(themes):
        if levels:
            size = (placed["theme"] == theme).sum()
            print(f"    theme {size:8,}  {printable(levels.theme_names[theme])}")
        for cluster, size in shown[themes == theme].items():
            print(f"  {cluster:7} {size:8,}  {'  ' * bool(levels)}{printable(names[cluster])}")
    more = len(sizes) - len(shown)
    print(f"  and {plural(more, 'more cluster')}\n" if more else "")
    if outliers := int(placed["outlier"].sum()):
        print(f"Counted above, but far from every cluster: {outliers:,}. See the column `outlier`.")
    causes = [f"{plural(n, 'row')} {why}" for why, n in uncounted(codebook, found, corpus).items()]
    if causes:
        print(f"Not counted above, with cluster -1: {', '.join(causes)}.")
    if outliers or causes:
        print()


def _titles(codebook: Codebook | GroupedCodebook) -> list[str]:
    """Names that tell clusters of different groups apart."""
    names = [each.name for each in codebook.clusters]
    if not isinstance(codebook, GroupedCodebook):
        return names
    return [
        f"{group or '(no group)'}: {name}"
        for group, name in zip(codebook.owners, names, strict=True)
    ]
