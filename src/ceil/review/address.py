"""Where a folder's review is served. It is kept, so that an open page finds a restarted server."""

import json
import secrets
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from ceil.io.files import whole_file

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
