"""The one client of OpenAI-compatible servers: it learns a server's quirks, and caches replies."""

import hashlib
import json
import os
import re
import sys
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, Self
from urllib.parse import SplitResult, urlsplit

import regex

from ceil.base.errors import CeilError
from ceil.base.files import whole_file
from ceil.llm.mask import UNSPACED

#: The server is given up after this many failures in a row, or as much time as two timeouts.
_MOST_FAILURES = 3
#: The fewest tokens that a model which thinks gets for that.
_THINKING = 4096
#: A shorter key is a dummy, such as "none", which a reply may hold by chance.
_SHORTEST_SECRET = 8
#: Every server's context holds a prompt of fewer words.
_LONG_PROMPT = 500
#: Each of these takes a token at least.
_WORD = regex.compile(rf"(?V1)[{UNSPACED}]{{1,4}}|[[\p{{L}}\p{{M}}]--[{UNSPACED}]]+|\d+")
_LARGER_CONTEXT = "start the server with a larger one (Ollama: OLLAMA_CONTEXT_LENGTH)"


class ServerError(CeilError):
    """In ceil's words alone: a server's own could repeat the key, or steer the terminal."""

    def __init__(self, cause: str, role: str = "server") -> None:
        super().__init__(cause, role)
        self.cause, self.role = cause, role

    def __str__(self) -> str:
        return f"Asking the {self.role} failed: {self.cause}."


@dataclass(frozen=True)
class _Quirks:
    #: The older name comes first, as Ollama ignores the newer one without a word.
    cap: Literal["max_tokens", "max_completion_tokens"] = "max_tokens"
    takes_temperature: bool = True
    takes_schema: bool = True
    #: None until a reply shows it.
    thinks: bool | None = None


@dataclass(frozen=True)
class _Question:
    messages: list[dict[str, str]]
    schema: dict[str, Any] | None
    longest: int
    seconds: float

    def body(self, model: str | None, quirks: _Quirks) -> dict[str, Any]:
        messages = [each | {"content": _encodable(each["content"])} for each in self.messages]
        room = max(_THINKING, 4 * self.longest) if quirks.thinks else 0
        body: dict[str, Any] = {"messages": messages, quirks.cap: self.longest + room}
        if model:
            body["model"] = model
        if quirks.takes_temperature:
            body["temperature"] = 0
        if self.schema and quirks.takes_schema:
            wanted = {"name": "answer", "strict": True, "schema": self.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": wanted}
        elif self.schema:
            schema = json.dumps(self.schema, ensure_ascii=False)
            messages[0]["content"] += f"\n\nReply with JSON alone, of this schema: {schema}"
        return body


@dataclass(frozen=True)
class _Reply:
    answer: str
    has_thought: bool
    #: Whether the cap ended it.
    is_cut: bool
    #: 0 if the server does not say.
    prompt_tokens: int

    @classmethod
    def parse(cls, body: bytes) -> Self:
        try:
            completion = json.loads(body)
            choice, usage = completion["choices"][0], completion.get("usage") or {}
            message = choice["message"]
            content = _encodable(message.get("content") or "").strip()
            prompt_tokens = int(usage.get("prompt_tokens") or 0)
        except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError):
            raise ServerError("the answer was no chat completion") from None
        # Some templates open the thinking in the prompt. A tag within JSON is quoted from a text.
        answer = content if content.startswith("{") else content.rpartition("</think>")[2].strip()
        if answer.startswith("<think>"):
            answer = ""
        is_cut = choice.get("finish_reason") == "length"
        is_apart = any(message.get(field) for field in ("reasoning", "reasoning_content"))
        is_hidden = is_cut and not answer
        return cls(answer, answer != content or is_apart or is_hidden, is_cut, prompt_tokens)


class Client:
    """One run's calls to a server. It remembers failures, so that a dead server costs little.

    The key comes from `CEIL_NAMER_KEY` or `CEIL_TEACHER_KEY`, by `role`. `cache` is ceil's cache
    folder. Callers mask their texts, since only they can tell them from their instructions.
    """

    def __init__(
        self, url: object, model: str | None, role: Literal["namer", "teacher"], cache: Path | None
    ) -> None:
        self.model = model
        self._role, self._cache, self._variable = role, cache, f"CEIL_{role.upper()}_KEY"
        self._url = _base_url(url, role, self._variable)
        self._key()
        self._quirks = _Quirks()
        self._failures, self._timeouts_lost = 0, 0.0

    @property
    def has_given_up(self) -> bool:
        """Whether `ask` now answers from the cache alone."""
        return self._failures >= _MOST_FAILURES or self._timeouts_lost >= 2

    def announce(self, n_texts: int) -> None:
        """Say on standard error how many texts may go to which host."""
        with suppress(OSError):  # Its reader may have left.
            print(
                f"Sending at most {n_texts:,} text{'s' * (n_texts != 1)} to the {self._role} at "
                f"{self._url.hostname}, with e-mail addresses and long numbers masked.",
                file=sys.stderr,
            )

    def ask(
        self,
        messages: list[dict[str, str]],
        schema: dict[str, Any] | None = None,
        *,
        longest: int,
        seconds: float,
    ) -> str:
        """The reply's content without any thinking, or a `ServerError`.

        `longest` is the tokens that the answer itself needs, and `seconds` the time for a request,
        besides the waits before its retries. Not every server shows `schema` to the model or holds
        it to it, so the prompt must describe the answer, and the caller must check it.
        """
        request = json.dumps([self._url.geturl(), self.model, messages, schema, longest])
        name = f"{hashlib.sha256(request.encode()).hexdigest()}.json"
        entry = self._cache / "replies" / name if self._cache else None
        if entry and (answer := _recall(entry)):
            return answer
        if self.has_given_up:
            raise ServerError("not asked, after repeated failures", self._role)
        started = time.monotonic()
        try:
            answer = self._answer(_Question(messages, schema, longest, seconds))
        except ServerError as error:
            self._failures += 1
            self._timeouts_lost += (time.monotonic() - started) / seconds
            raise ServerError(error.cause, self._role) from None
        self._failures = 0
        if entry and answer:
            _keep(entry, answer)
        return answer

    def _answer(self, question: _Question) -> str:
        reply, quirks = self._reply(question, self._quirks)
        if reply.is_cut and not quirks.thinks:
            if reply.has_thought:
                reply, quirks = self._reply(question, replace(quirks, thinks=True))
            elif quirks.thinks is None and not reply.answer.startswith(("{", "```")):
                # Thinking that only `</think>` marks looks like rambling, until it may end.
                with suppress(ServerError):
                    longer, _ = self._reply(question, replace(quirks, thinks=True))
                    reply = longer if longer.has_thought else reply
        self._quirks = replace(quirks, thinks=bool(quirks.thinks or reply.has_thought))
        if reply.is_cut and self._quirks.thinks:
            raise ServerError(
                "the model used up its tokens on thinking; choose one that thinks less, or give "
                "the server a larger context"
            )
        if len(key := self._key()) >= _SHORTEST_SECRET and key in reply.answer:
            raise ServerError("the reply repeated the key")
        fenced = question.schema and re.fullmatch(r"(?s)```(?:json)?(.*)```", reply.answer)
        return fenced[1].strip() if fenced else reply.answer

    def _reply(self, question: _Question, quirks: _Quirks) -> tuple[_Reply, _Quirks]:
        """A reply, and the quirks that it took to get one."""
        from ceil.llm.request import post  # Late, as `openai` is slow to import.

        body = question.body(self.model, quirks)
        try:
            status, content = post(self._url, self._key(), body, question.seconds)
        except ConnectionError as error:
            raise ServerError(str(error)) from None
        if status == 200:
            reply = _Reply.parse(content)
            _check_whole(question.messages, reply.prompt_tokens)
            return reply, quirks
        if status in (400, 422):
            if re.search(rb"context[ _](?:length|size|window)", content):
                raise ServerError(f"the request is too long for the context; {_LARGER_CONTEXT}")
            if "max_tokens" in body and b"max_tokens" in content:
                # It is reasoning models that refuse it.
                changed = replace(quirks, cap="max_completion_tokens", thinks=True)
                return self._reply(question, changed)
            if "temperature" in body and b"temperature" in content:
                return self._reply(question, replace(quirks, takes_temperature=False))
            if "response_format" in body:  # Servers have no common words for this refusal.
                return self._reply(question, replace(quirks, takes_schema=False))
        raise ServerError(f"HTTP status {status}{_hint(status, self._variable)}")

    def _key(self) -> str:
        key = os.environ.get(self._variable, "").strip()
        if not (key.isascii() and key.isprintable()):
            raise CeilError(
                f"{self._variable} holds a line break or another character that no key has."
            )
        return key


def _base_url(url: object, role: str, variable: str) -> SplitResult:
    """The messages leave out the URL, which may hold a secret."""
    try:
        parts = urlsplit(url.strip() if isinstance(url, str) else "")
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not (valid and parts.geturl().isprintable()):
        raise CeilError(
            f"The {role} (--{role}) must be a server's URL, such as http://localhost:11434/v1."
        )
    if "@" in parts.netloc:
        raise CeilError(
            f"The {role}'s URL holds a login. Leave it out, and put the key in {variable}."
        )
    path = parts.path.rstrip("/").removesuffix("/chat/completions") if parts.path[1:] else "/v1"
    return parts._replace(path=path, fragment="")


def _hint(status: int, variable: str) -> str:
    return {
        **dict.fromkeys(range(300, 400), "; redirects are not followed, so give the new URL"),
        **dict.fromkeys([400, 404, 422], "; check the URL and the model's name"),
        **dict.fromkeys([401, 403], f"; set {variable} to a valid key"),
        429: "; the rate limit or the quota is used up, so try again later",
    }.get(status, "")


def _check_whole(messages: list[dict[str, str]], prompt_tokens: int) -> None:
    """Ollama cuts a prompt that is longer than its context, and only its count shows that."""
    n_words = sum(len(_WORD.findall(message["content"])) for message in messages)
    if n_words >= _LONG_PROMPT and 0 < prompt_tokens < 0.9 * n_words:
        raise ServerError(
            f"the server cut a prompt of {n_words:,} words to {prompt_tokens:,} tokens, to fit "
            f"its context; {_LARGER_CONTEXT}"
        )


def _encodable(text: str) -> str:
    return text.encode(errors="ignore").decode()


def _recall(entry: Path) -> str | None:
    with suppress(OSError, ValueError, LookupError, TypeError):
        return str(json.loads(entry.read_bytes())["answer"])
    return None


def _keep(entry: Path, answer: str) -> None:
    """A cache that cannot take the reply costs the next run a call, and this one nothing."""
    with suppress(OSError):
        entry.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with whole_file(entry) as draft:
            draft.touch(mode=0o600)
            draft.write_text(json.dumps({"answer": answer}), "utf-8")
