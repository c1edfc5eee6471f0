"""What reaches the interface's inputs: the voice, the echoes, noise, and the faults of the wiring."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from sorilab_devices.contract import FULL_SCALE, Request
from sorilab_devices.drivers.simulated.echoes import RECEIVERS, Scene
from sorilab_devices.drivers.simulated.talker import POINTS, Moment

INPUTS = 1 + len(RECEIVERS)
SPEECH_DBOV = -26.0
ROOM_DBOV = -72.0
SENSOR_NOISE_DBOV = -76.0
CONVERTER_NOISE_DBOV = -104.0
# Each kind of sensor also hears a little of what the other is there for.
VOICE_AT_RECEIVERS_DB = -20.0
CARRIER_AT_MICROPHONE_DB = -35.0
COVERED_DB = -20.0
GENERATOR_OFFSET_HZ = 3.0
WARM_UP_HZ, WARM_UP_S = 1.0, 600.0


def gain(level_db: float) -> float:
    return float(10 ** (level_db / 20))


class Inputs:
    """Turns the subject's moments into samples. Input 0 is the microphone, and 1 to 4 are the receivers.

    Attributes:
        covered: The receiver that has a finger on it.
        time_s: The end of the last block.
    """

    def __init__(
        self, request: Request, faults: Mapping[str, float], head_mm: float, rng: np.random.Generator
    ) -> None:
        self.covered: int | None = None
        self.time_s = 0.0
        self._request, self._faults, self._rng = request, faults, rng
        self._scene = Scene(request.carrier_hz, head_mm, rng) if request.carrier_hz else None
        # The interface's own output shares its clock, so only an outside generator is off, and drifts.
        self._free_running = float(request.carrier_output is None)
        offset_hz = self._free_running * rng.uniform(-1, 1) * GENERATOR_OFFSET_HZ
        self._generator_hz = (request.carrier_hz or 0) + offset_hz + faults.get("off-frequency", 0)
        self._turns = rng.random()
        self._cover_gains = np.ones(len(RECEIVERS))
        self._room = 0.0

    def samples(self, moment: Moment) -> NDArray[np.int32]:
        """(samples, inputs) of 24 bits, left-justified."""
        size = len(moment.sound)
        signals = self._noise((INPUTS if self._request.inputs > 1 else 1, size), SENSOR_NOISE_DBOV)
        heard = moment.sound * np.float32(gain(SPEECH_DBOV)) + self._room_noise(size)
        signals[0] += heard
        signals[1:] += heard * np.float32(gain(VOICE_AT_RECEIVERS_DB))
        if self._scene and "no-carrier" not in self._faults:
            signals += self._carriers(self._scene, moment)[: len(signals)]
        self.time_s += size / self._request.rate_hz
        self._miswire(signals)
        steps = FULL_SCALE >> 8
        rounded = np.rint(signals[: self._request.inputs] * steps).clip(-steps, steps - 1)
        return np.ascontiguousarray(rounded.T, np.int32) << 8

    def _noise(self, shape: tuple[int, ...], level_dbov: float) -> NDArray[np.float32]:
        """White and uniform, which is three times as quick to draw as Gaussian and the same once filtered."""
        return (self._rng.random(shape, np.float32) - np.float32(0.5)) * np.float32(
            12**0.5 * gain(level_dbov)
        )

    def _room_noise(self, size: int) -> NDArray[np.float32]:
        """Straight lines between random points, which leaves little above 1.5 kHz."""
        points = np.append(self._room, self._rng.standard_normal(POINTS))
        self._room = points[-1]
        points = (points * gain(ROOM_DBOV + self._faults.get("noise", 0))).astype(np.float32)
        along = np.linspace(0, 1, size // POINTS, endpoint=False, dtype=np.float32)
        return np.ravel(points[:-1, None] + np.diff(points)[:, None] * along)

    def _carriers(self, scene: Scene, moment: Moment) -> NDArray[np.float32]:
        """(inputs, samples): the carrier times its complex amplitudes, which are straight between points."""
        step = len(moment.sound) // POINTS
        offsets_s = np.arange(POINTS + 1) * step / self._request.rate_hz
        echoes = scene.echoes(moment.mouth, self.time_s + offsets_s) * self._covers()
        echoes *= gain(-self._faults.get("weak-carrier", 0))
        amplitudes = np.vstack([echoes.mean(axis=1) * gain(CARRIER_AT_MICROPHONE_DB), echoes.T])

        carrier_hz = self._generator_hz + self._free_running * WARM_UP_HZ * -np.expm1(
            -self.time_s / WARM_UP_S
        )
        turns = self._turns + carrier_hz * offsets_s
        self._turns = turns[-1] % 1
        starts = np.stack([amplitudes[:, :-1], np.diff(amplitudes)], axis=2) * np.exp(
            2j * np.pi * turns[:-1, None]
        )
        wave = np.exp(2j * np.pi * carrier_hz * np.arange(step) / self._request.rate_hz)
        ramp = wave * np.arange(step) / step
        waves = np.stack([wave.real, -wave.imag, ramp.real, -ramp.imag], dtype=np.float32)
        return np.reshape(starts.astype(np.complex64, order="C").view(np.float32) @ waves, (INPUTS, -1))

    def _covers(self) -> NDArray[np.float64]:
        """(points, receivers). A finger takes a few blocks to arrive."""
        wanted = np.where(np.arange(len(RECEIVERS)) == self.covered, gain(COVERED_DB), 1.0)
        before, self._cover_gains = self._cover_gains, 0.7 * self._cover_gains + 0.3 * wanted
        return before + np.arange(POINTS + 1)[:, None] / POINTS * (self._cover_gains - before)

    def _miswire(self, signals: NDArray[np.float32]) -> None:
        dead, copy, swap = (int(self._faults.get(name, 0)) - 1 for name in ("dead", "duplicate", "swapped"))
        if 0 <= dead < len(signals):
            signals[dead] = self._noise(signals.shape[1:], CONVERTER_NOISE_DBOV)
        if 0 < copy < len(signals):
            signals[copy] = signals[copy - 1]
        if 0 < swap < len(signals):
            signals[[swap - 1, swap]] = signals[[swap, swap - 1]]
