"""A teacher's replies, with a hash in place of each text, so that its scores can be rebuilt."""

import hashlib
import json
import re
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from ceil.base.errors import CeilError
from ceil.llm.prompts import read_labels, read_proposal

_NUMBERED = re.compile(r'^\d+\. (".*")$', re.MULTILINE)


class Recording(BaseModel):
    question: str
    model: str
    categories: dict[str, str]
    #: For each round, the labels by their texts' `key`.
    rounds: list[dict[str, str | None]]

    @classmethod
    def read(cls, path: Path) -> "Recording":
        try:
            return cls.model_validate_json(path.read_bytes())
        except ValidationError as error:
            raise CeilError(f"{path} is no recording: {error.errors()[0]['msg']}.") from error

    @classmethod
    def of_chat(cls, folder: Path, model: str) -> "Recording":
        """From the three requests and replies of one `ceil cluster --teacher chat`."""
        requests, replies = (
            [(folder / f"{kind}-{number}.txt").read_text("utf-8") for number in (1, 2, 3)]
            for kind in ("request", "reply")
        )
        rounds: list[dict[str, Any]] = []
        for request, reply in zip(requests[1:], replies[1:], strict=True):
            keys = [key(json.loads(text)) for text in _NUMBERED.findall(request)]
            rounds.append(dict(zip(keys, read_labels(reply, len(keys)) or [], strict=True)))
        question, categories = json.loads(requests[0].splitlines()[1]), read_proposal(replies[0])
        return cls(question=question, model=model, categories=categories or {}, rounds=rounds)


class Recorded:
    """Another processor may ask about other texts. Those get no label, and are counted."""

    def __init__(self, recording: Recording) -> None:
        self._recording, self._rounds, self.n_unrecorded = recording, iter(recording.rounds), 0

    def propose(self, question: str, texts: list[str]) -> dict[str, str]:
        return self._recording.categories

    def label(
        self, question: str, categories: dict[str, str], texts: list[str]
    ) -> list[str | None]:
        labels = {text: name for own in self._recording.rounds for text, name in own.items()}
        labels |= next(self._rounds, {})
        self.n_unrecorded += sum(key(text) not in labels for text in texts)
        return [labels.get(key(text)) for text in texts]


def key(text: str) -> str:
    return hashlib.sha256(" ".join(text.split()).encode(errors="replace")).hexdigest()[:12]
