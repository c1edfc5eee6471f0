import numpy as np
import pytest
from scipy import signal

from sorilab.listening.building import new_test
from sorilab.listening.comparison import recording_clip
from sorilab.listening.systems import find_system, spec_of
from sorilab_projects import SorilabError
from tests.listening.sitting.material import add_speech, key_of, sounds_of
from tests.training.corpus import VOICES, add_takes

SYSTEMS = ["clean", "narrow-band", "extend", "telephone", "telephone:extend"]


def share_db(samples, low_hz, high_hz):
    frequencies_hz, powers = signal.welch(samples.astype(float), 16_000, nperseg=1024)
    return 10 * np.log10(powers[(frequencies_hz > low_hz) & (frequencies_hz < high_hz)].sum() / powers.sum())


def test_original_narrow_band_and_extended_speech_stand_in_one_test(project):
    add_takes(project, VOICES[:1], labelled=False)
    test = new_test(project, "bandwidth", method="mos", systems=SYSTEMS, sentence_count=1, checks=0)
    assert [find_system(project, spec_of(system)) for system in test.systems] == list(test.systems)
    assert not test.conditions
    assert not any(stimulus.delay_samples for stimulus in key_of(project, test).values())
    sounds = {name: samples for (name, _), samples in sounds_of(project, test).items()}
    assert len(set(map(len, sounds.values()))) == 1
    assert {name for name, samples in sounds.items() if share_db(samples, 4300, 8000) < -60} == {
        "narrow-band",
        "telephone",
    }
    assert {name for name, samples in sounds.items() if share_db(samples, 0, 200) < -40} == {
        "telephone",
        "extend by telephone",
    }


def test_a_cmos_compares_with_the_narrow_band_and_the_quick_player_extends(project):
    [recording, *_] = add_takes(project, VOICES[:1], labelled=False)
    test = new_test(project, "cmos", method="cmos", systems=["extend", "narrow-band"], sentence_count=1)
    assert (test.systems[0].name, test.systems[0].role) == ("narrow-band", "reference")
    assert share_db(recording_clip(project, recording, model="telephone:extend").samples, 4300, 8000) > -50


def test_a_test_that_could_not_show_the_high_band_is_refused(project):
    add_speech(project, rate_hz=8000)
    with pytest.raises(SorilabError, match="Choose wide-band sentences"):
        new_test(project, "narrow", method="mos", systems=["clean", "extend"])
    with pytest.raises(SorilabError, match="does not take telephone speech"):
        new_test(project, "wrong", method="mos", systems=["telephone:denoise"])
