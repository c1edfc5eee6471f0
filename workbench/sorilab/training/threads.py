"""How methods share the processor. A thread that spins for a busy core made work six times slower."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from threadpoolctl import threadpool_info, threadpool_limits


def let_threads_sleep() -> None:
    """Makes torch's threads sleep while they wait. It must come before torch is imported."""
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """For numpy's products, whose threads cannot be made to sleep. It also serves as a decorator."""
    with threadpool_limits(1, "blas"):
        yield


@contextmanager
def training_threads(most: int | None) -> Iterator[int]:
    """Sets and gives torch's count. Some libraries lower it on import, and sums' last digits depend on it."""
    counts = [pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "openmp"]
    threads = most or max(counts, default=1)
    with one_blas_thread(), threadpool_limits(threads, "openmp"):
        yield threads
