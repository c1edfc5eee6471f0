"""The built-in `denoise` beside other noise removers."""

import sorilab
from tests.benchmarks import noisy_speech
from tests.benchmarks.methods import on_one_thread
from tests.benchmarks.noise_removal_peers import PEERS
from tests.benchmarks.noisy_speech import as_peer, noisy_itself, quality, race

OURS = "`denoise`"


def systems():
    peers = {name: make() for name, make in PEERS.items()}
    return {"noisy": noisy_itself, **peers, OURS: as_peer(sorilab.open_model(None, "denoise"))}


def races(*others):
    model = sorilab.open_model(None, "denoise")
    yield race(model, "DeepFilterNet3", 5, runs=9, at_least=10)
    yield race(model, "DeepFilterNet3", 50, runs=2, at_least=10)
    yield from (race(model, peer, 5, runs=5) for peer in others)


def speed():
    return [*on_one_thread(races), *on_one_thread(races, "GTCRN", "RNNoise", avx2=True)]


def three_noises():
    return quality(systems(), noisy_speech.three_noises(), OURS, {"pesq_wb": 2.85, "stoi": 0.941})


def real_noises():
    rivals = systems()
    rows = (
        quality(rivals, mixtures(), OURS) for mixtures in (noisy_speech.real_noises, noisy_speech.no_noise)
    )
    for noisy, clean in zip(*rows, strict=True):
        shown = () if noisy["System"] == "noisy" else ("PESQ", "SI-SDR (dB)")
        yield noisy | {f"No noise: {title}": clean[title] for title in shown}
