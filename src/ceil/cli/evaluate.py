"""`ceil evaluate`."""

from pathlib import Path

from ceil.base.errors import CeilError
from ceil.base.metrics import score_clusters
from ceil.cli.inputs import label_cells, read_aloud
from ceil.cli.run import ROWS, RUN, Run
from ceil.cli.terminal import say
from ceil.io.arguments import class_names
from ceil.io.columns import column_texts, find_column
from ceil.io.grid import Layout


def evaluate_file(file: Path, labels: str, clusters: str, layout: Layout) -> None:
    source = read_aloud(file / ROWS if file.is_dir() else file, layout)
    if find_column(source, labels) == find_column(source, clusters):
        raise CeilError(
            f"--labels and --clusters both name the column {clusters!r}. Choose another; "
            "if your own column had that name, ceil has kept it as 'cluster_input'."
        )
    if (file / RUN).is_file():
        run = Run.read(file)
        own = dict(zip(source.table.column_names, run.columns, strict=False))
        if run.labels and own.get(find_column(source, labels)) == run.labels:
            say("Warning: these labels steered the run, so the scores say nothing of its accuracy.")
    classes = class_names(label_cells(source, labels))
    # To leave out the texts that ceil itself gave no cluster would hide its mistakes.
    has_flags = "outlier" in source.table.column_names
    flags = column_texts(source, "outlier") if has_flags else [None] * len(classes)
    pairs = [
        (label, cluster or "-1")
        for label, cluster, flag in zip(classes, column_texts(source, clusters), flags, strict=True)
        if label and (cluster not in {None, "-1"} or (flag or "").lower() == "true")
    ]
    if not pairs:
        raise CeilError(
            f"No row of {source.name} has both a label in {labels!r} and a cluster in "
            f"{clusters!r}. Check --labels and --clusters."
        )
    if left_out := source.table.num_rows - len(pairs):
        say(f"Left out {left_out:,} rows with no label or no cluster.")
    truth, found = zip(*pairs, strict=True)
    print(f"{len(pairs):,} texts, {len(set(truth)):,} classes, {len(set(found)):,} clusters")
    for name, value in score_clusters(truth, found).items():
        print(f"{name.upper() if name != 'purity' else 'Purity':6} {100 * value:5.1f}")
