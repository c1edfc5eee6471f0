import tracemalloc
from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import norm

from sorilab_plugins.bandwidth_extension import hmm
from sorilab_plugins.bandwidth_extension.hmm_estimator import HmmEstimator
from sorilab_plugins.bandwidth_extension.reestimation import baum_welch, by_state, counted_model, jax_em
from tests.plugins.bandwidth_extension.models import peer_of, random_model

FLOOR = 1e-3


def sequences_of(lengths, values=3, seed=1):
    rng = np.random.default_rng(seed)
    return [rng.standard_normal((length, values)) for length in lengths]


def densities(model, frames, values=slice(None)):
    """(frames, mixtures, states) ρ N(z)."""
    weights, means, variances = model.mixtures
    return weights * norm.pdf(frames[:, None, None], means, np.sqrt(variances))[..., values].prod(axis=3)


def enumerated(model, frames, values=slice(None)):
    """P, γ and the expected transitions, from every path through the states."""
    likelihoods, states = densities(model, frames, values).sum(axis=1), len(model.initial)
    gammas, pairs = np.zeros((len(frames), states)), np.zeros((states, states))
    for path in map(np.array, product(range(states), repeat=len(frames))):
        steps = (np.arange(len(frames)), path)
        chance = (
            model.initial[path[0]] * model.transitions[path[:-1], path[1:]].prod() * likelihoods[steps].prod()
        )
        gammas[steps] += chance
        np.add.at(pairs, (path[:-1], path[1:]), chance)
    total = gammas[0].sum()
    return total, gammas / total, pairs / total


def forward_backward(model, sequences):
    [(members, frames, present)] = hmm.groups(sequences, model.mixtures.weights.size)
    passed = hmm.forward(model, hmm.emissions(model.mixtures, hmm.powers(frames)).log_likelihoods, present)
    gammas, pairs = hmm.smoothed(model, passed, present)
    own = {member: gammas[present[:, place], place] for place, member in enumerate(members)}
    return passed.log_likelihood, np.concatenate([own[member] for member in sorted(own)]), pairs


def test_forward_backward_matches_enumeration_of_all_paths():
    model, sequences = random_model(3, 2, 3), sequences_of([3, 5, 1])
    totals, gammas, pairs = zip(*(enumerated(model, frames) for frames in sequences), strict=True)
    found = forward_backward(model, sequences)
    np.testing.assert_allclose(found[0], np.log(totals).sum())
    np.testing.assert_allclose(found[1], np.concatenate(gammas))
    np.testing.assert_allclose(found[2], sum(pairs))


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float64, 1e-8), (np.float32, 1e-4)])
def test_forward_backward_and_an_iteration_agree_with_hmmlearn(dtype, tolerance):
    model, lengths = random_model(5, 3, 4), [900, 40, 333]
    sequences = sequences_of(lengths, 4)
    peer, ours = peer_of(model), [frames.astype(dtype) for frames in sequences]
    log_likelihood, gammas = peer.score_samples(np.concatenate(sequences), lengths)
    found = forward_backward(model, ours)
    np.testing.assert_allclose(found[0], log_likelihood, rtol=tolerance)
    np.testing.assert_allclose(found[1], gammas, atol=tolerance)

    peer.fit(np.concatenate(sequences), lengths)
    initial, transitions, (weights, means, variances) = baum_welch(model, ours, 0).model
    # hmmlearn takes the variances about the means of the iteration before.
    about_earlier = variances + (means - model.mixtures.means) ** 2
    mine = (initial, transitions, weights.T, means.swapaxes(0, 1), about_earlier.swapaxes(0, 1))
    theirs = (peer.startprob_, peer.transmat_, peer.weights_, peer.means_, peer.covars_)
    for one, other in zip(mine, theirs, strict=True):
        np.testing.assert_allclose(one, other, atol=tolerance)


def test_the_estimate_is_the_mean_given_the_frames_so_far():
    model, [frames] = random_model(3, 2, 3), sequences_of([4])
    [(found, alphas)] = hmm.estimates(model, [frames[:, :2]])
    for last in range(len(frames)):
        chances = enumerated(model, frames[: last + 1], slice(2))[1][-1]
        shares = densities(model, frames, slice(2))[last]
        expected = np.sum(chances * shares / shares.sum(axis=0) * model.mixtures.means[..., 2])
        np.testing.assert_allclose(found[last], expected)
        np.testing.assert_allclose(alphas[last], chances)


def test_a_chain_of_20_ms_never_looks_ahead_and_the_frames_between_are_interpolated():
    estimator = HmmEstimator(random_model(4, 2, 21), np.ones(21), np.full(21, 2.0), step=2)
    [x] = sequences_of([31], 10)
    (whole, _), (start, _), (lone, _) = estimator.estimates([x, x[:21], x[:1]])
    np.testing.assert_allclose(start, whole[:21], atol=1e-5)
    np.testing.assert_allclose(lone, whole[:1], atol=1e-5)
    [(steps, _)] = hmm.estimates(estimator.model, [(x[::2] - 1) / 2])
    np.testing.assert_allclose(whole[::2], 2 * steps + 1, atol=1e-5)
    np.testing.assert_allclose(whole[1::2], steps[:-1] + steps[1:] + 1, atol=1e-5)


def test_the_in_between_training_takes_states_from_y_and_mixtures_from_z():
    model, [frames] = random_model(2, 2, 3), sequences_of([7])
    _, gammas, pairs = enumerated(model, frames, slice(2, None))
    shares = densities(model, frames)
    chances = gammas[:, None] * shares / shares.sum(axis=1, keepdims=True)
    fitted = baum_welch(model, [frames], FLOOR, slice(2, None)).model
    np.testing.assert_allclose(fitted.transitions, pairs / pairs.sum(axis=1, keepdims=True))
    means = np.einsum("tls,tv->lsv", chances, frames) / chances.sum(axis=0)[..., None]
    np.testing.assert_allclose(fitted.mixtures.means, means)


def test_jax_counts_within_sequences_and_survives_an_empty_state():
    sequences, labels = sequences_of([4, 2]), [np.array([0, 0, 1, 0]), np.array([1, 1])]
    model = counted_model(by_state(sequences, labels, 3), labels, 1, FLOOR)
    np.testing.assert_allclose(model.initial, [0.5, 0.5, 0], atol=1e-9)
    np.testing.assert_allclose(model.transitions, [[0.5, 0.5, 0], [0.5, 0.5, 0], [1 / 3] * 3], atol=1e-9)
    np.testing.assert_allclose(model.mixtures.means[0, 0], sequences[0][[0, 1, 3]].mean(axis=0))
    np.testing.assert_allclose(model.mixtures.variances[0, 0], sequences[0][[0, 1, 3]].var(axis=0))


@settings(max_examples=25, derandomize=True, deadline=None)
@given(
    st.lists(st.integers(1, 40), min_size=1, max_size=4), st.integers(1, 6), st.integers(1, 4), st.booleans()
)
def test_em_never_lowers_the_likelihood_even_with_more_gaussians_than_frames(lengths, states, mixtures, ties):
    sequences = [frames.round() if ties else frames for frames in sequences_of(lengths)]
    labels = [np.digitize(frames[:, 2], np.linspace(-1, 1, states - 1)) for frames in sequences]
    state_frames = by_state(sequences, labels, states)
    model = counted_model(state_frames, labels, mixtures, FLOOR)
    for iterate, frames in ((jax_em, state_frames), (baum_welch, sequences)):
        likelihoods = []
        for _ in range(6):
            model, likelihood, occupancy = iterate(model, frames, FLOOR)
            likelihoods.append(likelihood)
        assert all(later > earlier - 1e-7 for earlier, later in pairwise(likelihoods))
        assert occupancy.sum() == pytest.approx(1)


def test_frames_far_from_every_gaussian_give_a_finite_estimate():
    [(found, _)] = hmm.estimates(random_model(3, 2, 3), [np.float32([[1e4, -1e4], [0, 0], [-1e4, 0]])])
    assert np.isfinite(found).all()


def test_memory_and_result_do_not_depend_on_how_many_groups_there_are(monkeypatch):
    model, sequences = random_model(8, 8, 3), sequences_of([50] * 200)
    at_once = baum_welch(model, sequences, FLOOR).model
    monkeypatch.setattr(hmm, "GROUP_CELLS", 64 * 500)
    peaks = []
    for count in (20, 200):
        tracemalloc.start()
        in_groups = baum_welch(model, sequences[:count], FLOOR).model
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.2 * peaks[0]
    np.testing.assert_allclose(in_groups.mixtures.means, at_once.mixtures.means)
