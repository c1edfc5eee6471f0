import subprocess
import sys

import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import signal

import sorilab
from sorilab.dsp.levels import rms_dbov
from sorilab.dsp.telephone import g711, received
from sorilab.training.data import Example, MemoryClip, Sound
from sorilab_plugins.bandwidth_extension import bands
from sorilab_plugins.bandwidth_extension.distortion import rms_db
from sorilab_plugins.bandwidth_extension.synthesis import missing_band
from sorilab_projects import SorilabError


@pytest.fixture(scope="module")
def engine():
    return sorilab.open_model(None, "extend").engine


@pytest.fixture(scope="module")
def speech(shared_data):
    """Four seconds of each test speaker."""
    folders = sorted((shared_data / "speech" / "test").glob("*/"))
    return [soundfile.read(min(one.glob("*.flac")), 64_000, dtype="float32")[0] for one in folders]


def noise(count, level=0.05):
    return np.random.default_rng(0).normal(0, level, count).astype(np.float32)


def extended(engine, samples, rate_hz=8000):
    return engine.apply(Sound(samples, rate_hz)).audio.samples


def band_db(wide, low_hz, high_hz):
    frequencies_hz, powers = signal.welch(wide, 16_000, nperseg=1024)
    return 10 * np.log10(powers[(frequencies_hz >= low_hz) & (frequencies_hz <= high_hz)].mean())


def test_white_noise_has_a_flat_envelope_at_its_level_and_a_gain_ratio_of_one():
    wide = noise(64_000)
    np.testing.assert_allclose(
        bands.true_envelopes_db(wide).mean(axis=0), 10 * np.log10(0.05**2 / 2), atol=1.5
    )
    vectors = bands.high_vectors(
        bands.high_prediction(wide), bands.LowBand(received(wide, 16_000, "narrow-band"))
    )
    np.testing.assert_allclose(vectors.mean(axis=0), 0, atol=0.4)


def test_the_lsd_is_the_papers_integral_and_the_distance_between_vectors():
    vectors = np.float32([[0, *[0] * 10], [3, 4, *[0] * 9]])
    flat_db, tilted_db = bands.estimated_envelopes_db(vectors, np.zeros(2))
    np.testing.assert_allclose(tilted_db, 3 + 4 * np.sqrt(2) * np.cos(np.linspace(0, np.pi, 81)), atol=1e-3)
    assert rms_db((tilted_db - flat_db)[None]) == pytest.approx(5, abs=1e-3)


def test_the_sound_has_the_envelope_that_it_was_given():
    low = bands.LowBand(noise(16_000))
    wanted_db = np.tile(np.float32(-45 + 10 * np.cos(np.linspace(0, 2 * np.pi, 81))), (200, 1))
    frequencies_hz, powers = signal.welch(missing_band(low, wanted_db, 32_000), 16_000, nperseg=320)
    np.testing.assert_allclose(
        10 * np.log10(4000 * powers[frequencies_hz >= 4000])[3:-3], wanted_db[0, 3:-3], atol=1.5
    )


def test_the_telephone_passes_its_band_on_time_and_codes_it_to_eight_bits():
    time_s = np.arange(16_000) / 16_000
    for frequency_hz, gain in ((200, 0), (310, 1), (3390, 1), (3900, 0), (6000, 0)):
        tone = 0.3 * np.sin(2 * np.pi * frequency_hz * time_s)
        heard = received(tone, 16_000, "telephone")
        np.testing.assert_allclose(heard[1000:-1000], gain * tone[::2][1000:-1000], atol=0.012)
    # G.711's largest μ-law value is 8031 in 14 bits.
    coded = g711(np.linspace(-2, 2, 100_000))
    assert (len(np.unique(coded)), coded.max()) == (255, 8031 / 8192)


@pytest.mark.parametrize(("channel", "top_hz"), [("narrow-band", 3800), ("telephone", 3400)])
def test_the_received_band_comes_out_unchanged_and_the_rest_is_filled(engine, speech, channel, top_hz):
    errors_db = []
    for original in speech:
        narrow = received(original, 16_000, channel)
        wide = extended(engine, narrow)
        added = wide - signal.resample(narrow, len(wide))
        assert band_db(added, 0, top_hz) < band_db(wide, 0, top_hz) - 50
        errors_db.append(
            [band_db(wide, *band) - band_db(original, *band) for band in ((3700, 3850), (4100, 7500))]
        )
    assert np.abs(np.median(errors_db, axis=0)).max() < 7


def test_the_built_in_model_halves_the_squared_error_of_the_mean_envelope(engine, speech):
    scores, true = [], []
    for original in speech:
        given, clean = Sound(received(original, 16_000, "narrow-band"), 8000), Sound(original, 16_000)
        scores.append(
            engine.measure(Example(MemoryClip(name="", sound=clean), given, clean), engine.apply(given))
        )
        true.append(bands.high_vectors(bands.high_prediction(original), bands.LowBand(given.samples)))
    spread = np.concatenate(true).var(axis=0).sum()
    for key in ("envelope_lsd_db", "audio_lsd_db", "telephone_lsd_db"):
        assert np.mean([one[key] ** 2 for one in scores]) < spread / 2
    assert np.mean([one["hiss_percent"] for one in scores]) < 10


def test_level_and_the_rate_of_the_file_hardly_matter(engine, speech):
    narrow = received(speech[0], 16_000, "narrow-band")
    usual = engine.apply(Sound(narrow, 8000)).features
    assert rms_db(engine.apply(Sound(4 * narrow, 8000)).features - usual - 20 * np.log10(4)) < 1
    upsampled = np.round(Sound(narrow, 8000).at(44_100) * 2**15) / 2**15
    assert rms_db(engine.apply(Sound(upsampled, 44_100)).features - usual) < 2


def test_long_pauses_around_the_speech_hardly_matter(engine, speech):
    narrow = received(speech[0], 16_000, "narrow-band")
    usual = engine.apply(Sound(narrow, 8000)).features
    paused = engine.apply(Sound(np.pad(narrow, 80_000), 8000)).features[1000:-1000]
    assert rms_db((paused - usual)[40:-40]) < 1


@settings(max_examples=40)
@given(
    st.integers(0, 900),
    st.sampled_from(["silence", "noise", "tone", "offset", "clicks", "square"]),
    st.sampled_from([1e-6, 0.1, 1, 32768]),
)
def test_any_narrow_band_sound_gives_a_finite_one_of_its_length_that_is_no_blast(engine, count, kind, level):
    steps = np.arange(count)
    shapes = {
        "silence": 0 * steps,
        "noise": noise(count, 1),
        "tone": np.sin(2.5 * steps),
        "offset": 1 + 0 * steps,
        "clicks": steps % 400 == 0,
        "square": np.sign(np.sin(0.3 * steps)),
    }
    narrow = np.float32(level * shapes[kind])
    wide = extended(engine, narrow)
    assert wide.shape == (2 * count,)
    assert np.isfinite(wide).all()
    assert rms_dbov(wide) <= rms_dbov(narrow) + 10


@pytest.mark.parametrize("rate_hz", [11_025, 16_000, 48_000])
def test_wide_band_sound_is_refused_but_not_dither(engine, rate_hz):
    with pytest.raises(SorilabError, match="already wide-band"):
        extended(engine, noise(rate_hz), rate_hz)
    assert len(extended(engine, np.round(noise(rate_hz, 0.5)) / 2**15, rate_hz)) == 16_000


def test_the_command_extends_a_long_stereo_telephone_file_without_torch(engine, speech, tmp_path):
    call = received(np.concatenate([*speech, *speech[:2]]), 16_000, "telephone")
    soundfile.write(tmp_path / "call.wav", np.column_stack([call, 0 * call]), 8000, "ULAW")
    script = "import sys, sorilab; sorilab.apply('extend', *sys.argv[1:]); print(*sys.modules)"
    arguments = [sys.executable, "-c", script, tmp_path / "call.wav", tmp_path / "wide.wav"]
    modules = subprocess.run(arguments, capture_output=True, text=True, check=True).stdout.split()
    assert not {"torch", "numba", "scipy.signal"} & set(modules)
    wide, rate_hz = soundfile.read(tmp_path / "wide.wav")
    assert (wide.shape, rate_hz, wide[:, 1].any()) == ((2 * len(call), 2), 16_000, False)
    assert band_db(wide[:, 0] - signal.resample(call, len(wide)), 0, 3400) < band_db(wide[:, 0], 0, 3400) - 50


def test_the_command_names_wide_band_input_and_writes_nothing(cli, speech, tmp_path):
    soundfile.write(tmp_path / "in.wav", speech[0], 16_000)
    failed = cli.run("apply", "extend", tmp_path / "in.wav", tmp_path / "out.wav")
    assert failed.returncode
    assert "already wide-band" in failed.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["in.wav"]
