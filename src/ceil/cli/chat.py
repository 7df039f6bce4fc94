"""`--teacher chat`: requests and replies as files, for a person who has only a chat window."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from ceil.base.errors import AwaitingReplyError, CeilError
from ceil.base.files import whole_file
from ceil.io.decoding import decode
from ceil.llm.prompts import Request, labelling, proposal, read_labels, read_proposal
from ceil.llm.teachers import Prompted


@dataclass
class Chat(Prompted):
    folder: Path
    name: str

    def propose(
        self, question: str, texts: list[str], groups: Sequence[int] | None = None
    ) -> dict[str, str]:
        path, reply = self._exchange(proposal(question, texts, groups))
        return read_proposal(reply) or _refuse(path, "categories")

    def label(
        self, question: str, categories: dict[str, str], texts: list[str], may_add: bool = True
    ) -> list[str | None]:
        path, reply = self._exchange(labelling(question, categories, texts, may_add))
        return read_labels(reply, len(texts)) or _refuse(path, f"{len(texts)} numbered labels")

    def _exchange(self, request: Request) -> tuple[Path, str]:
        """A request is known by its content, so that no reply is taken for another's."""
        content = f"{request.prompt}\n".encode(errors="replace")
        for number in count(1):
            asked, answered = (self.folder / f"{own}-{number}.txt" for own in ("request", "reply"))
            if not (asked.exists() or answered.exists()):
                self.folder.mkdir(parents=True, exist_ok=True)
                with whole_file(asked) as draft:
                    draft.write_bytes(content)
            if asked.exists() and asked.read_bytes().split() == content.split():
                break
        if not answered.exists():
            raise AwaitingReplyError(
                f"Paste {asked} into a chat with a strong language model. It holds some of your "
                f"texts. Save the whole reply as {answered}, and run this command again."
            )
        return answered, decode(answered.read_bytes(), None, str(answered), [])


def _refuse(path: Path, wanted: str) -> Any:
    raise CeilError(
        f"{path} holds no whole JSON object with the {wanted} that its request asks for. Copy the "
        "reply again with the chat's own button, or ask the model to finish it."
    )
