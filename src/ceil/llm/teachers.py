"""Teachers: a language model behind a server or in a chat window, or any object like one."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

from ceil.base.errors import CeilError, quote
from ceil.base.runtime import track
from ceil.llm.client import Client
from ceil.llm.prompts import Request, labelling, proposal, read_labels, read_proposal

#: A server gets so many texts in a request, and so many characters of them, for small contexts.
_BATCH, _CHARACTERS = 50, 12_000
_SECONDS = 600.0


@runtime_checkable
class Teacher(Protocol):
    def propose(self, question: str, texts: list[str]) -> dict[str, str]:
        """Categories, as their names with their definitions."""

    def label(
        self, question: str, categories: dict[str, str], texts: list[str]
    ) -> list[str | None]:
        """For each text a category's name, a new name, or None."""


class Prompted:
    """A teacher that reads ceil's own prompts, and so can be told more than any other."""

    name: str

    def announce(self, n_texts: int) -> None:
        """Before anything is sent."""

    def propose(
        self, question: str, texts: list[str], groups: Sequence[int] | None = None
    ) -> dict[str, str]:
        raise NotImplementedError

    def label(
        self, question: str, categories: dict[str, str], texts: list[str], may_add: bool = True
    ) -> list[str | None]:
        raise NotImplementedError


class Served(Prompted):
    """A reply that cannot be read counts as no opinion."""

    def __init__(self, url: str, model: str | None, cache: Path | None) -> None:
        self._client = Client(url, model, "teacher", cache)
        self.name = model or "a server's own model"

    def announce(self, n_texts: int) -> None:
        self._client.announce(n_texts)

    def propose(
        self, question: str, texts: list[str], groups: Sequence[int] | None = None
    ) -> dict[str, str]:
        if sum(map(len, texts)) > _CHARACTERS:
            texts = [text[: _CHARACTERS // len(texts)] for text in texts]
        return read_proposal(self._ask(proposal(question, texts, groups))) or {}

    def label(
        self, question: str, categories: dict[str, str], texts: list[str], may_add: bool = True
    ) -> list[str | None]:
        size, labels = min(_BATCH, _CHARACTERS // max(map(len, texts))), list[str | None]()
        for start in track(range(0, len(texts), size), "Asking the teacher"):
            batch = texts[start : start + size]
            # A name that one batch has added is offered to the next.
            offered = dict.fromkeys(filter(None, labels if may_add else ()), "") | categories
            reply = self._ask(labelling(question, offered, batch, may_add))
            labels += read_labels(reply, len(batch)) or [None] * len(batch)
        return labels

    def _ask(self, request: Request) -> str:
        messages = [{"role": "user", "content": request.prompt}]
        return self._client.ask(messages, request.schema, longest=request.longest, seconds=_SECONDS)


def teacher_of(given: Any, model: str | None, cache: Path | None) -> Teacher:
    if given == "chat":
        raise CeilError("The teacher 'chat' is for the commands. Give a URL, or an object.")
    if isinstance(given, str):
        return Served(given, model, cache)
    if isinstance(given, type) or not isinstance(given, Teacher):
        raise CeilError(
            f"teacher is {quote(given)}. Give a URL, or an object with `propose` and `label`."
        )
    return given
