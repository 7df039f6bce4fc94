"""The review file: a header, then one decision a line, only ever added to.

A decision names texts, never clusters or rows, so it means the same after any new run.
assets/state.js replays decisions in the same way.

docs/correcting.md gives the format. Every later release must read it.
"""

import codecs
import json
import os
import secrets
import warnings
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from ceil.errors import CeilError, CeilWarning, check_format


class _Decision(BaseModel):
    #: Unique, so that a decision that is sent twice is taken once.
    id: str = Field(min_length=1)
    at: str | None = None


class Label(_Decision):
    do: Literal["label"]
    label: str = Field(pattern=r"\S")
    texts: list[str]
    #: A text named on its own says nothing of its piece. Only the page's suggestions heed this.
    alone: bool = False


class Unlabel(_Decision):
    #: A stray was looked at and thrown out; a cleared text is undecided again.
    do: Literal["stray", "clear"]
    texts: list[str]


class Undo(_Decision):
    do: Literal["undo"]
    target: str


Decision = Annotated[Label | Unlabel | Undo, Field(discriminator="do")]
DECISION: TypeAdapter[Decision] = TypeAdapter(Decision)


def labels_by_text(decisions: Sequence[Decision]) -> dict[str, str | None]:
    """Each text's last word among the decisions that are not undone: a label, or None."""
    undone: set[str] = set()
    labels: dict[str, str | None] = {}
    for decision in reversed(decisions):
        if decision.id in undone:
            continue
        if isinstance(decision, Undo):
            undone.add(decision.target)
            continue
        for text in decision.texts:
            labels.setdefault(text, decision.label if isinstance(decision, Label) else None)
    return labels


def first_fault(error: ValidationError) -> str:
    fault = error.errors()[0]
    if fault["type"] == "json_invalid":
        return "it is not JSON"
    return f"{fault['loc'][-1]}: {fault['msg']}" if fault["loc"] else fault["msg"]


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
