"""Training the HMM: Jax's way, and from there by Baum-Welch."""

import time
from collections.abc import Callable
from functools import partial

import numpy as np

from sorilab.dsp.codebooks import lbg, nearest
from sorilab.training.contract import Run, Trained
from sorilab.training.data import Data, Side
from sorilab_plugins.bandwidth_extension.bands import WIDE_HZ, Floats
from sorilab_plugins.bandwidth_extension.hmm_estimator import MFCCS, HmmEstimator, joint_vectors, mfccs
from sorilab_plugins.bandwidth_extension.material import Validation, wide_band_speech
from sorilab_plugins.bandwidth_extension.plots import hmm_figures
from sorilab_plugins.bandwidth_extension.reestimation import (
    Iteration,
    baum_welch,
    by_state,
    counted_model,
    jax_em,
)
from sorilab_plugins.bandwidth_extension.settings import ExtensionSettings
from sorilab_projects.errors import SorilabError

FRAMES_A_GAUSSIAN = 10
CODEBOOK_FRAMES = 50_000
SCORED_EVERY = 5
LEAST_SPREAD_DB = 0.01
READING_BUDGET, USABLE_BUDGET = 0.3, 0.9
TIMED_S = 60
# Reading, Jax's training and scoring take about as long as four more analyses.
ANALYSES = 5

Iterate = Callable[..., Iteration]


def train_hmm(settings: ExtensionSettings, data: Data, run: Run) -> Trained:
    """Keeps the last iteration, not the best, so that an oscillation shows in the result."""
    _check_start(settings, run)
    validation = Validation(data.validation, settings.channels, run.progress.part(0, 0.02))
    inputs = [mfccs(low) for low in validation.lows]
    estimator, iterate = _start(settings, _sequences(settings, data.train, run), run)
    count = settings.jax_iterations if settings.estimator == "jax" else settings.iterations

    def score() -> float:
        return validation.lsd_db([vectors for vectors, _ in estimator.estimates(inputs)])

    # Likelihood n is that of the model after n iterations, which iteration n + 1 finds on its way.
    state = run.resumed or {"likelihoods": np.zeros(0), "lsds_db": np.array([[0, score()]])}
    likelihoods, lsds_db = state["likelihoods"].tolist(), state["lsds_db"].tolist()
    for number, likelihood in enumerate(likelihoods):
        run.progress.plot("Log likelihood by iteration", number, likelihood)
    for point in lsds_db:
        run.progress.plot("Validation LSD (dB) by iteration", *point)
    while (done := len(likelihoods)) < count and not (done and run.spent() > USABLE_BUDGET):
        fitted = iterate(
            estimator.model, progress=run.progress.part(0.3, 1).part(done / count, (done + 1) / count)
        )
        estimator = estimator._replace(model=fitted.model)
        likelihoods.append(fitted.log_likelihood)
        run.progress.plot("Log likelihood by iteration", done, fitted.log_likelihood)
        if (done + 1) % SCORED_EVERY == 0:
            lsds_db.append([done + 1, score()])
            run.progress.plot("Validation LSD (dB) by iteration", *lsds_db[-1])
        state = {
            "likelihoods": np.array(likelihoods),
            "lsds_db": np.array(lsds_db),
            "occupancy": fitted.occupancy,
        }
        run.checkpoint({**estimator.arrays(), **state})
    if lsds_db[-1][0] < len(likelihoods):
        lsds_db.append([len(likelihoods), score()])
    scores = {
        "validation_lsd_db": lsds_db[-1][1],
        "log_likelihood": likelihoods[-1],
        # Single precision moves the likelihood of a settled model by less than this.
        "falls": int(np.sum(np.diff(likelihoods) < -1e-4)),
    }
    figures = hmm_figures(settings, np.array(likelihoods), np.array(lsds_db), state["occupancy"])
    return Trained(estimator.arrays(), scores, figures)


def hmm_training_s(settings: ExtensionSettings, speech_s: float) -> float:
    """Scaled from the time that the analysis and one iteration take on a minute of noise."""
    wide = np.random.default_rng(0).standard_normal(TIMED_S * WIDE_HZ, np.float32)
    started_s = time.perf_counter()
    z = joint_vectors(wide, "narrow-band", settings.step)
    analysis_s = time.perf_counter() - started_s
    sequences = np.array_split(z / z.std(axis=0), 10)
    labels = [np.arange(len(one)) % settings.states for one in sequences]
    model = counted_model(by_state(sequences, labels, settings.states), labels, settings.mixtures, 1)
    started_s = time.perf_counter()
    baum_welch(model, sequences, 1)
    iterations = 0 if settings.estimator == "jax" else settings.iterations
    own_s = ANALYSES * analysis_s + iterations * (time.perf_counter() - started_s)
    return (
        own_s
        * len(settings.channels)
        * min(speech_s, settings.most_frames * settings.hop_ms / 1000)
        / TIMED_S
    )


def _check_start(settings: ExtensionSettings, run: Run) -> None:
    if run.start_from and settings.estimator == "jax":
        raise SorilabError("Jax's training cannot start from a model. Choose baum-welch to fine-tune one.")
    if run.start_from and np.shape(run.start_from.get("weights", ())) != (settings.mixtures, settings.states):
        raise SorilabError("The model to start from is not an HMM with these numbers of states and mixtures.")


def _sequences(settings: ExtensionSettings, side: Side, run: Run) -> list[Floats]:
    """(frames, 21) z of each clip through each channel. It is all that is kept of the speech."""
    sequences, frames, needed = [], 0, FRAMES_A_GAUSSIAN * settings.gaussians
    for speech in wide_band_speech(side.in_turns(), "training", run.progress.part(0.02, 0.2)):
        for channel in settings.channels:
            sequences.append(joint_vectors(speech, channel, settings.step))
            frames += len(sequences[-1])
        late = run.spent() > READING_BUDGET and not run.resumed
        if frames >= max(needed, 0 if late else settings.most_frames):
            break
    if frames < needed:
        frame_s = settings.hop_ms / 1000 / len(settings.channels)
        raise SorilabError(
            f"{settings.states} states × {settings.mixtures} mixtures need {needed * frame_s:.0f} s of "
            f"wide-band training speech, and there is {frames * frame_s:.0f} s. Choose fewer states or "
            "mixtures, or add speech."
        )
    return sequences


def _start(settings: ExtensionSettings, sequences: list[Floats], run: Run) -> tuple[HmmEstimator, Iterate]:
    """The model to iterate from, and the iteration. It brings the sequences to that model's units."""
    earlier = HmmEstimator.from_arrays(arrays) if (arrays := run.resumed or run.start_from) else None
    step = -(-sum(map(len, sequences)) // CODEBOOK_FRAMES)
    sample = np.concatenate([sequence[::step] for sequence in sequences])
    centre, spread = (
        (earlier.centre, earlier.spread)
        if earlier
        else (sample.mean(axis=0), np.maximum(sample.std(axis=0), LEAST_SPREAD_DB))
    )
    for sequence in sequences:
        sequence[:] = (sequence - centre) / spread
    floor, progress = settings.variance_floor, run.progress.part(0.2, 0.3)
    states_from = slice(MFCCS, None) if settings.estimator == "in-between" else None
    iterate: Iterate = partial(baum_welch, sequences=sequences, variance_floor=floor, states_from=states_from)
    if earlier and settings.estimator != "jax":
        return earlier._replace(step=settings.step), iterate
    progress(0, "Finding the states")
    # In decibels, where a code vector's distance is its LSD.
    codebook = lbg((sample - centre)[:, MFCCS:], settings.states)
    labels = [nearest((sequence * spread)[:, MFCCS:], codebook) for sequence in sequences]
    state_frames = by_state(sequences, labels, settings.states)
    model = (
        earlier.model if earlier else counted_model(state_frames, labels, settings.mixtures, floor, progress)
    )
    if settings.estimator == "jax":
        iterate = partial(jax_em, state_frames=state_frames, variance_floor=floor)
    else:
        for _ in range(settings.jax_iterations):
            model = jax_em(model, state_frames, floor, progress.part(1, 1)).model
    return HmmEstimator(model, centre, spread, settings.step), iterate
