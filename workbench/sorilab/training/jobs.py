"""Long work in worker processes, which report progress, can be cancelled, and may crash harmlessly."""

import inspect
import multiprocessing
import pickle
import signal
import threading
import time
import traceback
from collections.abc import Callable
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection
from typing import Any, TypeVar

from sorilab.progress import Cancelled, Point, Progress, Step
from sorilab_projects import SorilabError

T = TypeVar("T")

REPORT_EVERY_S = 0.05
# A cancelled job stops at its next report. One that makes none for this long is killed.
GRACE_S = 3.0
STOP = b""


class WorkerError(Exception):
    """A fault of the program inside a job. Its note holds the worker's traceback."""


class Job(Future[T]):
    """A future that also says how far its work is.

    Attributes:
        step: The latest report.
        points: Every point of the live curves so far. The list only grows.
    """

    def __init__(self) -> None:
        super().__init__()
        self.step = Step(0.0, "Waiting")
        self.points: list[Point] = []
        self.started_s: float | None = None
        self.stop_asked_s: float | None = None

    def cancel(self) -> bool:
        """Unlike a plain future, a running job stops too. Its `result` then raises `CancelledError`."""
        if self.stop_asked_s is None:
            self.stop_asked_s = time.monotonic()
        return super().cancel()

    def seconds_left(self) -> float | None:
        """An estimate, once there is enough to go by."""
        if self.started_s is None or self.step.fraction < 0.02:
            return None
        return (time.monotonic() - self.started_s) * (1 / self.step.fraction - 1)


class LocalPool(Executor):
    """Runs each job in a spawned process, and keeps that process, with its imports, for the next.

    A function with a parameter `progress` is given one.
    """

    def __init__(self, workers: int = 4) -> None:
        self._minders = ThreadPoolExecutor(workers, "job")
        self._idle: list[_Worker] = []
        self._jobs: set[Job[Any]] = set()

    def submit(self, function: Callable[..., T], /, *args: object, **kwargs: object) -> Job[T]:
        job: Job[T] = Job()
        self._jobs.add(job)
        job.add_done_callback(lambda _: self._jobs.discard(job))
        self._minders.submit(self._mind, job, partial(function, *args, **kwargs))
        return job

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Always waits, since no worker may outlive its pool."""
        if cancel_futures:
            for job in list(self._jobs):
                job.cancel()
        self._minders.shutdown()
        while self._idle:
            self._idle.pop().kill()

    def _mind(self, job: Job[T], call: "partial[T]") -> None:
        if not job.set_running_or_notify_cancel():
            return
        job.step = Step(0.0, "Starting")
        try:
            worker = self._take_worker()
            try:
                result = worker.run(job, call)
            finally:
                self._idle.append(worker)
        except Exception as error:
            job.set_exception(error)
        else:
            job.set_result(result)

    def _take_worker(self) -> "_Worker":
        with suppress(IndexError):
            while not (worker := self._idle.pop()).process.is_alive():
                worker.kill()
            return worker
        return _Worker()


class _Worker:
    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self.process = context.Process(target=_serve, args=(theirs,), name="sorilab-job")
        self.process.start()
        theirs.close()

    def run(self, job: Job[T], call: "partial[T]") -> T:
        order = pickle.dumps(call)
        try:
            self._pipe.send_bytes(order)
            result: T
            failure, result = self._follow(job)
        except (EOFError, OSError) as error:
            self.kill()
            if job.stop_asked_s is not None:
                raise CancelledError from error
            raise SorilabError(
                f"The job's process stopped without warning (code {self.process.exitcode}), perhaps for "
                "lack of memory. What it had stored is safe."
            ) from error
        if failure is not None:
            raise failure
        return result

    def kill(self) -> None:
        self.process.kill()
        self.process.join()
        self._pipe.close()

    def _follow(self, job: Job[T]) -> tuple[Exception | None, T]:
        told = False
        while True:
            if job.stop_asked_s is not None:
                if not told:
                    self._pipe.send_bytes(STOP)
                    told = True
                if time.monotonic() - job.stop_asked_s > GRACE_S:
                    raise TimeoutError
            if not self._pipe.poll(REPORT_EVERY_S):
                continue
            message = self._pipe.recv()
            if isinstance(message, Step):
                job.started_s = job.started_s or time.monotonic()
                job.step = message
            elif isinstance(message, Point):
                job.points.append(message)
            else:
                failure, result = message
                return failure, result


class _Reporter:
    """The worker's end of a job's progress."""

    def __init__(self, pipe: Connection) -> None:
        self._pipe = pipe
        self._guard = threading.Lock()
        self._next_s = 0.0

    def __call__(self, update: Step | Point) -> None:
        if isinstance(update, Step) and time.monotonic() < self._next_s:
            return
        with self._guard:
            try:
                # Whatever arrives during a job is the order to stop, or the end of the window.
                if self._pipe.poll():
                    raise Cancelled
                self._pipe.send(update)
            except OSError as error:
                raise Cancelled from error
        if isinstance(update, Step):
            self._next_s = time.monotonic() + REPORT_EVERY_S


def _serve(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C in a terminal is the parent's to handle.
    with suppress(EOFError, OSError):
        while True:
            if (order := pipe.recv_bytes()) != STOP:
                pipe.send_bytes(_perform(order, Progress(_Reporter(pipe))))


def _perform(order: bytes, progress: Progress) -> bytes:
    failure: Exception
    try:
        call = pickle.loads(order)
        extra = {"progress": progress} if "progress" in inspect.signature(call).parameters else {}
        return pickle.dumps((None, call(**extra)))
    except Cancelled:
        failure = CancelledError()
    except (SorilabError, OSError) as error:
        failure = error
    except Exception as error:
        failure = WorkerError(f"{type(error).__name__}: {error}")
        failure.add_note(traceback.format_exc())
    return pickle.dumps((failure, None))
