"""Mixtures of speakers and noises that none of our models has heard, and scoring noise removers on them."""

import itertools
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile

from sorilab.dsp.levels import active_level
from sorilab.dsp.mixing import noise_cut, noise_gain
from sorilab.training.measures import measure
from sorilab.training.summaries import summarise
from sorilab_projects.records.models import Score
from tests.benchmarks.corpora import data
from tests.benchmarks.measuring import best_of, cpu_s, versus
from tests.benchmarks.methods import with_interval
from tests.benchmarks.noise_removal_peers import PEERS, RATE_HZ

MEASURES = {"pesq_wb": ("PESQ", 2), "stoi": ("STOI", 3), "si_sdr_db": ("SI-SDR (dB)", 1)}
SENTENCE_SAMPLES = int(4.7 * RATE_HZ)
LEAD_SAMPLES = int(0.3 * RATE_HZ)
LEVEL = 10 ** (-26 / 20)


class Mixture(NamedTuple):
    path: Path
    noise: str
    snr_db: float
    clean: np.ndarray
    noisy: np.ndarray


def sentences():
    """The test utterances with their speakers taking turns, each cut short and at one level."""
    speakers = [sorted(folder.glob("*.flac")) for folder in sorted((data() / "speech/test").glob("*/"))]
    for path in filter(None, itertools.chain(*itertools.zip_longest(*speakers))):
        speech = soundfile.read(path)[0][:SENTENCE_SAMPLES]
        yield path, speech * LEVEL / np.sqrt(np.mean(speech**2))


def three_noises():
    """20 sentences after 300 ms of noise alone, in white, car and babble noise at 5, 10 and 15 dB."""
    files = {"vehicle": "vehicle/noisex_volvo.flac", "babble": "babble/noisex_babble.flac"}
    recorded = {name: soundfile.read(data() / "noise/test" / file)[0] for name, file in files.items()}
    for seed, (path, speech) in enumerate(itertools.islice(sentences(), 20)):
        clean = np.pad(speech, (LEAD_SAMPLES, 0))
        for name, snr_db in itertools.product(("white", *recorded), (5, 10, 15)):
            rng = np.random.default_rng(seed)
            noise = (
                noise_cut(recorded[name], len(clean), rng) if name in files else rng.normal(size=len(clean))
            )
            gain = LEVEL / np.sqrt(np.mean(noise**2)) / 10 ** (snr_db / 20)
            yield Mixture(path, name, snr_db, clean, clean + gain * noise)


def real_noises():
    """Each test noise at 0, 5, 10 and 15 dB under the active level of the other 20 sentences. No lead-in."""
    turns = itertools.cycle(list(sentences())[20:])
    rng = np.random.default_rng(0)
    for snr_db, file in itertools.product((0, 5, 10, 15), sorted((data() / "noise/test").glob("*/*.flac"))):
        path, clean = next(turns)
        noise = noise_cut(soundfile.read(file)[0], len(clean), rng)
        gain = noise_gain(active_level(clean, RATE_HZ).dbov, noise, snr_db)
        yield Mixture(path, file.parent.name, snr_db, clean, clean + gain * noise)


def no_noise():
    """20 clean sentences, which should come through unchanged."""
    return (Mixture(path, "none", np.nan, clean, clean) for path, clean in list(sentences())[20:])


def as_peer(model):
    """One of our models in the form that the makers of `PEERS` return."""
    return lambda: lambda noisy: model.process(noisy, RATE_HZ)


def noisy_itself():
    return lambda noisy: noisy


def scored(systems, mixtures):
    for case, (path, noise, snr_db, clean, noisy) in enumerate(mixtures):
        for name, prepare in systems.items():
            scores = measure(clean, prepare()(noisy.astype(np.float32)), RATE_HZ, MEASURES)
            for key in MEASURES:
                value, missing = scores.values.get(key, np.nan), scores.missing.get(key, "")
                yield Score(name, case, path.stem, path.parent.name, noise, snr_db, key, value, missing)


def quality(systems, mixtures, base, goals=None):
    """A row for each system, with its PESQ against that of `base`. `goals` are for `base`, by measure."""
    scores = list(scored(systems, mixtures))
    overall = {(row.system, row.measure): row for row in summarise(scores, versus=base)}
    by_noise = [row for row in summarise(scores, ["noise"]) if row.measure == "pesq_wb"]
    noises = list(dict.fromkeys(row.noise for row in by_noise))
    for name in systems:
        row = {"System": name}
        row |= {title: f"{overall[name, key].mean:.{places}f}" for key, (title, places) in MEASURES.items()}
        pesq = overall[name, "pesq_wb"]
        row[f"PESQ against {base}"] = with_interval(pesq.difference, pesq.difference_high, 2)
        if len(noises) == 3:
            own = (f"{one.mean:.2f}" for one in by_noise if one.system == name)
            row[f"PESQ in {' / '.join(noises)}"] = " / ".join(own)
        yield row
    if goals:
        yield {"System": f"Goal of {base}"} | {
            MEASURES[key][0]: f"≥ {least:.{MEASURES[key][1]}f}"
            + ", **missed**" * (overall[base, key].mean < least)
            for key, least in goals.items()
        }


def race(model, peer, seconds, runs, at_least=None):
    """The CPU time that both take for so much noisy speech."""
    joined = np.concatenate([one.noisy for one in itertools.islice(three_noises(), 0, 90, 9)])
    noisy = np.resize(joined, seconds * RATE_HZ).astype(np.float32)
    rivals = as_peer(model), PEERS[peer]()
    our_s, peer_s = best_of(runs, *(lambda prepare=prepare: cpu_s(prepare(), noisy) for prepare in rivals))
    return versus(f"{seconds} s of sound", our_s, peer, peer_s, at_least=at_least)
