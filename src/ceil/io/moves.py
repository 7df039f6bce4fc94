"""Moving a draft's files into a folder, so that all of them change or none.

The plan is written down before the first move. Each step looks at where the files are, so the next
process can carry it on after a kill, also after a kill while it was carrying on.
"""

import json
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from ceil.base.errors import CeilError, CeilWarning, check_format
from ceil.base.files import (
    PLAN,
    checksum,
    draft_folder,
    draft_lock,
    drafts_in,
    sweep_drafts,
    whole_file,
)

#: Inside a draft folder, the files that are to be moved in.
NEW = "new"
#: In a results folder, the list of the files that we wrote.
MANIFEST = ".ceil-results.json"
_FORMAT = 1
#: A run that is alive needs no longer than this to move its files.
_PATIENCE_SECONDS = 30

#: Relative path → SHA-256.
Digests = dict[str, str]


def digest(path: Path) -> str | None:
    """None where there is no file to read."""
    with suppress(OSError):
        if path.is_file():
            return checksum(path)
    return None


def digests(folder: Path, pattern: str = "**/*") -> Digests:
    found = {path.relative_to(folder).as_posix(): digest(path) for path in folder.glob(pattern)}
    return {name: sha for name, sha in sorted(found.items()) if sha}


def is_inside(folder: Path, name: str) -> bool:
    """Neither a link nor a name such as "../x" may lead out of the folder."""
    path = folder / name
    return path.resolve() == folder.resolve() / name and path.is_relative_to(folder)


@dataclass(frozen=True)
class Move:
    """The `old` files of the folder that holds `work` give way to the `new` ones in `work`."""

    work: Path
    old: Digests
    new: Digests

    def make(self) -> None:
        """After a fault the folder is as it was."""
        try:
            try:
                with whole_file(self.work / PLAN) as plan:
                    plan.write_text(
                        json.dumps({"format": _FORMAT, "old": self.old, "new": self.new})
                    )
                self._forward()
            except BaseException:
                self._back()
                raise
        except OSError as error:
            raise CeilError(
                f"Files cannot be moved into {self.work.parent}: {error.strerror}. "
                "Close its files in other programs, or choose another folder."
            ) from error

    def carry_on(self) -> bool:
        """Finish it, or undo it if a file has since been saved where one of ours must go."""
        out = self.work.parent
        waiting = (name for name in self.new if (self.work / NEW / name).exists())
        if any(digest(out / name) not in (None, self.old.get(name)) for name in waiting):
            self._back()
            return False
        self._forward()
        return True

    def _forward(self) -> None:
        out, draft, aside = self.work.parent, self.work / NEW, self.work / "aside"
        for name, sha in self.old.items():
            arrived = name in self.new and not (draft / name).exists()
            if not arrived and digest(out / name) == sha:
                _move(out / name, aside / name)
        for name in self.new:
            if (draft / name).exists():
                _move(draft / name, out / name)
        self._end(self.old)

    def _back(self) -> None:
        out, draft, aside = self.work.parent, self.work / NEW, self.work / "aside"
        for name, sha in self.new.items():
            if not (draft / name).exists() and digest(out / name) == sha:
                _move(out / name, draft / name)
        for name in self.old:
            if (aside / name).exists() and not (out / name).exists():
                _move(aside / name, out / name)
        self._end(self.new)

    def _end(self, gone: Iterable[str]) -> None:
        for name in gone:
            parents = PurePosixPath(name).parents[:-1]
            remove_if_empty(self.work.parent / parent for parent in parents)
        (self.work / PLAN).unlink(missing_ok=True)


def make_whole(folder: Path) -> None:
    """Carry on the move of any run that was killed in `folder`. Call it before reading there."""
    for work in drafts_in(folder):
        if not _was_moving(work):
            continue
        try:
            with draft_lock(work).acquire(timeout=_PATIENCE_SECONDS):
                if not _was_moving(work):
                    continue
                finished = _planned(work).carry_on()
        except OSError as error:
            raise CeilError(
                f"A run has not finished moving its files from {work} into {folder}, and that "
                f"cannot be done now: {error.strerror or 'it is still running'}. Close the "
                "folder's files in other programs, and run this again."
            ) from error
        sweep_drafts(folder)
        outcome = "Its files are now in place" if finished else "The earlier files are back"
        warnings.warn(
            f"A run was killed as it wrote {folder}. {outcome}.", CeilWarning, stacklevel=2
        )


@contextmanager
def replacing(folder: Path, patterns: Iterable[str]) -> Iterator[Path]:
    """Yield a draft whose files replace those of `folder` that fit the glob `patterns`."""
    make_whole(folder)
    with draft_folder(folder, "Files", "folder") as work:
        yield work / NEW
        old = {name: sha for each in patterns for name, sha in digests(folder, each).items()}
        Move(work, old, digests(work / NEW)).make()


def remove_if_empty(folders: Iterable[Path]) -> None:
    for folder in folders:
        with suppress(OSError):
            folder.rmdir()


def _was_moving(work: Path) -> bool:
    with suppress(OSError):  # Another user's.
        # Up to 0.2.0 there was no plan, and the first move made the folder "old".
        return (work / PLAN).exists() or ((work / "old").exists() and bool(digests(work / NEW)))
    return False


def _planned(work: Path) -> Move:
    out = work.parent
    if (work / PLAN).exists():
        plan = json.loads((work / PLAN).read_bytes())
        check_format(work / PLAN, plan["format"], _FORMAT)
        old, new = plan["old"], plan["new"]
    else:
        # The manifest listed both sets. A file that it lacks has been saved since, and stays.
        listed, drafted = (out / MANIFEST).read_text("utf-8"), digests(work / NEW)
        new = {name: sha for name, sha in drafted.items() if (digest(out / name) or "") in listed}
        old = {name: sha for name in new if (sha := digest(out / name))}
    if not all(is_inside(out, name) for name in old | new):
        raise CeilError(f"{work / PLAN} names a file outside {out}. Move {work} away.")
    return Move(work, old, new)


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    source.replace(target)
