import numpy as np
import pytest
import soundfile
import torch
from silero_vad import load_silero_vad

from sorilab.dsp.mixing import mix, noise_cut
from sorilab.progress import SILENT
from sorilab.training.data import Sound
from sorilab.training.discovery import built_in_engine
from sorilab.training.rebuilding import open_noises, read_clip
from sorilab_plugins.speech_detection import refiner, silero
from sorilab_plugins.speech_detection.engine import built_in_weights
from sorilab_plugins.speech_detection.features import describe
from sorilab_plugins.speech_detection.fitting import Lesson, Schedule, fit
from sorilab_plugins.speech_detection.rebuild import rebuild
from sorilab_plugins.speech_detection.recipe import truth


@pytest.fixture(scope="module")
def sentence(shared_data):
    return soundfile.read(shared_data / "formats/timit/sa1.wav", dtype="float32")[0]


def test_our_silero_gives_the_probabilities_of_the_real_one(sentence):
    sound = sentence[: len(sentence) // 512 * 512]
    theirs = load_silero_vad().audio_forward(torch.from_numpy(sound), 16000).numpy().ravel()
    chunks = np.lib.stride_tricks.sliding_window_view(np.pad(sound, (64, 0)), 576)[::512]
    ours = 1 / (1 + np.exp(-silero.listen(chunks, built_in_weights()).logits))
    assert theirs.min() < 0.1 < 0.9 < theirs.max()
    assert ours == pytest.approx(theirs, abs=0.01)


def test_the_refiner_gives_the_same_on_arrays_and_on_batches_of_tensors():
    weights = built_in_weights()
    sound = np.random.default_rng(0).normal(0, 0.1, 9600).astype("f")
    bands, states = describe(sound, weights).with_context(refiner.CONTEXT_STEPS)
    tensors = {name: torch.from_numpy(array) for name, array in weights.items()}
    batch = (torch.from_numpy(np.stack([0 * part, part], axis=1)) for part in (bands, states))
    expected = refiner.logits(bands, states, weights)
    assert expected.shape == (60, 3)
    assert refiner.logits(*batch, tensors)[:, 1].numpy() == pytest.approx(expected, abs=1e-3)


def test_unlabelled_frames_teach_nothing():
    weights = built_in_weights()
    sound = np.random.default_rng(0).normal(0, 0.1, 16000).astype("f")
    lesson = Lesson.of(sound, np.full(100, -1, np.int8), weights)
    fitted = fit(weights, [lesson], Schedule(3, 1e-3, 2), np.random.default_rng(0), SILENT)
    assert all(np.allclose(fitted[name], weights[name], rtol=1e-3) for name in weights)


def test_the_labelling_rule_agrees_with_timits_transcribers(sentence):
    speech = np.flatnonzero(truth.bridged(truth.sounding(sentence, built_in_weights())))
    assert (speech[0], speech[-1]) == pytest.approx((49, 316), abs=5)


def test_unseen_speakers_in_5_db_of_unseen_noise_are_labelled_as_when_clean(shared_data):
    engine, rng = built_in_engine("speech-detector"), np.random.default_rng(0)
    noises = [noise.clips[0].voice(16000) for noise in open_noises(shared_data, "test/aircraft")]
    wrong = []
    for path, noise in zip(sorted((shared_data / "speech/test").glob("*/*.flac"))[::7], noises, strict=True):
        clean = read_clip(path).voice(16000)
        noisy = mix(clean, noise_cut(noise, len(clean), rng), 5, 16000)
        found = engine.apply(Sound(noisy, 16000)).probabilities > 0.5
        wrong.append(np.mean(found != truth.bridged(truth.sounding(clean, engine.weights))))
    assert np.mean(wrong) < 0.05


def test_the_recipe_rebuilds_arrays_like_the_shipped_ones_from_open_data_alone(shared_data, tmp_path):
    data = tmp_path / "data"
    (data / "speech/train").mkdir(parents=True)
    (data / "speech/train/19").symlink_to(shared_data / "speech/train/19")
    (data / "vad").mkdir()
    (data / "vad/ami").symlink_to(shared_data / "vad/ami")
    (data / "noise").mkdir()
    index = (shared_data / "noise/index.tsv").read_text(encoding="utf-8")
    (data / "noise/index.tsv").write_text(index, encoding="utf-8")
    for row in (line.split("\t") for line in index.splitlines()):
        if row[-1] == "open" and row[0].startswith("train"):
            (data / "noise" / row[0]).parent.mkdir(parents=True, exist_ok=True)
            (data / "noise" / row[0]).symlink_to(shared_data / "noise" / row[0])
    rebuild(data, tmp_path / "new.npz", scenes=8)
    new, shipped = dict(np.load(tmp_path / "new.npz")), built_in_weights()
    assert {name: new[name].shape for name in new} == {name: shipped[name].shape for name in shipped}
    assert all(np.isfinite(array).all() for array in new.values())
    assert all(np.array_equal(new[name], shipped[name]) for name in new if name.startswith("silero."))
