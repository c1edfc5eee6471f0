import csv

import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import signal

from sorilab.dsp.baseband import Demodulator
from sorilab.dsp.carrier import carrier_level_db, find_carrier
from sorilab.dsp.demodulation import baseband, real_signal
from sorilab_projects.errors import SorilabError

SOUND_M_S = 343.0


def tone(frequency_hz, rate_hz, seconds, amplitude=0.3, phase=0.0):
    time_s = np.arange(round(seconds * rate_hz)) / rate_hz
    return amplitude * np.cos(2 * np.pi * frequency_hz * time_s + phase)[:, None]


def one_pass(samples, rate_hz, carrier_hz, cuts=()):
    demodulator = Demodulator(rate_hz, carrier_hz, samples.shape[1])
    return np.concatenate([*map(demodulator.process, np.split(samples, cuts)), demodulator.finish()])


def spectrum(samples, size=1 << 17):
    power = np.abs(np.fft.fft(samples * signal.get_window("blackmanharris", len(samples)), size)) ** 2
    return np.fft.fftfreq(size, 1 / 4000), power


@pytest.mark.parametrize(("rate_hz", "nominal_hz"), [(192_000, 40_000), (44_100, 20_000), (96_000, 40_000)])
@pytest.mark.parametrize("speed_m_s", [0.1, -0.1, 0.37, -1.5])
def test_a_known_speed_gives_the_doppler_shift_under_a_far_stronger_carrier(rate_hz, nominal_hz, speed_m_s):
    carrier_hz = nominal_hz + 17.3
    echo_hz = carrier_hz * (SOUND_M_S + speed_m_s) / (SOUND_M_S - speed_m_s)
    samples = tone(carrier_hz, rate_hz, 2, 0.5) + tone(echo_hz, rate_hz, 2, 0.005, phase=1)
    frequency_hz, power = spectrum(baseband(samples, rate_hz, nominal_hz)[:, 0])
    assert abs(frequency_hz[np.argmax(power)]) < 0.05
    found_hz = frequency_hz[np.argmax(power * (np.abs(frequency_hz) > 3))]
    assert found_hz == pytest.approx(echo_hz - carrier_hz, abs=0.1)


@pytest.mark.parametrize("rate_hz", [44_100, 48_000, 88_200, 97_657, 192_000, 250_000])
@pytest.mark.parametrize("offset_hz", [-880, 0, 130])
def test_a_tone_keeps_its_amplitude_phase_and_time(rate_hz, offset_hz):
    band = one_pass(tone(20_000 + offset_hz, rate_hz, 0.1, phase=0.7), rate_hz, 20_000)[:, 0]
    assert len(band) in (400, 401)
    expected = 0.3 * np.exp(1j * (2 * np.pi * offset_hz * np.arange(len(band)) / 4000 + 0.7))
    np.testing.assert_allclose(band[60:-60], expected[60:-60], atol=5e-4)


def test_nothing_outside_the_band_comes_through():
    def leak_db(frequency_hz):
        band = one_pass(tone(frequency_hz, 192_000, 0.05, 1.0), 192_000, 40_000)
        return 20 * np.log10(np.abs(band[60:-60]).max())

    beside = [40_000 + side * away for side in (-1, 1) for away in range(1100, 9000, 170)]
    assert max(map(leak_db, beside)) < -60
    assert max(map(leak_db, range(50, 12_000, 430))) < -90  # the voice


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    rate_hz=st.sampled_from([44_100, 48_000, 192_000]),
    cuts=st.lists(st.integers(0, 9000), max_size=12).map(sorted),
    seed=st.integers(0, 9),
)
def test_streaming_equals_one_pass(rate_hz, cuts, seed):
    samples = np.random.default_rng(seed).integers(-30_000, 30_000, (9000, 3), dtype=np.int16)
    whole = one_pass(samples, rate_hz, 20_000.5)
    np.testing.assert_allclose(one_pass(samples, rate_hz, 20_000.5, cuts), whole, atol=1e-6)


def test_every_sample_type_gives_the_same_band():
    whole = np.rint(tone(40_020, 192_000, 0.1) * 2**15)
    expected = baseband(whole / 2**15, 192_000)
    for samples in (whole.astype(np.int16), whole.astype(np.int32) << 16):
        np.testing.assert_allclose(baseband(samples, 192_000), expected, atol=1e-5)


def test_a_drifting_carrier_stays_at_zero_without_a_jump():
    time_s = np.arange(30 * 48_000) / 48_000
    samples = 0.3 * np.cos(2 * np.pi * (20_004 * time_s + 0.05 * time_s**2))  # 3 Hz in all
    phase = np.unwrap(np.angle(baseband(samples[:, None], 48_000)[100:-100, 0]))
    assert np.abs(np.diff(phase)).max() * 4000 / (2 * np.pi) < 1
    assert np.abs(phase[4000:] - phase[:-4000]).max() / (2 * np.pi) < 0.4


def test_the_real_signal_has_its_carrier_at_1_khz_and_joins_across_blocks():
    band = baseband(tone(40_011, 192_000, 1) + tone(40_111, 192_000, 1, 0.03), 192_000)
    real = real_signal(band)
    frequency_hz, power = spectrum(real[:, 0])
    assert abs(frequency_hz[np.argmax(power)]) == pytest.approx(1000, abs=0.05)
    assert frequency_hz[np.argmax(power * (frequency_hz > 1020))] == pytest.approx(1100, abs=0.1)
    assert real[100:-100].std() == pytest.approx(np.hypot(0.3, 0.03) / np.sqrt(2), rel=0.01)
    joined = np.concatenate([real_signal(band[:1001]), real_signal(band[1001:], 1001)])
    np.testing.assert_allclose(joined, real, atol=1e-6)


def test_real_recordings_have_the_carriers_and_sidebands_of_their_index(shared_data):
    folder = shared_data / "doppler"
    with (folder / "cw20k_gestures" / "index.tsv").open() as index:
        rows = list(csv.DictReader(index, delimiter="\t"))
    assert len(rows) == 37
    for row in rows:
        samples, rate_hz = soundfile.read(folder / row["file"], always_2d=True)
        band = baseband(samples, rate_hz)[:, 0]
        frequency_hz, power = signal.periodogram(band, 4000, "hann", detrend=False, return_onesided=False)
        upper, lower = (
            power[(side * frequency_hz >= 20) & (side * frequency_hz <= 400)].sum() for side in (1, -1)
        )
        expected_db = float(row["upper_minus_lower_sideband_db"])
        assert 10 * np.log10(upper / lower) == pytest.approx(expected_db, abs=1.0), row["file"]


def test_the_level_is_the_sines_peak_whatever_else_is_heard():
    samples = tone(40_030, 192_000, 0.1, 0.1) * [1, 0.1] + tone(300, 192_000, 0.1, 0.8)
    np.testing.assert_allclose(carrier_level_db(samples, 192_000, 40_000), [-20, -40], atol=0.02)


def test_a_carrier_is_found_when_it_starts_late_or_one_channel_lacks_it():
    noise = np.random.default_rng(0).normal(0, 1e-3, (192_000, 2))
    noise[120_000:, 1:] += tone(39_870, 192_000, 0.375, 0.01)
    assert find_carrier(noise, 192_000) == pytest.approx(39_870, abs=3)


@pytest.mark.parametrize(
    ("samples", "rate_hz", "carrier_hz", "cause"),
    [
        (np.random.default_rng(0).normal(0, 0.1, (96_000, 4)), 192_000, None, "No carrier"),
        (np.zeros((96_000, 1)), 192_000, 40_000, "No carrier was found near 40,000"),
        (tone(1000, 48_000, 1), 48_000, 40_000, "48,000 Hz is too low for a carrier of 40,000"),
        (tone(1000, 16_000, 1), 16_000, None, "16,000 Hz is too low"),
        (tone(40_000, 192_000, 0.01), 192_000, None, "too short"),
        (tone(40_000, 192_000, 1), 192_000, 40, "in hertz"),
        (tone(40_000, 192_000, 1), 192_000, float("nan"), "in hertz"),
    ],
)
def test_what_cannot_be_demodulated_is_refused_with_its_cause(samples, rate_hz, carrier_hz, cause):
    with pytest.raises(SorilabError, match=cause):
        baseband(samples, rate_hz, carrier_hz)
