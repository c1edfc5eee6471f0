import numpy as np
import pytest
import torch
from scipy.special import expit

from sorilab_plugins.doppler_speech.mel_frames import MelFrames
from sorilab_plugins.doppler_speech.networks import new_network
from sorilab_plugins.doppler_speech.settings import PAPER_LARGE
from sorilab_plugins.doppler_speech.softsign_lstm import LstmLayer, Squashing
from sorilab_plugins.doppler_speech.training import Learner

TANH = Squashing(torch.tanh, lambda y: 1 - y * y)


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def test_the_cell_follows_the_papers_equations():
    layer, inputs = LstmLayer(3, 4).double(), 3 * torch.randn(5, 1, 3, dtype=torch.float64)
    w, u, b = (one.detach().numpy().reshape(4, 4, -1) for one in (layer.driving, layer.recurrent, layer.bias))
    h, c = np.zeros(4), np.zeros(4)
    for x, made in zip(inputs[:, 0].numpy(), layer(inputs)[:, 0].detach().numpy(), strict=True):
        i, f, g, o = (w[gate] @ x + u[gate] @ h + b[gate, :, 0] for gate in range(4))
        c = expit(f) * c + expit(i) * g / (1 + abs(g))
        h = expit(o) * c / (1 + abs(c))
        np.testing.assert_allclose(made, h, atol=1e-12)


@pytest.mark.parametrize(("directions", "steps"), [(1, 5), (2, 7), (2, 1)])
def test_given_tanh_it_has_the_outputs_and_gradients_of_torchs_lstm(directions, steps):
    ours = LstmLayer(3, 4, directions, TANH).double()
    theirs = torch.nn.LSTM(3, 4, bidirectional=directions == 2).double()
    with torch.no_grad():
        for way, (driving, recurrent, bias, second_bias) in enumerate(theirs.all_weights):
            ours.driving[way], ours.recurrent[way], ours.bias[way] = driving, recurrent, bias + second_bias
    inputs = torch.randn(steps, 2, 3, dtype=torch.float64, requires_grad=True)
    weights = torch.randn(steps, 2, 4 * directions)
    outputs = ours(inputs), theirs(inputs)[0]
    torch.testing.assert_close(*outputs)
    by_inputs = []
    for output in outputs:
        (output * weights).sum().backward()
        by_inputs.append(inputs.grad)
        inputs.grad = None
    torch.testing.assert_close(*by_inputs)
    for way, their_weights in enumerate(theirs.all_weights):
        for own, other in zip((ours.driving, ours.recurrent, ours.bias), their_weights, strict=False):
            torch.testing.assert_close(own.grad[way].squeeze(), other.grad)


def test_a_wide_layer_in_single_precision_has_the_gradients_of_double():
    """Products of this size go to another library."""
    layer, inputs, found = LstmLayer(160, 192), torch.randn(3, 128, 160), []
    for dtype in (torch.float32, torch.float64):
        given = inputs.to(dtype, copy=True).requires_grad_()
        found.append(torch.autograd.grad(layer.to(dtype)(given).square().sum(), [given, *layer.parameters()]))
    torch.testing.assert_close(*found, check_dtype=False, rtol=1e-4, atol=1e-4)


def test_the_softsign_gradient_is_the_numerical_one():
    inputs = torch.randn(4, 2, 3, dtype=torch.float64, requires_grad=True)
    assert torch.autograd.gradcheck(LstmLayer(3, 2, 2).double(), inputs)


def test_the_papers_largest_choice_takes_training_steps():
    learner = Learner(new_network("lstm", PAPER_LARGE, MelFrames(), 4))
    layers = learner.network.layers
    assert [tuple(layer.recurrent.shape) for layer in layers] == [(1, 4 * 1920, 1920)] * 3
    corners = [layer.recurrent[0, :8, :8].clone() for layer in layers]
    inputs, targets = torch.randn(4, 5, 64), torch.randn(4, 1, 128)
    with torch.no_grad():
        before = learner.loss(inputs, targets)
    learner.step(inputs, targets, PAPER_LARGE.peak_rate("lstm") / 4)
    with torch.no_grad():
        assert learner.loss(inputs, targets) < 0.95 * before
    assert all(
        (layer.recurrent[0, :8, :8] != corner).all() for layer, corner in zip(layers, corners, strict=True)
    )
