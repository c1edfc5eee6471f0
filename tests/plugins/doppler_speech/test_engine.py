import gc
import weakref
from dataclasses import replace

import numpy as np
import pytest

from sorilab.progress import SILENT
from sorilab.training.contract import Run
from sorilab.training.data import Data, Side, Sound
from sorilab_plugins.doppler_speech.engine import DopplerSpeech
from sorilab_plugins.doppler_speech.material import frames_of, with_noise
from sorilab_plugins.doppler_speech.mel_frames import MelFrames
from sorilab_plugins.doppler_speech.settings import BEST, PAPER
from sorilab_projects import SorilabError
from tests.plugins.doppler_speech.takes import RATE_HZ, TINY, clip, data, example, take

SMALL_PAPER = PAPER.model_copy(update={"units": 32, "layers": 2, "epochs": 20, "batch": 32})
SMALL_BEST = BEST.model_copy(update={"units": 32, "layers": 1, "epochs": 25, "batch": 8})


def fitted(settings, material=None, **changes):
    settings = settings.model_copy(update=changes)
    return DopplerSpeech(settings, DopplerSpeech.train(settings, material or data(), Run()).weights)


def mean_scores(engine, examples=None):
    scores = [engine.measure(one, engine.apply(one.given)) for one in examples or held_out()]
    return {key: np.mean([one[key] for one in scores]) for key in scores[0]}


def held_out():
    return [example(clip(number)) for number in range(16, 20)]


@pytest.fixture(scope="module")
def paper():
    return fitted(SMALL_PAPER)


@pytest.fixture(scope="module")
def best():
    return fitted(SMALL_BEST)


def test_both_networks_beat_both_controls_and_best_sounds_better(paper, best):
    scores = mean_scores(paper)
    controls = [
        mean_scores(fitted(SMALL_PAPER, network="lstm", control=control, epochs=6))["test_rmse"]
        for control in ("mean", "wrong-sentences")
    ]
    assert controls == pytest.approx([1, 1], abs=0.15)
    assert max(scores["test_rmse"], scores["mlp_test_rmse"]) < 0.92 * min(controls)
    assert mean_scores(best)["test_stoi"] > scores["test_stoi"] + 0.05


def test_best_speaks_for_a_silently_mouthed_take(best):
    mouthed = take(16, "quiet:120")
    assert mouthed[:, 0].std() < take(16)[:, 0].std() / 10
    scores = mean_scores(best, [example(clip(16))._replace(given=Sound(mouthed, RATE_HZ))])
    assert scores["test_rmse"] < 0.85
    assert scores["test_stoi"] > 0.7 * mean_scores(best, [example(clip(16))])["test_stoi"]


def test_nothing_in_the_microphone_changes_a_prediction(paper, best):
    samples = take(16)
    zeroed = samples * np.float32([0, 1, 1, 1, 1])
    for engine in (paper, best):
        alone = engine.apply(Sound(samples[:, 1:], RATE_HZ)).audio
        assert (alone.rate_hz, len(alone.samples)) == (16000, round(len(samples) / 6))
        for version in (samples, zeroed, samples[:, [3, 1, 2, 3, 4]] * np.float32([4, 1, 1, 1, 1])):
            np.testing.assert_array_equal(engine.apply(Sound(version, RATE_HZ)).audio.samples, alone.samples)


def test_the_voice_that_receivers_overhear_does_not_reach_the_model(best):
    other_voice = 3 * clip(17).sound.at(RATE_HZ)[:200_000, None]
    receivers = take(16)[:200_000, 1:]
    quiet, loud = (best.apply(Sound(one, RATE_HZ)).features for one in (receivers, receivers + other_voice))
    assert np.abs(loud - quiet).mean() < 0.01 * quiet.std()


def test_only_the_chosen_channels_matter_and_only_they_must_work():
    def with_dead(number):
        return replace(
            clip(number), receivers=Sound(clip(number).receivers.samples * np.float32([1, 0, 1, 1]), 4000)
        )

    broken = Data(*(Side(tuple(map(with_dead, numbers))) for numbers in ((0, 1), (2,))))
    with pytest.raises(SorilabError, match="“take 0”: Receiver 2 has no carrier"):
        fitted(BEST, broken, **TINY)
    with pytest.raises(SorilabError, match="Channel 5 is missing: the takes have 4 receivers"):
        fitted(BEST, broken, **TINY, channels=(1, 5))
    engine = fitted(BEST, broken, **TINY, channels=(1, 4))
    np.testing.assert_array_equal(*(engine.apply(one.doppler()).features for one in (clip(3), with_dead(3))))


def test_an_unseen_session_or_subject_is_scored_apart(best):
    for change, key in [
        ({}, "test_stoi"),
        ({"session": "second"}, "new_session_test_stoi"),
        ({"speaker": "ar"}, "new_subject_test_stoi"),
    ]:
        scores = mean_scores(best, [example(replace(clip(16), **change))])
        assert [name for name in scores if "stoi" in name] == [key]
        rmse = key.replace("stoi", "rmse")
        assert best.measure_directly(example(replace(clip(16), **change)), [rmse]) == {rmse: scores[rmse]}


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda x: Sound(np.random.default_rng(0).normal(0, 0.01, x.shape), RATE_HZ), "No carrier was found"),
        (lambda x: Sound(x[::6], 16000), "16,000 Hz is too low"),
        (lambda x: Sound(x[:, :3], RATE_HZ), "4 receivers, and this sound has 3 channels"),
        (lambda x: Sound(x[:, 0], RATE_HZ), "has 1 channel"),
        (lambda x: Sound(x[:, :4], RATE_HZ), "Receiver 1 has no carrier.*it is the microphone"),
        (lambda x: Sound(x * np.float32([1, 1, 0, 1, 1]), RATE_HZ), "Receiver 2 has no carrier"),
        (lambda x: Sound(np.hstack([x, x]), RATE_HZ), "another rig.*receivers in 2, 3, 4, 5"),
        (lambda x: Sound(x[:48_000], RATE_HZ), "0.50 s, which is shorter than the model's context of 0.6 s"),
        (lambda x: Sound(np.zeros((8000, 4), np.float32), 4000), "Receiver 1 has no carrier"),
    ],
)
def test_what_cannot_be_spoken_is_refused_with_its_cause(paper, spoil, cause):
    with pytest.raises(SorilabError, match=cause):
        paper.apply(spoil(take(16)))


def test_a_take_that_cannot_train_is_named():
    short = replace(clip(1), sound=Sound(clip(1).sound.samples[:3200], 16000))
    three = replace(clip(1), receivers=Sound(clip(1).receivers.samples[:, :3], 4000))
    for odd, cause in ((short, "shorter than the model's context"), (three, "It has 3 receivers")):
        with pytest.raises(SorilabError, match=f"“take 1” cannot train.*{cause}"):
            fitted(BEST, Data(Side((clip(0), odd)), Side((clip(2),))), **TINY)


def test_a_mouthed_take_neither_trains_nor_is_scored(best):
    mouthed = replace(clip(1), sound=Sound(Sound(take(16, "quiet:120")[:, 0], RATE_HZ).at(16000), 16000))
    tiny, validation = BEST.model_copy(update=TINY), Side((clip(2),))
    alone, beside = (
        DopplerSpeech.train(tiny, Data(Side(clips), validation), Run())
        for clips in ((clip(0),), (mouthed, clip(0)))
    )
    np.testing.assert_array_equal(alone.weights["lstm.top.0.weight"], beside.weights["lstm.top.0.weight"])
    assert beside.scores["takes_without_speech"] == 1
    assert np.isnan(list(mean_scores(best, [example(mouthed)]).values())).all()
    with pytest.raises(SorilabError, match="no speech to learn from"):
        DopplerSpeech.train(tiny, Data(Side((mouthed,)), validation), Run())


def test_noisy_copies_change_the_speech_and_not_the_doppler():
    side = data(range(2)).train
    clean = frames_of(side, MelFrames(), (), SILENT)
    noisy = with_noise(side, clean, 2, 0, 0, SILENT)
    assert len(noisy.speech) == 6
    (doppler, speech), (same, mixed) = (noisy.examples(np.array([[number, 3]])) for number in (1, 5))
    np.testing.assert_array_equal(doppler, same)
    assert mixed.mean() > 20 * speech.mean()


def test_the_cache_ends_with_its_side():
    side = data(range(1)).train
    frames = weakref.ref(frames_of(side, MelFrames(), (), SILENT))
    assert frames_of(side, MelFrames(), (2,), SILENT) is frames()
    del side
    gc.collect()
    assert frames() is None


def test_fine_tuning_keeps_the_better_weights_and_learns_the_new_session(best):
    second = Data(
        *(Side(tuple(replace(one, session="second") for one in side.speech)) for side in data(range(2)))
    )
    wild = SMALL_BEST.model_copy(update={"epochs": 10, "learning_rate": 0.1})
    tuned = DopplerSpeech.train(wild, second, Run(start_from=best.weights)).weights
    assert tuned["sessions"].tolist() == ["ara/first", "ara/second"]
    np.testing.assert_array_equal(tuned["lstm.top.0.weight"], best.weights["lstm.top.0.weight"])
    with pytest.raises(SorilabError, match="another network"):
        DopplerSpeech.train(BEST, second, Run(start_from=best.weights))


def test_a_time_budget_ends_an_endless_run_with_a_model():
    endless = SMALL_PAPER.model_copy(update={"epochs": 10_000})
    assert DopplerSpeech.train(endless, data(range(2)), Run(budget_s=0.2)).scores["epoch_s"] > 0
