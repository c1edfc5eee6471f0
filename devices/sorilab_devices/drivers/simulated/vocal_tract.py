"""The voice that gestures make: pulses and noise through resonances that follow the articulators."""

import numpy as np
from numpy.typing import NDArray

from sorilab_devices.drivers.simulated.gestures import FRAME_RATE_HZ, Floats, Gestures
from sorilab_devices.drivers.simulated.voices import Voice

VOICE_RATE_HZ = 16_000
HOP = VOICE_RATE_HZ // FRAME_RATE_HZ
SIZE = 8 * HOP  # two hops of source, and room for the resonances to ring out
UPPER_FORMANTS_HZ = (3450, 4400, 5500, 6500, 7500)
OPEN_SHARE = 0.62  # of a pitch period, for which the vocal folds are apart

_DELAY = np.exp(-2j * np.pi * np.fft.rfftfreq(SIZE)).astype(np.complex64)


def formants_hz(poses: Floats) -> Floats:
    """(3, frames): the first three resonances of a 17.5 cm tract. The poses alone decide them."""
    jaw, front, rounding, lips, tip, curl = poses.T
    first = (265 + 520 * jaw) * (1 - 0.25 * np.maximum(lips, tip))
    back = 1040 + 40 * jaw
    second = (back + front * (2300 - 750 * jaw - back)) * (1 - 0.22 * rounding.clip(0)) * (1 - 0.3 * lips)
    second += 0.7 * tip * (1720 - second)
    third = 2480 + 500 * front**2 * (1 - jaw) - 180 * rounding - 150 * lips + 150 * tip - 850 * curl
    return np.stack([first, second, np.maximum(third, second + 250)])


def _resonance(frequency_hz: Floats | float, bandwidth_hz: Floats | float) -> NDArray[np.complex64]:
    """(frames, bins): a pair of poles with unit gain at 0 Hz."""
    radius = np.exp(-np.pi * np.asarray(bandwidth_hz, np.float32) / VOICE_RATE_HZ)[..., None]
    pull = 2 * radius * np.cos(2 * np.pi * np.asarray(frequency_hz, np.float32) / VOICE_RATE_HZ)[..., None]
    return np.asarray((1 - pull + radius**2) / (1 - pull * _DELAY + radius**2 * _DELAY**2))


def _tract(moves: Gestures, voice: Voice) -> NDArray[np.complex64]:
    first, second, third = formants_hz(moves.poses) * voice.formant_scale
    # The nose damps the mouth's resonances and leaves a low murmur.
    damping = 1 + 2.5 * moves.nasal
    response = _resonance(first, 75 + 40 * moves.nasal + 300 * moves.breath)
    response *= _resonance(second, 95 * damping) * _resonance(third, 150 * damping)
    upper_hz = np.array(UPPER_FORMANTS_HZ) * voice.formant_scale
    upper_hz = upper_hz[upper_hz < VOICE_RATE_HZ / 2]
    return np.asarray(response * _resonance(upper_hz, upper_hz**2 / 50_000).prod(axis=0))


def _spectra(source: Floats) -> NDArray[np.complex64]:
    """(frames, bins) of overlapping Hann windows that add up to one. Window t starts at hop t - 1/2."""
    padded = np.pad(source.astype(np.float32), HOP // 2)
    windows = np.lib.stride_tricks.sliding_window_view(padded, 2 * HOP)[::HOP]
    return np.asarray(np.fft.rfft(windows * np.hanning(2 * HOP + 1)[:-1].astype(np.float32), SIZE))


def _pulses(turns: Floats, pitch_hz: Floats) -> Floats:
    """The slope of the air flow through the folds, which swells and is cut off in every period."""
    # Each sample is the mean slope over its own span, which keeps the closure from aliasing.
    opened = np.minimum(turns % 1 / OPEN_SHARE, 1)
    slope: Floats = np.diff(opened**2 - opened**3, prepend=0)
    return slope * OPEN_SHARE * VOICE_RATE_HZ / pitch_hz


def speak(moves: Gestures, voice: Voice, rng: np.random.Generator) -> tuple[NDArray[np.float32], Floats]:
    """The voice at 16 kHz with a mean square of 1 during speech, and the skin's vibration, from -1 to 1."""
    frames = len(moves.poses)
    places = (np.arange(frames * HOP) + 0.5) / HOP - 0.5

    def sampled(track: Floats) -> Floats:
        return np.interp(places, np.arange(frames), track)

    pitch_hz = sampled(moves.pitch_hz * (1 + 0.006 * rng.standard_normal(frames)))
    voicing = sampled(moves.voicing * (1 + 0.04 * rng.standard_normal(frames)))
    turns = np.cumsum(pitch_hz) / VOICE_RATE_HZ
    # While the folds vibrate, air rushes only when they are open.
    puffs = 1 - 0.7 * np.minimum(3 * voicing, 1) * (turns % 1 > OPEN_SHARE)
    breath, hiss = rng.standard_normal((2, len(turns))) * puffs
    breath = np.diff(breath, prepend=0) * 0.5 + 0.15 * breath
    larynx = voicing * _pulses(turns, pitch_hz) + breath * (
        0.35 * sampled(moves.breath) + 0.3 * voice.breath * voicing
    )

    centre_hz = np.minimum(moves.hiss_hz * voice.formant_scale, 7200)
    narrowing = _resonance(centre_hz, 0.3 * centre_hz) * (1 - _DELAY)
    narrowing /= np.sqrt(np.mean(np.abs(narrowing) ** 2, axis=1, keepdims=True))
    spectra = _spectra(larynx) * _tract(moves, voice) + _spectra(0.6 * hiss * sampled(moves.hiss)) * narrowing

    pieces = np.fft.irfft(spectra, SIZE).reshape(frames, -1, HOP)
    hops = np.zeros((frames + pieces.shape[1], HOP), np.float32)
    for piece in range(pieces.shape[1]):
        hops[piece : piece + frames] += pieces[:, piece]
    sound = hops.ravel()[HOP // 2 :][: frames * HOP]
    sound /= np.sqrt(np.mean(sound[np.repeat(moves.speech, HOP)] ** 2))
    return sound, np.minimum(voicing, 1) * np.sin(2 * np.pi * turns)
