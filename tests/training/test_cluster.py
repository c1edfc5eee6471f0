import io
import json
import os
import pickle
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import distributed
import numpy as np
import pytest

from sorilab.training import cluster
from sorilab.training.cases import Unseen
from sorilab.training.clips import recording_clips
from sorilab.training.cluster import Cluster
from sorilab.training.data import Noise
from sorilab.training.evaluation import evaluate
from sorilab.training.studies import study
from sorilab_devices.drivers.simulated.takes import simulate_take
from sorilab_projects import Project, SorilabError
from sorilab_projects.records.models import Model, Result
from sorilab_projects.records.recordings import Channel
from tests.recordings import add_recording

ROOT = Path(__file__).parents[2]
PATIENCE_S = 240


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE_S
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@contextmanager
def dask_cluster(folder, workers):
    """A real scheduler and workers on loopback: its address, and its processes with the scheduler first."""
    environment = os.environ | {"PYTHONPATH": str(ROOT), "DASK_TEMPORARY_DIRECTORY": str(folder)}
    processes = []

    def start(*words):
        shared = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        command = [sys.executable, "-m", "dask", *words, *shared, "--scheduler-file", folder / "at.json"]
        processes.append(subprocess.Popen(command, cwd=folder, env=environment, stderr=subprocess.DEVNULL))

    try:
        start("scheduler", "--port", "0")
        for _ in range(workers):
            start("worker", "--nthreads", "1", "--no-nanny")
        with distributed.Client(scheduler_file=folder / "at.json", timeout=PATIENCE_S) as client:
            client.wait_for_workers(workers, PATIENCE_S)
        yield json.loads((folder / "at.json").read_text())["address"], processes
    finally:
        for process in processes:
            process.kill()
            process.wait()


def linger(folder, progress):
    """A job that says where it runs, and goes on until it is released or stopped."""
    (folder / f"{os.getpid()}.began").touch()
    try:
        while not (folder / "release").exists():
            progress(0)
            time.sleep(0.05)
    finally:
        (folder / "ended").touch()
    return os.getpid()


def unpacked(value, *, doppler=False):
    """What a worker would be given."""
    cluster._Packer(file := io.BytesIO(), lambda clip: clip.in_memory(doppler=doppler)).dump(value)
    return pickle.loads(file.getvalue()), file.getvalue()


def test_a_cluster_gives_the_local_tables_and_outlives_a_killed_worker(trained, tmp_path, cli, monkeypatch):
    options = {"snrs_db": [0, 5], "sentences": 3, "measures": ["si_sdr_db"]}
    local_cells = study(trained, "soft-decision").record.cells
    local_scores = evaluate(trained, "svm", **options).scores
    trained.trash([*trained.current(Model)[2:], *trained.current(Result)])
    with dask_cluster(tmp_path, 2) as (address, (scheduler, *workers)):
        assert evaluate(trained, "svm", scheduler=address, **options).scores == local_scores

        (first := tmp_path / "first").mkdir()
        with Cluster(address) as executor:
            executor.submit(linger, first)
            wait_until(lambda: list(first.glob("*.began")))
        wait_until((first / "ended").exists)

        with Cluster(address) as executor, monkeypatch.context() as patch:
            patch.setattr(cluster, "SOFTWARE_VERSION", "99")
            with pytest.raises(SorilabError, match="this computer Sorilab 99"):
                executor.submit(linger, first).result()

        rows = cli.json("study", trained.root, "soft-decision", "--scheduler", address)["rows"]
        assert rows == list(local_cells)

        (second := tmp_path / "second").mkdir()
        with Cluster(address) as executor:
            job = executor.submit(linger, second)
            wait_until(lambda: list(second.glob("*.began")))
            [busy] = [worker for worker in workers if (second / f"{worker.pid}.began").exists()]
            busy.kill()
            busy.wait()
            (second / "release").touch()
            assert {job.result(), busy.pid} == {worker.pid for worker in workers}

            job = executor.submit(linger, first)
            scheduler.kill()
            with pytest.raises(SorilabError, match="was lost"):
                job.result()


def test_a_job_carries_its_own_clips_and_needs_no_project(trained):
    cases = Unseen(trained, "noisy speech", trained.current(Model)).cases([Noise("white")], [5], 3)
    expected = cases.example(1).given.samples
    carried, packed = unpacked(cases.part(1, 1))
    shutil.rmtree(trained.root)
    np.testing.assert_array_equal(carried.example(0).given.samples, expected)
    assert Project.__module__.encode() not in packed
    assert len(packed) < 1.1 * expected.nbytes


def test_ultrasound_travels_only_to_a_doppler_job_and_demodulated(project):
    take = simulate_take("", seconds=0.5)
    channels = [Channel(name="mic"), *(Channel(name=name, sensor="ultrasonic") for name in "1234")]
    recording = add_recording(project, take.samples, rate_hz=192_000, channels=channels, carrier_hz=40_000)
    [clip] = recording_clips(project, recording)
    assert unpacked(clip)[0].receivers is None
    carried, packed = unpacked(clip, doppler=True)
    np.testing.assert_array_equal(carried.doppler().samples, clip.doppler().samples)
    np.testing.assert_array_equal(carried.voice(16000), clip.voice(16000))
    assert len(packed) < take.samples.nbytes / 10


def test_a_wrong_address_or_no_dask_gets_a_clear_message_and_stores_nothing(trained, monkeypatch):
    run = partial(study, trained, "soft-decision", scheduler="carrier-pigeon://127.0.0.1")
    with pytest.raises(SorilabError, match="No Dask scheduler answers"):
        run()
    monkeypatch.setitem(sys.modules, "sorilab.training.cluster", None)
    with pytest.raises(SorilabError, match=r"sorilab\[cluster\]"):
        run()
    assert len(trained.current(Model)) == 2
