import numpy as np
import pytest
from scipy.signal import lfilter, welch

from sorilab.dsp.levels import active_level, levelling_gain
from sorilab.dsp.mixing import mix, noise_cut
from sorilab.dsp.noises import BUILT_IN_NOISES, built_in_noise, pink
from sorilab_projects.errors import SorilabError

RATE = 16000


def bursts(rate=RATE):
    time = np.arange(6 * rate) / rate
    return 0.1 * np.sin(2 * np.pi * 300 * time) * (time % 2 < 0.8) * (1.2 + np.sin(2 * np.pi * 3 * time))


def sample_by_sample_level(speech):
    decay = np.exp(-1 / (0.03 * RATE))
    envelope = lfilter([1 - decay], [1, -decay], lfilter([1 - decay], [1, -decay], np.abs(speech)))
    index, previous = np.arange(len(speech)), None
    for threshold in 2.0 ** np.arange(-15, 0):
        last_above = np.maximum.accumulate(np.where(envelope >= threshold, index, -RATE))
        level = 10 * np.log10(np.sum(speech**2) / np.sum(index - last_above <= 0.2 * RATE))
        margin = level - 20 * np.log10(threshold)
        if margin <= 15.9:
            return np.interp(15.9, [margin, previous[0]], [level, previous[1]])
        previous = margin, level
    raise AssertionError("no threshold reaches the margin")


def test_a_full_scale_sine_is_three_decibels_under_overload():
    sine = np.sin(2 * np.pi * 1000 * np.arange(20 * RATE) / RATE)
    assert active_level(sine, RATE).dbov == pytest.approx(-3.01, abs=0.02)


def test_the_level_matches_the_meter_run_sample_by_sample():
    assert active_level(bursts(), RATE).dbov == pytest.approx(sample_by_sample_level(bursts()), abs=0.02)


def test_pauses_change_the_activity_but_not_the_level():
    short, long = active_level(bursts(), RATE), active_level(np.pad(bursts(), (0, 6 * RATE)), RATE)
    assert long.dbov == pytest.approx(short.dbov, abs=0.01)
    assert long.activity == pytest.approx(short.activity / 2, rel=0.01)


def test_a_leaking_carrier_and_an_offset_are_not_speech():
    speech = bursts(192000)
    leak = 0.2 * np.sin(2 * np.pi * 40000 * np.arange(len(speech)) / 192000) + 0.1
    assert active_level(speech + leak, 192000).dbov == pytest.approx(
        active_level(bursts(), RATE).dbov, abs=0.1
    )


@pytest.mark.parametrize("scale", [1e-4, 1, 30])
def test_levelling_reaches_the_target_from_any_level(scale):
    speech = scale * bursts()
    assert active_level(speech * levelling_gain(speech, RATE), RATE).dbov == pytest.approx(-26, abs=0.05)


@pytest.mark.parametrize("length", [0, 1, RATE])
def test_silence_has_no_level_to_set(length):
    with pytest.raises(SorilabError, match="silent"):
        levelling_gain(np.zeros(length), RATE)


@pytest.mark.parametrize("name", BUILT_IN_NOISES)
def test_noise_lies_the_asked_ratio_under_the_active_speech(name):
    speech = bursts()
    noise = built_in_noise(name, len(speech), RATE, np.random.default_rng(0), [speech[:RATE]])
    added = mix(speech, noise, 5, RATE) - speech
    assert sample_by_sample_level(speech) - 10 * np.log10(np.mean(added**2)) == pytest.approx(5, abs=0.03)


def test_pink_noise_has_equal_power_in_each_octave():
    frequencies, density = welch(pink(20 * RATE, RATE, np.random.default_rng(0)), RATE, nperseg=2048)
    octaves = [density[(frequencies >= low) & (frequencies < 2 * low)].sum() for low in (250, 1000, 4000)]
    np.testing.assert_allclose(octaves, np.mean(octaves), rtol=0.05)


def test_a_short_noise_is_extended_without_a_jump():
    cut = noise_cut(np.linspace(0, 1, 101), 1000, np.random.default_rng(0))
    assert len(cut) == 1000
    assert np.abs(np.diff(cut)).max() == pytest.approx(0.01, rel=1e-3)
