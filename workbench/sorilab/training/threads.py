"""How methods share the processor.

Threads that spin while they wait are up to twenty times slower once another program takes a core, and
threads that sleep are five times slower on an idle machine. One thread is never much slower than the best.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

from threadpoolctl import ThreadpoolController


@contextmanager
def one_thread() -> Iterator[None]:
    """For the libraries that are loaded by now, so load an engine first. It also serves as a decorator."""
    with _pools(len(sys.modules)).limit(limits=1):
        yield


@contextmanager
def training_threads(most: int | None) -> Iterator[int]:
    """Sets and gives torch's count, on which sums' last digits depend. Half the cores stay free."""
    pools = _pools(len(sys.modules)).select(user_api="openmp")
    allowed = max((pool["num_threads"] for pool in pools.info()), default=1)
    threads = most or min(allowed, max((os.cpu_count() or 1) // 2, 1))
    with one_thread(), pools.limit(limits=threads):
        yield threads


@lru_cache(1)
def _pools(imported_modules: int) -> ThreadpoolController:
    """Finding them takes 3 ms, and only an import brings a new one."""
    return ThreadpoolController()
