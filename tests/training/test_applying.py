import tracemalloc

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st
from threadpoolctl import threadpool_info, threadpool_limits

from sorilab.dsp.resampling import resample
from sorilab.exchange.sound_files import write_sound
from sorilab.training.applying import apply
from sorilab.training.contract import Engine, Output, Settings
from sorilab.training.data import Sound
from sorilab.training.models import open_model
from sorilab.training.pieces import processed_blocks
from sorilab.training.scoring import score
from sorilab_projects import SorilabError
from tests.training.corpus import TEXTS, VOICES, spoken


class Halver(Engine):
    """Halves the sound but spoils its edges, which only context keeps out of the result."""

    train = None

    def apply(self, sound):
        samples = sound.samples / 2
        samples[:10] = samples[-10:] = 0
        return Output(Sound(samples, sound.rate_hz))


@pytest.fixture
def speech():
    return spoken(TEXTS[0], VOICES[0])[0]


@given(st.integers(1, 13_000), st.integers(50, 9000), st.sampled_from([0.5, 2, 45]))
def test_pieces_join_into_the_whole_however_the_blocks_fall(length, block, context_s):
    engine = Halver(Settings(), {})
    engine.context_s = context_s
    sound = np.random.default_rng(length).standard_normal((length, 2), np.float32)
    blocks = (sound[start : start + block] for start in range(0, length, block))
    made = np.concatenate(list(processed_blocks(engine, blocks, 100, 100)))
    assert made.shape == sound.shape
    np.testing.assert_allclose(made[10:-10], sound[10:-10] / 2, atol=1e-6)


def test_memory_does_not_grow_with_the_length():
    def peak_bytes(minutes):
        blocks = (np.ones((8000, 1), np.float32) for _ in range(60 * minutes))
        tracemalloc.start()
        samples = sum(map(len, processed_blocks(Halver(Settings(), {}), blocks, 8000, 8000)))
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert samples == 480_000 * minutes
        return peak

    assert peak_bytes(60) < 1.2 * peak_bytes(6)


@pytest.mark.parametrize("rate_hz", [8000, 22050, 48000])
def test_a_file_keeps_its_rate_channels_length_timing_and_level(trained, tmp_path, speech, rate_hz):
    clean = resample(speech, 16000, rate_hz)
    soundfile.write(tmp_path / "in.flac", np.column_stack([clean, 0 * clean]), rate_hz)
    apply("svm", tmp_path / "in.flac", tmp_path / "out.wav", project=trained)
    made, made_hz = soundfile.read(tmp_path / "out.wav")
    assert (made.shape, made_hz) == ((len(clean), 2), rate_hz)
    assert np.sum((made[:, 0] - clean) ** 2) < 0.01 * np.sum(clean**2)
    assert not made[:, 1].any()


def test_a_folder_loses_no_file_to_a_bad_one_or_a_namesake(trained, tmp_path, speech):
    for name in ("a.flac", "x/b.wav", "y/b.wav"):
        (tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(tmp_path / "in" / name, speech, 16000)
    (tmp_path / "in/bad.wav").write_text("words")
    for _ in range(2):
        applied = apply("baseline", tmp_path / "in", tmp_path / "in/out", project=trained)
    names = [path.relative_to(tmp_path / "in/out").as_posix() for path in applied.files]
    assert names == ["a.wav", "x/b.wav", "y/b.wav"]
    assert ["bad.wav" in failure for failure in applied.problems] == [True]


def test_an_input_is_never_overwritten(trained, tmp_path, speech):
    folder = tmp_path / "sounds"
    folder.mkdir()
    soundfile.write(folder / "a.wav", speech, 16000)
    before = (folder / "a.wav").read_bytes()
    for path in (folder, folder / "a.wav"):
        with pytest.raises(SorilabError, match="overwrite"):
            apply("svm", path, folder, project=trained)
    assert (folder / "a.wav").read_bytes() == before


def test_a_late_copy_at_another_rate_scores_as_a_copy(tmp_path, speech):
    for side in ("clean", "made"):
        (tmp_path / side).mkdir()
    soundfile.write(tmp_path / "clean/One.flac", speech, 16000)
    soundfile.write(tmp_path / "made/one.wav", resample(np.pad(speech, (320, 0)), 16000, 48000), 48000)
    soundfile.write(tmp_path / "made/stray.wav", speech, 16000)
    scored = score(tmp_path / "clean", tmp_path / "made", measures=["stoi"])
    assert [file.delay_ms for file in scored.files] == [20, None]
    assert scored.means == {"stoi": pytest.approx(1, abs=0.001)}
    assert scored.counts == {"stoi": 1}
    assert "stray" in scored.notes[0]


def test_the_scores_of_a_simulated_sound_say_so(tmp_path, speech):
    soundfile.write(tmp_path / "real.wav", speech, 16000)
    write_sound(tmp_path / "made.wav", [speech[:, None] / 2], 16000, 1, "FLOAT", simulated=True)
    notes = [
        score(tmp_path / "real.wav", tmp_path / one, measures=["rmse"]).notes
        for one in ("real.wav", "made.wav")
    ]
    assert notes == [[], ["These figures were made on simulated data."]]


def test_a_model_works_on_one_thread_and_gives_the_callers_back(trained, monkeypatch):
    def counts():
        return {pool["num_threads"] for pool in threadpool_info()}

    model, seen = open_model(trained, "svm"), []
    applying = model.engine.apply
    monkeypatch.setattr(model.engine, "apply", lambda sound: seen.append(counts()) or applying(sound))
    with threadpool_limits(2):
        before = counts()
        model.process(np.ones(1600), 16000)
        assert (seen, counts()) == ([{1}], before)
