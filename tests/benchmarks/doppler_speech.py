"""Speech from Doppler: a training step beside `torch.nn.LSTM`, and quality on simulated takes."""

import resource
from dataclasses import replace
from functools import partial

import numpy as np
import torch

import sorilab
from sorilab.progress import SILENT
from sorilab.training.arithmetic import quick_arithmetic
from sorilab.training.data import MemoryClip, Side, Sound
from sorilab.training.measures import measure
from sorilab_devices.drivers.simulated.takes import simulate_take
from sorilab_plugins.doppler_speech.material import frames_of
from sorilab_plugins.doppler_speech.measures import GROUPS, MCD, RMSE, SECOND, STOI
from sorilab_plugins.doppler_speech.networks import Lstm
from sorilab_plugins.doppler_speech.scales import REPRESENTATIONS
from sorilab_projects.sound import to_floats
from tests.benchmarks.doppler_corpus import RECORDED, SESSIONS, TRAINING_SESSIONS, corpus, sentences
from tests.benchmarks.measuring import alone, best_of, cpu_s, versus
from tests.benchmarks.methods import copy_of, on_one_thread, with_interval

METHOD, UNITS = "doppler-speech", 640
ARITHMETIC = {"float32": torch.enable_grad, "bfloat16": quick_arithmetic}


class Peer(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.layers = torch.nn.LSTM(64, UNITS, 3, batch_first=True)
        self.top = Lstm(1, 128, UNITS, 1, False).top

    def forward(self, frames):
        return self.top(self.layers(frames)[0][:, -1:])


def stepper(network, arithmetic):
    """Forward, backward and the same fused Adam, on 256 examples of 5 frames."""
    adam = torch.optim.AdamW(network.parameters(), 1e-4, fused=True)
    inputs, targets = torch.randn(256, 5, 64), torch.randn(256, 1, 128)

    def step():
        with arithmetic():
            loss = torch.nn.functional.mse_loss(network(inputs).float(), targets)
        loss.backward()
        adam.step()
        adam.zero_grad()

    return partial(cpu_s, step)


def steps():
    with quick_arithmetic():
        precisions = list(ARITHMETIC)[: 1 + torch.is_autocast_enabled("cpu")]
    for precision in precisions:
        networks = Lstm(64, 128, UNITS, 3, False), Peer()
        our_s, peer_s = best_of(7, *(stepper(network, ARITHMETIC[precision]) for network in networks))
        yield versus(f"A step in {precision}", our_s, "`nn.LSTM`", peer_s, at_least=1.2)


def features():
    samples = to_floats(simulate_take("", seconds=5).samples[:960_000])
    voice, receivers = (Sound(samples[:, columns].copy(), 192_000) for columns in (0, slice(1, 5)))
    take = MemoryClip(name="take", sound=voice, receivers=receivers)

    def make(count):
        side = Side(tuple(replace(take) for _ in range(count)))
        for representation in REPRESENTATIONS.values():
            frames_of(side, representation, (), SILENT)

    flat_mb = None
    for count in (100, 1000):
        yield alone(f"Features of {count:,} takes", cpu_s(make, count), "s")
        peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3
        yield alone("… peak memory", peak_mb, "MB", at_most=flat_mb)
        flat_mb = 1.1 * peak_mb


def speed():
    return [*on_one_thread(steps), *on_one_thread(steps, avx2=True), *on_one_thread(features)]


def study():
    with copy_of(corpus()) as project:
        result = sorilab.study(project, METHOD, sessions=TRAINING_SESSIONS).record
    cells = {(cell["system"], cell["measure"]): cell for cell in result.cells}

    def shown(arm, key, field="mean", places=3):
        value = cells.get((arm, key), {}).get(field)
        return "" if value is None else f"{value:.{places}f}"

    for arm in result.models:
        test = cells[arm, RMSE]
        yield {
            "Layers × units, channels": arm,
            "Training": shown(arm, "training_rmse"),
            "Test": shown(arm, RMSE),
            "Against the first": with_interval(test["difference"], test["difference_high"], 3),
            "The paper's test": shown(arm, RMSE, "published", 4),
            **{GROUPS[group].capitalize(): shown(arm, group + RMSE) for group in GROUPS if group},
            "Epoch (s)": shown(arm, "epoch_s", places=2),
        }


def presets():
    with copy_of(corpus()) as project:
        sorilab.train(project, METHOD, name="best", sessions=TRAINING_SESSIONS)
        sorilab.train(project, METHOD, name="paper", preset="paper", epochs=8, sessions=TRAINING_SESSIONS)
        means = {
            (row.system, row.measure): row.mean
            for row in sorilab.evaluate(project, "best", "paper").summary()
        }
        engine = sorilab.open_model(project, "best").engine
    columns = {"`best`": ("best", ""), "`paper` LSTM": ("paper", ""), "`paper` MLP": ("paper", SECOND)}
    for key, title, places in ((STOI, "STOI", 3), (MCD, "MCD (dB)", 1)):
        for group, words in GROUPS.items():
            yield {"Measure": f"{title}, {words}"} | {
                column: f"{means[name, prefix + group + key]:.{places}f}"
                for column, (name, prefix) in columns.items()
            }
    for words, stoi in zip(("voiced", "silently mouthed"), mouthed(engine), strict=True):
        yield {"Measure": f"STOI, 20 further sentences {words}", "`best`": f"{stoi:.3f}"}


def mouthed(engine):
    """The same seed moves the mouth in the same way, so the voiced take is the mouthed one's reference."""
    scores = []
    for seed, text in enumerate(sentences(RECORDED + 20)[RECORDED:]):
        voice = SESSIONS[seed % 2][0]
        takes = [to_floats(simulate_take(text, voice, seed, faults).samples) for faults in ("", "quiet:120")]
        true = Sound(takes[0][:, 0], 192_000).at(16_000)
        made = (engine.apply(Sound(samples, 192_000)).audio.samples for samples in takes)
        scores.append([measure(true, one, 16_000, ["stoi"]).values["stoi"] for one in made])
    return np.mean(scores, axis=0)
