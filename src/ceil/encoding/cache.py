"""Keeps frozen encodings between runs outside the workflow. Runs may share a cache."""

import hashlib
import json
import os
import re
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict
from pathlib import Path

from ceil.encoding.spec import EncodingSpec
from ceil.encoding.store import FORMAT, Encodings, disk_budget
from ceil.errors import CeilError
from ceil.io.files import draft_folder
from ceil.settings import ComputeSettings

_ENTRY = re.compile(r"encoded-.*-[0-9a-f]{12}")


@contextmanager
def encoded(
    texts: Sequence[str],
    spec: EncodingSpec,
    compute: ComputeSettings,
    cache: Path | None,
    *,
    with_head: bool = True,
) -> Iterator[Encodings]:
    """The texts' encodings, for the block: from `cache`, or made and then kept there.

    A run reads its own links to an entry's files, so another may delete the entry at any time.
    """
    with ExitStack() as stack:
        scratch = _scratch(cache, stack)
        if cache:
            digest = hashlib.sha256(json.dumps(list(texts)).encode()).hexdigest()
            entry = cache / f"encoded-{spec.key(FORMAT, asdict(compute), with_head, digest)}"
            if _take(entry, scratch / "found"):
                yield Encodings(scratch / "found")
                return

        from ceil.encoding.frozen import encode

        fresh = encode(texts, spec, compute, scratch / "new", with_head=with_head)
        if cache:
            _keep(fresh.folder, entry)
        yield fresh


def _scratch(cache: Path | None, stack: ExitStack) -> Path:
    parent = cache or Path(tempfile.gettempdir())
    try:
        return stack.enter_context(draft_folder(parent))
    except OSError as error:
        raise CeilError(
            f"Cannot keep encodings in {parent}: {error.strerror}. Choose another cache folder."
        ) from error


def _take(entry: Path, own: Path) -> bool:
    with suppress(OSError):
        shutil.copytree(entry, own, copy_function=_link)
        os.utime(entry)
    return Encodings(own).is_whole()


def _keep(own: Path, entry: Path) -> None:
    """A cache that cannot take the entry costs the next run time, and this one nothing."""
    with suppress(OSError):
        if not Encodings(entry).is_whole():  # Another run may have made it meanwhile.
            shutil.rmtree(entry, ignore_errors=True)
            shutil.copytree(own, own.with_name("kept"), copy_function=_link).rename(entry)
        _prune(entry)


def _link(source: str, target: str) -> None:
    try:
        os.link(source, target)
    except OSError:  # Some file systems have no hard links.
        shutil.copyfile(source, target)


def _prune(newest: Path) -> None:
    """Past the budget, delete the entries that were used longest ago."""
    entries = [path for path in newest.parent.iterdir() if _ENTRY.fullmatch(path.name)]
    total = 0
    for entry in sorted(entries, key=lambda path: path.stat().st_mtime, reverse=True):
        total += sum(file.stat().st_size for file in entry.iterdir())
        if total > disk_budget() and entry != newest:
            shutil.rmtree(entry, ignore_errors=True)
