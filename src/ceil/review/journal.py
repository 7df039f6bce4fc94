"""The review file: a header, then one decision a line, only ever added to.

docs/correcting.md gives the format. Every later release must read it.
"""

import codecs
import json
import os
import secrets
import warnings
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from ceil.errors import CeilError, CeilWarning, check_format
from ceil.review.decisions import DECISION, Decision, first_fault

_VERSION = 1
_HEADER = json.dumps({"format": "ceil-review", "version": _VERSION}).encode() + b"\n"


class Journal:
    """The decisions in the file at `path`, which need not exist. Only one may `add` at a time."""

    def __init__(self, path: Path) -> None:
        self.path = path
        #: What must come before the next decision: the header, or a line's missing end.
        self._lead = b""
        self._read()

    def refresh(self) -> None:
        """Read the file again if something else has changed it, such as an editor."""
        if self._stamp != _stamp(self.path):
            self._read()

    def add(self, decisions: Iterable[Decision]) -> None:
        """Return once the decisions are on the disk. One that is there already is skipped."""
        self.refresh()
        known = {decision.id for decision in self.decisions}
        new = _first_of_each(decision for decision in decisions if decision.id not in known)
        lines = b"".join(d.model_dump_json(exclude_defaults=True).encode() + b"\n" for d in new)
        try:
            self._set_aside_cut_line()
            _append(self.path, self._lead + lines)
        except OSError as error:
            raise CeilError(f"Cannot save to {self.path}: {error.strerror}.") from error
        self.decisions += new
        self._lead, self._stamp = b"", _stamp(self.path)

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
        elif not _HEADER.startswith(cut.rstrip(b"\0")):
            self._check_header(cut)
        self.decisions = _first_of_each(self._parse(*line) for line in lines[1:])
        #: Changes whenever `decisions` may have done more than grow.
        self.edition = secrets.token_hex(8)
        self._stamp, self._cut = stamp, cut
        unended = whole and not whole.endswith(b"\n")
        self._lead = (b"\n" if unended else b"") + (b"" if lines else _HEADER)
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
            if header["format"] == "ceil-review" and isinstance(header["version"], int):
                version = header["version"]
        check_format(self.path, version, _VERSION)
        if version < 1:
            raise CeilError(
                f"{self.path} must be UTF-8 and start with the line {_HEADER.decode().strip()}. "
                "Mend it, or move it away to start a new review."
            )

    def _parse(self, number: int, line: bytes) -> Decision:
        try:
            return DECISION.validate_json(line)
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


def _first_of_each(decisions: Iterable[Decision]) -> list[Decision]:
    by_id: dict[str, Decision] = {}
    for decision in decisions:
        by_id.setdefault(decision.id, decision)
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
