"""The shipped model on awkward input, and on real speakers and noises that it never heard."""

from importlib.resources import files

import numpy as np
import pytest
import soundfile
from hypothesis import example, given, settings
from hypothesis import strategies as st

from sorilab.dsp.levels import rms_dbov
from sorilab.dsp.mixing import mix, noise_cut
from sorilab.dsp.resampling import resample
from sorilab.training.data import Sound
from sorilab.training.measures import measure
from sorilab.training.models import open_model
from tests.plugins.unet_denoise.voices import RATE


@pytest.fixture(scope="module")
def model():
    return open_model(None, "denoise")


@pytest.fixture(scope="module")
def speech(shared_data):
    return soundfile.read(min((shared_data / "speech/test").glob("*/*.flac")), 8 * RATE, dtype="float32")[0]


def hiss(length):
    return np.random.default_rng(0).normal(size=length).astype(np.float32)


def snr_db(clean, other):
    return rms_dbov(clean) - rms_dbov(other - clean)


def test_the_weights_are_under_5_mb():
    assert len((files("sorilab_resources") / "weights" / "denoise.npz").read_bytes()) < 5e6


@settings(max_examples=25)
@given(st.integers(0, 3000), st.sampled_from([8000, 11025, 16000, 44100, 192000]), st.floats(-30, 30))
@example(1, 192000, 0)
@example(800, 16000, 0)
def test_any_length_rate_and_level_gives_finite_sound_of_that_length(model, length, rate_hz, decades):
    noise = hiss(length) * 10**decades
    audio = model.engine.apply(Sound(noise, rate_hz)).audio
    assert (audio.samples.shape, audio.samples.dtype, audio.rate_hz) == ((length,), np.float32, rate_hz)
    assert np.abs(audio.samples).max(initial=0) <= 2 * np.abs(noise).max(initial=0)


def test_silence_stays_silent_and_noise_alone_nearly_does(model):
    assert not model.process(np.zeros(RATE), RATE).any()
    noise = np.pad(hiss(3 * RATE), 3 * RATE)
    restored = model.process(noise, RATE)
    assert not restored[: 2 * RATE].any()
    assert rms_dbov(restored) < rms_dbov(noise) - 20


@pytest.mark.parametrize("rate_hz", [8000, 16000, 44100])
def test_clean_speech_comes_through_nearly_unchanged(model, speech, rate_hz):
    clean = resample(speech, RATE, rate_hz)
    restored = model.process(clean, rate_hz)
    assert snr_db(clean, restored) > 25
    assert rms_dbov(restored) == pytest.approx(rms_dbov(clean), abs=0.3)


def test_a_studio_recording_keeps_its_top_octave_and_loses_the_hiss_in_it(model, speech):
    # Played faster, the fricatives reach past the network's 8 kHz.
    rate_hz = 20000

    def top(sound):
        return sound - resample(resample(sound, rate_hz, RATE), RATE, rate_hz)

    assert snr_db(top(speech), top(model.process(speech, rate_hz))) > 10
    noise = hiss(len(speech)) * speech.std() / 3
    assert rms_dbov(top(model.process(speech + noise, rate_hz) - speech)) < rms_dbov(top(noise)) - 6


def test_the_result_does_not_depend_on_the_level(model, speech):
    noisy = mix(speech, hiss(len(speech)), 5, RATE)
    assert snr_db(model.process(noisy, RATE), 1e4 * model.process(noisy * 1e-4, RATE)) > 40


def test_speech_from_the_first_sample_is_kept(model, speech):
    clean = speech[np.abs(speech).argmax() - 200 :]
    noisy, start = mix(clean, hiss(len(clean)), 5, RATE), slice(RATE // 10)
    assert snr_db(clean[start], model.process(noisy, RATE)[start]) > snr_db(clean[start], noisy[start])


def test_a_step_in_the_noise_is_followed_at_once(model, speech):
    step = len(speech) // 2
    noisy = speech + hiss(len(speech)) * speech.std() * np.where(np.arange(len(speech)) < step, 0.03, 1)
    after = slice(step, step + RATE // 2)
    assert snr_db(speech[after], model.process(noisy, RATE)[after]) > snr_db(speech[after], noisy[after]) + 6


def test_clipped_speech_is_still_cleaned(model, speech):
    clipped = np.clip(speech / speech.std() / 2, -1, 1)
    noisy = np.clip(mix(speech, hiss(len(speech)), 5, RATE) / speech.std() / 2, -1, 1)
    assert snr_db(clipped, model.process(noisy, RATE)) > snr_db(clipped, noisy) + 4


def test_the_joins_of_a_long_sound_cannot_be_heard(model, speech):
    noisy = mix(np.tile(speech, 5), hiss(5 * len(speech)), 5, RATE)
    whole, pieces = model.engine.apply(Sound(noisy, RATE)).audio.samples, model.process(noisy, RATE)
    join = slice(29 * RATE, 31 * RATE)
    assert snr_db(whole[join], pieces[join]) > 22


@pytest.mark.parametrize(
    "name", ["aircraft/noisex_f16", "office/keyboard", "street/road", "home/laundry_room"]
)
def test_real_noise_is_removed_without_harm_to_intelligibility(model, speech, shared_data, name):
    noise = soundfile.read(shared_data / f"noise/test/{name}.flac")[0]
    noisy = mix(speech, noise_cut(noise, len(speech), np.random.default_rng(0)), 5, RATE)
    before, after = (
        measure(speech, sound, RATE, ["si_sdr_db", "stoi"]).values
        for sound in (noisy, model.process(noisy, RATE))
    )
    assert after["si_sdr_db"] > before["si_sdr_db"] + 4
    assert after["stoi"] > before["stoi"]
