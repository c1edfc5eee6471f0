import numpy as np
import pytest
from scipy.linalg import solve_toeplitz
from scipy.signal import lfilter

from sorilab_plugins.long_term_prediction import front_end, reflections
from sorilab_plugins.long_term_prediction.front_end import PAST_SAMPLES, Analysis
from sorilab_plugins.long_term_prediction.settings import BEST, LINEAR
from tests.plugins.long_term_prediction.models import sentence

UNLABELLED = np.full(100, -1, np.int8)


def vowel(period, samples=7200):
    pulses = (np.arange(samples) % period == 0) + 0.01 * np.random.default_rng(0).standard_normal(samples)
    return 0.05 * lfilter([1], np.convolve([1, -0.95], [1, -1.2, 0.8]), pulses - pulses.mean())


def test_the_residual_is_scipys_under_a_toeplitz_solution():
    samples = sentence().samples.astype(float)
    analysis = Analysis.of(samples, LINEAR)
    t = np.flatnonzero(analysis.voiced())[5]
    speech = lfilter([1, -0.95], 1, samples)
    framed = speech[180 * t : 180 * (t + 1)] * np.hamming(180)
    r = np.correlate(framed, framed, "full")[179:190]
    whitened = lfilter(np.append(1, -solve_toeplitz(r[:10], r[1:])), 1, speech)
    expected = whitened[180 * t - PAST_SAMPLES : 180 * (t + 1)]
    close = {"atol": 1e-3 * np.abs(expected).max()}
    np.testing.assert_allclose(analysis.windows[t, PAST_SAMPLES:], expected[PAST_SAMPLES:], **close)
    np.testing.assert_allclose(Analysis.of(samples, BEST).windows[t], expected, **close)


@pytest.mark.parametrize("period", [20, 57, 80, 147])
def test_the_lag_is_a_whole_number_of_periods(period):
    frames = Analysis.of(vowel(period), LINEAR).spoken_frames(UNLABELLED)
    assert len(frames.lags) >= 38
    assert (frames.lags[1:] % period == 0).all()


def test_noise_and_silence_have_no_voiced_frames():
    for samples in (np.random.default_rng(0).normal(0, 0.1, 8000), np.zeros(8000), np.zeros(0)):
        assert not len(Analysis.of(samples, BEST).spoken_frames(UNLABELLED).lags)


def test_only_frames_wholly_inside_labelled_speech_count():
    labels = np.int8([0] * 18 + [1] * 10 + [-1] * 62)
    # 180 to 280 ms holds frames 8 to 11, and part of frame 12.
    assert np.flatnonzero(front_end.inside_speech(vowel(50), labels)).tolist() == [8, 9, 10, 11]


def test_without_labels_faint_hum_is_not_a_voice():
    samples = np.concatenate([vowel(50, 3600), vowel(133, 3600) / 300])
    lags = Analysis.of(samples, LINEAR).spoken_frames(UNLABELLED).lags
    assert 18 <= len(lags) <= 21


def test_any_filter_bits_give_a_stable_filter_and_come_back_the_same():
    codes = np.random.default_rng(0).integers(reflections.LEVELS, size=(300, 10))
    filters = reflections.filters_of(codes)
    assert max(np.abs(np.roots(one)).max() for one in filters) < 1
    assert np.array_equal(reflections.quantised(filters), codes)
