"""Bandwidth extension: Baum-Welch beside hmmlearn, memory at TIMIT's size, distortion, and applying.

    python -m tests.benchmarks.bandwidth_extension FOLDER [iteration] [memory] [distortion] [applying]

FOLDER holds train/SPEAKER/*.flac and test/SPEAKER/*.flac, and perhaps korean/SPEAKER/*.flac.
"""

import sys
import time
import tracemalloc
from functools import cache
from pathlib import Path

import numpy as np
from scipy import stats
from threadpoolctl import threadpool_limits

import sorilab
from sorilab.dsp.telephone import received
from sorilab.training.contract import Run
from sorilab.training.data import Example, Sound
from sorilab.training.measures import measure
from sorilab.training.pieces import processed
from sorilab_plugins.bandwidth_extension.engine import Extender
from sorilab_plugins.bandwidth_extension.hmm_estimator import HmmEstimator, mfccs
from sorilab_plugins.bandwidth_extension.material import Pair
from sorilab_plugins.bandwidth_extension.rebuild import open_data, speakers_in
from sorilab_plugins.bandwidth_extension.reestimation import baum_welch
from sorilab_plugins.bandwidth_extension.settings import JAX, PAPER
from tests.plugins.bandwidth_extension.models import peer_of

# TIMIT has 4,620 utterances of about 3 s.
UTTERANCE_FRAMES, PEER_FRAMES, TIMIT_FRAMES = 300, 20_000, 1_400_000
SYSTEMS = {
    "Jax 64 × 16": JAX,
    "Baum-Welch 64 × 16": PAPER,
    "Jax 64 × 16, 50 ms hop": JAX.model_copy(update={"hop_ms": 50}),
    "Jax 64 × 16, telephone": JAX.model_copy(update={"channel": "telephone"}),
}
KEYS = ("envelope_lsd_db", "audio_lsd_db", "speech_lsd_db", "telephone_lsd_db", "hiss_percent", "pesq_wb")

data_of = cache(open_data)


@cache
def trained(speech, settings):
    return Extender(settings, Extender.train(settings, data_of(speech / "train"), Run()).weights)


def timed(work, *arguments):
    start = time.process_time()
    return work(*arguments), time.process_time() - start


def utterances(speech, frames):
    """Jax's model, and real frames in its units, repeated if need be."""
    estimator = HmmEstimator.from_arrays(trained(speech, JAX).weights)
    wides = (clip.voice(16_000) for clip in data_of(speech / "train").train.speech[: frames // 1000])
    pairs = (Pair.of(wide, received(wide, 16_000, "narrow-band")) for wide in wides)
    z = (
        np.concatenate([np.hstack([mfccs(low), y]) for low, y in pairs]) - estimator.centre
    ) / estimator.spread
    return estimator.model, np.array_split(np.resize(z, (frames, z.shape[1])), frames // UTTERANCE_FRAMES)


def iteration(speech):
    model, sequences = utterances(speech, PEER_FRAMES)
    ours, ours_s = timed(baum_welch, model, sequences, PAPER.variance_floor)
    for implementation in ("log", "scaling"):
        peer = peer_of(model, implementation=implementation)
        # Its `fit` runs k-means even when it is given the parameters, which is no part of an iteration.
        peer._init = lambda *_: None
        peer.n_features = sequences[0].shape[1]
        peer._init_covar_priors()
        peer._fix_priors_shape()
        _, peer_s = timed(peer.fit, np.concatenate(sequences).astype(float), list(map(len, sequences)))
        print(
            f"64 × 16, {PEER_FRAMES:,} frames: hmmlearn ({implementation}) {peer_s:.2f} s, "
            f"ours {ours_s:.3f} s, {peer_s / ours_s:.0f}x; "
            f"ln P {peer.monitor_.history[0] / PEER_FRAMES:.5f} and {ours.log_likelihood:.5f}"
        )


def memory(speech):
    model, sequences = utterances(speech, TIMIT_FRAMES)
    for part in (sequences[: len(sequences) // 10], sequences):
        tracemalloc.start()
        _, seconds = timed(baum_welch, model, part, PAPER.variance_floor)
        peak_mb, own_mb = tracemalloc.get_traced_memory()[1] / 1e6, sum(one.nbytes for one in part) / 1e6
        tracemalloc.stop()
        print(f"{sum(map(len, part)):9,} frames ({own_mb:.0f} MB): {seconds:.1f} s, {peak_mb:.0f} MB more")


def scores(engine, clip):
    clean = clip.sound
    given = Sound(received(*clean, "narrow-band"), 8000)
    output = engine.apply(given)
    pesq = measure(clean.samples, output.audio.samples[: len(clean.samples)], 16_000, ["pesq_wb"]).values
    found = engine.measure(Example(clip, given, clean), output) | pesq
    return [found.get(key, np.nan) for key in KEYS]


def distortion(speech):
    """LSDs are over all frames of a folder. Differences from Jax are by speaker, with 95 % intervals."""
    engines = {name: trained(speech, settings) for name, settings in SYSTEMS.items()}
    engines["extend"] = sorilab.open_model(None, "extend").engine
    powers = np.array([2 if key.endswith("lsd_db") else 1 for key in KEYS])
    for folder in filter(Path.exists, (speech / "test", speech / "korean")):
        speakers, first = speakers_in(folder), None
        seconds = [[clip.seconds for clip in clips] for clips in speakers]
        print(f"{folder.name:24}", *(f"{key:>17}" for key in KEYS))
        for name, engine in engines.items():
            raised = [np.array([scores(engine, clip) for clip in clips]) ** powers for clips in speakers]
            own = np.array(
                [np.average(one, 0, weights) for one, weights in zip(raised, seconds, strict=True)]
            )
            print(
                f"{name:24}",
                *(f"{x:17.2f}" for x in np.average(own, 0, list(map(sum, seconds))) ** (1 / powers)),
            )
            if first is None:
                first = own ** (1 / powers)
                continue
            changes = own ** (1 / powers) - first
            margins = stats.sem(changes) * stats.t.ppf(0.975, len(changes) - 1)
            print(
                f"{'':24}",
                *(f"{x:+10.2f} ± {y:4.2f}" for x, y in zip(changes.mean(axis=0), margins, strict=True)),
            )


def applying(speech):
    wide = np.concatenate([clip.voice(16_000) for clips in speakers_in(speech / "test") for clip in clips])
    engines = {"extend": sorilab.open_model(None, "extend").engine, "HMM 64 × 16": trained(speech, JAX)}
    for name, engine in engines.items():
        for seconds in (3, len(wide) // 16_000):
            narrow = Sound(received(wide[: 16_000 * seconds], 16_000, "telephone"), 8000)
            print(
                f"{name}, {seconds} s: {seconds / timed(processed, engine, narrow, 16_000)[1]:.0f}x real time"
            )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (iteration, memory, distortion, applying)}
    with threadpool_limits(1):
        for name in sys.argv[2:] or parts:
            parts[name](Path(sys.argv[1]))
