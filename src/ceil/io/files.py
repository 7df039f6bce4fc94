"""Paths that users give, and files and folders that appear whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout


def user_path(given: str | os.PathLike[str]) -> Path:
    """With `~` as the home folder, which a shell leaves in `--out=~/groups`."""
    return Path(os.path.expanduser(given))  # noqa: PTH111 - Path's own raises on "~export.csv"


@contextmanager
def whole_file(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a draft path beside `path`, which replaces it only if the block ends well."""
    target = Path(path)
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".draft-{secrets.token_hex(4)}-{target.name}")
    try:
        yield draft
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


_PREFIX = ".ceil-draft-"


@contextmanager
def draft_folder(parent: Path) -> Iterator[Path]:
    """A new folder in `parent`, for this user alone. A lock beside it shows that it is in use."""
    parent.mkdir(parents=True, exist_ok=True)
    sweep_drafts(parent)
    folder = parent / f"{_PREFIX}{secrets.token_hex(8)}"
    try:
        with FileLock(_lock_of(folder)):
            try:
                folder.mkdir(mode=0o700)
                yield folder
            finally:
                shutil.rmtree(folder, ignore_errors=True)
    finally:
        with suppress(OSError):
            _lock_of(folder).unlink()


def sweep_drafts(parent: Path) -> list[Path]:
    """Delete the drafts of runs that were killed, and return those of runs that are alive."""
    alive = []
    for folder in parent.glob(f"{_PREFIX}{'[0-9a-f]' * 16}"):
        try:
            with FileLock(_lock_of(folder), blocking=False):
                shutil.rmtree(folder, ignore_errors=True)
            _lock_of(folder).unlink(missing_ok=True)
        except Timeout:
            alive.append(folder)
        except OSError:  # Another user's.
            continue
    return alive


def _lock_of(folder: Path) -> Path:
    return folder.with_name(f"{folder.name}.lock")
