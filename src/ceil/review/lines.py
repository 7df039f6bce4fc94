"""A file of JSON lines under a versioned header, only ever added to, that survives a crash."""

import codecs
import json
import os
import secrets
import warnings
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Generic, TypeVar

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from ceil.base.errors import CeilError, CeilWarning, check_format


class Line(BaseModel):
    #: Unique, so that a decision that is sent twice is taken once.
    id: str = Field(min_length=1)
    at: str | None = None


L = TypeVar("L", bound=Line)


def first_fault(error: ValidationError) -> str:
    fault = error.errors()[0]
    if fault["type"] == "json_invalid":
        return "it is not JSON"
    return f"{fault['loc'][-1]}: {fault['msg']}" if fault["loc"] else fault["msg"]


class LineFile(Generic[L]):
    """The `lines` in the file at `path`, which need not exist. Only one may `add` at a time."""

    kind: str
    version: int
    adapter: TypeAdapter[L]

    def __init__(self, path: Path) -> None:
        self.path, self._format = path, f"ceil-{self.kind}"
        header = {"format": self._format, "version": self.version}
        self._header = json.dumps(header).encode() + b"\n"
        #: What must come before the next decision: the header, or a line's missing end.
        self._lead = b""
        self._read()

    def refresh(self) -> None:
        """Read the file again if something else has changed it, such as an editor."""
        if self._stamp != _stamp(self.path):
            self._read()

    def add(self, lines: Iterable[L]) -> None:
        """Return once the lines are on the disk. One that is there already is skipped."""
        self.refresh()
        known = {line.id for line in self.lines}
        new: list[L] = []
        for line in _first_of_each(each for each in lines if each.id not in known):
            new.append(self._as_saved(line, self.lines + new))
        data = b"".join(d.model_dump_json(exclude_defaults=True).encode() + b"\n" for d in new)
        try:
            self._set_aside_cut_line()
            _append(self.path, self._lead + data)
        except OSError as error:
            raise CeilError(f"Cannot save to {self.path}: {error.strerror}.") from error
        self.lines += new
        self._lead, self._stamp = b"", _stamp(self.path)

    def _as_saved(self, line: L, earlier: Sequence[L]) -> L:
        return line

    def _read(self) -> None:
        stamp = _stamp(self.path)
        content = self.path.read_bytes() if stamp else b""
        whole, cut = _split_cut_line(content)
        lines = [
            (number, line)
            for number, line in enumerate(whole.removeprefix(codecs.BOM_UTF8).split(b"\n"), 1)
            if line.strip()
        ]
        if lines:
            self._check_header(lines[0][1])
        elif not self._header.startswith(cut.rstrip(b"\0")):
            self._check_header(cut)
        self.lines: list[L] = _first_of_each(self._parse(*line) for line in lines[1:])
        #: Changes whenever `lines` may have done more than grow.
        self.edition = secrets.token_hex(8)
        self._stamp, self._cut = stamp, cut
        unended = whole and not whole.endswith(b"\n")
        self._lead = (b"\n" if unended else b"") + (b"" if lines else self._header)
        if cut:
            warnings.warn(
                f"The last line of {self.path} is cut off, as after a crash, and is left out. "
                f"Before the next decision is saved, it moves to {self.path.name}.cut.",
                CeilWarning,
                stacklevel=2,
            )

    def _check_header(self, line: bytes) -> None:
        version = 0
        with suppress(ValueError, KeyError, TypeError, RecursionError):
            header = json.loads(line.decode())
            if header["format"] == self._format and isinstance(header["version"], int):
                version = header["version"]
        check_format(self.path, version, self.version)
        if version < 1:
            raise CeilError(
                f"{self.path} must be UTF-8 and start with the line "
                f"{self._header.decode().strip()}. "
                f"Mend it, or move it away to start a new {self.kind}."
            )

    def _parse(self, number: int, line: bytes) -> L:
        try:
            return self.adapter.validate_json(line)
        except ValidationError as error:
            raise CeilError(
                f"{self.path}, line {number}, is not a decision ({first_fault(error)}). "
                "Mend or delete that line; the file has not been changed."
            ) from error

    def _set_aside_cut_line(self) -> None:
        if self._cut:
            _append(self.path.with_name(f"{self.path.name}.cut"), self._cut + b"\n")
            os.truncate(self.path, self.path.stat().st_size - len(self._cut))
            self._cut = b""


def _split_cut_line(content: bytes) -> tuple[bytes, bytes]:
    """The whole lines, and what a write that never finished has left after them."""
    start = content.rfind(b"\n", 0, -1) + 1
    last = content[start:]
    # After a power cut, blocks that were never written read as zeros.
    if b"\0" not in last and (last.endswith(b"\n") or not last.strip() or _is_json(last)):
        return content, b""
    return content[:start], last


def _is_json(line: bytes) -> bool:
    with suppress(ValueError, RecursionError):
        json.loads(line)
        return True
    return False


def _first_of_each(lines: Iterable[L]) -> list[L]:
    by_id: dict[str, L] = {}
    for line in lines:
        by_id.setdefault(line.id, line)
    return list(by_id.values())


def _stamp(path: Path) -> tuple[int, int, int] | None:
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns


def _append(path: Path, data: bytes) -> None:
    """All of `data`, durably, or else none of it."""
    with path.open("ab", buffering=0) as stream:
        size = stream.tell()
        try:
            while data:
                data = data[stream.write(data) :]
            os.fsync(stream.fileno())
        except OSError:
            stream.truncate(size)
            raise
    if size == 0:
        with suppress(OSError):  # Windows, and some network file systems, cannot sync a folder.
            folder = os.open(path.parent, os.O_RDONLY)
            try:
                os.fsync(folder)
            finally:
                os.close(folder)
