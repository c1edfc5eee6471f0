import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import linalg, signal

from sorilab.dsp import lpc

WINDOW = np.hamming(160)
FILTER = np.poly([0.9j, -0.9j, 0.7, -0.5]).real


def voice(samples=1003):
    return signal.lfilter([1], FILTER, np.random.default_rng(0).standard_normal(samples))


def largest_pole(filters):
    return max(np.abs(np.roots(row)).max(initial=0) for row in filters)


def test_levinson_solves_the_normal_equations():
    correlations = lpc.autocorrelation(voice(), WINDOW, 80, 10)
    for row, found, power in zip(correlations, *lpc.levinson(correlations), strict=True):
        expected = np.append(1, linalg.solve_toeplitz(row[:-1], -row[1:]))
        np.testing.assert_allclose(found, expected, atol=1e-6)
        np.testing.assert_allclose(power, expected @ row, rtol=1e-6)


def test_a_known_filter_and_its_unit_excitation_are_found():
    correlations = lpc.autocorrelation(voice(80_000), np.hamming(800), 400, 4)
    filters, power = lpc.levinson(correlations.mean(axis=0, keepdims=True))
    np.testing.assert_allclose(filters[0], FILTER, atol=0.01)
    np.testing.assert_allclose(power, 1, atol=0.02)


def test_silence_tones_and_offsets_give_stable_filters():
    sound = np.concatenate([np.zeros(400), np.sin(np.arange(800)), np.ones(800), np.eye(400)[200]])
    filters, power = lpc.levinson(lpc.autocorrelation(sound, WINDOW, 80, 16))
    assert largest_pole(filters) < 1
    assert power[0] == 0
    assert np.array_equal(filters[0], np.eye(17)[0])


def test_cepstra_are_the_power_sums_of_the_poles():
    orders = np.arange(1, 13)
    expected = (np.roots(FILTER)[:, None] ** orders).sum(axis=0).real / orders
    np.testing.assert_allclose(lpc.cepstra(FILTER[None], 12)[0], expected, atol=1e-12)


def test_enough_cepstra_give_their_filter_back():
    np.testing.assert_allclose(
        lpc.from_cepstra(lpc.cepstra(FILTER[None], 60), 4).filters[0], FILTER, atol=1e-3
    )


@settings(max_examples=60, derandomize=True, deadline=None)
@given(arrays(float, (3, 10), elements=st.floats(-4, 4)))
def test_any_cepstra_give_stable_filters(values):
    assert largest_pole(lpc.from_cepstra(values, 10).filters) < 1


def test_the_envelope_is_the_frequency_response():
    frequencies = np.linspace(0, 0.5, 9)
    response = signal.freqz([1], FILTER, frequencies, fs=1)[1]
    np.testing.assert_allclose(lpc.envelopes_db(FILTER[None], frequencies)[0], 20 * np.log10(abs(response)))


def test_each_hop_has_its_own_filter_and_synthesis_undoes_it():
    sound = voice()
    filters = lpc.levinson(lpc.autocorrelation(sound, WINDOW, 80, 10)).filters
    left = lpc.residual(sound, filters, 80)
    for hop, row in enumerate(filters):
        part = slice(80 * hop, 80 * hop + 80)
        np.testing.assert_allclose(left[part], signal.lfilter(row, [1], sound)[part], atol=1e-9)
    np.testing.assert_allclose(lpc.synthesised(left, filters, 80), sound, atol=1e-9)


def test_no_samples_give_no_frames():
    filters = lpc.levinson(lpc.autocorrelation(np.zeros(0), WINDOW, 80, 10)).filters
    assert lpc.synthesised(lpc.residual(np.zeros(0), filters, 80), filters, 80).shape == (0,)
