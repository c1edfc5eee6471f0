"""Prediction sample by sample, and the closed loop that the encoder and the decoder share.

Both run the very same compiled arithmetic, in the same order, which is why they agree to the last bit.
"""

from typing import NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from sorilab.dsp.lpc import Floats
from sorilab_plugins.long_term_prediction.front_end import (
    ORDER,
    PAST_SAMPLES,
    PRE_EMPHASIS,
    QUIETEST,
    Indexes,
)
from sorilab_plugins.long_term_prediction.networks import tanh
from sorilab_plugins.long_term_prediction.settings import FRAME_SAMPLES

UNVOICED = -1
STEP_BITS = 7
STEP_DB = 1.5
# Step 0 is silence. The rest span -129 to +60 dB of full scale.
STEPS = np.append(0, 10 ** ((np.arange(1, 2**STEP_BITS) - 87) * STEP_DB / 20))
COMPANDING = 0.8
# Whatever the bits say, the loop stays finite.
LOUDEST = 1e6

exact = numba.njit(cache=True, error_model="numpy", nogil=True)


class Layers(NamedTuple):
    """Any codebook in one form: ê = direct · x + s Σj outer_j tanh(inner_j · x / s), for past samples x.

    `direct` is (predictors, parts of a frame, taps), `inner` (predictors, units, taps) and `outer`
    (predictors, parts, units). `level` and `input_rms` give the scale s: see `scales`.
    """

    direct: Floats
    inner: Floats
    outer: Floats
    level: float
    input_rms: float


class Code(NamedTuple):
    """What is sent of each frame besides its LPC filter: (frames,), and (frames, samples) of `symbols`."""

    lags: Indexes
    cells: Indexes
    """The predictor, or `UNVOICED` for none."""
    widths: Indexes
    """The bits of each symbol."""
    steps: Indexes
    symbols: NDArray[np.uint8]


@exact
def scales(windows: NDArray[np.floating], level: float, input_rms: float) -> Floats:
    """(frames,) what the residual is divided by for tanh: from `level`, or if that is 0, from the past.

    The frame's own level would serve better, but a decoder cannot know it without more bits.
    """
    found = np.empty(len(windows))
    for frame in range(len(windows)):
        rms = level or np.sqrt(np.mean(np.square(windows[frame, :PAST_SAMPLES])))
        found[frame] = max(rms, QUIETEST) / input_rms
    return found


@exact
def _predicted(taps: Floats, n: int, layers: Layers, cell: int, scale: float) -> float:
    """ê(n) from e(n − P − i), with i rising."""
    part = n * layers.direct.shape[1] // FRAME_SAMPLES
    total = 0.0
    for i in range(len(taps)):
        total += layers.direct[cell, part, i] * taps[i]
    for j in range(layers.inner.shape[1]):
        z = 0.0
        for i in range(len(taps)):
            z += layers.inner[cell, j, i] * taps[i]
        total += scale * layers.outer[cell, part, j] * tanh(np.float64(z / scale))
    return total


@exact
def predictions(inputs: Floats, cells: Indexes, frame_scales: Floats, layers: Layers) -> Floats:
    """(frames, samples) in the open loop, from (frames, taps, samples) of inputs."""
    found = np.empty((len(inputs), FRAME_SAMPLES))
    for frame in range(len(inputs)):
        for n in range(FRAME_SAMPLES):
            found[frame, n] = _predicted(inputs[frame, :, n], n, layers, cells[frame], frame_scales[frame])
    return found


@exact
def _levels(bits: int) -> Floats:
    """A quantiser's rising levels for a residual of RMS about 1. They spread out to reach its pulses."""
    half = 2 ** (bits - 1)
    upper = -np.log(1 - COMPANDING * (np.arange(half) + 0.5) / half) * (0.65 + bits / 2)
    return np.concatenate((-upper[::-1], upper))


@exact
def _frame(window: Floats, t: int, code: Code, layers: Layers, target: Floats, noise: float) -> Floats:
    """Decodes frame t into the window, after its past.

    With a target it first picks each symbol, and returns the quantiser's noise. `noise` is that of the
    sample before. Feeding it back pre-emphasises it, so that de-emphasis does not turn it into rumble.
    """
    levels = _levels(code.widths[t]) * STEPS[code.steps[t]]
    borders = (levels[1:] + levels[:-1]) / 2
    scale = scales(window.reshape(1, -1), layers.level, layers.input_rms)[0]
    taps, noises = np.empty(layers.direct.shape[2]), np.empty(len(target))
    for n in range(FRAME_SAMPLES):
        guess = 0.0
        if code.cells[t] != UNVOICED:
            for i in range(len(taps)):
                taps[i] = window[PAST_SAMPLES + n - code.lags[t] + len(taps) // 2 - i]
            guess = _predicted(taps, n, layers, code.cells[t], scale)
        if len(target):
            wanted, symbol = target[n] - PRE_EMPHASIS * noise - guess, 0
            for border in borders:
                symbol += wanted > border
            code.symbols[t, n] = symbol
            noises[n] = noise = levels[symbol] - wanted
        window[PAST_SAMPLES + n] = min(max(guess + levels[code.symbols[t, n]], -LOUDEST), LOUDEST)
    return noises


@exact
def _quantise(window: Floats, t: int, code: Code, layers: Layers, target: Floats, noise: float) -> float:
    """Tries steps from just under the frame's own upwards, until two in turn are no better.

    It leaves the best in the code, and returns the noise of the frame's last sample.
    """
    best, least, step = 0, np.inf, max(code.steps[t] - 2, 1)
    while step < len(STEPS) and (not best or step <= best + 2):
        code.steps[t] = step
        error = np.square(_frame(window, t, code, layers, target, noise)).sum()
        if error < least or not best:
            best, least = step, error
        step += 1
    code.steps[t] = best
    return float(_frame(window, t, code, layers, target, noise)[-1])


@exact
def closed_loop(code: Code, filters: Floats, layers: Layers, rewhiten: bool, targets: Floats) -> Floats:
    """The decoded, still pre-emphasised speech.

    A decoder gives no `targets`. The encoder gives the (frames, samples) residual, with a first guess in
    the code's steps, and gets the steps and symbols filled in.
    """
    lead = PAST_SAMPLES + ORDER
    speech = np.zeros(lead + len(filters) * FRAME_SAMPLES)
    window, nothing = np.zeros(PAST_SAMPLES + FRAME_SAMPLES), np.zeros(0)
    noise = 0.0
    for t in range(len(filters)):
        start = lead + t * FRAME_SAMPLES
        for n in range(PAST_SAMPLES):
            window[n] = 0.0 if rewhiten else window[n + FRAME_SAMPLES]
            for k in range(ORDER + 1 if rewhiten else 0):
                window[n] += filters[t, k] * speech[start - PAST_SAMPLES + n - k]
        noise = (
            _quantise(window, t, code, layers, targets[t], noise) if len(targets) and code.steps[t] else 0.0
        )
        _frame(window, t, code, layers, nothing, noise)
        for n in range(FRAME_SAMPLES):
            sample = window[PAST_SAMPLES + n]
            for k in range(1, ORDER + 1):
                sample -= filters[t, k] * speech[start + n - k]
            speech[start + n] = min(max(sample, -LOUDEST), LOUDEST)
    return speech[lead:]
