"""What the built-in models were trained on never tests them."""

import csv
import hashlib

import pytest
import soundfile

import sorilab
from sorilab.training.shipped import heard_by_built_in
from sorilab_projects import SorilabError
from tests.recordings import blank_recording


def training_files(data):
    with (data / "noise/index.tsv").open(encoding="utf-8") as file:
        rows = csv.DictReader(file, delimiter="\t")
        noises = [row["file"] for row in rows if row["terms"] == "open" and row["file"].startswith("train/")]
    return [*data.glob("speech/train/*/*.flac"), *(data / "noise" / name for name in noises)]


def as_recording(path):
    return blank_recording(
        digest=hashlib.sha256(soundfile.read(path, dtype="int16")[0].tobytes()).hexdigest()
    )


def test_every_training_file_is_known(shared_data):
    recordings = list(map(as_recording, training_files(shared_data)))
    assert heard_by_built_in(recordings) == recordings


def test_a_built_in_model_is_tested_and_heard_only_on_what_it_never_met(project, shared_data):
    sorilab.import_sounds(project, shared_data / "speech/train/19")
    quickly = {"snrs_db": [5], "sentences": 2, "measures": ["si_sdr_db"]}
    with pytest.raises(SorilabError, match="have not seen"):
        sorilab.evaluate(project, "extend", **quickly)
    [new] = sorilab.import_sounds(project, shared_data / "speech/test/1867/1867-154075-0000.flac").recordings
    assert {score.recording for score in sorilab.evaluate(project, "extend", **quickly).scores} == {new.key}
    test = sorilab.new_test(project, "test", systems=["clean", "extend"], practice=0)
    assert [sentence.name for sentence in test.sentences] == [new.name]
