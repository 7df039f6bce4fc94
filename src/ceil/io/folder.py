"""A results folder that changes all at once, and only in the files that we wrote."""

import json
import os
import warnings
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path, PurePosixPath

from ceil.base.errors import CeilError, CeilWarning
from ceil.base.files import draft_folder, sweep_drafts, user_path
from ceil.io.moves import (
    MANIFEST,
    NEW,
    Digests,
    Move,
    digest,
    digests,
    is_inside,
    make_whole,
    remove_if_empty,
)

#: A person's decisions. They name texts rather than clusters, so they outlive any run.
REVIEW = "review.jsonl"
#: The rows that the audit's page drew, and their labels.
AUDIT = "audit.jsonl"
_FORMAT = 1

# Relative path → the SHA-256 digests by which we know the file as ours.
_Known = dict[str, list[str]]


@contextmanager
def results_folder(
    out: str | Path,
    *,
    inputs: Iterable[str | Path],
    expected: Iterable[str],
    taken: Iterable[str] = (),
) -> Iterator[Path]:
    """Yield a draft folder, whose files replace our earlier ones in `out` if the block ends well.

    `inputs` are the files and folders that the run reads, which must outlive it. `expected` are
    the files that it will write, so that a clash is refused now rather than after the work.
    `taken` are files that the user has edited for the run to read: they are replaced, unless they
    change again meanwhile.
    """
    out, expected = Path(out), tuple(expected)
    created = [folder for folder in (out, *out.parents) if not os.path.lexists(folder)]
    with ExitStack() as stack:
        stack.callback(remove_if_empty, created)
        work = _work_folder(out, stack)
        edited = {name: [sha] for name in taken if (sha := digest(out / name))}
        ours = _our_files(out, edited)
        _check_inputs(out, [*ours, *expected], inputs)
        _check_clashes(out, expected, ours)
        reviewed = (out / REVIEW).exists()
        (work / NEW).mkdir()
        yield work / NEW
        _publish(work, edited)
        if reviewed and not edited:
            warnings.warn(
                f"{out / REVIEW} is kept. Its decisions hold for the same texts in the new "
                "results; move it away to review them afresh.",
                CeilWarning,
                stacklevel=3,
            )


def is_edited(out: Path, name: str) -> bool:
    """Whether a file that we wrote has been changed since."""
    return digest(out / name) not in [None, *_read_manifest(out).get(name, [])]


def remaining_files(out: Path) -> dict[str, bool]:
    """The files that the last run wrote, and whether each is still there."""
    return {name: os.path.lexists(out / name) for name in _read_manifest(out)}


def _work_folder(out: Path, stack: ExitStack) -> Path:
    """A hidden folder inside `out`: on its file system, so that moving a file is a rename."""
    if os.path.isfile(out):  # noqa: PTH113 - Path.is_file raises where a parent is unreadable
        raise CeilError(f"{out} is a file, and results need a folder. Choose another --out.")
    make_whole(out)
    work = stack.enter_context(draft_folder(out, "Results", "--out"))
    if sweep_drafts(out) != [work]:
        raise CeilError(f"Another run is writing to {out}. Wait for it, or choose another --out.")
    return work


def _read_manifest(out: Path) -> _Known:
    path = out / MANIFEST
    if not path.exists():
        return {}
    with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
        manifest = json.loads(path.read_bytes())
        if manifest["format"] == _FORMAT:
            return {name: list(known) for name, known in manifest["files"].items()}
    raise CeilError(
        f"{path} is damaged or from a newer version of ceil, so it is not known which files "
        "there may be replaced. Choose another --out."
    )


def _our_files(out: Path, edited: _Known) -> Digests:
    """The files that are still as we wrote them. One that was edited has become the user's."""
    return {
        name: sha
        for name, known in (_read_manifest(out) | edited).items()
        if is_inside(out, name) and (sha := digest(out / name)) and sha in known
    }


def _check_inputs(out: Path, names: list[str], inputs: Iterable[str | Path]) -> None:
    for source in inputs:
        path = user_path(source).resolve()
        if any((out / name).resolve().is_relative_to(path) for name in names):
            raise CeilError(
                f"{source} is an input, and results in {out} would replace it. "
                "Choose another --out."
            )


def _check_clashes(out: Path, names: Iterable[str], ours: Digests) -> None:
    for name in names:
        folders = [out / parent for parent in PurePosixPath(name).parents[:-1]]
        clashes = [f for f in folders if f.is_symlink() or (f.exists() and not f.is_dir())]
        if name not in ours and os.path.lexists(out / name):
            clashes.append(out / name)
        if clashes:
            raise CeilError(
                f"{clashes[0]} was not written by ceil, or has been changed since, and results "
                "would replace it. Move it away or rename it, and run this again."
            )


def _publish(work: Path, edited: _Known) -> None:
    out, new = work.parent, digests(work / NEW)
    old = _our_files(out, edited)
    _check_clashes(out, new, old)
    listed = {"format": _FORMAT, "files": {name: [sha] for name, sha in new.items()}}
    (work / NEW / MANIFEST).write_text(json.dumps(listed, indent=1) + "\n")
    Move(work, old | digests(out, MANIFEST), new | digests(work / NEW, MANIFEST)).make()
