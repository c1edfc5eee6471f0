import csv
import json
import os
import struct
import sys
import unicodedata
from pathlib import Path

import numpy as np
import openpyxl
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

import sorilab
from sorilab.corpus.sources import folder_name
from sorilab.exchange.sound_files import SoundReader
from sorilab_projects import SorilabError
from sorilab_projects.records.subjects import Subject
from tests.corpus.sounds import stored_samples, write_noise


def listed(project, *columns):
    return sorted(tuple(row[column] for column in columns) for row in sorilab.list_records(project))


def test_speakers_and_kinds_of_noise_come_from_folder_names(project, tmp_path):
    for seed, name in enumerate(
        ["speech/민수/a.wav", "speech/민수/b.FLAC", "speech/S2/a.wav", "noise/car/n.wav"]
    ):
        write_noise(tmp_path / unicodedata.normalize("NFD", name), seed)
    (tmp_path / "speech/S2/._a.wav").write_bytes(b"left by macOS")
    assert sorilab.import_sounds(project, tmp_path / "speech", split="train").problems == []
    sorilab.import_sounds(project, [tmp_path / "noise"], kind="noise")
    assert listed(project, "name", "kind", "category", "subject", "split") == [
        ("a", "speech", "", "S2", "train"),
        ("a", "speech", "", "민수", "train"),
        ("b", "speech", "", "민수", "train"),
        ("n", "noise", "car", None, None),
    ]
    assert len(project.current(Subject)) == 2


@pytest.mark.parametrize(
    ("path", "speaker"),
    [
        ("train/19/198/19-198-0001.flac", "19"),
        ("S1/wav/a.wav", "S1"),
        ("S1/Day 2/a.wav", "S1"),
        ("DR1/FV0/a.wav", "FV0"),
    ],
)
def test_a_folder_that_only_sorts_files_is_no_speaker(path, speaker):
    assert folder_name(Path("/corpus", path)) == speaker


def test_each_bad_file_is_named_and_the_others_come_in(project, tmp_path):
    write_noise(tmp_path / "in/good/good.wav")
    bad = tmp_path / "in/bad"
    write_noise(bad / "headeronly.wav", samples=0)
    (bad / "empty.wav").touch()
    (bad / "letter.wav").write_text("Dear colleague")
    soundfile.write(bad / "nan.wav", [0.0] * 8000 + [np.nan], 16000, "FLOAT")
    (tmp_path / "nothing").mkdir()
    imported = sorilab.import_sounds(project, [tmp_path / name for name in ("gone.wav", "nothing", "in")])
    assert [recording.name for recording in imported.recordings] == ["good"]
    causes = {
        "gone.wav": "does not exist",
        "nothing": "no sound files",
        "empty.wav": "is empty",
        "headeronly.wav": "no samples",
        "letter.wav": "not a sound file",
        "nan.wav": "NaN or infinite samples, first at 0.500 s",
    }
    assert len(imported.problems) == len(causes)
    for name, cause in causes.items():
        assert any(name in problem and cause in problem for problem in imported.problems)
    assert [subject.name for subject in project.current(Subject)] == ["good"]
    assert sorilab.check(project) == []


@pytest.mark.parametrize("form", ["WAV", "RF64", "W64", "AIFF", "AU", "CAF", "NIST", "FLAC", "OGG", "MP3"])
def test_a_truncated_file_is_named_and_never_shortened(project, tmp_path, form):
    write_noise(tmp_path / "whole.wav", samples=60000, format=form)
    (tmp_path / "cut.wav").write_bytes(
        (whole := (tmp_path / "whole.wav").read_bytes())[: len(whole) * 2 // 3]
    )
    imported = sorilab.import_sounds(project, [tmp_path / "cut.wav", tmp_path / "whole.wav"])
    assert [recording.name for recording in imported.recordings] == ["whole"]
    assert "cut.wav" in imported.problems[0]
    assert "truncated" in imported.problems[0]


def test_a_wav_written_to_a_pipe_is_whole(project, tmp_path):
    noise = write_noise(path := tmp_path / "piped.wav")
    content = bytearray(path.read_bytes())
    content[4:8] = content[40:44] = struct.pack("<I", 0xFFFFFFFF)
    path.write_bytes(content)
    [recording] = sorilab.import_sounds(project, path).recordings
    assert np.array_equal(stored_samples(project, recording), noise)


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz")


@given(
    st.sampled_from(["WAV", "FLAC", "AIFF"]),
    st.dictionaries(st.integers(0, 90), st.integers(0, 255), max_size=4),
)
def test_a_garbled_header_gives_samples_or_a_message(scratch, form, flips):
    write_noise(path := scratch / "garbled.wav", samples=300, format=form)
    content = bytearray(path.read_bytes())
    for place, value in flips.items():
        content[place] = value
    path.write_bytes(content)
    try:
        with SoundReader(path) as reader:
            outcome = sum(map(len, reader.blocks()))
    except SorilabError as error:
        outcome = "garbled.wav" in str(error)
    assert outcome


def test_the_same_sound_twice_is_noticed_and_namesakes_are_both_kept(project, tmp_path):
    write_noise(tmp_path / "S1/a.wav", 1)
    write_noise(tmp_path / "S1/copy.flac", 1)
    write_noise(tmp_path / "S2/a.wav", 2)
    first = sorilab.import_sounds(project, [tmp_path / "S1", tmp_path / "S2"])
    assert (len(first.recordings), len(first.duplicates)) == (2, 1)
    assert sorilab.import_sounds(project, tmp_path / "S2").recordings == []
    assert listed(project, "name", "subject") == [("a", "S1"), ("a", "S2")]


TABLE = [
    ["File name", "Talker", "Gender", "Transcript", "Set"],
    ["x\\a.WAV", "S1", "F", "안녕, 세상", "Train"],
    ["y/a", "S2", "male", "Two", "TEST"],
    ["elsewhere.wav", "S3", "", "", ""],
]


@pytest.mark.parametrize("name", ["list.csv", "list.tsv", "list.xlsx"])
def test_a_table_beside_the_audio_gives_speaker_sex_text_and_split(project, tmp_path, name):
    for seed, sound in enumerate(["x/a.wav", "y/a.wav", "y/b.wav"]):
        write_noise(tmp_path / "in" / sound, seed)
    (tmp_path / "in/prices.csv").write_text("item,price\ncable,3\n")
    if name.endswith("xlsx"):
        book = openpyxl.Workbook()
        for row in TABLE:
            book.active.append(row)
        book.save(tmp_path / "in" / name)
    else:
        with (tmp_path / "in" / name).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, "excel-tab" if name.endswith("tsv") else "excel").writerows(TABLE)
    sorilab.import_sounds(project, tmp_path / "in")
    assert listed(project, "subject", "text", "split") == [
        ("S1", "안녕, 세상", "train"),
        ("S2", "Two", "test"),
        ("y", "", None),
    ]
    assert {one.name: one.sex for one in project.current(Subject)} == {
        "S1": "female",
        "S2": "male",
        "y": "not recorded",
    }


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("a,maybe", "row 2: the split “maybe”"),
        ("a,test", "row 2: “a” may be"),
        ("x/a,test\nx/a,train", "row 3"),
    ],
)
def test_a_table_that_is_wrong_or_ambiguous_changes_nothing(project, tmp_path, rows, cause):
    write_noise(tmp_path / "in/x/a.wav", 1)
    write_noise(tmp_path / "in/y/a.wav", 2)
    (tmp_path / "in/list.csv").write_text(f"file,split\n{rows}\n")
    with pytest.raises(SorilabError, match=cause):
        sorilab.import_sounds(project, tmp_path / "in")
    assert listed(project) == []


def test_a_file_for_each_channel_becomes_one_recording(project, tmp_path):
    channels = [
        write_noise(tmp_path / f"in/t1_{name}.wav", seed, rate_hz=192000)
        for seed, name in enumerate(["U2", "mic", "u1"])
    ]
    write_noise(tmp_path / "in/t2_mic.wav", 4, rate_hz=192000)
    for seed, name in enumerate(["mic", "u1", "u2"]):
        write_noise(tmp_path / f"in/t3_{name}.wav", seed, samples=4000 + seed, rate_hz=192000)
    imported = sorilab.import_sounds(
        project, tmp_path / "in", channel_suffixes=["_mic", "_u1", "_u2"], ultrasonic=[2, 3]
    )
    [take] = imported.recordings
    assert (take.name, take.columns("ultrasonic"), take.carrier_hz) == ("t1", [1, 2], 40000)
    assert np.array_equal(stored_samples(project, take), np.hstack([channels[1], channels[2], channels[0]]))
    assert "t2 has no file for _u1, _u2" in imported.problems[0]
    assert "t3 differ in length" in imported.problems[1]


def test_a_channel_map_that_cannot_be_true_is_refused(project, tmp_path):
    write_noise(path := tmp_path / "a.wav", channels=2)
    assert "no channel 3" in sorilab.import_sounds(project, path, ultrasonic=[3]).problems[0]
    assert "16" in sorilab.import_sounds(project, path, ultrasonic=[2]).problems[0]
    assert listed(project) == []


def test_every_real_sound_file_comes_in_and_exports_unchanged(project, shared_data, tmp_path):
    with (shared_data / "formats/expected.tsv").open(encoding="utf-8") as file:
        facts = {
            row["file"]: json.loads(row["expected"])
            for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        }
    sounds = {name: fact for name, fact in facts.items() if "channels" in fact}
    imported = sorilab.import_sounds(project, shared_data / "formats")
    assert (imported.problems, imported.duplicates) == ([], [])
    assert {recording.source for recording in imported.recordings} == sounds.keys()
    exported = sorilab.export_sounds(project, tmp_path / "out")
    for recording, path in zip(imported.recordings, exported.files, strict=True):
        original, rate_hz = soundfile.read(shared_data / "formats" / recording.source, always_2d=True)
        assert (recording.rate_hz, len(recording.channels)) == (rate_hz, sounds[recording.source]["channels"])
        np.testing.assert_allclose(
            soundfile.read(path, always_2d=True)[0],
            original,
            rtol=0,
            atol=1e-6 * (recording.encoding in ("VORBIS", "OPUS", "MPEG_LAYER_III")),
        )


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems allow no such names.")
def test_names_that_are_not_utf8_come_in_and_stay_apart(tmp_path):
    first, second = (os.fsdecode(name.encode("cp949")) for name in ("민수", "영희"))
    for seed, name in enumerate((first, second)):
        write_noise(tmp_path / "clean.wav", seed)
        (tmp_path / "in" / name).mkdir(parents=True)
        (tmp_path / "clean.wav").rename(tmp_path / "in" / name / f"{name}.wav")
    project = sorilab.new(tmp_path / first)
    imported = sorilab.import_sounds(project, tmp_path / "in")
    assert len({(one.name, one.subject) for one in imported.recordings}) == len(project.current(Subject)) == 2
    assert len(sorilab.export_sounds(project, tmp_path / second).files) == 2
