"""OpenAI-compatible servers on loopback: a mock, and llama.cpp's."""

import json
import os
import shutil
import socket
import subprocess
import threading
import time
import urllib.request
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


def completion(content, finish_reason="stop", prompt_tokens=None, **message):
    choice = {"message": {"content": content, **message}, "finish_reason": finish_reason}
    usage = {} if prompt_tokens is None else {"usage": {"prompt_tokens": prompt_tokens}}
    return 200, {}, [json.dumps({"choices": [choice], **usage}).encode()]


def refusal(status, message="", headers=None):
    """A client may retry at once, unless `headers` say otherwise."""
    body = json.dumps({"error": {"message": message}}).encode()
    return status, headers or {"retry-after-ms": "1"}, [body]


@contextmanager
def mock_server(reply):
    """Yields a URL, and the calls so far: each a request's body with `path`, `key` and `headers`.

    `reply` turns a call into the reply's content, or into a status, headers and chunks.
    """
    calls = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            call = json.loads(self.rfile.read(int(self.headers["Content-Length"] or 0)) or "{}")
            call |= {"path": self.path, "key": self.headers["Authorization"]}
            calls.append(call := call | {"headers": dict(self.headers)})
            said = reply(call)
            status, headers, chunks = said if isinstance(said, tuple) else completion(said)
            with suppress(OSError):
                self.send_response(status)
                for header in ({"Content-Type": "application/json"} | headers).items():
                    self.send_header(*header)
                self.end_headers()
                for chunk in chunks:
                    self.wfile.write(chunk)

        do_GET = do_POST

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", calls
        finally:
            server.shutdown()


@contextmanager
def llama_server(context=1024):
    """Yields the URL of a real server with a context of so many tokens, or skips the test."""
    program, weights = shutil.which("llama-server"), os.environ.get("CEIL_TEST_GGUF")
    if not (program and weights):
        pytest.skip("needs llama-server, and SmolLM2-135M-Instruct's GGUF file in CEIL_TEST_GGUF")
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    options = (
        f"--host 127.0.0.1 --port {port} --threads 1 --ctx-size {context} --parallel 1".split()
    )
    with subprocess.Popen([program, "-m", weights, *options], stderr=subprocess.DEVNULL) as process:
        try:
            for _ in range(3000):
                with suppress(OSError), urllib.request.urlopen(f"{url}/health", timeout=1):
                    break
                time.sleep(0.1)
            yield url
        finally:
            process.terminate()
