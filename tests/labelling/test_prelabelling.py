import csv
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
import soundfile

from sorilab.dsp.resampling import resample
from sorilab.labelling.learning import learn_detector
from sorilab.labelling.prelabelling import decide, detect_speech
from sorilab.labelling.tiers import speech_tier
from sorilab.labelling.versions import history, read_probability, speech_frames, speech_versions, store_tier
from sorilab.progress import Cancelled, Progress
from sorilab_projects import SorilabError
from sorilab_projects.records.models import Model
from sorilab_projects.records.recordings import Channel
from tests.recordings import add_recording

# TIMIT's transcribers put this sentence's first and last phones here.
ONSET, OFFSET = 49, 316
# A breath before the first word, 38 dB down. The detector often takes part of it for speech: a known limit.
BREATH = slice(17, 40)


@pytest.fixture(scope="module")
def sentence(shared_data):
    return soundfile.read(shared_data / "formats/timit/sa1.wav", dtype="float32")[0]


def detected(project, samples, **fields):
    take = add_recording(project, samples, **fields)
    detect_speech(project, [take])
    return speech_frames(project, take).frames


@pytest.mark.parametrize(("rate_hz", "gain"), [(16000, 1), (8000, 1), (22050, 3), (44100, 0.01), (192000, 1)])
def test_boundaries_fall_where_timits_transcribers_put_them(project, sentence, rate_hz, gain):
    frames = detected(project, resample(sentence * gain, 16000, rate_hz), rate_hz=rate_hz)
    speech = np.flatnonzero(frames[BREATH.stop :]) + BREATH.stop
    assert not frames[: BREATH.start].any()
    assert abs(speech[0] - ONSET) <= (3 if rate_hz > 8000 else 8)
    assert abs(speech[-1] - OFFSET) <= 6
    assert len(speech) > 0.97 * (speech[-1] - speech[0])


def test_only_the_microphone_is_heard(project, sentence):
    voice = resample(sentence, 16000, 192000)
    carrier = 0.5 * np.sin(2 * np.pi * 40000 / 192000 * np.arange(len(voice)), dtype=np.float64).astype("f")
    channels = [Channel(name="receiver", sensor="ultrasonic"), Channel(name="microphone")]
    rig = detected(project, np.c_[voice[::-1] + carrier, voice + carrier], rate_hz=192000, channels=channels)
    assert (rig != detected(project, sentence)).sum() <= 3


def test_a_long_recording_is_labelled_alike_throughout_in_flat_memory(project, sentence):
    peaks = []
    for repeats in (60, 120):
        take = add_recording(project, np.tile(sentence[:54400], repeats))
        tracemalloc.start()
        detect_speech(project, [take])
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    frames = speech_frames(project, take).frames.reshape(repeats, 340)
    frames[:, BREATH] = 0
    assert np.abs(np.median(frames.argmax(axis=1).reshape(3, -1), axis=1) - ONSET).max() <= 3
    assert not frames[:, : BREATH.start].any()
    assert frames[:, ONSET + 3 : OFFSET - 6].mean() > 0.99
    assert peaks[1] < 1.25 * peaks[0]


@pytest.mark.parametrize(
    "samples",
    [
        np.zeros(32000, np.int16),
        np.full(32000, 9000, np.int16),
        np.random.default_rng(0).normal(0, 0.1, 64000),
        np.r_[np.zeros(16000), np.random.default_rng(0).normal(0, 0.01, 16000), np.zeros(16000)],
        np.sin(np.arange(48000) * 2 * np.pi * 1000 / 16000),
        np.full(16000, np.nan),
        np.zeros(170, np.int16),
        np.zeros(1, np.int16),
    ],
    ids=["silence", "offset", "noise", "burst", "tone", "not numbers", "one frame", "one sample"],
)
def test_sound_without_speech_is_all_non_speech(project, samples):
    assert detected(project, samples).tolist() == [0] * (len(samples) // 160)


def test_a_persons_work_is_never_touched_and_nothing_is_done_twice(project):
    mine, other = (add_recording(project, name=name) for name in ("mine", "other"))
    add_recording(project, name="fan", kind="noise")
    store_tier(project, mine, speech_tier(np.ones(100, bool)), origin="corrected", labeller="kim")
    assert detect_speech(project).labelled == ["other"]
    assert detect_speech(project).labelled == []
    assert detect_speech(project, ["mine", "other"], again=True).labelled == ["other"]
    assert (len(history(project, mine)), len(history(project, other))) == (1, 2)
    assert read_probability(project, speech_versions(project)[other.key]).shape == (100,)


def test_a_correction_made_while_the_detector_runs_still_counts(project):
    take = add_recording(project)

    def correct(update):
        if not history(project, take):
            store_tier(project, take, speech_tier(np.ones(100, bool)), origin="corrected", labeller="kim")

    detect_speech(project, progress=Progress(correct))
    assert speech_frames(project, take).frames.all()


def test_a_cancelled_run_goes_on_where_it_stopped(project):
    for name in "ab":
        add_recording(project, name=name)

    def cancel(update):
        if speech_versions(project):
            raise Cancelled

    with pytest.raises(Cancelled):
        detect_speech(project, progress=Progress(cancel))
    assert len(detect_speech(project).labelled) == 1


def test_flickers_are_removed_but_not_at_the_ends():
    probability = np.repeat([0.1, 0.9, 0.1, 0.9, 0.1, 0.9, 0.1], [2, 20, 3, 20, 30, 2, 30])
    assert decide(probability).tolist() == np.repeat([False, True, False], [2, 43, 62]).tolist()


def test_pre_labelling_does_not_import_torch(project):
    add_recording(project)
    code = (
        "import sys; from sorilab.cli.main import main; assert main() == 0; assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code, "labels", "detect", str(project.root)], check=True)
    assert speech_versions(project)


def test_the_commands_detect_import_and_export(cli, project, shared_data, sentence, tmp_path):
    add_recording(project, sentence, "sa1")
    assert cli.json("labels", "detect", project.root)["labelled"] == ["sa1"]
    cli("labels", "import", project.root, shared_data / "formats/timit/sa1.wrd")
    rejected = shared_data / "formats/textgrid/ipa.TextGrid"
    assert "declares 8" in cli.error("labels", "import", project.root, rejected, "--recording", "sa1")
    cli("labels", "export", project.root, tmp_path / "out", "--format", "csv")
    with (tmp_path / "out/sa1.csv").open(encoding="utf-8") as file:
        rows = [(row["tier"], row["label"]) for row in csv.DictReader(file)]
    assert list(dict.fromkeys(rows))[:3] == [("speech", "non-speech"), ("speech", "speech"), ("words", "she")]
    assert "1 tier" in cli("labels", "speech-tier", project.root, "words")


def label_takes(project, shared_data, relabel, **fields):
    """Three speakers' takes, each accepted with its pre-labels changed by `relabel`."""
    for path in sorted((shared_data / "speech/test").glob("*/*.flac"))[:15:5]:
        take = add_recording(project, soundfile.read(path, 96000, dtype="int16")[0], path.stem, **fields)
        detect_speech(project, [take])
        frames = relabel(speech_frames(project, take).frames)
        store_tier(project, take, speech_tier(frames), origin="corrected", labeller="a model")


def test_the_detector_learns_a_labs_habit_and_is_then_used(project, shared_data, sentence):
    # This lab lets speech run on for 120 ms.
    label_takes(project, shared_data, lambda frames: np.convolve(frames, np.ones(13))[: len(frames)] > 0)
    usual = np.flatnonzero(detected(project, sentence, name="new"))[-1]
    lesson = learn_detector(project)
    assert lesson.helped
    assert lesson.error_after < 0.7 * lesson.error_before
    (model,) = project.current(Model)
    assert len(model.trained_on) == len(lesson.takes) == 3
    report = detect_speech(project)
    assert (report.detector, report.labelled) == (lesson.model, ["new"])
    (version,) = (one for one in speech_versions(project).values() if not one.by_person)
    assert model.id in version.made_from
    assert np.flatnonzero(decide(read_probability(project, version)))[-1] >= usual + 6


def test_a_lesson_that_does_not_help_changes_nothing(project, shared_data):
    label_takes(project, shared_data, lambda frames: frames, simulated=True)
    lesson = learn_detector(project)
    assert "These figures were made on simulated data." in lesson.notes
    assert (lesson.helped, lesson.error_before, project.current(Model)) == (False, 0, [])


def test_only_finished_takes_teach(project):
    for name in "abc":
        add_recording(project, name=name)
    detect_speech(project)
    with pytest.raises(SorilabError, match="there are 0"):
        learn_detector(project)
