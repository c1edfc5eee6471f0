import zlib

import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st

import sorilab
from sorilab.exchange.sound_files import SoundReader, write_sound
from sorilab.training.contract import Run
from sorilab.training.data import Data, Sound
from sorilab_plugins.long_term_prediction import bits
from sorilab_plugins.long_term_prediction.assessment import coded_snr_db
from sorilab_plugins.long_term_prediction.coder import Coder
from sorilab_plugins.long_term_prediction.engine import LongTermPrediction
from sorilab_plugins.long_term_prediction.settings import BEST, LINEAR
from sorilab_projects import SorilabError
from tests.plugins.long_term_prediction.models import PREDICTORS, engine_of, sentence, side_of
from tests.training.corpus import add_takes

quickly = settings(max_examples=60, derandomize=True, deadline=None)


def test_bits_are_packed_highest_first():
    assert bits.packed([([5], 3), ([[1, 300]], [[1, 9]])]) == bytes([0b1011_1001, 0b0110_0000])


@quickly
@given(st.lists(st.integers(1, 16).flatmap(lambda w: st.tuples(st.integers(0, 2**w - 1), st.just(w)))))
def test_packed_numbers_come_back(pairs):
    values, widths = np.array(pairs, int).reshape(-1, 2).T
    content = bits.packed([(values, widths)])
    assert len(content) == -(-widths.sum() // 8)
    assert bits.Reader(content).read(values.shape, widths).tolist() == values.tolist()


@pytest.mark.parametrize("predictor", PREDICTORS)
@pytest.mark.parametrize(("residual_bits", "share"), [(1, 0.5), (3, 0), (6, 1)])
def test_a_fresh_decoder_rebuilds_the_encoders_sound_exactly(predictor, residual_bits, share):
    encoded = engine_of(predictor).encode(sentence(), residual_bits, share)
    assert engine_of(predictor).decode(encoded.bits).samples.tobytes() == encoded.sound.samples.tobytes()


def test_the_stream_has_the_stated_bits_and_only_sensitive_predictors_get_more():
    codebook = engine_of("network").codebook
    coder = Coder(codebook)
    plan = coder.plan(sentence().samples)
    frames, used = len(plan.cells), plan.cells[plan.cells >= 0]
    sensitive = (codebook.bounds()[used] > np.median(codebook.bounds())).sum()
    assert 0 < sensitive < len(used)
    for share, extra in ((0, 0), (0.5, sensitive)):
        count = frames * (46 + 7 + 1 + 2 * 180) + len(used) * (7 + 3) + extra * 180
        assert len(coder.encode(plan, 2, share).bits) == 15 + -(-count // 8) + 4


def test_each_bit_buys_about_six_decibels_and_prediction_buys_more():
    engine, sound = engine_of("gliding"), sentence()
    snrs_db = [coded_snr_db(sound.samples, engine.encode(sound, count)) for count in (1, 2, 3)]
    assert (np.diff(snrs_db) > 4).all()
    idle = LongTermPrediction(engine.settings, {**engine.weights, "taps": 0 * engine.weights["taps"]})
    assert snrs_db[2] > coded_snr_db(sound.samples, idle.encode(sound, 3)) + 0.5


@pytest.mark.parametrize("gain", [0.001, 30])
def test_the_level_hardly_matters(gain):
    engine, (samples, rate_hz) = engine_of("gliding"), sentence()
    snrs_db = [coded_snr_db(x, engine.encode(Sound(x, rate_hz))) for x in (30 * samples, gain * 30 * samples)]
    assert snrs_db[1] == pytest.approx(snrs_db[0], abs=1)


def test_silence_stays_silent_and_noise_is_coded_without_a_predictor():
    engine = engine_of("gliding")
    for length in (0, 1, 4000):
        decoded = engine.decode(engine.encode(Sound(np.zeros(length, np.float32), 8000)).bits)
        assert decoded.samples.tolist() == [0] * length
    noise = np.float32(np.random.default_rng(0).normal(0, 0.1, 8000))
    assert coded_snr_db(noise, engine.encode(Sound(noise, 8000))) > 10


@quickly
@given(st.integers(0, 10**6), st.integers(1, 255))
def test_a_changed_or_cut_stream_is_refused(place, change):
    engine = engine_of("linear")
    stream = bytearray(engine.encode(Sound(sentence().samples[4000:8000], 8000)).bits)
    place %= len(stream)
    cut = bytes(stream[:place])
    stream[place] ^= change
    for damaged in (cut, bytes(stream)):
        with pytest.raises(SorilabError, match="bit stream"):
            engine.decode(damaged)


@quickly
@given(st.integers(8, 1500), st.binary(min_size=1, max_size=1500))
def test_nonsense_under_a_right_checksum_gives_numbers_or_a_message(place, nonsense):
    engine = engine_of("gliding")
    content = bytearray(engine.encode(Sound(sentence().samples[4000:12000], 8000)).bits[:-4])
    content[place : place + len(nonsense)] = nonsense
    try:
        outcome = np.isfinite(engine.decode(bytes(content) + zlib.crc32(content).to_bytes(4)).samples).all()
    except SorilabError as error:
        outcome = "damaged" in str(error)
    assert outcome


def test_wrong_models_rates_and_samples_are_named():
    engine = engine_of("linear")
    with pytest.raises(SorilabError, match="Another model"):
        engine.decode(engine_of("line-spectral").encode(sentence()).bits)
    with pytest.raises(SorilabError, match="1 to 6 bits"):
        engine.encode(sentence(), 0)
    with pytest.raises(SorilabError, match="not numbers"):
        engine.encode(Sound(np.float32([0, np.nan]), 8000))


def test_the_command_line_trains_and_gives_aligned_audio(cli, project, tmp_path):
    add_takes(project)
    cli("train", project.root, "long-term-prediction", "--name", "ltp", "--codebook-bits", "3")
    soundfile.write(tmp_path / "in.wav", sound := sentence().at(44_100), 44_100, "FLOAT")
    cli("apply", "ltp", tmp_path / "in.wav", tmp_path / "out.wav", "--project", project.root)
    coded, rate_hz = soundfile.read(tmp_path / "out.wav")
    assert (rate_hz, len(coded)) == (44_100, len(sound))
    assert np.square(coded - sound).sum() < np.square(sound).sum() / 30


def test_a_bit_stream_goes_through_a_file_and_stays_marked_as_simulated(project, tmp_path):
    add_takes(project)
    sorilab.train(project, "long-term-prediction", preset="linear", name="ltp", codebook_bits=2, rounds=1)
    sound, stream, decoded = (tmp_path / name for name in ("in.wav", "in.BITS", "out.wav"))
    samples = sentence().samples
    write_sound(sound, [samples[:, None]], 8000, 1, "FLOAT", len(samples), simulated=True)
    sorilab.apply("ltp", sound, stream, project=project)
    sorilab.apply("ltp", stream, decoded, project=project)
    assert 8 * stream.stat().st_size / len(samples) == pytest.approx(3 + 2.7 / 8, abs=0.1)
    expected = sorilab.open_model(project, "ltp").process(samples, 8000)
    with SoundReader(decoded) as reader:
        assert reader.simulated
        assert np.array_equal(np.concatenate(list(reader.blocks()))[:, 0], expected)

    soundfile.write(stereo := tmp_path / "stereo.wav", np.zeros((800, 2)), 8000)
    stream.write_bytes(stream.read_bytes()[:-1])
    for model, source, target, cause in [
        ("ltp", stream, "new.wav", "cut short"),
        ("ltp", stream, "new.bits", "the output can be"),
        ("ltp", tmp_path / "missing.bits", "new.wav", "no bit stream"),
        ("ltp", stereo, "new.bits", "one channel"),
        ("extend", sound, "new.bits", "not a coder"),
    ]:
        with pytest.raises(SorilabError, match=cause):
            sorilab.apply(model, source, tmp_path / target, project=project)
    assert not list(tmp_path.glob("new.*"))


def test_on_other_real_speakers_the_best_preset_beats_the_linear_codebook(shared_data):
    speakers = sorted(path for path in (shared_data / "speech/train").iterdir() if path.is_dir())[:30]
    sounds = [soundfile.read(min(speaker.glob("*.flac")), 8 * 16_000)[0] for speaker in speakers]
    data = Data(side_of(*sounds[:24]), side_of(*sounds[24:]))
    best, linear = (LongTermPrediction.train(one, data, Run()).scores for one in (BEST, LINEAR))
    assert best["validation_gain_db"] > linear["validation_gain_db"] + 0.5
    assert best["validation_snr_db"] > linear["validation_snr_db"]
