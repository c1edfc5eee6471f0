import csv
import sys

import numpy as np
import pystoi
import pytest
import soundfile

from sorilab.dsp.resampling import resample
from sorilab.training.measures import MEASURES, measure
from sorilab_projects.errors import SorilabError
from tests.training.corpus import TEXTS, VOICES, spoken

RATE = 16000
TIME = np.arange(2 * RATE) / RATE
SINE, COSINE = np.sin(2 * np.pi * 250 * TIME), np.cos(2 * np.pi * 250 * TIME)


@pytest.fixture
def speech(shared_data):
    return soundfile.read(shared_data / "speech/test/1867/1867-154075-0000.flac", 4 * RATE)[0]


def test_ratios_match_a_case_worked_on_paper():
    values = measure(SINE, 0.5 * SINE + 0.05 * COSINE, RATE).values
    error_power = (0.5**2 + 0.05**2) / 2
    assert values["si_sdr_db"] == pytest.approx(20)
    assert values["snr_db"] == pytest.approx(10 * np.log10(0.5 / error_power))
    assert values["segmental_snr_db"] == pytest.approx(10 * np.log10(0.5 / error_power))
    assert values["rmse"] == pytest.approx(error_power**0.5)


def test_doubling_a_noise_moves_its_spectrum_six_decibels():
    noise = np.random.default_rng(0).standard_normal(RATE)
    assert measure(noise, 2 * noise, RATE, ["lsd_db"]).values == {"lsd_db": pytest.approx(6.02, abs=0.02)}


def test_a_perfect_copy_gets_top_marks_and_no_infinite_number(speech):
    values, missing = measure(speech, speech, RATE)
    assert values["stoi"] == pytest.approx(1)
    assert values["pesq_raw"] == pytest.approx(4.5, abs=0.001)
    assert set(missing) == {"snr_db", "si_sdr_db"}


@pytest.mark.parametrize("rate_hz", [8000, 10000, 16000, 44100])
def test_stoi_and_estoi_equal_those_of_pystoi(rate_hz):
    clean = resample(spoken(TEXTS[0], VOICES[0])[0], RATE, rate_hz).astype(float)
    noisy = clean + np.random.default_rng(0).normal(0, clean.std(), len(clean))
    expected = {key: pystoi.stoi(clean, noisy, rate_hz, key == "estoi") for key in ("stoi", "estoi")}
    assert measure(clean, noisy, rate_hz, expected).values == pytest.approx(expected, abs=1e-9)


def test_nothing_is_measured_against_silence():
    assert measure(0 * SINE, SINE, RATE) == ({}, dict.fromkeys(MEASURES, "the reference is silent"))


def test_a_silent_output_has_no_pesq(speech):
    values, missing = measure(speech, 0 * speech, RATE)
    assert {"pesq_wb", "si_sdr_db"} <= set(missing)
    assert np.isfinite(list(values.values())).all()


@pytest.mark.parametrize("samples", [10, 800, 6500])
def test_a_short_clip_has_no_stoi(samples):
    assert "too little speech" in measure(SINE[:samples], COSINE[:samples], RATE).missing["stoi"]


def test_pesq_is_missing_where_it_is_not_installed(monkeypatch):
    monkeypatch.setitem(sys.modules, "pesq", None)
    assert "not installed" in measure(SINE, COSINE, RATE, ["pesq_wb"]).missing["pesq_wb"]


def test_pesq_survives_a_sound_of_many_utterances(speech):
    many = np.tile(np.pad(speech[RATE : RATE + 4800 : 2], (0, 2400)), 100)
    assert measure(many, many, 8000, ["pesq_raw"]).values["pesq_raw"] == pytest.approx(4.5, abs=0.01)


def test_pesq_matches_the_conformance_pairs_of_p862(shared_data):
    with (shared_data / "ratings/expected.tsv").open(encoding="utf-8") as file:
        pairs = [row for row in csv.reader(file, delimiter="\t") if row[0].startswith("p862/")]
    assert len(pairs) == 9
    for names, _, raw, tolerance, _ in pairs:
        sounds = [soundfile.read(shared_data / "ratings" / name)[0] for name in names.split()]
        length = max(map(len, sounds))
        reference, degraded = (np.pad(sound, (0, length - len(sound))) for sound in sounds)
        values = measure(reference, degraded, 8000, ["pesq_raw"]).values
        assert values["pesq_raw"] == pytest.approx(float(raw), abs=float(tolerance)), names


def test_an_unknown_measure_is_named():
    with pytest.raises(SorilabError, match="polqa"):
        measure(SINE, SINE, RATE, ["polqa"])
