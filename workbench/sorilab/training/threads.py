"""How methods share the processor. A thread that spins for a busy core made work six times slower."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

from threadpoolctl import ThreadpoolController


def let_threads_sleep() -> None:
    """Makes torch's threads sleep while they wait. It must come before torch is imported."""
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """For numpy's products, whose threads cannot be made to sleep. It also serves as a decorator."""
    with _pools(len(sys.modules)).limit(limits=1, user_api="blas"):
        yield


@contextmanager
def training_threads(most: int | None) -> Iterator[int]:
    """Sets and gives torch's count. Some libraries lower it on import, and sums' last digits depend on it."""
    pools = _pools(len(sys.modules)).select(user_api="openmp")
    threads = most or max((pool["num_threads"] for pool in pools.info()), default=1)
    with one_blas_thread(), pools.limit(limits=threads):
        yield threads


@lru_cache(1)
def _pools(imported_modules: int) -> ThreadpoolController:
    """Finding them takes 3 ms, and only an import brings a new one."""
    return ThreadpoolController()
