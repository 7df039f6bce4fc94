"""Keeps frozen encodings between runs outside the workflow."""

import hashlib
import json
import re
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path

from ceil.encoding.spec import EncodingSpec
from ceil.encoding.store import FORMAT, Encodings
from ceil.errors import CeilError
from ceil.settings.stages import ComputeSettings

#: Past this size, the entries that were used longest ago are deleted.
BUDGET_BYTES = 5 << 30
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
    """The texts' encodings: from `cache`, or made there. With no cache, they last for the block."""
    entry = None
    if cache:
        digest = hashlib.sha256(json.dumps(list(texts)).encode()).hexdigest()
        entry = cache / f"encoded-{spec.key(FORMAT, asdict(compute), with_head, digest)}"
        if Encodings(entry).is_whole():
            with suppress(OSError):
                entry.touch()
            yield Encodings(entry)
            return

    from ceil.encoding.frozen import encode

    with _scratch(cache) as scratch:
        fresh = encode(texts, spec, compute, Path(scratch) / "new", with_head=with_head)
        if entry:
            if not Encodings(entry).is_whole():  # Another run may have made it meanwhile.
                shutil.rmtree(entry, ignore_errors=True)
            with suppress(OSError):
                fresh = Encodings(fresh.folder.rename(entry))
                _prune(entry)
        yield fresh


def _scratch(cache: Path | None) -> tempfile.TemporaryDirectory[str]:
    try:
        if cache:
            cache.mkdir(parents=True, exist_ok=True)
        return tempfile.TemporaryDirectory(prefix=".draft-", dir=cache, ignore_cleanup_errors=True)
    except OSError as error:
        raise CeilError(
            f"Cannot keep encodings in {cache or tempfile.gettempdir()}: {error.strerror}. "
            "Choose another cache folder."
        ) from error


def _prune(newest: Path) -> None:
    entries = [path for path in newest.parent.iterdir() if _ENTRY.fullmatch(path.name)]
    total = 0
    for entry in sorted(entries, key=lambda path: path.stat().st_mtime, reverse=True):
        total += sum(file.stat().st_size for file in entry.iterdir())
        if total > BUDGET_BYTES and entry != newest:
            shutil.rmtree(entry, ignore_errors=True)
