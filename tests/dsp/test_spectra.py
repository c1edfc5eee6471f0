import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sorilab.dsp.framing import frames
from sorilab.dsp.mel import mel, mel_bands
from sorilab.dsp.stft import Stft, power


def test_each_frame_is_centred_on_its_hop():
    assert frames(np.arange(1, 6), 4, 2).tolist() == [[0, 1, 2, 3], [2, 3, 4, 5], [4, 5, 0, 0]]


def test_a_spectrum_is_the_fourier_sum_of_its_windowed_frame():
    samples = np.random.default_rng(0).standard_normal(64)
    n = np.arange(16)
    frame = samples[20:36] * np.sin(np.pi * (n + 0.5) / 16) ** 2
    expected = [np.sum(frame * np.exp(-2j * np.pi * k * n / 16)) for k in range(9)]
    np.testing.assert_allclose(Stft(16, 8, "hann").forward(samples)[3], expected, atol=1e-5)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.integers(0, 700), st.integers(1, 40), st.integers(0, 50), st.sampled_from(["sine", "hann"]))
def test_the_inverse_gives_back_every_sample(length, hop, extra, shape):
    samples = np.random.default_rng(length).standard_normal(length)
    stft = Stft(2 * hop + extra, hop, shape)
    np.testing.assert_allclose(stft.inverse(stft.forward(samples), length), samples, atol=1e-5)


def test_a_thousand_hertz_is_a_thousand_mel():
    assert mel(1000) == pytest.approx(1000, abs=0.1)


def test_a_tone_falls_in_the_band_around_its_pitch():
    stft = Stft(512, 160, "hann")
    spectra = power(stft.forward(np.sin(2 * np.pi * 1000 * np.arange(4000) / 16000)))
    bands = spectra[10] @ mel_bands(stft.frequencies_hz(16000), 16)
    assert bands.argmax() == round(1000 / (2840 / 17)) - 1


def test_no_band_is_empty_however_many_there_are():
    np.testing.assert_allclose(mel_bands(Stft(64, 32).frequencies_hz(16000), 80).sum(axis=0), 1, rtol=1e-5)
