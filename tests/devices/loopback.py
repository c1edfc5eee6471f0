"""Hearing what a player sends to the virtual card's loudspeakers."""

import time

import numpy as np

RATE_HZ = 48_000


def wait_until(condition, timeout_s=30):
    deadline = time.monotonic() + timeout_s
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.01)


def overheard(card, player, path, play):
    """(samples, 2) from the first sound to the last that `play()` causes.

    A machine that is too busy to feed the card makes gaps, which the player reports: it then plays again.
    """
    for _ in range(5):
        with path.open("wb") as file:
            form = f"--rate={RATE_HZ}", "--channels=2", "--format=float32le", "--latency-msec=50"
            recorder = card.pacat("--record", "-d", "speakers.monitor", *form, stdout=file)
            wait_until(lambda: path.stat().st_size)
            before = player.underruns
            play()
            wait_until(lambda: not player.playing)
            size = path.stat().st_size
            wait_until(lambda size=size: path.stat().st_size > size + 8 * RATE_HZ * 0.5)
            recorder.kill()
            recorder.wait()
        if player.underruns == before:
            break
    heard = np.fromfile(path, np.float32, path.stat().st_size // 8 * 2).reshape(-1, 2)
    sounding = np.flatnonzero(heard.any(axis=1))
    return heard[sounding[0] : sounding[-1] + 1]
