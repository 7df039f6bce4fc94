"""A file's bytes, from a path or standard input, out of any gzip or zip layer."""

import gzip
import io
import lzma
import sys
import zipfile
import zlib
from pathlib import Path, PurePosixPath
from typing import IO

from ceil.base.errors import CeilError, quote
from ceil.base.files import user_path
from ceil.io.cells import check_limit

_TABLES = {
    ".csv",
    ".tsv",
    ".tab",
    ".json",
    ".jsonl",
    ".ndjson",
    ".xlsx",
    ".xls",
    ".ods",
    ".parquet",
}
#: Members of Office and OpenDocument files, which are zip archives too.
_DOCUMENT = {"[Content_Types].xml", "mimetype", "xl/workbook.xml"}


def read_bytes(source: str | Path, name: str, notes: list[str]) -> tuple[bytes, str]:
    """All of `source`, and the suffix of the file that was packed in it, or else its own."""
    if str(source) != "-":
        data = _read_file(user_path(source), name)
    elif sys.stdin is None or sys.stdin.isatty():
        raise CeilError("Nothing is piped to standard input. Pipe the texts in, or name a file.")
    else:
        data = _read_within_limit(sys.stdin.buffer, name)
    if data.startswith(b"PK\x03\x04"):
        data, inner = _unzipped(data, name, notes)
    else:
        inner = name
    suffix = Path(inner.lower().removesuffix(".gz")).suffix
    if not data.startswith(b"\x1f\x8b"):
        return data, suffix
    try:
        return _read_within_limit(gzip.GzipFile(fileobj=io.BytesIO(data)), name), suffix
    except (EOFError, OSError, zlib.error) as error:
        raise CeilError(
            f"{name} is a cut-off or damaged gzip file. Download or pack it again."
        ) from error


def _unzipped(data: bytes, name: str, notes: list[str]) -> tuple[bytes, str]:
    """The bytes and the name of the archive's one table. A workbook is left as it is."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if _DOCUMENT & set(archive.namelist()):
                return data, name
            member = _only_table(archive.namelist(), name)
            if archive.getinfo(member).flag_bits & 1:
                raise CeilError(f"{name} is a zip archive with a password. Unpack it first.")
            check_limit(archive.getinfo(member).file_size / 2**20, "MiB unpacked", name)
            notes.append(f"{name}: read {quote(member)} from the zip archive.")
            with archive.open(member) as stream:
                return _read_within_limit(stream, name), member
    except CeilError:
        raise
    except (
        zipfile.BadZipFile,
        zlib.error,
        lzma.LZMAError,
        EOFError,
        OSError,
        RuntimeError,
        ValueError,
    ) as error:
        raise CeilError(
            f"{name} is a cut-off or damaged workbook or zip archive. Download or save it again."
        ) from error


def _only_table(members: list[str], name: str) -> str:
    # macOS adds `__MACOSX/._name` for each file, and `.DS_Store`.
    files = [
        m for m in members if not m.endswith("/") and not PurePosixPath(m).name.startswith(".")
    ]
    tables = [m for m in files if PurePosixPath(m.lower()).suffix in _TABLES] or files
    if len(tables) != 1:
        listed = ", ".join(map(quote, tables[:5])) + ", …" * (len(tables) > 5)
        raise CeilError(
            f"{name} is a zip archive of {len(tables):,} files ({listed}). "
            "Unpack it, and name the one with the texts."
        )
    return tables[0]


def _read_file(path: Path, name: str) -> bytes:
    try:
        if path.is_dir():
            raise CeilError(f"{name} is a folder. Name the file that holds the texts.")
        check_limit(path.stat().st_size / 2**20, "MiB unpacked", name)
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
        check_limit(data.tell() / 2**20, "MiB unpacked", name)
    return data.getvalue()
