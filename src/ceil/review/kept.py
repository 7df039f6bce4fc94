"""Pieces kept between starts: cutting them needs every text encoded, and they should stay put."""

import json
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from pydantic import TypeAdapter

from ceil.io.files import whole_file
from ceil.review.pieces import Piece


def load_pieces(path: Path, run: str, n_texts: int) -> list[Piece] | None:
    """The pieces that were saved for the `run` with this digest, if they are still whole."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        kept = json.loads(path.read_bytes())
        pieces = TypeAdapter(list[Piece]).validate_python(kept["pieces"])
        texts = sorted(text for piece in pieces for text in piece.texts)
        if kept["run"] == run and texts == list(range(n_texts)):
            return pieces
    return None


def save_pieces(path: Path, run: str, pieces: list[Piece]) -> None:
    with whole_file(path) as draft:
        draft.write_text(json.dumps({"run": run, "pieces": list(map(asdict, pieces))}))
