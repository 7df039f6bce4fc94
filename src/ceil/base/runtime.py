"""How stages run: their seeds, threads and memory, and the progress that they report."""

import copy
import hashlib
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import cache, wraps
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController, threadpool_limits

#: Arrays by name, as a safetensors file holds them.
Arrays = dict[str, np.ndarray]
Item = TypeVar("Item")
Arguments = ParamSpec("Arguments")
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


#: What stages may keep for the next fit, in a process that fits the same texts again and again.
memory: ContextVar[dict[Any, Any] | None] = ContextVar("memory", default=None)


@contextmanager
def remembering(kept: dict[Any, Any]) -> Iterator[None]:
    token = memory.set(kept)
    try:
        yield
    finally:
        memory.reset(token)


def remembered(stage: Callable[Arguments, Item]) -> Callable[Arguments, Item]:
    """While `remembering`, a pure `stage` does not run again on its latest arguments."""

    @wraps(stage)
    def run(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Item:
        if (kept := memory.get()) is None:
            return stage(*args, **kwargs)
        import joblib  # Late, as most runs never get here.

        key = joblib.hash((args, kwargs))
        if kept.get(stage, [None])[0] != key:
            kept[stage] = key, stage(*args, **kwargs)
        result: Item = copy.deepcopy(kept[stage][1])  # The caller may change it.
        return result

    return run


_threads = ContextVar("threads", default=1)


def derive_seed(seed: int, iteration: int, stage: str) -> int:
    """A 31-bit seed from a run's coordinates.

    The method and variant are left out on purpose: runs that differ in a setting then share
    their random draws, and their difference is the setting's.
    """
    digest = hashlib.blake2b(f"{seed}/{iteration}/{stage}".encode(), digest_size=4).digest()
    return int.from_bytes(digest) >> 1


@contextmanager
def fixed_threads(threads: int) -> Iterator[None]:
    """Give every numerical library that is already imported exactly `threads` threads."""
    with ExitStack() as stack:
        if torch := sys.modules.get("torch"):
            stack.callback(torch.set_num_threads, torch.get_num_threads())
            torch.set_num_threads(threads)
        stack.enter_context(threadpool_limits(threads))
        stack.callback(_threads.reset, _threads.set(threads))
        yield


def eigh_alone(symmetric: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`np.linalg.eigh` on one thread.

    Its threads meet thousands of times in a call, and wait whenever another program has a core.
    """
    with _numpy_pools().limit(limits=1, user_api="blas"):
        return np.linalg.eigh(symmetric)


@cache
def _numpy_pools() -> ThreadpoolController:
    # Finding the loaded libraries takes longer than a small `eigh`, and NumPy's is among the first.
    return ThreadpoolController()


def side_by_side(work: Callable[[Item], None], items: Sequence[Item], description: str) -> None:
    """Do `work` on each item, giving each of the fixed threads whole items of its own.

    Threads that share one small product wait for each other, and their sums depend on how many
    they are. These do neither.
    """
    threads = _threads.get()
    with fixed_threads(1):
        if threads == 1:
            for item in track(items, description):
                work(item)
            return
        pool = ThreadPoolExecutor(threads, initializer=_work_alone)
        try:
            for future in track([pool.submit(work, item) for item in items], description):
                future.result()
        finally:
            pool.shutdown(cancel_futures=True)


def _work_alone() -> None:
    """OpenMP's limit is each thread's own."""
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(1)
    threadpool_limits(1, "openmp")


def has_nvidia() -> bool:
    return Path("/dev/nvidiactl").exists() or bool(shutil.which("nvidia-smi"))
