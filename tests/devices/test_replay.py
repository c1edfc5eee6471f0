import time
from contextlib import closing

import numpy as np
import pytest
import soundfile

import sorilab
from sorilab_devices.contract import Request
from sorilab_devices.discovery import open_device
from sorilab_devices.drivers.replay import DRIVER
from sorilab_projects import SorilabError

SAMPLES = np.random.default_rng(0).integers(-(2**15), 2**15, (5000, 3), dtype=np.int32) << 16


def replay(path, inputs=3, rate_hz=48_000, **options):
    options = {"path": str(path), "speed": 1000} | options
    return closing(open_device(DRIVER.devices()[0], Request(rate_hz, inputs), options))


def read(stream, count):
    blocks = []
    while sum(map(len, blocks)) < count:
        blocks += [block.samples] if (block := stream.read(0.1)) else []
    return np.concatenate(blocks)


@pytest.mark.parametrize(
    ("name", "encoding"), [("a.wav", "PCM_16"), ("a.flac", "PCM_24"), ("a.wav", "FLOAT")]
)
def test_a_file_comes_back_bit_for_bit_and_then_ends(tmp_path, name, encoding):
    soundfile.write(tmp_path / name, SAMPLES / 2**31 if encoding == "FLOAT" else SAMPLES, 48_000, encoding)
    with replay(tmp_path / name, inputs=2) as stream:
        np.testing.assert_array_equal(read(stream, 5000), SAMPLES[:, :2])
        with pytest.raises(SorilabError, match=f"end of {name}"):
            stream.read(0.1)


def test_a_folder_plays_in_order_and_can_loop(tmp_path):
    soundfile.write(tmp_path / "b.WAV", SAMPLES[3000:], 48_000)
    soundfile.write(tmp_path / "a.wav", SAMPLES[:3000], 48_000)
    (tmp_path / "._a.wav").write_text("left by macOS")
    with replay(tmp_path, loop=True) as stream:
        np.testing.assert_array_equal(read(stream, 10_000), np.tile(SAMPLES, (2, 1)))


def test_a_simulated_take_stays_simulated_through_export_and_replay(project, tmp_path):
    def record(device, seconds, **options):
        return sorilab.record(project, "S1", device, seconds, rig="microphone", options=options)

    record("simulated", 1, speed=20)
    sorilab.export_sounds(project, tmp_path / "out")
    soundfile.write(tmp_path / "real.wav", SAMPLES, 48_000)
    assert record("replay", 0.2, path=str(tmp_path / "out"), loop=True).simulated
    assert not record("replay", 0.2, path=str(tmp_path / "real.wav"), loop=True).simulated


def test_samples_never_come_before_their_time(tmp_path):
    soundfile.write(tmp_path / "a.wav", SAMPLES, 48_000)
    with replay(tmp_path / "a.wav", speed=0.001) as stream:
        assert stream.read(0.01) is None
    with replay(tmp_path / "a.wav", speed=1) as stream:
        started_s = time.perf_counter()
        read(stream, 5000)
        assert time.perf_counter() - started_s > 0.08


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("a.wav", {"rate_hz": 192_000}, "3 channels at 48000 Hz, but the rig needs 3 at 192000"),
        ("a.wav", {"inputs": 5}, "the rig needs 5"),
        ("gone.wav", {}, "nothing to replay"),
        ("text.wav", {}, "not a sound file"),
        ("empty.wav", {}, "no samples"),
        ("folder", {}, "no sound files"),
    ],
)
def test_what_does_not_fit_is_refused_before_anything_plays(tmp_path, name, options, cause):
    soundfile.write(tmp_path / "a.wav", SAMPLES, 48_000)
    soundfile.write(tmp_path / "empty.wav", SAMPLES[:0], 48_000)
    (tmp_path / "text.wav").write_text("hello")
    (tmp_path / "folder").mkdir()
    with pytest.raises(SorilabError, match=cause):
        replay(tmp_path / name, **options)
