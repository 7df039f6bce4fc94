"""What a person can decide, and what a list of decisions comes to.

A decision names texts, never clusters or rows, so it means the same after any new run.
assets/state.js replays decisions in the same way.
"""

from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import BaseModel, Field, TypeAdapter, ValidationError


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
