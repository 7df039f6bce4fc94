"""What a results folder holds that exists nowhere else, and that `--out` must not replace.

The results of one file, as ceil made them, may be replaced: that file brings them back.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from ceil.base.errors import CeilError
from ceil.cli.run import ROWS, RUN, Run
from ceil.cli.terminal import plural
from ceil.io.cells import as_text
from ceil.io.folder import AUDIT, remaining_files
from ceil.io.moves import make_whole
from ceil.io.tables import UserTable, read_table
from ceil.review.audit_file import AuditFile

_ELSEWHERE = "Choose another --out."


def replaceable_run(out: Path) -> Run | None:
    """The run in `out`, if any. Refuse one with edits, or that cannot tell whether it has any."""
    make_whole(out)
    remaining = remaining_files(out)
    # New results would not know which of them were taken in or dropped, so all of them count.
    if AuditFile(out / AUDIT).answers:
        raise CeilError(
            f"{out / AUDIT} holds an audit's labels, which belong to the results there. "
            + _ELSEWHERE
        )
    if not (RUN in remaining and any(remaining.values())):
        return None
    try:
        run = Run.read(out)
    except CeilError as error:
        raise CeilError(
            f"{out / RUN} is missing, damaged or from a newer ceil, so it is not known whether "
            f"new results would replace your edits. {_ELSEWHERE}"
        ) from error
    if run.edited:
        raise CeilError(
            f"{out} holds edits that you have applied, an audit or what it has learnt, and new "
            f"results would replace them. Teach it more with `ceil learn {out}`. {_ELSEWHERE}"
        )
    return run


def check_replaceable(out: Path, taught_by: Mapping[str, Sequence[str]]) -> None:
    """Before a fresh run, which may have files of "answers" and "pairs" of its own."""
    if run := replaceable_run(out):
        if run.added:
            raise CeilError(
                f"{out} holds the rows of {run.heading}, and new results would replace them. "
                + _ELSEWHERE
            )
        check_answers_kept(out, run, taught_by)


def check_answers_kept(out: Path, run: Run, taught_by: Mapping[str, Sequence[str]]) -> None:
    """A later round's file repeats the earlier answers. With none, their own file must exist."""
    for option, files in run.taught_by.items():
        gone = [file for file in files if not Path(file).is_file()]
        if gone and not taught_by.get(option):
            raise CeilError(
                f"{out} holds the {option} of {gone[0]}, which is gone, and new results would lack "
                f"them. Give --{option} again, or choose another --out."
            )


def check_rows_kept(
    out: Path, replaced: Run, source: UserTable, run: Run, id_column: str | None
) -> None:
    """Refuse an update whose rows, `source`, lack some of those in `out`."""
    if replaced.digests and Counter(replaced.digests) <= Counter(run.digests):
        return  # The same files, though other options may read them in another way.
    if not (out / ROWS).is_file():
        raise CeilError(f"{out / ROWS} is missing, so it is not known what is there. {_ELSEWHERE}")
    held = read_table(out / ROWS).table.select(range(len(replaced.columns)))
    earlier = UserTable(held.rename_columns(replaced.columns), str(out))
    columns = replaced.columns
    if id_column in columns and source.table.num_rows > held.num_rows:
        columns = [id_column, *replaced.text]  # A later export may have changed the other cells.
    if n_lacking := (_rows(earlier, columns) - _rows(source, columns)).total():
        raise CeilError(
            f"{out} holds the results of {replaced.heading}, with {plural(n_lacking, 'row')} that "
            f"these would lack. To add {Path(source.name).name} to them, update {out} itself, "
            "with another --out."
        )


def _rows(source: UserTable, columns: Sequence[str]) -> Counter[tuple[str, ...]]:
    table = source.table
    cells = (
        map(as_text, table[name].to_pylist()) if name in table.column_names else [""] * len(table)
        for name in columns
    )
    return Counter(zip(*cells, strict=True))
