import numpy as np
import pytest
import soundfile
import torch
from hypothesis import given
from hypothesis import strategies as st

from sorilab.dsp.levels import levelling_gain
from sorilab.training.data import Sound
from sorilab.training.measures import measure
from sorilab.training.muon import orthogonalised
from sorilab.training.tensors import weights_of
from sorilab_plugins.unet_denoise.engine import Denoiser, new_network
from sorilab_plugins.unet_denoise.mask_loss import MaskLoss
from sorilab_plugins.unet_denoise.paper_network import PRelu
from sorilab_plugins.unet_denoise.settings import FOUR_STEP, THREE_STEP
from sorilab_plugins.unet_denoise.spectra import EDGE_SAMPLES, STFT, inner_sound, powers
from tests.plugins.unet_denoise.voices import RATE, voice


def untrained(settings, **weights):
    return Denoiser(settings, weights_of(new_network(settings)) | weights)


def test_the_way_back_to_sound_undoes_the_transform():
    sound = np.random.default_rng(0).normal(size=2560).astype(np.float32)
    back = inner_sound(torch.from_numpy(STFT.forward(sound))[None])[0]
    np.testing.assert_allclose(back, sound[EDGE_SAMPLES:-EDGE_SAMPLES], atol=1e-5)


def test_with_no_noise_predicted_the_three_steps_change_nothing():
    sound = voice(0)
    np.testing.assert_allclose(
        untrained(THREE_STEP).apply(Sound(sound, RATE)).audio.samples, sound, atol=1e-5
    )


def test_noise_predicted_above_the_mixture_leaves_silence_not_negative_magnitudes():
    engine = untrained(THREE_STEP, **{"head.bias": np.array([100], np.float32)})
    assert not engine.apply(Sound(voice(0), RATE)).audio.samples.any()


@pytest.mark.parametrize("rate_hz", [16000, 48000])
def test_the_first_step_removes_all_above_the_cutoff_and_delays_nothing(rate_hz):
    times = np.arange(rate_hz) / rate_hz
    low, high, higher = (0.1 * np.sin(2 * np.pi * hz * times) for hz in (5200, 5800, 0.45 * rate_hz))
    restored = untrained(FOUR_STEP).apply(Sound((low + high + higher).astype(np.float32), rate_hz)).audio
    inner = slice(rate_hz // 10, -rate_hz // 10)
    np.testing.assert_allclose(restored.samples[inner], low[inner], atol=1e-3)


def test_the_baseline_and_the_proposal_start_from_the_same_weights():
    baseline, proposal = (weights_of(new_network(settings, seed=3)) for settings in (THREE_STEP, FOUR_STEP))
    assert all(name.endswith("slopes") for name in proposal.keys() - baseline.keys())
    np.testing.assert_equal({name: proposal[name] for name in baseline}, baseline)


def test_prelu_matches_torchs_own_in_value_and_gradient():
    planes = torch.randn(2, 3, 4, 5, generator=torch.Generator().manual_seed(0))
    ours, theirs = PRelu(3), torch.nn.PReLU(3)
    torch.testing.assert_close(ours(planes), theirs(planes))
    for activation in (ours, theirs):
        activation(planes).square().sum().backward()
    torch.testing.assert_close(ours.slopes.grad.ravel(), theirs.weight.grad)


@given(st.integers(0, 99), st.sampled_from([(8, 40), (40, 8), (16, 64)]), st.floats(-6, 3))
def test_orthogonalising_keeps_the_singular_vectors_and_evens_their_values(seed, shape, decades):
    matrix = np.random.default_rng(seed).normal(size=shape) * 10**decades
    left, _, right = np.linalg.svd(matrix, full_matrices=False)
    between = (
        left.T @ orthogonalised(torch.tensor(matrix, dtype=torch.float32)[None])[0].float().numpy() @ right.T
    )
    np.testing.assert_allclose(between, np.eye(min(shape)), atol=0.36)


def test_the_loss_is_least_for_the_clean_sound_and_has_a_gradient_even_in_silence():
    clean = torch.from_numpy(np.stack([20 * voice(0), np.zeros(3 * RATE, np.float32)]))
    noise = torch.randn(clean.shape, generator=torch.Generator().manual_seed(0))
    losses = [MaskLoss()(clean + size * noise, clean).item() for size in (0, 0.01, 0.1, 1)]
    assert losses == sorted(losses)
    assert losses[0] < losses[-1] / 20
    silence = torch.zeros_like(clean, requires_grad=True)
    MaskLoss()(silence, clean).backward()
    assert silence.grad.isfinite().all()


def test_the_disturbance_follows_pesq(shared_data):
    pytest.importorskip("pesq")
    loss, ours, theirs = MaskLoss(), [], []
    clean = soundfile.read(min((shared_data / "speech/train").glob("*/*.flac")), 4 * RATE)[0]
    clean *= levelling_gain(clean, RATE, 0)
    for name in ("weather/rain", "babble/coffee_shop", "street/city"):
        noise = soundfile.read(shared_data / f"noise/train/{name}.flac", len(clean))[0]
        for snr_db in (10, 20, 30):
            noisy = clean + noise / noise.std() * 10 ** (-snr_db / 20)
            spectra = (
                loss.spectra(torch.tensor(sound[None], dtype=torch.float32)) for sound in (noisy, clean)
            )
            ours.append(-loss.disturbance(*map(powers, spectra)).item())
            theirs.append(measure(clean, noisy, RATE, ["pesq_wb"]).values["pesq_wb"])
    assert np.corrcoef(ours, theirs)[0, 1] > 0.93
