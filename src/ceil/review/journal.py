"""The review file: a header, then one decision a line, only ever added to.

A decision names texts, never clusters or rows, so it means the same after any new run.
assets/state.js replays decisions in the same way.

Every later release must read this format:

    {"format": "ceil-review", "version": 1}
    {"id":"a1","at":"2026-01-05T09:30:00.000Z","do":"stray","texts":["Nice weather"]}
    {"id":"b2","do":"label","label":"Delivery","texts":["My parcel is late"]}
    {"id":"c3","do":"undo","target":"a1"}

`label` gives the `texts` a label, which is also how merges and renames are written; `"alone": true`
marks a text that was named on its own. `stray` throws them out, and `clear` leaves them undecided.
`undo` makes the line `target` not count, and undoing that is a redo. The last line that counts and
names a text decides it. Labels that differ in case are one, and texts are trimmed and in NFC.
A line with a repeated `id` is skipped, `at` is optional, and other keys are ignored.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field, TypeAdapter

from ceil.review.lines import Line, LineFile
from ceil.text.words import name_key


class Label(Line):
    do: Literal["label"]
    label: str = Field(pattern=r"\S")
    texts: list[str]
    #: A text named on its own says nothing of its group. Only the page's suggestions heed this.
    alone: bool = False


class Unlabel(Line):
    #: A stray was looked at and thrown out; a cleared text is undecided again.
    do: Literal["stray", "clear"]
    texts: list[str]


class Undo(Line):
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


class Journal(LineFile[Decision]):
    kind, version, adapter = "review", 1, DECISION

    @property
    def decisions(self) -> list[Decision]:
        return self.lines

    def _as_saved(self, line: Decision, earlier: Sequence[Decision]) -> Decision:
        return _without_overruled(line, earlier)
