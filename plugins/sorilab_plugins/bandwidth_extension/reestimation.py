"""One iteration of each way to train the HMM. Values are standardised, so one variance floor fits all."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sorilab.dsp.codebooks import lbg, nearest
from sorilab.progress import SILENT, Progress
from sorilab_plugins.bandwidth_extension.hmm import (
    GROUP_FRAMES,
    Emissions,
    Floats,
    Hmm,
    Mixtures,
    emissions,
    forward,
    groups,
    posteriors,
    powers,
    smoothed,
)

# What training never met stays possible, so no input can have a likelihood of zero.
LEAST_CHANCE = 1e-10
LEAST_FRAMES = 1e-3


class Iteration(NamedTuple):
    """The new model; and of the one before it, ln P for each frame and the (states,) share of the frames."""

    model: Hmm
    log_likelihood: float
    occupancy: Floats


def baum_welch(
    model: Hmm,
    sequences: Sequence[Floats],
    variance_floor: float,
    states_from: slice | None = None,
    progress: Progress = SILENT,
) -> Iteration:
    """Re-estimates everything from soft assignments. Memory is that of one group of sequences.

    With `states_from`, the states' probabilities come from those values alone: the paper's in-between
    variant, which is not EM and so may lower the likelihood.
    """
    mixtures = model.mixtures
    starts, pairs = np.zeros_like(model.initial), np.zeros_like(model.transitions)
    sums = np.zeros((*mixtures.weights.shape, 2 * mixtures.means.shape[2] + 1))
    log_likelihood, done, total = 0.0, 0, sum(map(len, sequences))
    for _, frames, present in groups(sequences, mixtures.weights.size):
        progress(done / total, "Baum-Welch")
        frame_powers = powers(frames)
        found = emissions(mixtures, frame_powers)
        passed = forward(model, found.log_likelihoods, present)
        log_likelihood += passed.log_likelihood
        if states_from is not None:
            partial = emissions(mixtures.marginal(states_from), powers(frames[..., states_from]))
            passed = forward(model, partial.log_likelihoods, present)
        gammas, counted = smoothed(model, passed, present)
        starts += gammas[0].sum(axis=0)
        pairs += counted
        sums += _sums(found, gammas.reshape(present.size, -1), frame_powers)
        done += int(present.sum())
        # Otherwise two groups' Gaussians would be held while the next are worked out.
        del found
    fitted = Hmm(_chances(starts), _chances(pairs), _maximised(mixtures, sums, variance_floor))
    return Iteration(fitted, log_likelihood / total, sums[..., -1].sum(axis=0) / total)


def counted_model(
    state_frames: Sequence[Floats],
    labels: Sequence[NDArray[np.intp]],
    mixtures: int,
    variance_floor: float,
    progress: Progress = SILENT,
) -> Hmm:
    """Where Jax's training starts: counts of the frames' states, and an LBG codebook as each mixture."""
    states, values = len(state_frames), state_frames[0].shape[1]
    starts = np.bincount([one[0] for one in labels], minlength=states)
    pairs = np.bincount(np.concatenate([one[:-1] * states + one[1:] for one in labels]), minlength=states**2)
    sums = np.zeros((mixtures, states, 2 * values + 1))
    for state, frames in enumerate(progress.each(state_frames, "Starting the mixtures")):
        if len(frames):
            np.add.at(sums[:, state], nearest(frames, lbg(frames, mixtures)), powers(frames))
    shape = (mixtures, states, values)
    unused = Mixtures(np.ones(shape[:2]), np.zeros(shape), np.ones(shape))
    return Hmm(
        _chances(starts), _chances(pairs.reshape(states, -1)), _maximised(unused, sums, variance_floor)
    )


def by_state(sequences: Sequence[Floats], labels: Sequence[NDArray[np.intp]], states: int) -> list[Floats]:
    """The (frames, values) of each state."""
    every = np.concatenate(labels)
    ordered = np.concatenate(sequences)[np.argsort(every, kind="stable")]
    return np.split(ordered, np.cumsum(np.bincount(every, minlength=states))[:-1])


def jax_em(
    model: Hmm, state_frames: Sequence[Floats], variance_floor: float, progress: Progress = SILENT
) -> Iteration:
    """Re-estimates each state's mixture from that state's frames. The likelihood is given the states."""
    mixtures = model.mixtures
    sums = np.zeros((*mixtures.weights.shape, 2 * mixtures.means.shape[2] + 1))
    log_likelihood = 0.0
    for state, frames in enumerate(progress.each(state_frames, "Jax's training")):
        own = Mixtures(*(values[:, state : state + 1] for values in mixtures))
        for start in range(0, len(frames), GROUP_FRAMES):
            frame_powers = powers(frames[start : start + GROUP_FRAMES])
            found = emissions(own, frame_powers)
            log_likelihood += float(found.log_likelihoods.sum())
            sums[:, state : state + 1] += _sums(found, np.ones((len(frame_powers), 1)), frame_powers)
    counts = np.array([len(frames) for frames in state_frames])
    fitted = model._replace(mixtures=_maximised(mixtures, sums, variance_floor))
    return Iteration(fitted, log_likelihood / counts.sum(), counts / counts.sum())


def _sums(found: Emissions, state_chances: Floats, frame_powers: Floats) -> Floats:
    """(mixtures, states, powers) of the frames, each weighted by its chance of being that Gaussian's."""
    shape = (*found.shares[0].shape[:2], frame_powers.shape[1])
    sums = np.zeros((shape[0] * shape[1], shape[2]), frame_powers.dtype)
    for frames, chances in posteriors(found, state_chances):
        sums += chances @ frame_powers[frames]
    return sums.reshape(shape)


def _maximised(before: Mixtures, sums: Floats, variance_floor: float) -> Mixtures:
    """A Gaussian that has no frames stays where it was."""
    counts = sums[..., -1:]
    squares, means = np.split(sums[..., :-1] / np.maximum(counts, LEAST_FRAMES), 2, axis=2)
    used = counts > LEAST_FRAMES
    return Mixtures(
        _chances(counts[..., 0].T).T,
        np.where(used, means, before.means),
        np.where(used, np.maximum(squares - means**2, variance_floor), before.variances),
    )


def _chances(counts: NDArray[np.floating] | NDArray[np.intp]) -> Floats:
    """Each row as probabilities. A row with no counts is even."""
    shares = np.maximum(counts / np.maximum(counts.sum(axis=-1, keepdims=True), LEAST_CHANCE), LEAST_CHANCE)
    chances: Floats = shares / shares.sum(axis=-1, keepdims=True)
    return chances
