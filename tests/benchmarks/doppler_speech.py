"""The softsign LSTM's training step beside `torch.nn.LSTM`, the memory that features take, and mouthing.

python -m tests.benchmarks.doppler_speech steps [UNITS]  # CPU time on one thread
python -m tests.benchmarks.doppler_speech features       # 100 and then 1,000 simulated five-second takes
    python -m tests.benchmarks.doppler_speech mouthed PROJECT MODEL
"""

import resource
import sys
import time
from dataclasses import replace

import numpy as np
import torch
from threadpoolctl import threadpool_limits

import sorilab
from sorilab.progress import SILENT
from sorilab.training.arithmetic import quick_arithmetic
from sorilab.training.data import MemoryClip, Side, Sound
from sorilab.training.measures import measure
from sorilab_devices.drivers.simulated.takes import simulate_take
from sorilab_plugins.doppler_speech.material import frames_of
from sorilab_plugins.doppler_speech.networks import Lstm
from sorilab_plugins.doppler_speech.scales import REPRESENTATIONS
from sorilab_projects.sound import to_floats
from tests.benchmarks.doppler_corpus import SESSIONS, sentences


class Peer(torch.nn.Module):
    def __init__(self, units):
        super().__init__()
        self.layers, self.top = (
            torch.nn.LSTM(64, units, 3, batch_first=True),
            Lstm(1, 128, units, 1, False).top,
        )

    def forward(self, frames):
        return self.top(self.layers(frames)[0][:, -1:])


def stepper(network, arithmetic):
    """Forward, backward and the same fused Adam, on 256 examples of 5 frames."""
    adam = torch.optim.AdamW(network.parameters(), 1e-4, fused=True)
    inputs, targets = torch.randn(256, 5, 64), torch.randn(256, 1, 128)

    def step_s():
        started_s = time.process_time()
        with arithmetic():
            loss = torch.nn.functional.mse_loss(network(inputs).float(), targets)
        loss.backward()
        adam.step()
        adam.zero_grad()
        return time.process_time() - started_s

    return step_s


def steps(units="640"):
    units = int(units)
    ours, peer = Lstm(64, 128, units, 3, False), Peer(units)
    rivals = {
        "nn.LSTM": stepper(peer, torch.enable_grad),
        "nn.LSTM, given our bfloat16": stepper(peer, quick_arithmetic),
        "Sorilab": stepper(ours, quick_arithmetic),
        "Sorilab, held to float32": stepper(ours, torch.enable_grad),
    }
    times_s = np.median([[step_s() for step_s in rivals.values()] for _ in range(7)][1:], axis=0)
    for name, time_s in zip(rivals, times_s, strict=True):
        print(f"3 × {units}, {name}: {time_s:.3f} s, {times_s[0] / time_s:.2f} times nn.LSTM", flush=True)


def features():
    samples = to_floats(simulate_take("", seconds=5).samples[:960_000])
    voice, receivers = (Sound(samples[:, columns].copy(), 192_000) for columns in (0, slice(1, 5)))
    take = MemoryClip(name="take", sound=voice, receivers=receivers)
    for count in (100, 1000):
        side, started_s = Side(tuple(replace(take) for _ in range(count))), time.process_time()
        for representation in REPRESENTATIONS.values():
            frames_of(side, representation, (), SILENT)
        peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3
        print(f"{count:,} takes: {time.process_time() - started_s:.1f} s, at most {peak_mb:.0f} MB")


def mouthed(project, name):
    """The same seed moves the mouth in the same way, so the voiced take is the mouthed one's reference."""
    engine, scores = sorilab.open_model(sorilab.open(project), name).engine, []
    for seed, text in enumerate(sentences(sum(count for *_, count in SESSIONS) + 20)[-20:]):
        voice = SESSIONS[seed % 2][0]
        takes = [to_floats(simulate_take(text, voice, seed, faults).samples) for faults in ("", "quiet:120")]
        true = Sound(takes[0][:, 0], 192_000).at(16_000)
        made = (engine.apply(Sound(samples, 192_000)).audio.samples for samples in takes)
        scores.append([measure(true, one, 16_000, ["stoi"]).values["stoi"] for one in made])
    print("STOI of 20 simulated sentences: {:.3f} voiced, {:.3f} mouthed".format(*np.mean(scores, axis=0)))


if __name__ == "__main__":
    torch.set_num_threads(1)
    with threadpool_limits(1):
        {"steps": steps, "features": features, "mouthed": mouthed}[sys.argv[1]](*sys.argv[2:])
