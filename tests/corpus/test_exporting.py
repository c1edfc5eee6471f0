import csv

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

import sorilab
from sorilab.corpus.voice import Voice
from sorilab.exchange import sound_files
from sorilab_projects import Project, SorilabError
from sorilab_projects.records.recordings import Channel
from sorilab_projects.records.subjects import Consent, Subject
from tests.corpus.sounds import write_noise
from tests.recordings import add_recording

NOISE = np.random.default_rng(0).integers(-(2**23), 2**23, (5000, 3), dtype=np.int32) << 8


def table(folder):
    with (folder / "metadata.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("form", ["wav", "flac"])
def test_chosen_channels_come_out_bit_for_bit(project, tmp_path, form):
    add_recording(project, NOISE, encoding="PCM_24")
    [path] = sorilab.export_sounds(project, tmp_path / "out", format=form, channels=[3, 1]).files
    assert (path.name, soundfile.info(path).subtype) == (f"take.{form}", "PCM_24")
    assert np.array_equal(soundfile.read(path, dtype="int32")[0], NOISE[:, [2, 0]])


def test_flac_refuses_what_it_cannot_hold_unchanged(project, tmp_path):
    add_recording(project, np.float32([0.1, 2.0]))
    exported = sorilab.export_sounds(project, tmp_path / "out", format="flac")
    assert exported.files == []
    assert "cannot hold" in exported.problems[0]


def test_another_rate_keeps_the_timing(project, tmp_path):
    add_recording(project, np.sin(2 * np.pi * 440 * np.arange(600_000) / 48000) / 2, rate_hz=48000)
    [path] = sorilab.export_sounds(project, tmp_path / "out", rate_hz=16000).files
    expected = np.sin(2 * np.pi * 440 * np.arange(200_000) / 16000) / 2
    np.testing.assert_allclose(soundfile.read(path)[0][200:-200], expected[200:-200], atol=1e-4)


def test_a_wav_past_the_limit_is_rf64(project, tmp_path, monkeypatch):
    monkeypatch.setattr(sound_files, "WAV_LIMIT_BYTES", 1000)
    add_recording(project, NOISE)
    [path] = sorilab.export_sounds(project, tmp_path / "out").files
    assert path.read_bytes()[:4] == b"RF64"
    assert np.array_equal(soundfile.read(path, dtype="int32")[0], NOISE)


def test_names_stay_text_in_files_and_cells(project, tmp_path):
    for name in ("../up", "CON", "take", "TAKE"):
        add_recording(project, name=name, text="=HYPERLINK(1)")
    files = sorilab.export_sounds(project, tmp_path / "out").files
    assert {path.parent for path in files} == {tmp_path / "out"}
    assert len({path.name.casefold() for path in files} - {"con.wav"}) == 4
    assert {row["text"] for row in table(tmp_path / "out")} == {"'=HYPERLINK(1)"}


def test_an_export_imports_again_with_its_metadata(project, tmp_path):
    subject = project.add(Subject(name="민수", sex="male"))
    first = add_recording(project, subject=subject.key, text="-1, 2", split="test")
    sorilab.export_sounds(project, tmp_path / "out")
    other = Project.create(tmp_path / "other")
    [again] = sorilab.import_sounds(other, tmp_path / "out").recordings
    assert (again.digest, again.text, again.split) == (first.digest, "-1, 2", "test")
    assert [(one.name, one.sex) for one in other.current(Subject)] == [("민수", "male")]


def test_another_file_of_that_name_is_never_replaced(project, tmp_path):
    add_recording(project)
    theirs = write_noise(tmp_path / "out/take.wav", seed=5)
    assert "there already" in sorilab.export_sounds(project, tmp_path / "out").problems[0]
    assert np.array_equal(soundfile.read(tmp_path / "out/take.wav", dtype="int16")[0], theirs[:, 0])
    for _ in range(2):
        assert sorilab.export_sounds(project, tmp_path / "again").problems == []
    assert sorted(path.name for path in (tmp_path / "again").iterdir()) == ["metadata.csv", "take.wav"]


def test_an_export_for_publication_holds_only_who_granted_that(project, tmp_path):
    for answer in ("granted", "refused", "not recorded"):
        subject = project.add(Subject(name=answer, consent=Consent(publishing=answer)))
        add_recording(project, name=answer, subject=subject.key)
    add_recording(project, name="nobody's")
    exported = sorilab.export_sounds(project, tmp_path / "out", for_publication=True)
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["granted.wav", "metadata.csv"]
    assert [row["speaker"] for row in table(tmp_path / "out")] == ["granted"]
    assert exported.notes == ["Left out: 1 refused, 2 with no consent recorded."]
    with pytest.raises(SorilabError, match="not empty"):
        sorilab.export_sounds(project, tmp_path / "out", for_publication=True)


def test_a_kaldi_folder_sorts_alike_by_utterance_and_by_speaker(project, tmp_path):
    for name in ("S1", "S1 b", "S1-a"):
        subject = project.add(Subject(name=name, sex="female"))
        add_recording(project, NOISE, name=f"z {name}", subject=subject.key, text="two\nlines")
    add_recording(project, kind="noise")
    [first, *_] = sorilab.export_sounds(project, tmp_path / "k", format="kaldi").files
    lines = {
        name: (tmp_path / "k" / name).read_text().splitlines()
        for name in ("utt2spk", "text", "wav.scp", "spk2gender")
    }
    assert lines["utt2spk"] == ["S1-z_S1 S1", "S1_a-z_S1_a S1_a", "S1_b-z_S1_b S1_b"]
    assert lines["text"][0] == "S1-z_S1 two lines"
    assert lines["wav.scp"][0] == f"S1-z_S1 cat '{first}' |"
    assert lines["spk2gender"] == ["S1 f", "S1_a f", "S1_b f"]
    assert (soundfile.info(first).channels, soundfile.info(first).subtype) == (1, "PCM_16")


@pytest.fixture(scope="module")
def rig_take(tmp_path_factory):
    project = Project.create(tmp_path_factory.mktemp("voice"))
    time_s = np.arange(96000) / 192000
    microphone = 0.3 * np.sin(2 * np.pi * 300 * time_s) + 0.3 * np.sin(2 * np.pi * 40000 * time_s)
    channels = [Channel(name="receiver", sensor="ultrasonic"), Channel(name="microphone")]
    return project, add_recording(
        project, np.c_[np.ones(96000), microphone], rate_hz=192000, channels=channels
    )


@given(st.sampled_from([8000, 16000, 44100, 48000]), st.floats(0.03, 0.4), st.integers(0, 500))
def test_any_slice_of_a_voice_is_the_audible_microphone_in_time(rig_take, rate_hz, start_s, length):
    start = int(start_s * rate_hz)
    with Voice(*rig_take, rate_hz) as voice:
        assert len(voice) == rate_hz // 2
        expected = 0.3 * np.sin(2 * np.pi * 300 * np.arange(start, start + length) / rate_hz)
        np.testing.assert_allclose(voice[start : start + length], expected, atol=1e-5)


@pytest.mark.parametrize("form", ["wav", "flac"])
def test_simulated_sound_does_not_come_back_as_real(project, tmp_path, form):
    add_recording(project, name="made up", simulated=True)
    add_recording(project, NOISE, name="real", encoding="PCM_24")
    files = sorilab.export_sounds(project, tmp_path / "out", format=form).files
    again = sorilab.import_sounds(Project.create(tmp_path / "other"), files).recordings
    assert [recording.simulated for recording in again] == [True, False]


def test_an_export_comes_back_with_its_noise_and_its_receivers(project, tmp_path):
    add_recording(project, name="hum", kind="noise", category="fan")
    take = add_recording(project, np.arange(3000, dtype=np.int16).reshape(-1, 3), "take", rate_hz=192000)
    sorilab.edit_recordings(project, [take], subject="S1", ultrasonic=[2, 3], carrier_hz=39500.5)
    sorilab.export_sounds(project, tmp_path / "out")
    hum, take = sorilab.import_sounds(sorilab.new(tmp_path / "fresh"), tmp_path / "out").recordings
    assert (hum.kind, hum.category, hum.subject, hum.carrier_hz) == ("noise", "fan", None, None)
    assert (take.kind, take.columns("ultrasonic"), take.carrier_hz) == ("speech", [1, 2], 39500.5)
