"""Silero VAD's 16 kHz network in numpy, which starts at once and exposes its recurrent state.

The refiner reads that state, so it is tied to one release of Silero's weights. They therefore ship
beside the refiner's, and the `silero-vad` package is needed only to rebuild them.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy import fft

Floats = NDArray[np.float32]
Weights = Mapping[str, Floats]

CHUNK_SAMPLES = 576
_STRIDES = (1, 2, 2, 1)
_WINDOW = np.hanning(257)[:-1].astype(np.float32)


class Heard(NamedTuple):
    """Silero's layers for each chunk."""

    encoded: Floats
    """(chunks, 128), from the chunk alone."""
    states: Floats
    """(chunks, 128), from the chunk and all before it."""
    logits: Floats
    """(chunks,) log odds of speech."""


def listen(chunks: Floats, weights: Weights) -> Heard:
    """Hears (chunks, 576) samples in order. The first 64 of each chunk overlap the one before."""
    encoded = _encode(chunks, weights)
    drive = encoded @ weights["silero.lstm.input"] + weights["silero.lstm.bias"]
    states = np.maximum(_recur(drive, weights["silero.lstm.hidden"]), 0)
    return Heard(encoded, states, states @ weights["silero.output.weight"] + weights["silero.output.bias"])


def _encode(chunks: Floats, weights: Weights) -> Floats:
    """(chunks, 128) from four magnitude spectra of each chunk, by convolutions three spectra wide."""
    padded = np.pad(chunks, ((0, 0), (0, 64)), mode="reflect")
    layer: Floats = np.abs(fft.rfft(sliding_window_view(padded, 256, axis=1)[:, ::128] * _WINDOW))
    for index, stride in enumerate(_STRIDES):
        taps = sliding_window_view(np.pad(layer, ((0, 0), (1, 1), (0, 0))), 3, axis=1)[:, ::stride]
        kernel = weights[f"silero.conv{index}.weight"]
        mixed = taps.swapaxes(2, 3).reshape(-1, len(kernel)) @ kernel + weights[f"silero.conv{index}.bias"]
        layer = np.maximum(mixed, 0).reshape(*taps.shape[:2], -1)
    return layer[:, 0]


def _recur(drive: Floats, recurrence: Floats) -> Floats:
    """An LSTM's (steps, units) outputs, with gates in the order input, forget, cell, output."""
    units = len(recurrence)
    # sigmoid(x) = (1 + tanh(x / 2)) / 2, so one tanh a step serves all four gates.
    scale = np.repeat(np.array([0.5, 0.5, 1, 0.5], np.float32), units)
    drive, recurrence, shift = drive * scale, recurrence * scale, 1 - scale
    outputs = np.empty((len(drive), units), np.float32)
    hidden = cell = np.zeros_like(outputs[0])
    for step, driven in enumerate(drive):
        gates = (np.tanh(driven + hidden @ recurrence) * scale + shift).reshape(4, units)
        cell = gates[1] * cell + gates[0] * gates[2]
        outputs[step] = hidden = gates[3] * np.tanh(cell)
    return outputs
