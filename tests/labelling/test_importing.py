import numpy as np
import pytest

from sorilab.labelling.importing import import_labels, make_speech_tier, tier_names
from sorilab.labelling.tiers import speech_tier
from sorilab.labelling.versions import current_tiers, history, speech_frames, store_tier
from sorilab_projects import SorilabError
from tests.recordings import add_recording

HEADER = "tier,start_s,end_s,label\n"


@pytest.fixture
def take(project):
    return add_recording(project)


@pytest.fixture
def file(tmp_path):
    def write(name, text):
        path = tmp_path / "labels" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    return write


def tiers(project, recording):
    return {tier.name: list(tier.labels) for tier in current_tiers(project, recording)}


def states(project, recording):
    """The speech tier, a letter for each 100 ms."""
    return "".join("-S?"[value] for value in speech_frames(project, recording).frames[::10])


def test_overlaps_and_labels_outside_the_sound_are_kept_and_named(project, take, file):
    report = import_labels(project, file("take.txt", "-0.5\t0.5\ta\n0.25\t2\tb\n0.25\t2\tb\n"))
    assert tiers(project, take) == {"labels": [(-8000, 8000, "a"), (4000, 32000, "b"), (4000, 32000, "b")]}
    assert [note.split("keeps ")[1] for note in report.notes] == [
        "2 labels overlapping an earlier one.",
        "1 label starting before the sound.",
        "2 labels past the end of the sound (1.0 s).",
    ]


def test_repeated_tier_names_are_numbered(project, take, file):
    tier = '"IntervalTier" "w" 0 1 1 0 1 "{}"\n'
    grid = '"ooTextFile" "TextGrid" 0 1 <exists> 2\n' + tier.format("a") + tier.format("b")
    report = import_labels(project, file("take.TextGrid", grid))
    assert tiers(project, take) == {"w": [(0, 16000, "a")], "w 2": [(0, 16000, "b")]}
    assert "“w” is called “w 2”" in report.notes[0]


def test_gaps_in_an_imported_speech_tier_stay_unlabelled(project, take, file):
    import_labels(project, file("take.csv", HEADER + "Speech,0,0.2,Non-Speech\nSpeech,0.2,0.5,speech\n"))
    assert states(project, take) == "--SSS?????"


def test_what_the_speech_tier_cannot_hold_is_kept_in_a_copy(project, take, file):
    report = import_labels(project, file("take.csv", HEADER + "speech,0.5,3,speech\n"))
    assert tiers(project, take) == {"speech": [(50, 100, "speech")], "speech 2": [(8000, 48000, "speech")]}
    assert "cannot hold 1 label outside the sound" in " ".join(report.notes)


def test_a_transcript_in_a_tier_called_speech_is_not_taken_for_states(project, take, file):
    import_labels(project, file("take.csv", HEADER + "speech,0,0.5,hello\n"))
    assert tiers(project, take) == {"speech 2": [(0, 8000, "hello")]}


def test_any_tiers_can_make_the_speech_tier(project, take, file):
    rows = (
        "A,0,0.1,SIL\nA,0.1,0.3,hi\nA,0.3,0.4,there\nA,0.7,1,x^y-pau+z=w\nB,0.6,0.8,yes\nnotes,0.4,0.6,door\n"
    )
    path = file("take.csv", HEADER + rows)
    assert tier_names(path) == ["A", "B", "notes"]
    report = import_labels(project, path, speech_tier=["a", "B"])
    assert states(project, take) == "-SSS--SS--"
    assert len(tiers(project, take)["speech"]) == 5
    assert "count as non-speech: pau, sil" in " ".join(report.notes)
    make_speech_tier(project, None, "A", non_speech=["hi", "pau"])
    assert states(project, take) == "S--S------"


def test_time_beyond_a_short_textgrid_does_not_become_silence(project, take, file):
    grid = '"ooTextFile" "TextGrid" 0 0.5 <exists> 1 "IntervalTier" "w" 0 0.5 2 0 0.2 "" 0.2 0.5 "a"'
    import_labels(project, file("take.TextGrid", grid), speech_tier="w")
    assert states(project, take) == "--SSS?????"


def test_a_bad_file_stores_nothing_and_the_others_go_on(project, take, file):
    other = add_recording(project, name="other")
    bad = file("take.csv", HEADER + "a,0,1,fine\nb,0,1e300,wild\n")
    report = import_labels(project, [bad, file("nobody.txt", "0\t1\ta"), file("OTHER.txt", "0\t1\ta")])
    assert (tiers(project, take), list(tiers(project, other))) == ({}, ["labels"])
    assert "1e+300 s" in report.problems[0]
    assert "no recording is called “nobody”" in report.problems[1]


def test_a_missing_speech_source_names_the_tiers_that_there_are(project, take, file):
    report = import_labels(project, file("take.csv", HEADER + "words,0,1,a\n"), speech_tier="word")
    assert "There is “words”" in report.problems[0]
    with pytest.raises(SorilabError, match="No recording has a tier called “word”"):
        make_speech_tier(project, None, "word")


def test_a_corpus_folder_matches_repeated_names_by_speaker(project, file, tmp_path):
    takes = [add_recording(project, name="SA1", source=f"{speaker}/SA1.WAV") for speaker in ("f", "m")]
    for speaker in ("f", "m"):
        file(f"{speaker}/SA1.PHN", f"0 8000 {speaker}\n")
        file(f"{speaker}/SA1.TXT", "0 16000 She had it.\n")
    file("README.txt", "About this corpus")
    file("f/._SA1.PHN", "\0")
    report = import_labels(project, tmp_path / "labels")
    assert tiers(project, takes[1]) == {"phones": [(0, 8000, "m")], "sentence": [(0, 16000, "She had it.")]}
    assert tiers(project, takes[0])["phones"] == [(0, 8000, "f")]
    assert not report.problems
    assert "README.txt" in report.notes[-1]


def test_the_speech_source_may_be_in_any_of_a_recordings_files(project, take, file):
    paths = [file("take.phn", "0 16000 h#\n"), file("take.wrd", "0 8000 she\n")]
    assert "There is" in import_labels(project, paths, speech_tier="word").problems[0]
    assert not import_labels(project, paths, speech_tier="words").problems
    assert states(project, take) == "SSSSS-----"


def test_a_file_with_named_tiers_needs_its_whole_stem_to_match(project, take, file):
    report = import_labels(project, file("take.2.csv", HEADER + "words,0,1,a\n"))
    assert "no recording is called “take.2”" in report.problems[0]


@pytest.mark.parametrize("last", [16000, 48000])
def test_timit_samples_follow_a_resampled_or_a_native_sound(project, file, last):
    take = add_recording(project, np.zeros(48000, np.int16), rate_hz=48000)
    import_labels(project, file("take.phn", f"0 {last} a\n"))
    assert tiers(project, take) == {"phones": [(0, 48000, "a")]}


def test_one_rttm_file_serves_several_recordings(project, take, file):
    other = add_recording(project, name="other")
    line = "SPEAKER {} 1 {} 0.2 <NA> <NA> kim <NA> <NA>\n"
    path = file("all.rttm", line.format("take", 0) + line.format("other", 0.5) + line.format("gone", 0))
    report = import_labels(project, path, speech_tier="speakers")
    assert (states(project, take), states(project, other)) == ("SS--------", "-----SS---")
    assert "“gone”" in report.notes[0]


def test_a_second_import_adds_a_version_only_where_something_changed(project, take, file):
    store_tier(project, take, speech_tier(np.ones(100, bool)), origin="corrected", labeller="kim")
    path = file("take.csv", HEADER + "speech,0,1,non-speech\n")
    assert "earlier version can be restored" in import_labels(project, path, labeller="lee").notes[0]
    assert "1 tier was there already" in import_labels(project, path).summary()
    assert {version.labeller for version in history(project, take)} == {"kim", "lee"}
    assert len(history(project, take)) == 2


def test_files_without_tier_names_do_not_replace_each_other(project, take, file):
    for name in ("birds", "cars", "birds"):
        import_labels(project, file(f"{name}.txt", f"0\t1\t{name}"), recording="take")
    assert tiers(project, take) == {"labels": [(0, 16000, "birds")], "labels 2": [(0, 16000, "cars")]}
