import numpy as np
import pytest
import soundfile
from scipy.integrate import quad
from scipy.special import iv
from sklearn.svm import SVC

import sorilab
from sorilab.dsp.mixing import mix
from sorilab.dsp.stft import Stft, power
from sorilab.labelling.prelabelling import detect_speech
from sorilab.training.data import Sound
from sorilab.training.evaluation import evaluate
from sorilab.training.measures import measure
from sorilab.training.models import open_model
from sorilab.training.runs import train
from sorilab_plugins.soft_decision import svm
from sorilab_plugins.soft_decision.engine import SoftDecision
from sorilab_plugins.soft_decision.gains import AMPLITUDE, LOG_AMPLITUDE, gain, gaussian_presence
from sorilab_plugins.soft_decision.segsd import NOISE_UPDATE, track
from sorilab_plugins.soft_decision.settings import BEST, PAPER
from sorilab_plugins.soft_decision.smoothing import smoothed

RATE = 16000
MODELS = ("best svm", "best gaussian", "paper svm", "paper gaussian")


def amplitude_gain(prior, posterior):
    v = posterior * prior / (1 + prior)
    return np.sqrt(np.pi * v) / 2 / posterior * np.exp(-v / 2) * ((1 + v) * iv(0, v / 2) + v * iv(1, v / 2))


def level_db(samples):
    return 10 * np.log10(np.mean(np.square(samples)))


def white(seconds, seed=0):
    return np.random.default_rng(seed).standard_normal(round(seconds * RATE), np.float32)


def rings(count, seed):
    """Two classes that no straight line parts, and that overlap."""
    rng = np.random.default_rng(seed)
    rows = rng.standard_normal((count, 4), np.float32)
    return rows, np.linalg.norm(rows, axis=1) + 0.3 * rng.standard_normal(count) > 1.9


@pytest.fixture(scope="module")
def real(shared_data, tmp_path_factory):
    """The four models, trained on ten real speakers and tested on others, in noises that they never heard."""
    project = sorilab.new(tmp_path_factory.mktemp("real") / "project")
    for split, speakers in (("train", 10), ("test", 4)):
        folders = sorted(path for path in (shared_data / "speech" / split).iterdir() if path.is_dir())
        sorilab.import_sounds(
            project, [min(folder.glob("*.flac")) for folder in folders[:speakers]], split=split
        )
        noises = [shared_data / "noise" / split / kind for kind in ("aircraft", "vehicle")]
        sorilab.import_sounds(project, noises, kind="noise", split=split)
    detect_speech(project)
    for name in MODELS:
        preset, decision = name.split()
        train(project, "soft-decision", preset=preset, decision=decision, name=name, rows=12_000)
    return project


@pytest.fixture(params=MODELS)
def process(real, request):
    return lambda samples: open_model(real, request.param).process(samples, RATE)


@pytest.fixture(scope="module")
def speech(shared_data):
    return soundfile.read(shared_data / "speech/test/1867/1867-154075-0000.flac", 8 * RATE, dtype="float32")[
        0
    ]


@pytest.mark.parametrize(("prior", "posterior"), [(0.01, 0.5), (0.1, 1), (1, 2), (10, 15), (100, 80)])
def test_the_gains_match_ephraim_and_malahs_formulas(prior, posterior):
    w = prior / (1 + prior)
    log_amplitude = w * np.exp(quad(lambda t: np.exp(-t) / t, w * posterior, np.inf)[0] / 2)
    arguments = np.float32(prior), np.float32(posterior)
    assert gain(*arguments, AMPLITUDE) == pytest.approx(amplitude_gain(prior, posterior), rel=1e-3)
    assert gain(*arguments, LOG_AMPLITUDE) == pytest.approx(log_amplitude, rel=1e-3)


def test_the_baseline_follows_the_papers_recursion():
    powers = np.random.default_rng(0).gamma(8, 1 / 8, (40, 16)).astype(np.float32)
    powers[15:25, :6] *= 8
    low = np.full_like(powers, 1e-3)
    low[0] = 1
    log_ratios, gains = track(powers, low, 1e6 * low, np.float32(0.9), 0.5)
    noise, last_snr = np.ones(16), np.zeros(16)
    for t, frame in enumerate(powers):
        posterior = frame / noise
        prior = np.maximum(0.9 * last_snr + 0.1 * np.maximum(posterior - 1, 0), 0.003)
        ratios = np.exp(posterior * prior / (1 + prior)) / (1 + prior)
        absence = 1 / (1 + 0.5 * ratios.prod())
        expected = np.minimum(amplitude_gain(prior, posterior), 1)
        np.testing.assert_allclose(gains[t], expected, rtol=2e-3)
        assert 1 - gaussian_presence(log_ratios, 0.5)[t] == pytest.approx(absence, abs=2e-3)
        last_snr = ((1 - absence) * expected) ** 2 * posterior
        noise += NOISE_UPDATE * absence * (frame - noise)


def test_smoothing_is_the_weighted_mean_around_each_frame():
    values, weights = np.random.default_rng(0).random((2, 30, 3), np.float32)
    nearness = 0.8 ** np.abs(np.arange(30)[:, None] - np.arange(30))
    np.testing.assert_allclose(
        smoothed(values, 0.8, weights.copy()), nearness @ (weights * values) / (nearness @ weights), rtol=1e-5
    )


def test_the_exact_machine_decides_as_scikit_learns_and_the_fast_one_as_well():
    (rows, labels), (new_rows, new_labels) = rings(3000, 0), rings(4000, 1)
    peer = SVC(gamma=0.25).fit(rows, labels)
    exact = svm.fit_exact(rows, labels, 1, 0.25)
    np.testing.assert_allclose(exact.decide(new_rows), peer.decision_function(new_rows), atol=1e-3)
    fast = svm.fit_fast(rows, labels, 1, svm.untrained(rows, 128, 0.25, np.random.default_rng(0)))
    assert np.mean((fast.decide(new_rows) > 0) == new_labels) > peer.score(new_rows, new_labels) - 0.005


def test_platts_sigmoid_recovers_the_one_that_made_the_labels():
    rng = np.random.default_rng(0)
    rows = rng.standard_normal((40_000, 1), np.float32)
    machine = svm.Svm(np.zeros((1, 1), np.float32), np.array([4.0], np.float32), -2, 0.5)
    labels = rng.random(len(rows)) < 1 / (1 + np.exp(-1.97 * machine.decide(rows) - 0.122))
    fitted = machine.calibrated(rows, labels)
    assert (fitted.platt_a, fitted.platt_b) == pytest.approx((-1.97, -0.122), abs=0.05)


def test_unseen_speakers_in_unseen_noises_gain_two_decibels(real):
    options = {
        "noises": ["aircraft", "vehicle"],
        "snrs_db": [0, 5],
        "sentences": 8,
        "measures": ["si_sdr_db"],
    }
    rows = [row for row in evaluate(real, *MODELS, **options).summary("snr_db") if row.system in MODELS]
    assert len(rows) == 8
    assert min(row.difference for row in rows) > 2


def test_the_svm_makes_fewer_frame_errors_than_the_gaussian_model(real):
    scores = open_model(real, "best svm").record.scores
    assert scores["frame_error"] < scores["gaussian_frame_error"]


def test_clean_speech_comes_through_with_its_upper_band(process, speech):
    made = process(speech)
    assert measure(speech, made, RATE, ["snr_db"]).values["snr_db"] > 20
    before, after = (power(Stft(512, 256).forward(sound))[:, 140:].sum() for sound in (speech, made))
    assert after > 0.5 * before


def test_speech_from_the_first_sample_is_kept(process, speech):
    clean = speech[np.abs(speech[: 2 * RATE]).argmax() - 400 :]
    made = process(mix(clean, white(8)[: len(clean)], 15, RATE))
    assert level_db(made[:1600]) == pytest.approx(level_db(clean[:1600]), abs=1.5)


def test_a_step_in_the_noise_does_not_lock_the_tracker(process):
    noise = white(10) * np.where(np.arange(10 * RATE) < 4 * RATE, 0.001, 0.03)
    made = process(noise)
    for span in (slice(0, 3 * RATE), slice(7 * RATE, None)):
        assert level_db(made[span]) < level_db(noise[span]) - 12


def test_digital_silence_stays_silent_and_is_not_taken_for_the_noise(process):
    made = process(np.pad(0.01 * white(2), RATE))
    assert not made[: RATE - 512].any()
    assert level_db(made[RATE + 1600 : 2 * RATE]) < -40 - 10


@pytest.mark.parametrize("settings", [BEST, PAPER])
@pytest.mark.parametrize("scale", [1e-6, 1e4])
def test_the_result_does_not_depend_on_the_level(settings, scale):
    engine = SoftDecision(settings.model_copy(update={"decision": "gaussian"}), {})
    sound = white(2) * (1 + 9 * (np.arange(2 * RATE) // 4000 == 3)).astype(np.float32)
    scaled = engine.apply(Sound(scale * sound, RATE)).audio.samples / scale
    np.testing.assert_allclose(scaled, engine.apply(Sound(sound, RATE)).audio.samples, atol=0.01)
