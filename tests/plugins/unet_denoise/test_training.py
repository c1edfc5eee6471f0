import time

import numpy as np
import pytest
from pydantic import ValidationError

from sorilab.progress import Cancelled, Point, Progress
from sorilab.training import schedule
from sorilab.training.contract import Run
from sorilab.training.data import Sound
from sorilab.training.shipped import shipped_weights
from sorilab_plugins.unet_denoise import figures, mixtures, training
from sorilab_plugins.unet_denoise.engine import Denoiser
from sorilab_plugins.unet_denoise.paper import study
from sorilab_plugins.unet_denoise.settings import BEST, FOUR_STEP, FROM_SCRATCH, DenoiseSettings
from sorilab_projects import SorilabError
from tests.plugins.unet_denoise.voices import RATE, data, side

BOTH = pytest.mark.parametrize("preset", [FOUR_STEP, FROM_SCRATCH], ids=["paper", "mask"])


@pytest.fixture(autouse=True)
def small(monkeypatch):
    monkeypatch.setattr(mixtures, "PATCH_SAMPLES", 48 * 256)
    monkeypatch.setattr(mixtures, "POOL_VOICES", 4)
    monkeypatch.setattr(mixtures, "POOL_NOISES", 4)
    monkeypatch.setattr(training, "VALIDATION_BATCHES", 1)


def short(preset, epochs, epoch_steps, **changes):
    return preset.model_copy(update={"epochs": epochs, "epoch_steps": epoch_steps, "patches": 1} | changes)


@BOTH
def test_training_removes_noise_from_a_voice_that_it_never_heard(preset):
    settings, updates = short(preset, 2, 30, augment=False, learning_rate=5e-3, highest_snr_db=10), []
    trained = Denoiser.train(settings, data(), Run(progress=Progress(updates.append)))
    unheard = side(9)
    example = unheard.mixture(unheard.speech[0], unheard.noises[0], 5, RATE, np.random.default_rng(0))
    engine = Denoiser(settings, trained.weights)
    output = engine.apply(example.given)
    before, after = (np.std(sound.samples - example.clean.samples) for sound in (example.given, output.audio))
    assert 20 * np.log10(before / after) > 4
    taken = np.std(example.given.samples - output.audio.samples) / np.std(example.given.samples)
    assert engine.measure(example, output) == {"paper_snr_db": pytest.approx(-20 * np.log10(taken), abs=0.05)}
    losses = [one.y for one in updates if isinstance(one, Point) and one.curve == "Loss by step: validation"]
    assert len(losses) == 2
    assert trained.scores["validation_loss"] == min(losses)
    assert [plot.picture is None for plot in engine.explain(example)] == [True] * 3 + [False] * 3


@BOTH
def test_a_resumed_run_gives_the_very_model_of_an_unbroken_one(preset):
    settings, states = short(preset, 2, 3), []

    def crash(state):
        states.append(state)
        raise Cancelled

    whole = Denoiser.train(settings, data(), Run(seed=4))
    with pytest.raises(Cancelled):
        Denoiser.train(settings, data(), Run(seed=4, checkpoint=crash))
    assert states[0]["step"] == 3
    resumed = Denoiser.train(settings, data(), Run(seed=4, resumed=states[0]))
    np.testing.assert_equal(resumed.weights, whole.weights)
    other = Denoiser.train(settings, data(), Run(seed=5))
    assert other.scores != whole.scores


def test_a_spent_budget_returns_the_built_in_model_unharmed():
    trained = Denoiser.train(BEST, data(), Run(budget_s=1, started_s=time.monotonic() - 2))
    np.testing.assert_equal(trained.weights, shipped_weights("denoise"))


def test_fine_tuning_that_only_does_harm_is_not_kept(monkeypatch):
    monkeypatch.setattr(schedule, "WARM_UP_STEPS", 1)
    trained = Denoiser.train(short(BEST, 1, 4, learning_rate=0.1), data(), Run())
    np.testing.assert_equal(trained.weights, shipped_weights("denoise"))


def test_weights_of_another_network_are_refused():
    with pytest.raises(SorilabError, match="another network"):
        Denoiser.train(FOUR_STEP, data(), Run(start_from=shipped_weights("denoise")))


@pytest.mark.parametrize("values", [{"lowest_snr_db": 30}, {"from_built_in": True}, {"cutoff_hz": 9000}])
def test_settings_that_cannot_work_are_refused(values):
    with pytest.raises(ValidationError):
        DenoiseSettings(**values)


def test_the_full_study_is_the_papers_sweep_and_all_four_combinations():
    arms = {(arm.settings.activation, arm.settings.cutoff_hz) for arm in study("full").arms}
    assert arms == {("prelu", hz) for hz in range(2000, 8001, 500)} | {
        ("leaky-relu", 5500),
        ("leaky-relu", 8000),
    }
    assert {arm.settings.epochs for arm in study("full").arms} == {90}
    for design in map(study, ("quick", "full")):
        named = {name for claim in design.claims for name in (claim.better, claim.worse)}
        assert named <= {arm.name for arm in design.arms}


def test_a_thinned_waveform_keeps_a_lone_peak():
    samples = np.zeros(10 * RATE, np.float32)
    samples[12345] = -0.9
    waveform, peak = figures.waveform("Noisy", Sound(samples, RATE)).curves
    assert waveform.y.min() == samples.min()
    assert waveform.x[waveform.y.argmin()] == pytest.approx(12345 / RATE, abs=0.01)
    assert peak.y == pytest.approx(0.9 / 100)
