"""Keeps encodings between runs outside the workflow, a folder an entry. Runs may share a cache."""

import hashlib
import json
import os
import re
import shutil
import tempfile
import zlib
from collections.abc import Sequence
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from ceil.base.errors import CeilError
from ceil.base.files import draft_folder

_BUDGET_GB = 10
_ENTRY = re.compile(r"encoded-.*-[0-9a-f]{12}")
_CHECKSUMS = ".checksums.json"


def disk_budget() -> float:
    """The most bytes of one encoding's token states, and of a whole cache."""
    given = os.environ.get("CEIL_CACHE_GB") or _BUDGET_GB
    with suppress(ValueError):
        if float(given) > 0:
            return float(given) * 1e9
    raise CeilError(f"CEIL_CACHE_GB is {given!r}. Set it to a number of gigabytes above 0.")


def texts_digest(texts: Sequence[str]) -> str:
    digest = hashlib.sha256()
    for text in texts:
        digest.update(text.encode(errors="surrogatepass") + b"\xff")  # No text holds that byte.
    return digest.hexdigest()


def scratch_folder(cache: Path | None) -> AbstractContextManager[Path]:
    """A folder for this run alone, from which an entry can be renamed into the cache."""
    return draft_folder(cache or Path(tempfile.gettempdir()), "Encodings", "cache folder")


def is_intact(entry: Path) -> bool:
    """Whether the entry holds what was kept. A crash can leave zeros at the right size."""
    with suppress(OSError, ValueError):
        return bool(json.loads((entry / _CHECKSUMS).read_bytes()) == _checksums(entry))
    return False


def _checksums(folder: Path) -> dict[str, int]:
    sums = {}
    for path in folder.glob("[!.]*"):
        sums[path.name] = 0
        with path.open("rb") as file:
            while block := file.read(2**20):
                sums[path.name] = zlib.crc32(block, sums[path.name])
    return sums


def take(entry: Path, own: Path) -> None:
    """Link an entry's files into `own`, so that another run may delete the entry at any time."""
    with suppress(OSError):
        shutil.copytree(entry, own, copy_function=_link)
        os.utime(entry)


def keep(own: Path, entry: Path) -> None:
    """A cache that cannot take the entry costs the next run time, and this one nothing."""
    with suppress(OSError):
        draft = shutil.copytree(own, own.with_name("kept"), copy_function=_link)
        (draft / _CHECKSUMS).write_text(json.dumps(_checksums(draft)))
        shutil.rmtree(entry, ignore_errors=True)
        draft.rename(entry)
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
