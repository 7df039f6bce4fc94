"""What a command says on standard error: notes, warnings, errors and progress."""

import io
import os
import signal
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any, TextIO

import typer

from ceil.base.errors import AwaitingReplyError, CeilError, CeilWarning, explained

_INTERRUPTED = 128 + signal.SIGINT
#: Shorter work gets no bar.
_QUIET_SECONDS = 0.3


def say(message: object) -> None:
    with _reader_may_leave(sys.stderr):
        print(message, file=sys.stderr)


def printable(text: str) -> str:
    """Users' text on one line, with nothing in it that a terminal would obey."""
    return "".join(character if character.isprintable() else " " for character in text)


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


@contextmanager
def talking() -> Iterator[None]:
    """Expected faults end as one message and an exit status. Bars are for terminals only."""
    from ceil.base.runtime import watched_by  # Late, as it imports NumPy.

    def show(message: Warning | str, *where: Any) -> None:
        say(f"Warning: {message}")

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # A console's code page lacks most scripts.
    bars = watched_by(_bar) if sys.stderr.isatty() else nullcontext()
    try:
        with _reader_may_leave(sys.stdout), warnings.catch_warnings(), bars:
            warnings.simplefilter("ignore")
            warnings.simplefilter("default", CeilWarning)
            warnings.showwarning = show  # type: ignore[assignment]
            yield
    except AwaitingReplyError as error:
        print(printable(str(error)))
    except (CeilError, OSError) as error:
        say(f"Error: {explained(error)}")
        raise typer.Exit(1) from None
    except MemoryError:
        say("Error: out of memory. Use fewer texts, as with `ceil cluster --sample`.")
        raise typer.Exit(1) from None
    except RuntimeError as error:
        if "out of memory" not in str(error):  # What torch says on CUDA and on MPS.
            raise
        say("Error: the GPU ran out of memory. Try --device cpu.")
        raise typer.Exit(1) from None
    except KeyboardInterrupt:
        say("Stopped. No results are left half-written.")
        raise typer.Exit(_INTERRUPTED) from None


@contextmanager
def _reader_may_leave(stream: TextIO) -> Iterator[None]:
    """`ceil … | head` is no fault. Commands print their summary once their files are written."""
    try:
        yield
        print(end="", file=stream, flush=True)
    except BrokenPipeError:
        # Python flushes again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _bar(items: Sequence[Any], description: str) -> Iterator[Any]:
    from tqdm import tqdm

    layout = "{desc}: {percentage:3.0f}%|{bar}| {remaining} left"
    with tqdm(
        items, description, leave=False, bar_format=layout, smoothing=0.05, delay=_QUIET_SECONDS
    ) as bar:
        yield from bar
