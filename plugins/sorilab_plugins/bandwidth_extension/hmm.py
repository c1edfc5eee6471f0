"""A hidden Markov model whose states are mixtures of diagonal Gaussians: its recursions and its estimate."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]

# Frames × Gaussians: what stays in the processor's cache, and what is held at once.
BLOCK_CELLS, GROUP_CELLS = 2**17, 2**23
GROUP_FRAMES = 2**15
# Smaller shares count for nothing, and would reach the denormal numbers on which processors crawl.
LEAST_LOG_SHARE = -30.0


class Mixtures(NamedTuple):
    """(mixtures, states) weights ρ, and (mixtures, states, values) means and variances."""

    weights: Floats
    means: Floats
    variances: Floats

    def marginal(self, values: slice) -> "Mixtures":
        return Mixtures(self.weights, self.means[..., values], self.variances[..., values])


class Hmm(NamedTuple):
    """(states,) initial and (from, to) transition probabilities, none of them zero."""

    initial: Floats
    transitions: Floats
    mixtures: Mixtures


class Emissions(NamedTuple):
    """The mixtures at some frames, in blocks of frames.

    `shares` are (mixtures, states, frames) Gaussians against the largest of their state, and `totals`
    (states, frames) their sums, so the chance of a Gaussian within its state is share / total.
    """

    log_likelihoods: NDArray[np.float64]
    """(frames, states) ln b."""
    shares: list[Floats]
    totals: list[Floats]


class Group(NamedTuple):
    """Sequences side by side, so that one step of a recursion serves them all."""

    members: list[int]
    frames: Floats
    """(steps, members, values), with zeros after a sequence's end."""
    present: NDArray[np.bool_]
    """(steps, members)."""


class Forward(NamedTuple):
    """(steps, members, states) α and b, scaled so that each α sums to one, and ln P of the sequences."""

    alphas: NDArray[np.float64]
    likelihoods: NDArray[np.float64]
    log_likelihood: float


def groups(sequences: Sequence[Floats], gaussians: int) -> Iterator[Group]:
    """Sequences of like length, as many at a time as fit a fixed memory."""
    waiting = sorted(range(len(sequences)), key=lambda n: -len(sequences[n]))
    while waiting:
        longest = sequences[waiting[0]]
        count = max(min(GROUP_CELLS // gaussians, GROUP_FRAMES) // len(longest), 1)
        members, waiting = waiting[:count], waiting[count:]
        frames = np.zeros((len(longest), len(members), longest.shape[1]), longest.dtype)
        for place, member in enumerate(members):
            frames[: len(sequences[member]), place] = sequences[member]
        yield Group(members, frames, np.arange(len(frames))[:, None] < [len(sequences[n]) for n in members])


def powers(frames: Floats) -> Floats:
    """(frames, 2 × values + 1) of z², z and 1. A log density is linear in them, and EM sums them."""
    flat = frames.reshape(-1, frames.shape[-1])
    return np.hstack([flat**2, flat, np.ones_like(flat[:, :1])])


def emissions(mixtures: Mixtures, frame_powers: Floats) -> Emissions:
    weights, means, variances = mixtures
    constants = np.log(weights) - np.sum(means**2 / variances + np.log(2 * np.pi * variances), axis=2) / 2
    factors = np.dstack([-0.5 / variances, means / variances, constants]).reshape(weights.size, -1)
    factors = factors.astype(frame_powers.dtype)
    found = Emissions(np.empty((len(frame_powers), weights.shape[1])), [], [])
    step = max(BLOCK_CELLS // weights.size, 64)
    for start in range(0, len(frame_powers), step):
        shares = (factors @ frame_powers[start : start + step].T).reshape(*weights.shape, -1)
        largest = shares.max(axis=0)
        shares -= largest
        np.exp(np.maximum(shares, LEAST_LOG_SHARE, out=shares), out=shares)
        totals = shares.sum(axis=0)
        found.log_likelihoods[start : start + step] = (largest + np.log(totals)).T
        found.shares.append(shares)
        found.totals.append(totals)
    return found


def posteriors(found: Emissions, state_chances: Floats) -> Iterator[tuple[slice, Floats]]:
    """For each block, its frames and the (Gaussians, frames) chance of each Gaussian. It uses up `found`."""
    start = 0
    for shares, totals in zip(found.shares, found.totals, strict=True):
        frames = slice(start, start := start + shares.shape[2])
        chances = np.ascontiguousarray(state_chances[frames].T, shares.dtype)
        shares *= np.maximum(chances, np.exp(LEAST_LOG_SHARE, dtype=shares.dtype)) / totals
        yield frames, shares.reshape(-1, shares.shape[2])


def forward(model: Hmm, log_likelihoods: NDArray[np.float64], present: NDArray[np.bool_]) -> Forward:
    """α(m + 1) = b(m + 1) Σ α(m) a. After a sequence's end, b is one, which changes nothing before it."""
    logs = log_likelihoods.reshape(*present.shape, -1) * present[..., None]
    largest = logs.max(axis=2, keepdims=True)
    likelihoods = np.exp(np.maximum(logs - largest, 10 * LEAST_LOG_SHARE))
    alphas, scales = np.empty_like(likelihoods), np.empty_like(largest)
    expected, ones = model.initial, np.ones((len(model.initial), 1))
    for alpha, likelihood, scale in zip(alphas, likelihoods, scales, strict=True):
        np.multiply(expected, likelihood, out=alpha)
        alpha /= np.dot(alpha, ones, out=scale)
        expected = np.dot(alpha, model.transitions)
    likelihoods /= scales
    return Forward(alphas, likelihoods, float(np.sum(largest + np.log(scales))))


def smoothed(model: Hmm, passed: Forward, present: NDArray[np.bool_]) -> tuple[Floats, Floats]:
    """The backward pass: (steps, members, states) γ, and the (from, to) expected count of transitions."""
    alphas, likelihoods, _ = passed
    betas, backwards = np.ones_like(alphas), np.ascontiguousarray(model.transitions.T)
    for beta, later, likelihood in zip(betas[-2::-1], betas[:0:-1], likelihoods[:0:-1], strict=True):
        np.dot(likelihood * later, backwards, out=beta)
    betas *= present[..., None]
    states = len(model.initial)
    pairs = alphas[:-1].reshape(-1, states).T @ (likelihoods[1:] * betas[1:]).reshape(-1, states)
    return alphas * betas, pairs * model.transitions


def estimates(model: Hmm, sequences: Sequence[Floats]) -> list[tuple[Floats, Floats]]:
    """The causal MMSE estimate from (frames, known values) sequences, the leading part of the model's z.

    For each: (frames, other values) ŷ = Σ α c, and the (frames, states) α behind it.
    """
    known = sequences[0].shape[1]
    gaussians = model.mixtures.weights.size
    targets = model.mixtures.means[..., known:].reshape(gaussians, -1).astype(sequences[0].dtype)
    made: dict[int, tuple[Floats, Floats]] = {}
    for members, frames, present in groups(sequences, gaussians):
        found = emissions(model.mixtures.marginal(slice(known)), powers(frames))
        alphas = forward(model, found.log_likelihoods, present).alphas
        blocks = [chances.T @ targets for _, chances in posteriors(found, alphas.reshape(present.size, -1))]
        values = np.concatenate(blocks).reshape(*present.shape, -1)
        for place, member in enumerate(members):
            made[member] = values[present[:, place], place], alphas[present[:, place], place]
    return [made[member] for member in range(len(sequences))]
