import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sorilab.training.data import MemoryClip, Noise, Side, Sound
from sorilab_plugins.unet_denoise.mixtures import PATCH_SAMPLES, POOL_STEPS, Mixtures
from sorilab_plugins.unet_denoise.rebuild import open_data
from sorilab_plugins.unet_denoise.synthetic_noise import filtered, invented_noise, low_pass_db
from sorilab_projects import SorilabError
from tests.plugins.unet_denoise.voices import RATE, side, voice


def clip(samples):
    return MemoryClip(name="clip", sound=Sound(np.asarray(samples, np.float32), RATE))


@given(st.integers(0, 2**32))
def test_every_invented_noise_is_finite_with_a_mean_square_of_one(seed):
    noise = invented_noise(np.random.default_rng(seed), RATE, [voice(0, 0.3)])
    assert (noise.shape, noise.dtype) == ((RATE,), np.float32)
    assert np.mean(noise**2) == pytest.approx(1, abs=1e-3)


def test_a_response_is_applied_as_given():
    tone = np.sin(2 * np.pi * 1000 * np.arange(RATE) / RATE).astype(np.float32)
    np.testing.assert_allclose(filtered(tone, low_pass_db(1000, 2)), tone / np.sqrt(2), atol=1e-3)


def test_a_batch_depends_on_the_seed_and_step_alone():
    used, fresh = (Mixtures(side(0, 1), 5, (0, 10), augment=True) for _ in range(2))
    first = used.batch(0, 40)
    later = used.batch(POOL_STEPS + 1, 2)
    np.testing.assert_equal(fresh.batch(POOL_STEPS + 1, 2), later)
    assert not np.array_equal(first.noisy[:2], later.noisy)
    assert first.noisy.shape == (40, PATCH_SAMPLES)
    assert np.isfinite(first).all()


def test_plain_mixtures_hold_the_projects_noise_at_the_chosen_ratio():
    times = np.arange(5 * RATE) / RATE
    speech, hum = clip(0.3 * np.sin(2 * np.pi * 440 * times)), clip(0.01 * np.sin(2 * np.pi * 50 * times))
    batch = Mixtures(Side((speech,), (Noise("hum", (hum,)),)), 0, (12, 12), augment=False).batch(0, 4)
    noise = batch.noisy - batch.clean
    np.testing.assert_allclose(batch.clean.max(axis=1), np.sqrt(2), rtol=0.02)
    np.testing.assert_allclose(noise.std(axis=1), 10 ** (-12 / 20), rtol=0.02)
    assert set(np.abs(np.fft.rfft(noise)).argmax(axis=1) * RATE / PATCH_SAMPLES) == {50}


def test_fine_tuning_hears_even_a_short_recorded_noise_and_does_without_one():
    hum = Noise("hum", (clip(np.sin(2 * np.pi * 1000 * np.arange(RATE) / RATE)),))
    speech = side(0).speech
    noisy, clean = Mixtures(Side(speech, (hum,)), 0, (0, 0), augment=True, recorded_share=1).batch(0, 8)
    peaks_hz = np.abs(np.fft.rfft(noisy - clean)).argmax(axis=1) * RATE / PATCH_SAMPLES
    assert np.all((peaks_hz > 750) & (peaks_hz < 1400))
    noisy, clean = Mixtures(Side(speech), 0, (0, 0), augment=True, recorded_share=1).batch(0, 2)
    assert (noisy - clean).any()


def test_silent_speech_is_refused():
    with pytest.raises(SorilabError, match="silent"):
        Mixtures(Side((clip(np.zeros(RATE)),), (Noise("white"),)), 0, (0, 10), augment=True).batch(0, 1)


def test_the_built_in_model_hears_only_training_speech_and_open_training_noise(shared_data):
    train, validation = open_data(shared_data)
    speakers = [{one.speaker for one in part.speech} for part in (train, validation)]
    assert speakers[0].isdisjoint(speakers[1])
    assert speakers[0] | speakers[1] == {path.name for path in (shared_data / "speech/train").glob("*/")}
    lines = (shared_data / "noise/index.tsv").read_text(encoding="utf-8").splitlines()
    allowed = {line.split("\t")[0] for line in lines if line.startswith("train/") and line.endswith("\topen")}
    assert {noise.name for noise in train.noises} == allowed
    assert not any(noise.clips for noise in validation.noises)
