"""Noise removers side by side: quality on speakers and noises that none of ours has heard, and CPU time.

    python -m tests.benchmarks.noise_removal DATA [MODEL...] [--project PROJECT] [--peers NAME...]

DATA holds speech/test and noise/test. `noise_removal_peers` says how to install the peers.
"""

import argparse
import itertools
import time
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile
import torch
from threadpoolctl import threadpool_limits

from sorilab.dsp.mixing import mix, noise_cut
from sorilab.training.measures import measure
from sorilab.training.models import open_model
from sorilab.training.summaries import summarise
from sorilab_projects import Project
from sorilab_projects.records.models import Score
from tests.benchmarks.noise_removal_peers import PEERS, RATE_HZ

DIGITS = {"pesq_wb": 2, "stoi": 3, "si_sdr_db": 1}
SENTENCE_SAMPLES = int(4.7 * RATE_HZ)
LEAD_SAMPLES = int(0.3 * RATE_HZ)
LEVEL = 10 ** (-26 / 20)


class Mixture(NamedTuple):
    path: Path
    noise: str
    snr_db: float
    clean: np.ndarray
    noisy: np.ndarray


def sentences(data):
    """The test utterances with their speakers taking turns, each cut short and at one level."""
    speakers = [sorted(folder.glob("*.flac")) for folder in sorted((data / "speech/test").glob("*/"))]
    for path in filter(None, itertools.chain(*itertools.zip_longest(*speakers))):
        speech = soundfile.read(path)[0][:SENTENCE_SAMPLES]
        yield path, speech * LEVEL / np.sqrt(np.mean(speech**2))


def three_noises(data):
    """20 sentences after 300 ms of noise alone, in white, car and babble noise at 5, 10 and 15 dB."""
    files = {"vehicle": "vehicle/noisex_volvo.flac", "babble": "babble/noisex_babble.flac"}
    recorded = {name: soundfile.read(data / "noise/test" / file)[0] for name, file in files.items()}
    for seed, (path, speech) in enumerate(itertools.islice(sentences(data), 20)):
        clean = np.pad(speech, (LEAD_SAMPLES, 0))
        for name, snr_db in itertools.product(("white", *recorded), (5, 10, 15)):
            rng = np.random.default_rng(seed)
            noise = (
                noise_cut(recorded[name], len(clean), rng) if name in files else rng.normal(size=len(clean))
            )
            gain = LEVEL / np.sqrt(np.mean(noise**2)) / 10 ** (snr_db / 20)
            yield Mixture(path, name, snr_db, clean, clean + gain * noise)


def real_noises(data):
    """Each test noise at 0, 5, 10 and 15 dB under the active level of the other 20 sentences. No lead-in."""
    turns = itertools.cycle(list(sentences(data))[20:])
    rng = np.random.default_rng(0)
    for snr_db, file in itertools.product((0, 5, 10, 15), sorted((data / "noise/test").glob("*/*.flac"))):
        path, clean = next(turns)
        noise = noise_cut(soundfile.read(file)[0], len(clean), rng)
        yield Mixture(path, file.parent.name, snr_db, clean, mix(clean, noise, snr_db, RATE_HZ))


def no_noise(data):
    """20 clean sentences, which should come through unchanged."""
    return (Mixture(path, "none", np.nan, clean, clean) for path, clean in list(sentences(data))[20:])


SETS = {one.__name__: one for one in (three_noises, real_noises, no_noise)}


def scored(systems, mixtures, cpu_s):
    for case, (path, noise, snr_db, clean, noisy) in enumerate(mixtures):
        noisy = noisy.astype(np.float32)
        for name, prepare in systems.items():
            process = prepare()
            started_s = time.process_time()
            restored = process(noisy)
            cpu_s[name] += time.process_time() - started_s
            scores = measure(clean, restored, RATE_HZ, DIGITS)
            for key in DIGITS:
                value, missing = scores.values.get(key, np.nan), scores.missing.get(key, "")
                yield Score(name, case, path.stem, path.parent.name, noise, snr_db, key, value, missing)


def print_table(scores, versus):
    """Means, and differences from one system with 95 % intervals over the speakers."""
    overall, by_noise = summarise(scores, versus=versus), summarise(scores, ["noise"])
    noises = " / ".join(dict.fromkeys(score.noise for score in scores))
    print(f"| system | {' | '.join(DIGITS)} | PESQ in {noises} |")
    for system in dict.fromkeys(score.system for score in scores):
        cells = []
        for row in (row for row in overall if row.system == system):
            places = DIGITS[row.measure]
            cells.append(f"{row.mean:.{places}f} (n={row.cases})")
            if row.versus:
                change = (row.difference, row.difference_low, row.difference_high)
                cells[-1] += " {} [{}, {}]".format(*(f"{value:+.{places}f}" for value in change))
        pesq = [f"{row.mean:.2f}" for row in by_noise if (row.system, row.measure) == (system, "pesq_wb")]
        print(f"| {system} | {' | '.join(cells)} | {' / '.join(pesq)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("models", nargs="*", default=["denoise"], help="built in, files, or of the project")
    parser.add_argument("--project", type=Project.open)
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=list(PEERS))
    parser.add_argument("--sets", nargs="+", choices=SETS, default=list(SETS))
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    systems = {}
    for name in arguments.models:
        model = open_model(arguments.project, name)
        systems[name] = lambda model=model: lambda noisy: model.process(noisy, RATE_HZ)
    for name in arguments.peers:
        try:
            systems[name] = PEERS[name]()
        except ModuleNotFoundError as error:
            print(f"{name} is left out: {error}")
    cpu_s, audio_s = Counter(), 0
    with threadpool_limits(1):
        for prepare in systems.values():
            prepare()(np.random.default_rng(0).normal(0, LEVEL, RATE_HZ).astype(np.float32))
        for name in arguments.sets:
            mixtures = list(SETS[name](arguments.data))
            audio_s += sum(len(mixture.noisy) for mixture in mixtures) / RATE_HZ
            print(f"\n{SETS[name].__doc__} Differences are from {arguments.models[0]}.")
            unprocessed = {} if name == "no_noise" else {"noisy": lambda: lambda noisy: noisy}
            print_table(list(scored(unprocessed | systems, mixtures, cpu_s)), arguments.models[0])
    print("\nCPU seconds for a second of sound, on one thread:")
    for name in systems:
        print(f"{name}: {cpu_s[name] / audio_s:.4f} ({cpu_s[name] / cpu_s[arguments.models[0]]:.1f} times)")


if __name__ == "__main__":
    main()
