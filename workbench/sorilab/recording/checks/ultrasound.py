"""The receivers: does each hear the carrier, all the time, strongly, and on its frequency?"""

from collections.abc import Collection, Iterator

import numpy as np

from sorilab.dsp.baseband import Baseband, mix, mixing_step
from sorilab.dsp.carrier import band_level_db, carrier_offset_hz, find_carrier
from sorilab.dsp.levels import decibels
from sorilab.recording.checks.gaps import Gaps, ZeroRuns
from sorilab.recording.checks.phase import PhaseJumps, overlap_samples
from sorilab.recording.checks.setup import Piece, Setup
from sorilab.recording.checks.tally import Tally
from sorilab_projects.records.checks import Finding, ReceiverLevel

FRAME_S = 0.05
HEARD_OVER_NOISE_DB = 6.0
WEAK_DBFS = -50.0
WEAK_OVER_NOISE_DB = 25.0
WEAK_UNDER_OTHERS_DB = 18.0
DEAD_UNDER_OTHERS_DB = 45.0  # what an open input picks up from its neighbours
# Echoes that cancel the direct path fade it too, but less deeply, or for less long.
GONE_DB, GONE_S = 30.0, 0.1
FREQUENCY_TOLERANCE = 0.001
OFF_FREQUENCY_PIECES = 5


class UltrasoundCheck:
    def __init__(self, setup: Setup, carrier_hz: float) -> None:
        self._setup, self._nominal_hz = setup, carrier_hz
        self._columns = list(setup.receivers)
        self._frequencies_hz: list[float] = []
        self._levels = [Tally() for _ in self._columns]
        self._noises = [Tally() for _ in self._columns]
        self._jumps, self._zeros = PhaseJumps(setup.rate_hz), ZeroRuns()
        self._seam = np.zeros((len(self._columns), 0), np.float32)

    def add(self, piece: Piece, start: int) -> None:
        rate_hz, held = self._setup.rate_hz, self._seam.shape[1]
        samples = np.concatenate([self._seam, piece[self._columns]], axis=1)
        self._seam = samples[:, -overlap_samples(rate_hz) :].copy()
        # Each piece is searched afresh, since a generator can be switched on or retuned at any time.
        found_hz = find_carrier(samples.T, rate_hz, self._nominal_hz)
        mixed = mix(samples.T, rate_hz, found_hz or self._nominal_hz)
        mixed_rate_hz = rate_hz / mixing_step(rate_hz)
        if found_hz:
            self._frequencies_hz.append(found_hz + (carrier_offset_hz(mixed, mixed_rate_hz) or 0))
        if found_hz or len(mixed) >= FRAME_S * mixed_rate_hz:
            self._measure(mixed, min(round(FRAME_S * mixed_rate_hz), len(mixed)))
        self._jumps.add(mixed, start - held)
        self._zeros.add(samples[:, held:], start)

    @property
    def carrier_hz(self) -> float | None:
        return round(float(np.median(self._frequencies_hz)), 1) if self._frequencies_hz else None

    def receivers(self) -> list[ReceiverLevel]:
        found = []
        for column, levels, noises in zip(self._columns, self._levels, self._noises, strict=True):
            name, noise_db = self._setup.names[column], noises.quantile_db(0.5)
            if self._frequencies_hz and levels.quantile_db(0.95) > noise_db + HEARD_OVER_NOISE_DB:
                # The median of the time in which it was there.
                gone = self._gone_frames(levels) / levels.count()
                level_db = levels.quantile_db((1 + gone) / 2)
                over_db = round(level_db - noise_db, 1)
                found.append(ReceiverLevel(name=name, level_dbfs=round(level_db, 1), over_noise_db=over_db))
            else:
                found.append(ReceiverLevel(name=name))
        return found

    def gaps(self) -> list[Gaps]:
        """The detectors that had a carrier to go by."""
        ratios_db = [r.over_noise_db for r in self.receivers() if r.over_noise_db is not None]
        if self.carrier_hz is None or not ratios_db:
            return []
        jumps = self._jumps.gaps(self.carrier_hz, float(np.mean(ratios_db)))
        return [*([jumps] if jumps else []), self._zeros.gaps()]

    def findings(self, constant: Collection[int]) -> Iterator[Finding]:
        """`constant` are the columns that have been reported as digital silence."""
        receivers = self.receivers()
        heard_db = [receiver.level_dbfs for receiver in receivers if receiver.level_dbfs is not None]
        if not heard_db:
            message = (
                f"No receiver hears a carrier near {self._nominal_hz:,.0f} Hz. Switch the generator on, and "
                "check that nothing resamples the interface's input."
            )
            yield Finding(flag="carrier missing", message=message)
            return
        gone_s = {}
        for column, receiver, levels in zip(self._columns, receivers, self._levels, strict=True):
            if receiver.level_dbfs is not None and receiver.level_dbfs > max(heard_db) - DEAD_UNDER_OTHERS_DB:
                gone_s[receiver.name] = self._gone_frames(levels) * FRAME_S
                yield from self._weakness(receiver, max(heard_db))
            elif column not in constant:
                message = f"“{receiver.name}” does not hear the carrier. Check its cable and its power."
                yield Finding(flag="dead channel", message=message)
        yield from self._interruptions(gone_s)
        yield from self._detuning()

    def _measure(self, mixed: Baseband, frame: int) -> None:
        frames = mixed[: len(mixed) // frame * frame].reshape(-1, frame, len(self._columns))
        # Second differences leave nothing of the slow echoes. White noise has six times its power in
        # them, and the median of its power is ln 2 of the mean.
        bends = mixed[:-2:8] - 2 * mixed[1:-1:8] + mixed[2::8]
        noises_db = decibels(np.median(np.abs(bends) ** 2, axis=0) / (6 * np.log(2)))
        for levels, noises, levels_db, noise_db in zip(
            self._levels, self._noises, band_level_db(frames).T, noises_db, strict=True
        ):
            levels.add(levels_db)
            noises.add(noise_db)

    def _gone_frames(self, levels: Tally) -> int:
        return levels.count(high_db=levels.quantile_db(0.95) - GONE_DB)

    def _weakness(self, receiver: ReceiverLevel, strongest_db: float) -> Iterator[Finding]:
        assert receiver.level_dbfs is not None
        assert receiver.over_noise_db is not None
        if receiver.level_dbfs < strongest_db - WEAK_UNDER_OTHERS_DB:
            under_db = strongest_db - receiver.level_dbfs
            cause = f"{under_db:.0f} dB under the strongest. Uncover it, and check its gain."
        elif receiver.level_dbfs < WEAK_DBFS:
            cause = f"at {receiver.level_dbfs:.0f} dBFS. Raise the generator's level or the gain."
        elif receiver.over_noise_db < WEAK_OVER_NOISE_DB:
            cause = f"only {receiver.over_noise_db:.0f} dB over the noise. Raise the generator's level."
        else:
            return
        yield Finding(flag="carrier weak", message=f"The carrier at “{receiver.name}” is {cause}")

    def _interruptions(self, gone_s: dict[str, float]) -> Iterator[Finding]:
        if min(gone_s.values()) >= GONE_S:
            message = (
                f"The carrier was gone for {min(gone_s.values()):.1f} s. Check the generator and its cable."
            )
            yield Finding(flag="carrier missing", message=message)
            return
        for name, seconds in gone_s.items():
            if seconds >= GONE_S:
                message = f"“{name}” did not hear the carrier for {seconds:.1f} s. Check its cable."
                yield Finding(flag="dead channel", message=message)

    def _detuning(self) -> Iterator[Finding]:
        """A strong, fast echo can outdo the carrier for a second, so a few pieces do not count."""
        off_hz = [hz for hz in self._frequencies_hz if abs(hz / self._nominal_hz - 1) > FREQUENCY_TOLERANCE]
        if len(off_hz) > min(OFF_FREQUENCY_PIECES - 1, len(self._frequencies_hz) / 2):
            message = (
                f"The carrier is at {np.median(off_hz):,.0f} Hz, not {self._nominal_hz:,.0f}. "
                "Tune the generator, and check the interface's clock."
            )
            yield Finding(flag="carrier off frequency", message=message)
