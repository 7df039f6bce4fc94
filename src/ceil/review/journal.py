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
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from ceil.base.errors import CeilError, CeilWarning, check_format
from ceil.text.words import name_key


class _Decision(BaseModel):
    #: Unique, so that a decision that is sent twice is taken once.
    id: str = Field(min_length=1)
    at: str | None = None


class Label(_Decision):
    do: Literal["label"]
    label: str = Field(pattern=r"\S")
    texts: list[str]
    #: A text named on its own says nothing of its group. Only the page's suggestions heed this.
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


@dataclass(frozen=True)
class Verdict:
    """What has been decided of a text."""

    label: str | None = None
    stray: bool = False
    #: Whether it was named on its own. A stray stays so, in case it is put back.
    alone: bool = False
    #: The label that a stray had.
    was: str | None = field(default=None, compare=False)

    @property
    def decided(self) -> bool:
        return self.stray or self.label is not None

    @property
    def mark(self) -> str | None:
        return "stray" if self.stray else "alone" if self.alone else None

    def after(self, decision: Label | Unlabel) -> "Verdict":
        if isinstance(decision, Unlabel):
            stray = Verdict(stray=True, alone=self.alone, was=self.label or self.was)
            return stray if decision.do == "stray" else UNDECIDED
        renamed_or_put_back = self.label is not None or len(decision.texts) == 1
        return Verdict(decision.label, alone=decision.alone or (self.alone and renamed_or_put_back))


UNDECIDED = Verdict()


def replay(
    decisions: Sequence[Decision], given: Mapping[str, Verdict] | None = None
) -> dict[str, Verdict]:
    """The verdict on each text that the decisions name, or that was `given` one.

    Labels that differ only in case are one, in the latest spelling.
    """
    verdicts = dict(given or {})
    labels = [verdict.label for verdict in verdicts.values() if verdict.label]
    for decision in _standing(decisions):
        labels += [decision.label] if isinstance(decision, Label) else []
        for text in decision.texts:
            verdicts[text] = verdicts.get(text, UNDECIDED).after(decision)
    latest = {name_key(label): label for label in labels}
    respelled = {label: latest[name_key(label)] for label in set(labels) - set(latest.values())}
    return {
        text: replace(own, label=respelled[own.label]) if own.label in respelled else own
        for text, own in verdicts.items()
    }


def _standing(decisions: Sequence[Decision]) -> list[Label | Unlabel]:
    """Those that are not undone, in order."""
    undone: set[str] = set()
    standing = []
    for decision in reversed(decisions):
        if decision.id in undone:
            continue
        if isinstance(decision, Undo):
            undone.add(decision.target)
        else:
            standing.append(decision)
    return standing[::-1]


def _without_overruled(decision: Decision, saved: Sequence[Decision]) -> Decision:
    """One that has waited in a browser must not replace what was decided after it."""
    if isinstance(decision, Undo) or (made := _moment(decision)) is None:
        return decision
    later = (other for other in _standing(saved) if (_moment(other) or made) > made)
    overruled = {text for other in later for text in other.texts}
    return decision.model_copy(update={"texts": [t for t in decision.texts if t not in overruled]})


def _moment(decision: Decision) -> float | None:
    with suppress(ValueError, OverflowError, OSError):
        return datetime.fromisoformat(decision.at or "").timestamp()
    return None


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
        new: list[Decision] = []
        for decision in _first_of_each(each for each in decisions if each.id not in known):
            new.append(_without_overruled(decision, self.decisions + new))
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
