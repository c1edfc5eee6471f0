"""Bandwidth extension: the paper's study, every estimator's distortion, and Baum-Welch beside hmmlearn."""

import tracemalloc
from functools import cache

import numpy as np
from scipy import stats
from threadpoolctl import threadpool_limits

import sorilab
from sorilab.dsp.telephone import received
from sorilab.training.contract import Run
from sorilab.training.data import Example, Sound
from sorilab.training.measures import measure
from sorilab.training.pieces import processed
from sorilab.training.rebuilding import open_speech, speakers_in
from sorilab.training.summaries import summarise
from sorilab_plugins.bandwidth_extension import paper
from sorilab_plugins.bandwidth_extension.engine import Extender
from sorilab_plugins.bandwidth_extension.hmm_estimator import HmmEstimator, joint_vectors
from sorilab_plugins.bandwidth_extension.reestimation import baum_welch
from sorilab_plugins.bandwidth_extension.settings import JAX, PAPER
from tests.benchmarks.corpora import data, lab
from tests.benchmarks.measuring import alone, best_of, cpu_s, goal, versus
from tests.benchmarks.methods import copy_of, with_interval
from tests.plugins.bandwidth_extension.models import peer_of

# TIMIT has 4,620 utterances of about 3 s.
UTTERANCE_FRAMES, PEER_FRAMES, TIMIT_FRAMES = 300, 20_000, 1_400_000
HELD_BACK_EVERY = 6
LARGEST, BEST_SIZE = "Jax 64 × 16", "Jax 16 × 16"
HMMS = {
    LARGEST: JAX,
    f"{LARGEST}, 50 ms hop": JAX.model_copy(update={"hop_ms": 50}),
    f"{LARGEST}, for the telephone": JAX.model_copy(update={"channel": "telephone"}),
    BEST_SIZE: JAX.model_copy(update={"states": 16}),
    "Baum-Welch 64 × 16": PAPER,
}
HEADINGS = {
    "envelope_lsd_db": "Envelope",
    "audio_lsd_db": "Audio",
    "speech_lsd_db": "No pauses",
    "telephone_lsd_db": "By telephone",
    "hiss_percent": "Hiss (%)",
    "pesq_wb": "Wide-band PESQ",
}
# LSDs are averaged as squares, which gives that of all the frames at once.
POWERS = np.array([2 if key.endswith("lsd_db") else 1 for key in HEADINGS])


def study():
    with copy_of(lab()) as project, threadpool_limits(1):
        scores = sorilab.study(project, "bandwidth-extension", size="full").scores
    scores = [score for score in scores if score.measure == paper.LSD]
    means_db = []
    for cell in map(paper.Cell._make, paper.GRID):
        rows = {row.system: row for row in summarise(scores, versus=cell.name("jax"))}
        jax, proposed = (rows[cell.name(training)] for training in paper.COMPARED)
        means_db.append((jax.mean, proposed.mean))
        between = rows.get(cell.name("in-between"))
        yield {
            "States × mixtures": str(cell),
            "Jax": f"{jax.mean:.2f}",
            "In-between": f"{between.mean:.2f}" if between else "",
            "Baum-Welch": f"{proposed.mean:.2f}",
            "Baum-Welch's gain": with_interval(-proposed.difference, -proposed.difference_low, 2),
        }
    jax_db, proposed_db = np.mean(means_db, axis=0)
    yield {
        "States × mixtures": "Mean",
        "Jax": f"{jax_db:.2f}",
        "Baum-Welch": f"{proposed_db:.2f}",
        "Baum-Welch's gain": f"{jax_db - proposed_db:+.2f}",
        "Goal": goal(jax_db - proposed_db, at_least=0.5),
    }


def distortion():
    english, korean = (speakers_in(data() / "speech" / folder) for folder in ("test", "korean"))
    pooled, by_speaker = {}, {}
    with threadpool_limits(1):
        engines = {name: trained(settings) for name, settings in HMMS.items()} | {"`extend`": built_in()}
        for name, engine in engines.items():
            pooled[name] = pooled_scores(engine, english)
            by_speaker[name] = np.array([pooled_scores(engine, [clips]) for clips in english])
            yield {
                "Model": name,
                **{heading: f"{x:.2f}" for heading, x in zip(HEADINGS.values(), pooled[name], strict=True)},
                "Korean, audio": f"{pooled_scores(engine, korean)[1]:.2f}",
            }
    for jax in (LARGEST, BEST_SIZE):
        gains_db = (pooled[jax] - pooled["`extend`"])[:2]
        margins_db = stats.sem(by_speaker[jax] - by_speaker["`extend`"]) * stats.t.ppf(
            0.975, len(english) - 1
        )
        yield {
            "Model": f"`extend`'s gain on {jax}",
            "Envelope": f"{gains_db[0]:.2f} ± {margins_db[0]:.2f}",
            "Audio": f"{gains_db[1]:.2f} ± {margins_db[1]:.2f}",
            "Goal": goal(gains_db.min(), at_least=2),
        }


def speed():
    with threadpool_limits(1):
        model, sequences = utterances(TIMIT_FRAMES)
        few = sequences[: PEER_FRAMES // UTTERANCE_FRAMES + 1]
        [ours_s] = best_of(3, lambda: cpu_s(baum_welch, model, few, PAPER.variance_floor))
        for way in ("log", "scaling"):
            work = f"A Baum-Welch iteration, 64 × 16, {PEER_FRAMES:,} frames"
            yield versus(work, ours_s, f"hmmlearn, `{way}`", peer_s(model, few, way), at_least=30)
        for frames in (TIMIT_FRAMES // 10, TIMIT_FRAMES):
            tracemalloc.start()
            seconds = cpu_s(baum_welch, model, sequences[: frames // UTTERANCE_FRAMES], PAPER.variance_floor)
            peak_mb = tracemalloc.get_traced_memory()[1] / 1e6
            tracemalloc.stop()
            yield alone(f"The same on {frames:,} frames", seconds, "s")
            yield alone("Its memory, beside the frames", peak_mb, "MB")
        wide = np.concatenate(
            [clip.voice(16_000) for clips in speakers_in(data() / "speech/test") for clip in clips]
        )
        for name, engine in (("`extend`", built_in()), ("the HMM", trained(JAX))):
            for seconds in (3, 480):
                narrow = Sound(received(wide[: 16_000 * seconds], 16_000, "telephone"), 8000)
                times = seconds / cpu_s(processed, engine, narrow, 16_000)
                yield alone(f"Applying {name} to {seconds} s, against real time", times, "×", at_least=100)


@cache
def speech():
    return open_speech(data(), HELD_BACK_EVERY)


@cache
def trained(settings):
    return Extender(settings, Extender.train(settings, speech(), Run()).weights)


def built_in():
    return sorilab.open_model(None, "extend").engine


@cache
def scores(engine, clip):
    clean = clip.sound
    given = Sound(received(*clean, "narrow-band"), 8000)
    output = engine.apply(given)
    pesq = measure(clean.samples, output.audio.samples[: len(clean.samples)], 16_000, ["pesq_wb"]).values
    found = engine.measure(Example(clip, given, clean), output) | pesq
    return np.array([found.get(key, np.nan) for key in HEADINGS])


def pooled_scores(engine, speakers):
    clips = [clip for own in speakers for clip in own]
    raised = [scores(engine, clip) ** POWERS for clip in clips]
    return np.average(raised, 0, [clip.seconds for clip in clips]) ** (1 / POWERS)


def utterances(frames):
    """Jax's model, and real frames in its units, repeated if need be."""
    model, centre, spread, _ = HmmEstimator.from_arrays(trained(JAX).weights)
    z = np.concatenate(
        [joint_vectors(clip.voice(16_000), "narrow-band", 1) for clip in speech().train.speech]
    )
    repeated = np.resize((z - centre) / spread, (frames, z.shape[1]))
    return model, np.array_split(repeated, frames // UTTERANCE_FRAMES)


def peer_s(model, sequences, implementation):
    peer = peer_of(model, implementation=implementation)
    # Its `fit` runs k-means even when it is given the parameters, which is no part of an iteration.
    peer._init = lambda *_: None
    peer.n_features = sequences[0].shape[1]
    peer._init_covar_priors()
    peer._fix_priors_shape()
    return cpu_s(peer.fit, np.concatenate(sequences).astype(float), list(map(len, sequences)))
