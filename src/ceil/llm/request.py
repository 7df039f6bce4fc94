"""A request through the `openai` package, which retries, with the limits that it does not set."""

import re
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future, wait
from typing import Any, cast
from urllib.parse import SplitResult, parse_qsl

import httpx2
import openai

_RETRIES = 3
_MOST_BYTES = 1 << 20
_LOOPBACK = re.compile(r"localhost|127\.[\d.]+|::1|0\.0\.0\.0")


def post(url: SplitResult, key: str, body: dict[str, Any], seconds: float) -> tuple[int, bytes]:
    """The status and the body of a chat completion, or a `ConnectionError` in ceil's own words."""
    call, outcome = _Call(url, key, seconds), Future[tuple[int, bytes]]()

    def run() -> None:
        try:
            outcome.set_result(call.send(body))
        except Exception as error:
            outcome.set_exception(error)

    # A socket's timeout starts again with every byte, so it cannot bound a trickling reply.
    threading.Thread(target=run, daemon=True).start()
    while not wait([outcome], call.time_left()).done:
        pass
    return outcome.result()


class _Call:
    def __init__(self, url: SplitResult, key: str, seconds: float) -> None:
        self._url, self._key, self._seconds = url, key, seconds
        self._deadline = time.monotonic() + seconds

    def time_left(self) -> float:
        if (left := self._deadline - time.monotonic()) <= 0:
            raise _Stop(f"no answer in {self._seconds:g} s")
        return left

    def send(self, body: dict[str, Any]) -> tuple[int, bytes]:
        try:
            with self._client() as client:
                response = client.post("/chat/completions", body=body, cast_to=httpx2.Response)
        except openai.APIStatusError as error:
            response = error.response
        except openai.APIConnectionError as error:
            raise _Stop(f"no connection ({_reason(error)})") from None
        except (httpx2.InvalidURL, ValueError, ImportError):  # SOCKS needs another package.
            raise _Stop("no connection (the URL or the proxy cannot be used)") from None
        return response.status_code, response.content

    def _client(self) -> openai.OpenAI:
        # Texts meant for this machine must not go through a proxy, and a given transport uses none.
        is_local = _LOOPBACK.fullmatch(self._url.hostname or "")
        return openai.OpenAI(
            base_url=self._url._replace(query="").geturl(),
            default_query=dict(parse_qsl(self._url.query, keep_blank_values=True)),
            api_key="replaced with the other headers",
            timeout=self._seconds + 1,
            max_retries=_RETRIES,
            on_retry=self._on_retry,
            http_client=httpx2.Client(
                transport=httpx2.HTTPTransport() if is_local else None,
                follow_redirects=False,
                event_hooks={"request": [self._on_request], "response": [self._on_response]},
            ),
        )

    def _on_retry(self, event: openai.RetryEvent) -> None:
        self.time_left()
        self._deadline += event.planned_delay

    def _on_request(self, request: httpx2.Request) -> None:
        """Replace every header, as `openai` fills in some from OPENAI_* variables."""
        self.time_left()
        request.headers = httpx2.Headers(
            {
                "Host": request.url.netloc.decode(),
                "Content-Length": str(len(request.content)),
                "Content-Type": "application/json",
                "Accept-Encoding": "identity",
                "User-Agent": "ceil",
            }
            | ({"Authorization": f"Bearer {self._key}"} if self._key else {})
        )

    def _on_response(self, response: httpx2.Response) -> None:
        response.headers.pop("Content-Encoding", None)  # Unpacked, it could pass any limit.
        response.stream = _Bounded(cast(httpx2.SyncByteStream, response.stream), self)


class _Bounded(httpx2.SyncByteStream):
    def __init__(self, stream: httpx2.SyncByteStream, call: _Call) -> None:
        self._stream, self._call = stream, call

    def __iter__(self) -> Iterator[bytes]:
        size = 0
        for chunk in self._stream:
            self._call.time_left()
            if (size := size + len(chunk)) > _MOST_BYTES:
                raise _Stop("the answer was over 1 MB long")
            yield chunk

    def close(self) -> None:
        self._stream.close()


class _Stop(ConnectionError, openai.OpenAIError):
    """`openai` does not retry after an error of its own kind."""


def _reason(error: BaseException) -> str:
    """The system's words. Those of the libraries may quote the server."""
    while cause := error.__cause__ or error.__context__:
        error = cause
    return getattr(error, "strerror", None) or type(error).__name__
