import numpy as np
import pytest
import soundfile

from sorilab.corpus.importing import import_sounds
from sorilab.dsp.levels import active_level, rms_dbov
from sorilab.listening.building import export_mixtures, new_test
from sorilab.listening.outline import outline_test
from sorilab.listening.sitting import sit
from sorilab.listening.stimuli import stimulus_pairs
from sorilab.listening.wording import default_wording, phrases, read_wording
from sorilab.training.models import open_model
from sorilab.training.runs import train
from sorilab_projects import SorilabError
from sorilab_projects.records.housekeeping import Dispatch
from sorilab_projects.records.listening import Design, ListeningTest, Stimuli
from sorilab_projects.records.models import Model, Sides
from sorilab_projects.records.recordings import Recording
from sorilab_projects.records.subjects import Consent, Subject
from tests.listening.sitting.material import METHODS, add_speech, key_of, sounds_of, write_outputs
from tests.recordings import add_recording


def refuse(project, recording):
    project.revise(project.latest(Subject, recording.subject), consent=Consent(listening="refused"))


def test_real_speech_is_levelled_mixed_and_balanced_over_the_sexes(project, shared_data):
    import_sounds(project, [shared_data / "speech" / "test"])
    systems = ["clean", "noisy", "mnru:20", "lowpass:3500"]
    test = new_test(project, "t", systems=systems, sentence_count=4, noises=["babble"], snrs_db=[0, 10])
    assert sorted(sentence.sex for sentence in test.sentences) == ["female", "female", "male", "male"]
    assert len({sentence.talker for sentence in test.sentences}) == 4
    for sentence in range(4):
        sounds = sounds_of(project, test, sentence)
        assert len({len(samples) for samples in sounds.values()}) == 1
        assert all(abs(samples[[0, -1]]).max() < 1e-4 for samples in sounds.values())
        for system in ("clean", "MNRU 20 dB", "low-pass 3.5 kHz"):
            assert active_level(sounds[system, -1], 16_000).dbov == pytest.approx(test.level_dbov, abs=0.15)
        for condition, snr_db in enumerate((0, 10)):
            noise_dbov = rms_dbov(sounds["noisy", condition] - sounds["clean", -1])
            assert test.level_dbov - noise_dbov == pytest.approx(snr_db, abs=0.05)


def test_an_outside_system_gives_nothing_away_by_delay_level_length_or_rate(project, tmp_path):
    speech = add_speech(project)
    spec = write_outputs(
        project, speech, tmp_path / "theirs", lambda samples: np.pad(samples, (333, 2000)) / 7
    )
    first = tmp_path / "theirs" / "sentence00.wav"
    soundfile.write(
        first.with_name("SENTENCE00.flac"), np.repeat(soundfile.read(first)[0], 3), 48_000, "PCM_24"
    )
    first.unlink()
    test = new_test(project, "t", systems=["clean", spec])
    for sentence in range(4):
        sounds = sounds_of(project, test, sentence)
        assert rms_dbov(sounds["theirs", -1] - sounds["clean", -1]) < (-45 if sentence == 0 else -60)
    origins = [row for row in key_of(project, test).values() if row.system == "theirs"]
    assert {row.delay_samples for row in origins} == {333}
    assert origins[0].file == "SENTENCE00.flac"
    assert all(len(samples) == len(clean) for _, samples, clean in stimulus_pairs(project, test))


def test_an_outside_system_can_process_the_very_mixtures_of_a_later_test(project, tmp_path):
    add_speech(project)
    add_recording(project, name="hum", kind="noise")
    choices = {"noises": ["hum", "pink"], "snrs_db": [0]}
    for path in export_mixtures(project, tmp_path / "quiet", sentence_count=2, **choices):
        soundfile.write(path, soundfile.read(path)[0] / 4, 16_000, "FLOAT")
    assert [len(entry.subjects) > 0 for entry in project.versions(Dispatch)] == [True]
    test = new_test(project, "t", systems=["noisy", f"folder:{tmp_path / 'quiet'}"], **choices)
    assert len(test.sentences) == 2
    sounds = sounds_of(project, test)
    for condition in (0, 1):
        # A meter that took the noise for speech would be 3 dB out.
        assert rms_dbov(sounds["quiet", condition]) == pytest.approx(
            rms_dbov(sounds["noisy", condition]), abs=0.3
        )
        assert np.corrcoef(sounds["quiet", condition], sounds["noisy", condition])[0, 1] > 0.9999


def test_speech_with_a_timing_of_its_own_is_not_cut(project, tmp_path):
    speech = add_speech(project, 1, 1)
    other = 0.1 * np.random.default_rng(0).standard_normal(16_000)
    test = new_test(
        project, "t", systems=["clean", write_outputs(project, speech, tmp_path / "tts", lambda _: other)]
    )
    assert test.sentences[0].duration_s == 1
    assert np.corrcoef(sounds_of(project, test)["tts", -1], other)[0, 1] > 0.99


def test_a_test_that_would_clip_is_turned_down_as_a_whole(project):
    add_speech(project)
    test = new_test(project, "t", snrs_db=[-25, 20])
    assert test.level_dbov < -35
    peaks = [abs(samples).max() for _, samples, _ in stimulus_pairs(project, test)]
    assert max(peaks) == pytest.approx(10 ** (-1 / 20), abs=1e-3)
    assert active_level(sounds_of(project, test)["clean", -1], 16_000).dbov == pytest.approx(
        test.level_dbov, abs=0.2
    )


def test_a_practice_take_is_not_chosen_beside_real_speech(project):
    practice, _ = add_speech(project, 1, 2)
    project.revise(practice, simulated=True)
    assert [one.name for one in outline_test(project, Design(systems=["clean"])).test.sentences] == [
        "sentence01"
    ]


def test_trained_on_sentences_and_refusing_talkers_stay_out_even_when_named(project):
    speech = add_speech(project, 3, 2)
    refuse(project, speech[0])
    project.revise(speech[2], text="Same words")
    retake = project.revise(speech[3], text="Same words")
    sides = Sides(train=(), validation=(), test=(), split_by="speaker")
    fields = {"method": "soft-decision", "gives": ["audio"], "settings": {}, "sides": sides}
    project.add(Model(name="svm", trained_on=[speech[2].key], speakers=[retake.subject], **fields))
    for sentences in ((), [one.name for one in speech]):
        outline = outline_test(project, Design(systems=["svm"], sentences=sentences))
        assert [sentence.name for sentence in outline.test.sentences] == ["sentence20", "sentence21"]
        assert "Left out 2 sentences: the talker refused consent." in outline.notes
        assert "Left out 2 sentences: “svm” was trained on them." in outline.notes


def test_a_refusal_keeps_a_voice_out_of_babble_and_stops_a_test_that_has_it(project):
    speech = add_speech(project, 3, 1)
    refuse(project, speech[0])
    test = new_test(project, "t", noises=["babble"], sentences=["sentence10"])
    assert set(project.get(Stimuli, test.sentences[0].stimuli).recordings) == {speech[1].key, speech[2].key}
    refuse(project, speech[2])
    with pytest.raises(SorilabError, match="has since refused"):
        sit(project, "t")
    project.erase([project.latest(Subject, speech[2].subject)])
    assert not project.versions(Stimuli)
    with pytest.raises(SorilabError, match="erased"):
        sit(project, "t")


def test_mushra_gets_its_reference_and_the_anchors_that_fit_the_rate(project):
    add_speech(project, 1, 1, rate_hz=48_000)
    for rate_hz, anchors in ((None, ["anchor_3500", "anchor_7000"]), (16_000, ["anchor_3500"])):
        test = outline_test(project, Design(method="mushra", systems=["noisy"], rate_hz=rate_hz)).test
        assert [system.role for system in test.systems] == ["reference", "", *anchors]


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"systems": ["clean", "svn"]}, "no model called “svn”"),
        ({"systems": ["mnru:loud"]}, "mnru:15"),
        ({"systems": ["folder:/nowhere"]}, "no folder"),
        ({"systems": ["lowpass:7900"]}, "low-pass 7.9 kHz” failed on “sentence00”"),
        ({"method": "ab", "systems": ["clean", "CLEAN"]}, "needs two systems"),
        ({"method": "mushra", "systems": [f"mnru:{q}" for q in range(11)]}, "at most 12"),
        ({"noises": ["sentence00"]}, "is speech, not noise"),
        ({"snrs_db": [float("nan")]}, "from -30 to 60"),
        ({"snrs_db": np.linspace(0, 50, 6000).tolist()}, "limit is 20,000"),
        ({"minutes": 60}, "minutes: .* 45"),
        ({"listener": 3}, "listener: "),
        ({"sentences": ["silence"]}, "“silence” cannot be a sentence"),
    ],
)
def test_a_bad_design_is_explained_and_stores_nothing(project, choices, message):
    add_speech(project)
    add_recording(project, np.zeros(8000, np.int16), "silence", flags=["silent"])
    with pytest.raises(SorilabError, match=message):
        new_test(project, "t", **choices)
    assert not project.versions(ListeningTest) + project.versions(Stimuli)


def test_a_missing_or_doubtful_file_is_named(project, tmp_path):
    speech = add_speech(project)
    spec = write_outputs(project, speech[:3], tmp_path / "theirs")
    with pytest.raises(SorilabError, match="no sound file called “sentence11”"):
        new_test(project, "t", systems=[spec], sentences=["sentence00", "sentence11"])
    write_outputs(project, speech[:1], tmp_path / "theirs" / "old")
    with pytest.raises(SorilabError, match="could be “sentence00”"):
        new_test(project, "t", systems=[spec])


def test_a_change_of_wording_keeps_the_stimuli_and_a_change_of_noise_does_not(project, tmp_path):
    add_speech(project)
    first, path = new_test(project, "t"), tmp_path / "words.toml"
    path.write_text('instructions = "잘 들으세요"\n[scales.quality]\nlabels = { 5 = "Superb" }', "utf-16")
    second = new_test(project, "t", wording=read_wording(path, Design()), replace=True, listeners=8)
    assert (second.key, second.sentences) == (first.key, first.sentences)
    assert second.wording.instructions == "잘 들으세요"
    assert list(second.wording.scales[0].labels.values())[:2] == ["Superb", "Good"]
    third = new_test(project, "t", replace=True, noises=["pink"])
    assert third.sentences != first.sentences
    assert project.current(ListeningTest) == [third]
    with pytest.raises(SorilabError, match="has a test called"):
        new_test(project, " T ")
    path.write_text("[scales.quality]\nlabels = { 6 = 'Divine' }")
    with pytest.raises(SorilabError, match="at the scores 5, 4, 3, 2, 1"):
        new_test(project, "u", wording=read_wording(path, Design()))


@pytest.mark.parametrize("method", METHODS)
def test_korean_has_all_that_english_has(method):
    english, korean = (default_wording(Design(method=method, language=language)) for language in ("en", "ko"))
    assert [list(scale.labels) for scale in korean.scales] == [list(scale.labels) for scale in english.scales]
    assert phrases("ko").keys() == phrases("en").keys()
    assert not any(
        text.isascii() for text in (korean.instructions, korean.consent, korean.scales[0].question)
    )


def test_a_trained_model_hears_the_very_mixture_and_keeps_the_speech_level(project, shared_data):
    import_sounds(project, [shared_data / "speech" / "test" / talker for talker in ("1867", "1970", "2416")])
    model = train(project, "soft-decision", name="ours", decision="gaussian")
    test = new_test(project, "t", systems=["noisy", "ours"], sentence_count=1, snrs_db=[0])
    assert project.get(Recording, test.sentences[0].recording).key not in model.trained_on
    assert model.id in test.made_from
    sounds = sounds_of(project, test)
    clean, noisy, ours = sounds["clean", -1], sounds["noisy", 0], sounds["ours", 0]
    assert np.corrcoef(ours, open_model(project, model).process(noisy, 16_000))[0, 1] > 0.999
    assert rms_dbov(ours - clean) < rms_dbov(noisy - clean) - 2
    assert active_level(ours, 16_000).dbov == pytest.approx(test.level_dbov, abs=1.5)


def test_the_noise_of_a_subject_who_refused_is_neither_mixed_in_nor_exported(project, tmp_path):
    speech = add_speech(project, 2, 1)
    add_recording(project, name="chatter", kind="noise", subject=speech[0].subject)
    refuse(project, speech[0])
    with pytest.raises(SorilabError, match="refused listening"):
        export_mixtures(project, tmp_path / "out", noises=["chatter"])
    with pytest.raises(SorilabError, match="refused listening"):
        new_test(project, "t", noises=["chatter"])
