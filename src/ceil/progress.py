"""A hook through which long loops report progress to whoever is watching."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

Item = TypeVar("Item")
Watcher = Callable[[Sequence[Any], str], Iterable[Any]]

_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


def track(items: Sequence[Item], description: str) -> Iterable[Item]:
    """Iterate over `items`, through the current watcher if there is one."""
    watcher = _watcher.get()
    return items if watcher is None else watcher(items, description)


@contextmanager
def watched_by(watcher: Watcher) -> Iterator[None]:
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)
