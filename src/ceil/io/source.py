"""The bytes of a file or of standard input, unpacked."""

import gzip
import io
import sys
import zlib
from pathlib import Path
from typing import IO

from ceil.errors import CeilError
from ceil.io import limits
from ceil.io.files import user_path

STANDARD_INPUT = "standard input"


def read_bytes(source: str | Path, name: str) -> bytes:
    """All of `source`, which is a path or "-", with any gzip layer taken off."""
    data = _standard_input() if str(source) == "-" else _file(user_path(source), name)
    if not data.startswith(b"\x1f\x8b"):
        return data
    try:
        return _read_within_limit(gzip.GzipFile(fileobj=io.BytesIO(data)), name)
    except (EOFError, OSError, zlib.error) as error:
        raise CeilError(
            f"{name} is a cut-off or damaged gzip file. Download or pack it again."
        ) from error


def _standard_input() -> bytes:
    if sys.stdin is None or sys.stdin.isatty():
        raise CeilError("Nothing is piped to standard input. Pipe the texts in, or name a file.")
    return _read_within_limit(sys.stdin.buffer, STANDARD_INPUT)


def _file(path: Path, name: str) -> bytes:
    try:
        if path.is_dir():
            raise CeilError(f"{name} is a folder. Name the file that holds the texts.")
        limits.check_bytes(path.stat().st_size, name)
        with path.open("rb") as stream:
            return _read_within_limit(stream, name)
    except FileNotFoundError:
        raise CeilError(f"{name} does not exist. Check the name and the folder.") from None
    except OSError as error:
        raise CeilError(
            f"{name} cannot be read: {error.strerror}. "
            "Check its path and permissions, and close it in other programs."
        ) from error


def _read_within_limit(stream: IO[bytes] | gzip.GzipFile, name: str) -> bytes:
    data = io.BytesIO()
    while block := stream.read(2**20):
        data.write(block)
        limits.check_bytes(data.tell(), name)
    return data.getvalue()
