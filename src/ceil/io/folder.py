"""A results folder that changes all at once, and only in the files that we wrote."""

import hashlib
import json
import os
import warnings
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path, PurePosixPath

from ceil.errors import CeilError, CeilWarning
from ceil.io.files import draft_folder, sweep_drafts, user_path, whole_file

#: A person's decisions. They name texts rather than clusters, so they outlive any run.
REVIEW = "review.jsonl"
_MANIFEST = ".ceil-results.json"
_FORMAT = 1

# Relative path → the SHA-256 digests by which we know the file as ours.
_Digests = dict[str, list[str]]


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
        stack.callback(_remove_if_empty, created)
        work = _work_folder(out, stack)
        edited = {name: [_digest(out / name)] for name in taken if (out / name).is_file()}
        ours = _our_files(out, edited)
        _check_inputs(out, [*ours, *expected], inputs)
        _check_clashes(out, expected, ours)
        draft = work / "new"
        draft.mkdir()
        yield draft
        _publish(draft, out, work / "old", edited)
        if (out / REVIEW).exists() and not edited:
            warnings.warn(
                f"{out / REVIEW} is kept. Its decisions hold for the same texts in the new "
                "results; move it away to review them afresh.",
                CeilWarning,
                stacklevel=3,
            )


def is_edited(out: Path, name: str) -> bool:
    """Whether a file that we wrote has been changed since."""
    return (out / name).is_file() and _digest(out / name) not in _read_manifest(out).get(name, [])


def _work_folder(out: Path, stack: ExitStack) -> Path:
    """A hidden folder inside `out`: on its file system, so that moving a file is a rename."""
    if os.path.isfile(out):  # noqa: PTH113 - Path.is_file raises where a parent is unreadable
        raise CeilError(f"{out} is a file, and results need a folder. Choose another --out.")
    work = stack.enter_context(draft_folder(out, "Results", "--out"))
    if sweep_drafts(out) != [work]:
        raise CeilError(f"Another run is writing to {out}. Wait for it, or choose another --out.")
    return work


def _digest(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _read_manifest(out: Path) -> _Digests:
    path = out / _MANIFEST
    if not path.exists():
        return {}
    with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
        manifest = json.loads(path.read_bytes())
        if manifest["format"] == _FORMAT:
            return {name: list(digests) for name, digests in manifest["files"].items()}
    raise CeilError(
        f"{path} is damaged or from a newer version of ceil, so it is not known which files "
        "there may be replaced. Choose another --out, or remove the folder."
    )


def _write_manifest(out: Path, files: _Digests) -> None:
    with whole_file(out / _MANIFEST) as draft:
        draft.write_text(json.dumps({"format": _FORMAT, "files": files}, indent=1) + "\n")


def _our_files(out: Path, edited: _Digests) -> _Digests:
    """The files that are still as we wrote them. One that was edited has become the user's."""
    ours = {}
    for name, digests in (_read_manifest(out) | edited).items():
        path = out / name
        # Neither a link nor a name such as "../x" may lead out of the folder.
        inside = path.resolve() == out.resolve() / name and path.is_relative_to(out)
        with suppress(OSError):
            if inside and path.is_file() and (digest := _digest(path)) in digests:
                ours[name] = [digest]
    return ours


def _check_inputs(out: Path, names: list[str], inputs: Iterable[str | Path]) -> None:
    for source in inputs:
        path = user_path(source).resolve()
        if any((out / name).resolve().is_relative_to(path) for name in names):
            raise CeilError(
                f"{source} is an input, and results in {out} would replace it. "
                "Choose another --out."
            )


def _check_clashes(out: Path, names: Iterable[str], ours: _Digests) -> None:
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


def _publish(draft: Path, out: Path, aside: Path, edited: _Digests) -> None:
    files = sorted(path for path in draft.rglob("*") if path.is_file())
    new = {path.relative_to(draft).as_posix(): [_digest(path)] for path in files}
    old = _our_files(out, edited)
    _check_clashes(out, new, old)
    moves = [(out / name, aside / name) for name in old]
    moves += [(draft / name, out / name) for name in new]
    try:
        # Should the process be killed between two moves, the next run knows both sets as ours.
        _write_manifest(out, {name: old.get(name, []) + new.get(name, []) for name in old | new})
        _move_all_or_none(moves)
    except OSError as error:
        raise CeilError(
            f"Results cannot be moved into {out}: {error.strerror}. "
            "Close its files in other programs, or choose another --out."
        ) from error
    with suppress(OSError):  # The results are in place, and the list of both sets serves too.
        _write_manifest(out, new)
    for name in old.keys() - new.keys():
        _remove_if_empty(out / parent for parent in PurePosixPath(name).parents[:-1])


def _move_all_or_none(moves: list[tuple[Path, Path]]) -> None:
    begun = []
    try:
        for source, target in moves:
            begun.append((source, target))
            target.parent.mkdir(parents=True, exist_ok=True)
            source.replace(target)
    except BaseException:
        for source, target in reversed(begun):
            if not source.exists():
                target.replace(source)
        raise


def _remove_if_empty(folders: Iterable[Path]) -> None:
    for folder in folders:
        with suppress(OSError):
            folder.rmdir()
