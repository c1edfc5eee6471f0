"""A Dask cluster as an executor whose workers never see the project.

A call travels with the clips that it names, and no others. It waits on the scheduler until a worker has
finished it, so the death of a worker only makes another begin that one call again.
"""

import io
import logging
import pickle
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor
from functools import partial
from typing import Any, TypeVar
from uuid import uuid4

import dask
import distributed

from sorilab.progress import Cancelled, Point, Progress, Step
from sorilab.training.clips import StoredClip
from sorilab.training.data import MemoryClip
from sorilab.training.measures import available_measures
from sorilab_projects import SorilabError
from sorilab_projects.records.base import SOFTWARE_VERSION

T = TypeVar("T")

CONNECT_S = 10
POLL_S = 0.5
MOST_AT_ONCE = 256
MOST_BYTES = 8 << 30

# Libraries keep their thread counts and seeds for the whole process, so two calls in one would interfere.
_ONE_AT_A_TIME = threading.Lock()


class Cluster(Executor):
    """Connects to a running scheduler; it starts nothing and opens no port. Leaving it stops its calls.

    Calls must take `progress`. Their clips bring their ultrasonic channels only if `doppler` is set.
    """

    def __init__(self, address: str, *, doppler: bool = False) -> None:
        self._address = address
        self._doppler = doppler
        self._carried: dict[StoredClip, MemoryClip] = {}
        self._minders = ThreadPoolExecutor(MOST_AT_ONCE, "cluster")
        self._sending = threading.Lock()
        self._sent: set[str] = set()
        self._closing = threading.Event()
        # Dask logs with a traceback what it also raises.
        logging.getLogger("distributed").setLevel(logging.CRITICAL)
        try:
            self._client = distributed.Client(address, timeout=CONNECT_S, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise SorilabError(
                f"No Dask scheduler answers at {address} ({error}). Give its address as tcp://HOST:PORT, or "
                "with certificates as tls://HOST:PORT."
            ) from error

    def submit(self, function: Callable[..., T], /, *args: object, **kwargs: object) -> Future[T]:
        return self._minders.submit(self._mind, partial(function, *args, **kwargs))

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._closing.set()
        self._minders.shutdown(cancel_futures=True)
        self._client.close()

    def _mind(self, call: Callable[..., T]) -> T:
        key = f"sorilab-{uuid4().hex}"
        try:
            future = self._send(call, key)
            while not future.done():
                self._pause()
            result: T = future.result()
        except distributed.KilledWorker as error:
            raise SorilabError(
                "A job killed each worker that tried it, perhaps for lack of memory. Give them more."
            ) from error
        except (CancelledError, OSError) as error:
            raise self._lost() from error
        finally:
            self._sent.discard(key)
        return result

    def _send(self, call: Callable[..., object], key: str) -> "distributed.Future[Any]":
        # The scheduler holds the data of each call that it has, so it gets only one more than can run.
        with self._sending:
            while len(self._sent) > len(self._client.nthreads()):
                self._pause()
            packed = io.BytesIO()
            _Packer(packed, self._carry).dump(call)
            self._sent.add(key)
            with dask.config.set({"distributed.admin.large-graph-warning-threshold": MOST_BYTES}):
                return self._client.submit(_perform, packed.getvalue(), key, _installation(), key=key)

    def _pause(self) -> None:
        if self._closing.wait(POLL_S) or self._client.status != "running":
            raise self._lost()

    def _lost(self) -> SorilabError:
        return SorilabError(f"The scheduler at {self._address} was lost. A study keeps its finished cells.")

    def _carry(self, clip: StoredClip) -> MemoryClip:
        if self._closing.is_set():
            raise self._lost()
        if clip not in self._carried:
            self._carried[clip] = clip.in_memory(doppler=self._doppler)
        return self._carried[clip]


class _Packer(pickle.Pickler):
    """Pickles each stored clip as one that carries its sound."""

    def __init__(self, file: io.BytesIO, carry: Callable[[StoredClip], MemoryClip]) -> None:
        super().__init__(file)
        self._file = file
        self._carry = carry

    def reducer_override(self, part: object) -> Any:
        if not isinstance(part, StoredClip):
            return NotImplemented
        if self._file.tell() > MOST_BYTES:
            raise SorilabError(
                f"A job's data is past the limit of {MOST_BYTES >> 30} GB. Choose fewer recordings."
            )
        return _as_it_is, (self._carry(part),)


def _as_it_is(clip: MemoryClip) -> MemoryClip:
    return clip


def _installation() -> str:
    """What must be the same on a worker, for its figures to be those that this computer would give."""
    return f"Sorilab {SOFTWARE_VERSION} {'with' if 'pesq_nb' in available_measures() else 'without'} PESQ"


def _perform(packed: bytes, key: str, installation: str) -> object:
    """Runs on a worker."""
    if installation != _installation():
        raise SorilabError(
            f"A worker has {_installation()}, and this computer {installation}. Make them alike."
        )
    tasks = distributed.get_worker().state.tasks

    def stop_if_unwanted(update: Step | Point) -> None:
        # Dask cannot interrupt a task. It only marks one that nobody waits for.
        if key not in tasks or tasks[key].state == "cancelled":
            raise Cancelled

    with _ONE_AT_A_TIME:
        try:
            return pickle.loads(packed)(progress=Progress(stop_if_unwanted))
        except Cancelled:
            return None
