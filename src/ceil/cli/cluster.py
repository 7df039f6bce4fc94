"""`ceil cluster`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ceil.cli.files import (
    assignment_files,
    cache_folder,
    print_largest,
    read_input,
    thread_count,
    write_assignments,
)
from ceil.cli.found import Found
from ceil.cli.groups import cluster_groups
from ceil.cli.run import RUN, Run
from ceil.cli.steering import answers, read_hints
from ceil.estimator import CEIL
from ceil.io import column_texts, find_column
from ceil.io.folder import results_folder
from ceil.io.writers import write_csv
from ceil.runtime import fixed_threads
from ceil.storage import INDEX
from ceil.text.corpus import UserTexts


def cluster_file(
    file: str,
    out: Path,
    *,
    column: str | None,
    labels: str | None,
    pairs: Sequence[str],
    group_by: str | None,
    sheet: str,
    threads: int | None,
    cache: bool,
    **options: Any,
) -> None:
    saved = f"model/{'model.json' if group_by is None else INDEX}"
    expected = [*assignment_files(sheet), "clusters.csv", "report.html", saved, RUN]
    with results_folder(out, inputs=[file, *pairs], expected=expected) as draft:
        source, column = read_input(file, column, sheet, labels=labels, group_by=group_by)
        labels = None if labels is None else find_column(source, labels)
        texts = column_texts(source, column)
        model = CEIL(
            threads=thread_count(threads), cache_dir=cache_folder() if cache else None, **options
        )
        given = UserTexts.of(texts)
        hints = read_hints(source, given, labels, pairs)
        if group_by is None:
            found = Found.fitting(model, given, hints)
            model.save(draft / "model")
        else:
            group_by = find_column(source, group_by)
            groups = column_texts(source, group_by)
            found = cluster_groups(model, texts, hints, group_by, groups, draft / "model")

        names = np.array([*found.names, None], dtype=object)[found.labels]
        new = {"cluster": found.labels, "cluster_name": names, "confidence": found.confidence}
        write_assignments(draft, source.table, new, sheet)
        Run.of(
            columns=source.table.column_names,
            text=column,
            labels=labels,
            group_by=group_by,
            pairs=answers(hints),
            device=model.device,
            cache=cache,
        ).write(draft)
        write_csv(found.clusters_table(texts), draft / "clusters.csv")
        with fixed_threads(model.threads):
            found.write_page(draft / "report.html", Path(source.name).name)

    print_largest(found.labels, found.titles)
    if model.n_clusters is None:
        print(f"ceil chose {len(found.names)} clusters. Ask for another number with -k.")
    print(f"Open {out / 'report.html'} to look through them.")
    print(f"Beside it are assignments.{sheet} (your rows), clusters.csv and model/.")
