"""From a fitted model to the tables, the report and the printed summary."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from ceil.cli.counts import BREAKDOWN, DIFFERENCES, SHARES, THEME_SHARES, TRENDS, noted
from ceil.cli.inputs import Request
from ceil.cli.results import MAP, write_map
from ceil.cli.run import ROWS, RUN, VECTORS, Run
from ceil.cli.terminal import plural, printable, say
from ceil.codebook.model import Model
from ceil.codebook.store import GROUPS, MODEL, save_model
from ceil.counting import SOURCE, Counts, Tally, assignment_table, uncounted
from ceil.counting.moves import moves_table
from ceil.io.tables import UserTable
from ceil.io.writers import add_columns, unescaped, write_csv, write_parquet, write_xlsx
from ceil.report import Contents, Report
from ceil.text.cleaning import removals
from ceil.text.corpus import Corpus
from ceil.text.removals import Removal, listed

CLUSTERS, REPORT, REMOVED = "clusters.csv", "report.html", "removed.csv"
_TYPICAL = ["typical_1", "typical_2", "typical_3"]
CLUSTER_COLUMNS = [
    *("cluster", "name", "size", "keywords", *_TYPICAL, "group", "theme_name", "share"),
    *("definition", "words", "precision", "recall", "mistaken_for", "audited"),
]
_LARGEST, _MOST_MOVES = 15, 10


def result_files(request: Request, sheet: str) -> list[str]:
    saved = f"model/{MODEL if request.group_by is None else GROUPS}"
    vectors = [VECTORS] * bool(request.vectors)
    return [*assignment_files(sheet), CLUSTERS, REPORT, REMOVED, MAP, saved, RUN, *vectors]


def numbered_files(folder: Path, stem: str) -> Iterator[Path]:
    """The names for one round of questions after another."""
    yield folder / f"{stem}.csv"
    yield from (folder / f"{stem}_{number}.csv" for number in count(2))


def write_results(
    folder: Path,
    model: Model,
    source: UserTable,
    corpus: Corpus,
    run: Run,
    counts: Counts,
    earlier: Path | None = None,
) -> Counts:
    """Every file of a results folder. Returns `counts` with its tables.

    `earlier` is a folder of the same texts, which spares cleaning them again.
    """
    save_model(folder / "model", model)
    found, tally = assignment_table(model), Tally.fitted(model)
    run = run.model_copy(update=noted(counts))
    rows = found if (sources := model.sources) is None else found.assign(**{SOURCE: sources})
    counts = write_tables(folder, source, rows, tally, counts, run.spreadsheet)
    clusters = _cluster_table(model, _summary(counts), corpus)
    live = model.live.tolist()
    notes = {name: [own.get(number, "") for number in live] for name, own in model.notes.items()}
    write_csv(add_columns(clusters, notes)[0], folder / CLUSTERS)
    removed = _read_removed(earlier) if earlier else removals(corpus, model.cleaner)
    write_page(folder, model, source, corpus, found, run, counts, fitted=True, removed=removed)
    if removed:
        write_csv(pa.table(list(zip(*removed, strict=True)), Removal._fields), folder / REMOVED)
    write_map(model.sample, folder)
    if corpus.vectors is not None:
        np.save(folder / VECTORS, corpus.vectors)
    run.write(folder)
    return counts


def write_tables(
    folder: Path, source: UserTable, found: pd.DataFrame, tally: Tally, counts: Counts, sheet: str
) -> Counts:
    """The rows and their counts. Returns `counts` with its tables."""
    counts = Counts.of(tally, counts.segments, counts.periods, counts.weights)
    rows, notes = add_columns(source.table, {name: pa.array(own) for name, own in found.items()})
    for note in notes:
        say(note)
    sheets = {"summary": _rounded(_summary(counts))}
    tables = {BREAKDOWN: counts.breakdown, TRENDS: counts.trends}
    if audit := counts.audited:
        tables |= {SHARES: audit.shares, THEME_SHARES: audit.theme_shares}
        tables[DIFFERENCES] = audit.differences if counts.segments else None
    for name, table in tables.items():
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
    model: Model,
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
        model,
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


def _summary(counts: Counts) -> pd.DataFrame:
    assert counts.summary is not None
    return counts.summary.merge(counts.audited.quality) if counts.audited else counts.summary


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


def assignment_files(sheet: str) -> list[str]:
    return [ROWS, f"assignments.{sheet}"]


def _cluster_table(model: Model, summary: pd.DataFrame, corpus: Corpus) -> pa.Table:
    clusters = [model.clusters[number] for number in model.live]
    texts = [corpus.texts_at(corpus.rows[each.typical]) for each in clusters]
    columns = {
        name: [own[rank] if rank < len(own) else None for own in texts]
        for rank, name in enumerate(_TYPICAL)
    }
    columns["definition"] = [each.definition for each in clusters]
    columns["words"] = ["; ".join(each.words) for each in clusters]
    return _rounded(summary.assign(size=summary["count"], **columns).filter(CLUSTER_COLUMNS))


def say_what_was_removed(model: Model, corpus: Corpus, out: Path) -> None:
    if model.cleaner and (removed := removals(corpus, model.cleaner)):
        say("\n".join(filter(None, [model.cleaner.summary, listed(removed)])))
        say(f"All of it is in {out / REMOVED}. Your rows keep their text; --raw turns this off.")


def print_summary(model: Model, found: pd.DataFrame, corpus: Corpus | None = None) -> None:
    """The largest clusters under their themes, and the rows that have none."""
    placed = found[found["cluster"] >= 0]
    sizes = (
        placed["cluster"].value_counts().sort_index().sort_values(ascending=False, kind="stable")
    )
    names, shown = _titles(model), sizes[:_LARGEST]
    head = f"{plural(len(placed), 'text')} in {plural(len(sizes), 'cluster')}"
    head += f", under {plural(placed['theme'].nunique(), 'theme')}:"
    print(f"{head}\n\n  cluster    texts  name" if len(placed) else "No text has a cluster.")
    themes = np.array([model.clusters[number].theme for number in shown.index])
    for theme in np.unique(themes):
        size = (placed["theme"] == theme).sum()
        print(f"    theme {size:8,}  {printable(model.theme_names[theme])}")
        for cluster, size in shown[themes == theme].items():
            print(f"  {cluster:7} {size:8,}    {printable(names[cluster])}")
    more = len(sizes) - len(shown)
    print(f"  and {plural(more, 'more cluster')}\n" if more else "")
    if outliers := int(placed["outlier"].sum()):
        print(f"Counted above, but far from every cluster: {outliers:,}. See the column `outlier`.")
    causes = [f"{plural(n, 'row')} {why}" for why, n in uncounted(model, found, corpus).items()]
    if causes:
        print(f"Not counted above, with cluster -1: {', '.join(causes)}.")
    if outliers or causes:
        print()


def print_teacher(model: Model) -> None:
    if model.teacher_note:
        print(printable(model.teacher_note), end="\n\n")


def print_moves(before: Model, after: Model, *, always: bool = False) -> None:
    """How many rows are in another cluster, and the largest flows."""
    moves = moves_table(before, after).fillna("no cluster")
    if n_moved := int(moves["rows"].sum()):
        n_placed = (after.placement.labels >= 0).sum()
        print(f"{plural(n_moved, 'row')} moved, {n_moved / n_placed:.1%} of all:")
        for old, was, new, now, rows in moves[:_MOST_MOVES].itertuples(index=False):
            print(printable(f"  {rows:7,}  from {was} ({old}) to {now} ({new})"))
        rest = int(moves["rows"][_MOST_MOVES:].sum())
        print(f"  {rest:7,}  in smaller moves\n" if rest else "")
    elif always:
        print("No row moved.")


def _titles(model: Model) -> list[str]:
    """Names that tell clusters of different groups apart."""
    if model.column is None:
        return [each.name for each in model.clusters]
    owned = zip(model.owners, model.clusters, strict=True)
    return [f"{group or '(no group)'}: {each.name}" for group, each in owned]
