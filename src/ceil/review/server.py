"""The review's server. It answers only its own page, on this machine.

Its address is kept, so that an open page finds a restarted server.
"""

import json
import os
import secrets
import sys
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from importlib.resources import files
from pathlib import Path
from socketserver import ThreadingTCPServer
from typing import Any

from pydantic import ValidationError

from ceil.base.errors import CeilError
from ceil.base.files import whole_file
from ceil.io.writers import WRITERS
from ceil.review.audit_session import AuditSession, AuditSync
from ceil.review.lines import first_fault
from ceil.review.session import Session, Sync

HOST = "127.0.0.1"


@dataclass(frozen=True)
class Address:
    #: 0 for any that is free.
    port: int = 0
    token: str = field(default_factory=lambda: secrets.token_urlsafe(24))

    @property
    def url(self) -> str:
        """A browser sends no fragment to any server, so the token stays out of logs."""
        return f"http://{HOST}:{self.port}/#{self.token}"


def recall(path: Path) -> Address | None:
    with suppress(OSError, ValueError, KeyError, TypeError):
        kept = json.loads(path.read_bytes())
        # A copy of the folder is another review, which the first one's page must not reach.
        if kept["path"] == str(path.resolve()) and 0 < kept["port"] < 2**16:
            return Address(int(kept["port"]), str(kept["token"]))
    return None


def remember(path: Path, address: Address) -> None:
    with whole_file(path) as draft:
        draft.touch(mode=0o600)
        draft.write_text(json.dumps({"path": str(path.resolve()), **asdict(address)}))


_LARGEST_REQUEST = 1 << 28
_NOT_FOUND = "There is nothing here. `ceil review` may be in its other mode by now: see --audit."
# In order: each may use what those before it declare. The report lends its look and its helpers.
_SCRIPTS = [
    *(f"report/{name}.js" for name in ("elements", "search")),
    *(f"review/{n}.js" for n in "shared state saving suggest views naming deciding app".split()),
]
_AUDIT_SCRIPTS = [
    "report/elements.js",
    *(f"review/{name}.js" for name in "shared audit-saving audit-views audit".split()),
]
_STYLES = ["report/style.css", "review/style.css"]
_REVIEW_ASSETS = {
    "/": ("text/html", ["review/page.html"]),
    "/style.css": ("text/css", _STYLES),
    "/app.js": ("text/javascript", _SCRIPTS),
}
_AUDIT_ASSETS = {
    "/": ("text/html", ["review/audit.html"]),
    "/style.css": ("text/css", [*_STYLES, "review/audit.css"]),
    "/app.js": ("text/javascript", _AUDIT_SCRIPTS),
}
_EXPORTS = {f"/export{suffix}": suffix for suffix in WRITERS}
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class ReviewServer(ThreadingTCPServer):
    """Listens at `wanted` or, where that port is taken, on a free one with a new token."""

    daemon_threads = True
    # Lets a restart have its port back at once. On Windows it would let two servers share one.
    allow_reuse_address = os.name != "nt"

    def __init__(self, session: Session | AuditSession, wanted: Address | None) -> None:
        self.session = session
        wanted = wanted or Address()
        try:
            super().__init__((HOST, wanted.port), _Handler)
        except OSError:
            wanted = Address()
            super().__init__((HOST, wanted.port), _Handler)
        self.address = Address(self.server_address[1], wanted.token)

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):  # A tab was closed.
            super().handle_error(request, client_address)


class _Refused(Exception):
    """Its arguments are an HTTP status and the reason."""


class _Handler(BaseHTTPRequestHandler):
    server: ReviewServer
    timeout = 60
    #: Whether the server stops once this request is answered.
    _is_last = False

    def do_GET(self) -> None:
        try:
            self._check_origin()
            self._send(HTTPStatus.OK, *self._answer())
        except _Refused as refusal:
            status, reason = refusal.args
            self._send(status, "text/plain", reason.encode())
        finally:
            if self._is_last:
                self.server.shutdown()

    do_POST = do_GET

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def _check_origin(self) -> None:
        # Another host name means that a foreign site has pointed its own at this machine.
        host, port = self.headers["Host"], self.server.address.port
        own = host in (f"{HOST}:{port}", f"localhost:{port}")
        if not own or self.headers["Origin"] not in (None, f"http://{host}"):
            raise _Refused(HTTPStatus.FORBIDDEN, "Only the review's own page may ask.")

    def _check_token(self) -> None:
        given = self.headers.get("Authorization", "").encode()
        if not secrets.compare_digest(given, f"Bearer {self.server.address.token}".encode()):
            raise _Refused(
                HTTPStatus.FORBIDDEN, "Open the whole address that `ceil review` printed last."
            )

    def _answer(self) -> tuple[str, bytes]:
        session = self.server.session
        assets = _AUDIT_ASSETS if isinstance(session, AuditSession) else _REVIEW_ASSETS
        if self.command == "GET" and self.path in assets:
            kind, names = assets[self.path]
            return kind, b"\n".join(map(_asset, names))
        self._check_token()
        try:
            match session, self.command, self.path:
                case Session() as review, "GET", "/data":
                    return _json(review.data)
                case Session() as review, "POST", "/sync":
                    return _json(review.sync(Sync.model_validate_json(self._body())))
                case Session() as review, "GET", path if path in _EXPORTS:
                    return "application/octet-stream", review.export(_EXPORTS[path])
                case AuditSession() as audit, "POST", "/audit/sync":
                    return _json(audit.sync(AuditSync.model_validate_json(self._body())))
                case AuditSession() as audit, "POST", "/audit/finish":
                    answer = audit.finish()
                    self._is_last = True
                    return _json(answer)
        except ValidationError as error:
            reason = f"That is not a decision ({first_fault(error)})."
            raise _Refused(HTTPStatus.BAD_REQUEST, reason) from error
        except (CeilError, OSError) as error:
            raise _Refused(HTTPStatus.INTERNAL_SERVER_ERROR, str(error)) from error
        raise _Refused(HTTPStatus.NOT_FOUND, _NOT_FOUND)

    def _body(self) -> bytes:
        length = self.headers.get("Content-Length", "")
        if not length.isdecimal() or int(length) > _LARGEST_REQUEST:
            reason = f"A request must give its length, of at most {_LARGEST_REQUEST >> 20} MiB."
            raise _Refused(HTTPStatus.BAD_REQUEST, reason)
        return self.rfile.read(int(length))

    def _send(self, status: HTTPStatus, kind: str, body: bytes) -> None:
        self.send_response(status)
        own = {"Content-Type": f"{kind}; charset=utf-8", "Content-Length": str(len(body))}
        for name, value in (_HEADERS | own).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)


def _json(value: object) -> tuple[str, bytes]:
    return "application/json", json.dumps(value, separators=(",", ":")).encode()


def _asset(name: str) -> bytes:
    package, file = name.split("/")
    return files("ceil").joinpath(package, "assets", file).read_bytes()
