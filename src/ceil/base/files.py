"""Paths that users give, and files and folders that appear whole or not at all."""

import hashlib
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from ceil.base.errors import CeilError


def user_path(given: str | os.PathLike[str]) -> Path:
    """With `~` as the home folder, which a shell leaves in `--out=~/groups`."""
    return Path(os.path.expanduser(given))  # noqa: PTH111 - Path's own raises on "~export.csv"


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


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
#: Inside a draft folder while its files are being moved. Such a folder may hold the user's only
#: copy of a file, so it is never deleted.
PLAN = "moves.json"


@contextmanager
def draft_folder(parent: Path, what: str, option: str) -> Iterator[Path]:
    """A new folder in `parent`, for this user alone. A lock beside it shows that it is in use.

    If there can be none, the error says `what` it was for, and which `option` names another place.
    """
    folder = parent / f"{_PREFIX}{secrets.token_hex(8)}"
    with ExitStack() as stack:
        try:
            parent.mkdir(parents=True, exist_ok=True)
            sweep_drafts(parent)
            stack.callback(_unlink_lock, folder)
            stack.enter_context(draft_lock(folder))
            stack.callback(_delete, folder)
            folder.mkdir(mode=0o700)
        except OSError as error:
            raise CeilError(
                f"{what} cannot be written to {parent}: {error.strerror}. Choose another {option}."
            ) from error
        yield folder


def sweep_drafts(parent: Path) -> list[Path]:
    """Delete the drafts of runs that were killed, and return those of runs that are alive."""
    alive = []
    for folder in drafts_in(parent):
        try:
            with draft_lock(folder).acquire(blocking=False):
                _delete(folder)
            _unlink_lock(folder)
        except Timeout:
            alive.append(folder)
        except OSError:  # Another user's.
            continue
    return alive


def drafts_in(parent: Path) -> list[Path]:
    with suppress(OSError):
        return list(parent.glob(f"{_PREFIX}{'[0-9a-f]' * 16}"))
    return []


def draft_lock(folder: Path) -> FileLock:
    return FileLock(_lock_of(folder))


def _delete(folder: Path) -> None:
    if not (folder / PLAN).exists():
        shutil.rmtree(folder, ignore_errors=True)


def _unlink_lock(folder: Path) -> None:
    with suppress(OSError):
        _lock_of(folder).unlink()


def _lock_of(folder: Path) -> Path:
    return folder.with_name(f"{folder.name}.lock")
