import pickle
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sorilab.corpus.subjects import subject_called
from sorilab.labelling.tiers import speech_tier
from sorilab.labelling.versions import store_tier
from sorilab.training.clips import recording_clips, training_data
from sorilab.training.data import MemoryClip, Noise, Side, Sound
from sorilab.training.runs import plan_run
from sorilab.training.splits import split_noise, split_speech
from sorilab_projects import SorilabError
from sorilab_projects.records.subjects import Consent
from tests.recordings import add_recording, blank_recording
from tests.training.corpus import add_hiss, add_takes

NAMES = {f"{number:032x}": f"S{number}" for number in range(8)}
KEYS = list(NAMES)


def take(number, speaker=0, text="", split=None):
    return blank_recording(f"t{number}", subject=KEYS[speaker], text=text, split=split, digest=str(number))


def baseline(project, **options):
    return plan_run(project, "soft-decision", options={"decision": "gaussian"} | options).dataset


@given(
    st.lists(
        st.tuples(
            st.integers(0, 7), st.sampled_from("abcdef"), st.sampled_from([None, None, "train", "test"])
        )
    )
)
def test_no_two_sides_share_both_a_speaker_and_a_sentence(rows):
    split = split_speech([take(number, *row) for number, row in enumerate(rows)], NAMES, "speaker")
    for first, second in combinations(split[:3], 2):
        speakers = {one.subject for one in first} & {one.subject for one in second}
        texts = {one.text for one in first} & {one.text for one in second}
        assert not (speakers and texts)
    assert not [one for one in split.train + split.validation if one.split == "test"]
    assert not [one for one in split.test if one.split == "train"]


@pytest.mark.parametrize("speakers", [3, 8])
def test_speakers_stay_on_one_side(speakers):
    split = split_speech([take(number, number % speakers) for number in range(40)], NAMES, "speaker")
    sides = [{one.subject for one in side} for side in split[:3]]
    assert all(sides)
    assert sum(map(len, sides)) == speakers


def test_a_lone_speakers_retakes_stay_together_however_their_text_is_typed():
    takes = [take(n, text=f"Sentence {n}.") for n in range(10)]
    takes += [take(10 + n, text=f"SENTENCE  {n}") for n in range(10)]
    split = split_speech(takes, NAMES, "speaker")
    assert split.by == "sentence"
    for side in split[:3]:
        assert side
        assert len(side) == 2 * len({int(one.digest) % 10 for one in side})


def test_the_test_side_does_not_move_as_labelling_goes_on():
    takes = [take(number, number % 8) for number in range(40)]
    partly = split_speech(takes, NAMES, "speaker", lambda one: int(one.digest) < 5)
    assert partly.test == split_speech(takes, NAMES, "speaker").test


def test_pieces_of_one_noise_source_stay_together():
    names = [f"{source}-{piece}" for source in ("rain", "fan", "road", "sea") for piece in "ABC"]
    split = split_noise([blank_recording(name, kind="noise", digest=name) for name in names])
    assert [len(side) for side in split[:3]] == [6, 3, 3]
    assert all(len({one.name[:-2] for one in side}) == len(side) // 3 for side in split[:3])


def test_a_speaker_on_the_fixed_test_side_does_not_train(project):
    subjects = [subject_called(project, name).key for name in "ABC"]
    for number in range(6):
        add_hiss(project, f"t{number}", number, subject=subjects[number % 3], split="train")
    add_hiss(project, "held", 9, subject=subjects[0], split="test")
    dataset = baseline(project)
    assert {one.subject for one in dataset.seen} == set(subjects[1:])
    assert "Left out 2 recordings: the test side has the same speaker." in dataset.notes


def test_flagged_refused_and_repeated_recordings_stay_out(project):
    good = add_takes(project, labelled=False)
    refuser = project.revise(subject_called(project, "R"), consent=Consent(training="refused"))
    add_hiss(project, "refused", 1, subject=refuser.key)
    flagged = add_hiss(project, "clipped", 2, subject=good[0].subject, flags=("clipping",))
    with project.sound(good[0]) as sound:
        add_recording(project, sound.read(), "copy", subject=good[-1].subject)
    dataset = baseline(project)
    assert len(dataset.seen + dataset.speech.test) == len(good)
    assert sum(note.startswith("Left out 1 recording:") for note in dataset.notes) == 3
    again = baseline(project, flagged=True)
    assert flagged in again.seen + again.speech.test


def test_simulated_takes_train_only_if_named_or_real_speech_is_too_little(project):
    practice = add_takes(project, labelled=False)
    add_hiss(project, "A", 0, subject=subject_called(project, "A").key)
    assert any(one.simulated for one in baseline(project).seen)
    for seed, name in enumerate("BCD", 1):
        add_hiss(project, name, seed, subject=subject_called(project, name).key)
    dataset = baseline(project)
    assert sorted(one.name for one in dataset.seen + dataset.speech.test) == list("ABCD")
    assert "Left out 12 recordings: simulated, and there is real speech." in dataset.notes
    assert all(one.simulated for one in baseline(project, recordings=[one.key for one in practice]).seen)


def test_subjects_and_noises_can_be_chosen(trained):
    dataset = baseline(trained, subjects=["ara"], noises=["RAIN", "white"])
    assert {one.name.split("-")[0] for one in dataset.seen} == {"ara", "rain"}
    assert dataset.sides.built_in_noises == ("white",)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"labelled_by": "people"}, "a person has finished"),
        ({"noises": ["jet"]}, "called “jet”"),
        ({"subjects": ["nobody"]}, "no subject called"),
        ({"recordings": ["ara-0"]}, "at least two"),
        ({"flor_db": 3}, "no setting “flor_db”"),
        ({"floor_db": 3}, "floor_db"),
        ({"solver": "exact"}, "at most 50,000"),
    ],
)
def test_what_is_missing_or_wrong_is_named_before_training(trained, options, message):
    with pytest.raises(SorilabError, match=message):
        plan_run(trained, "soft-decision", options=options)


def test_an_empty_or_unlabelled_project_says_what_to_do(project):
    with pytest.raises(SorilabError, match="no speech"):
        plan_run(project, "soft-decision")
    add_takes(project, labelled=False)
    with pytest.raises(SorilabError, match="labels detect"):
        plan_run(project, "soft-decision")


def test_a_long_recording_comes_in_clips_that_join_with_their_labels(project):
    samples = np.random.default_rng(0).standard_normal(45 * 8000 + 17).astype(np.float32)
    frames = (np.arange(4500) // 70 % 2).astype(np.int8)
    recording = add_recording(project, samples, rate_hz=8000)
    labels = store_tier(project, recording, speech_tier(frames), origin="automatic", labeller="rig")
    clips = pickle.loads(pickle.dumps(recording_clips(project, recording, labels)))
    assert len(clips) == 3
    np.testing.assert_array_equal(np.concatenate([clip.voice(8000) for clip in clips]), samples)
    assert np.concatenate([clip.speech() for clip in clips]).tolist() == [*frames, -1]


def test_an_engine_is_given_no_test_data(trained):
    sides = baseline(trained).sides
    given_keys = {
        clip.recording
        for side in training_data(trained, sides)
        for clip in (*side.speech, *(clip for noise in side.noises for clip in noise.clips))
    }
    assert len(sides.test) == 4
    assert given_keys == {*sides.train, *sides.validation}
    assert given_keys.isdisjoint(sides.test)


def test_silent_speech_still_mixes_and_a_silent_noise_is_named():
    silent = MemoryClip(name="gap", sound=Sound(np.zeros(8000, np.float32), 8000))
    side, rng = Side((silent,)), np.random.default_rng(0)
    assert side.mixture(silent, Noise("white"), 4, 8000, rng).given.samples.std() == pytest.approx(
        10**-1.5, rel=0.01
    )
    with pytest.raises(SorilabError, match="“hush” is silent"):
        side.mixture(silent, Noise("hush", (silent,)), 4, 8000, rng)
