"""From a lab's files to a model, its speech, its study and a listening test."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
import soundfile

import sorilab
from sorilab.listening.comparison import recording_clip
from sorilab.listening.stimuli import stimulus_pairs
from sorilab.training import studies
from sorilab.training.clips import StoredClip
from sorilab.training.figures import stored_figures
from sorilab_plugins.doppler_speech import paper
from sorilab_projects import SorilabError
from sorilab_projects.records.recordings import Recording
from tests.plugins.doppler_speech.takes import RATE_HZ, TINY, import_takes, take
from tests.recordings import add_recording
from tests.training.corpus import add_takes


@pytest.fixture
def lab(project, tmp_path):
    import_takes(project, tmp_path / "takes")
    return project


def test_a_model_of_imported_files_speaks_for_raw_and_demodulated_files(lab, tmp_path):
    model = sorilab.train(lab, "doppler-speech", **TINY)
    soundfile.write(tmp_path / "take.wav", np.roll(take(16), -1, axis=1), RATE_HZ, "PCM_24")
    sorilab.demodulate(tmp_path / "take.wav", tmp_path / "band.wav")
    made = []
    for name in ("take.wav", "band.wav"):
        sorilab.apply(model, tmp_path / name, tmp_path / "out.wav", project=lab)
        samples, rate_hz = soundfile.read(tmp_path / "out.wav")
        assert rate_hz == 16000
        assert samples.shape == pytest.approx((len(take(16)) / 6,), abs=4)
        made.append(samples.std())
    assert made[0] == pytest.approx(made[1], rel=0.05)
    assert set(sorilab.evaluate(lab, model).record.measures) == {"test_rmse", "test_stoi", "mcd_db"}


def test_several_subjects_are_split_by_sentence_and_plain_speech_is_explained(lab, tmp_path):
    for number in (7, 8):
        soundfile.write(path := tmp_path / f"{number}.wav", take(number), RATE_HZ, "PCM_16")
        sorilab.import_sounds(lab, path, subject=f"S{number}", ultrasonic=[2, 3, 4, 5])
    model = sorilab.train(lab, "doppler-speech", control="mean")
    assert model.sides.split_by == "sentence"
    assert {score.speaker for score in sorilab.evaluate(lab, model).scores} == {""}
    add_takes(lab, ["ara"], labelled=False)
    with pytest.raises(SorilabError, match="needs takes with ultrasonic channels"):
        sorilab.train(lab, "doppler-speech", recordings=["ara-0", "ara-1"])


def test_a_study_demodulates_each_take_once_and_draws_three_sweeps(lab, monkeypatch):
    monkeypatch.setattr(paper, "QUICK", {"epochs": 1, "units": 4})
    whole = paper.study("quick")
    names = ("LSTM 3 × 96, 4 ch", "LSTM 3 × 96, 1 ch", paper.MEAN, paper.WRONG)
    arms = tuple(arm for arm in whole.arms if arm.name in names)
    monkeypatch.setattr(studies, "study_design", lambda *_: replace(whole, arms=arms))
    reads, doppler = Counter(), StoredClip.doppler
    monkeypatch.setattr(StoredClip, "doppler", lambda clip: reads.update([clip.name]) or doppler(clip))
    assert studies.study_time_s(lab, "doppler-speech", size="quick") > 0
    record = sorilab.study(lab, "doppler-speech").record
    assert reads == {str(number): 1 for number in range(7)}
    assert studies.study_time_s(lab, "doppler-speech", size="quick") == 0
    cells = {(cell["system"], cell["measure"]): cell for cell in record.cells}
    assert cells["LSTM 3 × 96, 1 ch", "test_rmse"]["published"] == 0.6082
    assert cells["LSTM 3 × 96, 4 ch", "epoch_s"]["published"] == 1700
    assert cells[paper.MEAN, "training_rmse"]["mean"] == pytest.approx(1, abs=0.01)
    assert (paper.WRONG, "test_rmse") in cells
    assert {figure.x_label for figure in stored_figures(lab, record)} == {"Units", "Layers", "Channels"}


def test_the_full_study_is_the_papers_grid():
    arms = paper.study("full").arms
    for network in ("lstm", "mlp"):
        own = [
            arm.settings for arm in arms if arm.settings.network == network and arm.settings.control == "none"
        ]
        assert {(one.units, one.layers, len(one.channels), one.epochs) for one in own} == {
            *((units, 3, 4, 101) for units in (640, 960, 1280, 1920)),
            *((1920, layers, 4, 101) for layers in (2, 4, 5)),
            *((1920, 3, channels, 101) for channels in (1, 2, 3)),
        }


def test_its_speech_enters_a_listening_test_unshifted_and_only_for_takes_with_doppler(lab):
    model = sorilab.train(lab, "doppler-speech", name="echo", **TINY)
    plain = add_recording(lab, name="plain")
    test = sorilab.new_test(lab, "test", systems=["clean", "echo"], rate_hz=16000, practice=0, checks=0)
    [sentence] = test.sentences
    recording = lab.get(Recording, sentence.recording)
    assert recording.key in model.test
    [heard] = [made for _, made, clean in stimulus_pairs(lab, test) if not np.array_equal(made, clean)]
    spoken = recording_clip(lab, recording, model="echo").samples[::3]
    assert np.corrcoef(heard[:32_000], spoken[:32_000])[0, 1] > 0.95
    with pytest.raises(SorilabError, match="no ultrasonic channels"):
        recording_clip(lab, plain, model="echo")
