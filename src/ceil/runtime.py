"""What makes a run repeatable: derived seeds and a fixed number of threads."""

import hashlib
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from threadpoolctl import threadpool_limits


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
        yield
