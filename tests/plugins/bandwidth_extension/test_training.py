import numpy as np
import pytest
import soundfile
import torch

from sorilab.dsp.resampling import resample
from sorilab.training.contract import Run
from sorilab.training.data import Data, MemoryClip, Side, Sound
from sorilab.training.shipped import shipped_weights
from sorilab_plugins.bandwidth_extension import network
from sorilab_plugins.bandwidth_extension.engine import Extender
from sorilab_plugins.bandwidth_extension.settings import BEST, FROM_SCRATCH, PAPER
from sorilab_projects import SorilabError
from tests.training.corpus import TEXTS, VOICES, spoken

SMALL = {"states": 4, "mixtures": 2, "iterations": 4, "jax_iterations": 3}


def side_of(sounds):
    return Side(
        tuple(MemoryClip(name="", speaker=str(n), sound=Sound(x, 16_000)) for n, x in enumerate(sounds))
    )


def simulated(change=lambda samples: samples):
    return Data(*(side_of(change(spoken(text, voice)[0]) for text in TEXTS) for voice in VOICES[:2]))


def train(base, data, run=None, **changes):
    return Extender.train(base.model_copy(update=changes), data, run or Run())


@pytest.fixture(scope="module")
def real(shared_data):
    folders = sorted((shared_data / "speech" / "train").glob("*/"))[:36]
    sounds = [soundfile.read(min(one.glob("*.flac")), 128_000, dtype="float32")[0] for one in folders]
    return Data(side_of(sounds[6:]), side_of(sounds[:6]))


def test_on_real_speech_baum_welch_starts_from_jax_and_only_climbs(real):
    jax, proposed = (
        train(PAPER, real, states=16, mixtures=2, iterations=10, estimator=name)
        for name in ("jax", "baum-welch")
    )
    likelihoods, lsds_db, occupancy = (figure.curves[0].y for figure in proposed.figures)
    assert lsds_db[0] == pytest.approx(jax.scores["validation_lsd_db"])
    assert (np.diff(likelihoods) > 0).all()
    assert (jax.scores["falls"], proposed.scores["falls"], occupancy.sum()) == (
        0,
        0,
        pytest.approx(100, abs=0.01),
    )


def test_the_network_learns_from_nothing(real):
    trained = train(FROM_SCRATCH, real, epochs=1, channel="narrow-band")
    before_db, after_db = trained.figures[0].curves[1].y
    assert trained.scores["validation_lsd_db"] == after_db < before_db - 3


def test_the_networks_gradients_agree_with_finite_differences_of_the_numpy_pass():
    rng = np.random.default_rng(0)
    weights = {
        name: value.astype(float) for name, value in network.members(network.untrained(rng))[0].items()
    }
    given = (
        rng.normal(size=(2 * network.CONTEXT_FRAMES + 3, network.FRAME_FEATURES)),
        rng.normal(size=network.CLIP_FEATURES),
    )
    tensors = {name: torch.tensor(value, requires_grad=True) for name, value in weights.items()}
    network.outputs(*map(torch.tensor, given), tensors).square().sum().backward()
    for name, value in weights.items():
        step = 1e-7 * rng.normal(size=value.shape)
        up, down = (
            np.square(network.outputs(*given, weights | {name: value + sign * step})).sum()
            for sign in (1, -1)
        )
        assert (up - down) / 2 == pytest.approx(np.vdot(tensors[name].grad.numpy(), step), rel=1e-4)


def test_a_spent_budget_still_gives_a_model_and_fine_tuning_never_a_worse_one():
    late = {"budget_s": 1e-9}
    assert len(train(PAPER, simulated(), Run(**late), **SMALL).figures[0].curves[0].y) == 1
    tuned = train(BEST, simulated(), Run(**late))
    np.testing.assert_array_equal(tuned.weights["0.output"], shipped_weights("extend")["0.output"])


def test_fine_tuning_goes_on_from_a_model_of_the_same_kind_only():
    first = train(PAPER, simulated(), **SMALL)
    start = Run(start_from=first.weights)
    assert (
        train(PAPER, simulated(), start, **SMALL).figures[0].curves[0].y[0] > first.scores["log_likelihood"]
    )
    for base, changes in ((PAPER, {"states": 5}), (PAPER, {"estimator": "jax"}), (BEST, {})):
        with pytest.raises(SorilabError, match="start from"):
            train(base, simulated(), start, **SMALL | changes)


def test_too_little_speech_for_the_size_says_how_much_is_needed():
    with pytest.raises(SorilabError, match=r"64 states × 16 mixtures need 205 s .* there is \d+ s"):
        train(PAPER, simulated())


@pytest.mark.parametrize("base", [PAPER, BEST])
@pytest.mark.parametrize(
    "change", [np.zeros_like, lambda x: resample(resample(x, 16_000, 8000), 8000, 16_000)]
)
def test_silent_or_upsampled_speech_is_refused(base, change):
    with pytest.raises(SorilabError, match="nothing above 4 kHz"):
        train(base, simulated(change), **SMALL)


@pytest.mark.parametrize("estimator", ["jax", "baum-welch", "in-between", "network"])
def test_unvoiced_sound_between_digital_silences_gives_a_finite_model(estimator):
    hiss = np.random.default_rng(0).normal(0, 0.01, (2, 8000)).astype(np.float32)
    data = Data(*(side_of([np.pad(one, 8000), one[:900]]) for one in hiss))
    settings = PAPER.model_copy(update=SMALL | {"estimator": estimator, "channel": "both", "epochs": 1})
    trained = Extender.train(settings, data, Run(budget_s=1e-9 if estimator == "network" else None))
    assert np.isfinite(list(trained.scores.values())).all()
    assert np.isfinite(Extender(settings, trained.weights).apply(Sound(hiss[0], 8000)).audio.samples).all()
