"""Running the self-contained calls of a study or an evaluation: here, on an executor or on a cluster."""

from collections.abc import Callable, Hashable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Executor, wait
from contextlib import AbstractContextManager, nullcontext
from typing import TypeVar

from sorilab.progress import Progress
from sorilab.training.contract import Takes
from sorilab_projects import SorilabError

K = TypeVar("K", bound=Hashable)
T = TypeVar("T")

# A Dask scheduler's address, any executor whose workers can read the project, or nothing for this process.
Scheduler = str | Executor | None


def executor_for(scheduler: Scheduler, takes: Takes) -> AbstractContextManager[Executor | None]:
    if not isinstance(scheduler, str):
        return nullcontext(scheduler)
    if not scheduler.strip():
        return nullcontext()
    try:
        from sorilab.training.cluster import Cluster
    except ImportError as error:
        raise SorilabError("Clusters need Dask: pip install 'sorilab[cluster]'.") from error
    return Cluster(scheduler.strip(), doppler=takes == "doppler")


def finished(
    calls: Mapping[K, Callable[..., T]], executor: Executor | None, progress: Progress
) -> Iterator[tuple[K, T]]:
    """Each call's result as it arrives. A failure is raised only when the others have been delivered."""
    if executor is None:
        for done, (key, call) in enumerate(calls.items()):
            yield key, call(progress=progress.part(done / len(calls), (done + 1) / len(calls)))
        return
    keys = {executor.submit(call): key for key, call in calls.items()}
    pending = set(keys)
    try:
        while pending:
            done = len(keys) - len(pending)
            progress(done / len(keys), f"Waiting for the workers: {done} of {len(keys)} jobs done")
            ended, pending = wait(pending, timeout=0.5, return_when=FIRST_COMPLETED)
            yield from ((keys[future], future.result()) for future in ended if not future.exception())
    finally:
        for future in pending:
            future.cancel()
    for future in keys:
        future.result()
