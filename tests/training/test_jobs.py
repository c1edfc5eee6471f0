import os
import time
from concurrent.futures import CancelledError

import pytest

from sorilab.failures import explain
from sorilab.training import jobs
from sorilab.training.jobs import LocalPool
from sorilab_projects import SorilabError


def count(to, progress):
    for step in progress.each(range(to), "Counting"):
        progress.plot("squares", step, step**2)
    return os.getpid()


def endless(progress):
    while True:
        progress(0.5, "Going")
        time.sleep(0.01)


def deaf(progress):
    progress(0.5, "Going")
    time.sleep(600)


def fail(error):
    raise error


@pytest.fixture(scope="module")
def pool():
    with LocalPool(2) as pool:
        yield pool


def under_way(job):
    while job.step.message != "Going":
        time.sleep(0.01)
    return job


def test_a_job_runs_in_another_process_that_is_kept_for_the_next(pool):
    job = pool.submit(count, 3)
    assert job.result() != os.getpid()
    assert [point.y for point in job.points] == [0, 1, 4]
    assert pool.submit(os.getpid).result() == job.result()


@pytest.mark.parametrize("work", [endless, deaf])
def test_a_running_job_can_be_cancelled(pool, work, monkeypatch):
    monkeypatch.setattr(jobs, "GRACE_S", 0.5)
    job = under_way(pool.submit(work))
    job.cancel()
    with pytest.raises(CancelledError):
        job.result()
    assert pool.submit(abs, -2).result() == 2


def test_a_crash_fails_its_own_job_and_no_other(pool):
    other = under_way(pool.submit(endless))
    with pytest.raises(SorilabError, match="stopped without warning"):
        pool.submit(os._exit, 7).result()
    assert not other.done()
    other.cancel()
    assert pool.submit(abs, -2).result() == 2


def test_a_message_comes_back_as_it_is_and_a_fault_with_its_traceback(pool, user_folder):
    assert explain(pool.submit(fail, SorilabError("No labels yet.")).exception()) == "No labels yet."
    assert "KeyError" in explain(pool.submit(fail, KeyError("x")).exception())
    assert "in fail" in (user_folder / "sorilab.log").read_text()
