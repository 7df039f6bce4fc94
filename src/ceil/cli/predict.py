"""`ceil predict`."""

from pathlib import Path

from ceil.cli.files import (
    assignment_files,
    print_largest,
    read_input,
    thread_count,
    write_assignments,
)
from ceil.cli.groups import assign_groups
from ceil.cli.run import RUN
from ceil.errors import CeilError
from ceil.estimator import CEIL
from ceil.io import column_texts
from ceil.io.folder import results_folder
from ceil.storage import INDEX, GroupIndex


def predict_file(
    saved: Path,
    file: str,
    out: Path,
    *,
    column: str | None,
    group_by: str | None,
    sheet: str,
    encoder: Path | None,
    device: str,
    threads: int | None,
) -> None:
    def load(folder: Path) -> CEIL:
        model = CEIL.load(folder, model=encoder)
        return model.set_params(device=device, threads=thread_count(threads))

    index = GroupIndex.load(saved) if (saved / INDEX).is_file() else None
    if index:
        group_by = index.column if group_by is None else group_by
    else:
        model = load(saved)
        if group_by is not None:
            raise CeilError(f"{saved} was fitted with no groups. Leave out --group-by.")
    if (out / RUN).exists():
        raise CeilError(
            f"{out} holds the results of `ceil cluster`, which these would replace. "
            "Choose another --out."
        )
    with results_folder(out, inputs=[file, saved], expected=assignment_files(sheet)) as draft:
        source, column = read_input(file, column, sheet, group_by=group_by)
        texts = column_texts(source, column)
        if index:
            groups = column_texts(source, str(group_by))
            found, titles = assign_groups(load, saved, index, texts, groups)
        else:
            found, titles = model.assign(texts), model.names_
        write_assignments(draft, source.table, dict(found.items()), sheet)
    print_largest(found["cluster"].to_numpy(), titles)
    if outliers := found["outlier"].sum():
        print(f"{outliers:,} of them fit no cluster well, and are marked in the column `outlier`.")
    print(f"Your rows, with their clusters, are in {out / f'assignments.{sheet}'}.")
