"""Long-term prediction: its speed, or the designs that its presets were chosen from.

    python -m tests.benchmarks.long_term_prediction PROJECT [speed|designs]

PROJECT holds labelled speech. Only its training and validation sides are read. Times are CPU times.
"""

import sys
import time

import numpy as np
from threadpoolctl import threadpool_limits

from sorilab.progress import SILENT
from sorilab.training.clips import training_data
from sorilab.training.contract import Run
from sorilab.training.data import Sound
from sorilab.training.runs import plan_run
from sorilab_plugins.long_term_prediction import learning
from sorilab_plugins.long_term_prediction.backpropagation import NetworkCodebook
from sorilab_plugins.long_term_prediction.codebook import gains_db
from sorilab_plugins.long_term_prediction.engine import LongTermPrediction
from sorilab_plugins.long_term_prediction.front_end import correlations
from sorilab_plugins.long_term_prediction.settings import BEST, LINEAR
from sorilab_projects import Project

ROUNDS = 3
NETWORK = LINEAR.model_copy(update={"predictor": "network"})
SEARCHED = {"lags_tried": 4, "rewhiten": True}
DESIGNS = (
    (LINEAR, {}),
    (LINEAR, {"clipping": 0.0}),
    (LINEAR, {"clipping": 0.3}),
    (LINEAR, {"codebook_bits": 8}),
    (NETWORK, {}),
    (NETWORK, {"level": "fixed"}),
    (NETWORK, {"input_rms": 0.05}),
    (NETWORK, {"input_rms": 2.0}),
    (NETWORK, {"hidden_units": 1}),
    (NETWORK, {"hidden_units": 8}),
    (NETWORK, {"bound": 3.0}),
    (NETWORK, {"bound": 20.0}),
    (LINEAR, {"lags_tried": 4}),
    (LINEAR, SEARCHED),
    (NETWORK, SEARCHED),
    (BEST, {"tanh_taps": False, "frames": 10_000}),
    (BEST, {"frames": 10_000}),
    (BEST, {}),
)


def timed(work, *arguments):
    start = time.process_time()
    return work(*arguments), time.process_time() - start


def gathered(side, settings, count):
    return learning.gathered(side, settings, count, Run(), SILENT)


def our_rounds(codebook, frames):
    summaries = codebook.all_summarised(frames)
    for done in range(ROUNDS):
        codebook = codebook.refitted(summaries, *codebook.sorted_into_cells(summaries), 1 - done / ROUNDS)
    return codebook


def torch_rounds(codebook, frames):
    """The same start, rounds, steps and loss, as one would write them in torch."""
    import torch

    rows = torch.from_numpy((frames.rows(3) / codebook.scales(frames)[:, None, None]).astype(np.float32))
    targets, inputs = rows[:, 0].contiguous(), rows[:, 1:].transpose(1, 2).contiguous()
    networks = [torch.tensor(units, requires_grad=True) for units in codebook.arrays["units"]]
    optimisers = [torch.optim.Adam([units], betas=(0.9, 0.99)) for units in networks]

    def errors(units, x, y):
        return (y - torch.tanh(x @ units[:, :3].T) @ units[:, 3]).square().sum(1)

    start = time.process_time()
    for done in range(ROUNDS):
        with torch.no_grad():
            least, cells = torch.stack([errors(units, inputs, targets) for units in networks]).min(0)
        for cell, (units, optimiser) in enumerate(zip(networks, optimisers, strict=True)):
            x, y, before = (values[cells == cell] for values in (inputs, targets, least))
            optimiser.param_groups[0]["lr"] = NETWORK.learning_rate * (1 - done / ROUNDS)
            for _ in range(NETWORK.steps if len(y) else 0):
                optimiser.zero_grad()
                (errors(units, x, y) / before).mean().backward()
                optimiser.step()
    spent_s = time.process_time() - start
    return codebook.with_arrays({"units": torch.stack(networks).detach().numpy()}), spent_s


def speed(data):
    frames = gathered(data.train, NETWORK, 10_000)
    start = NetworkCodebook(NETWORK, NetworkCodebook.started(NETWORK, frames, np.random.default_rng(0)))
    our_rounds(start, frames.take(slice(10)))
    ours, ours_s = timed(our_rounds, start, frames)
    peer, peer_s = torch_rounds(start, frames)
    for name, codebook, spent_s in (("torch", peer, peer_s), ("ours", ours, ours_s)):
        gain_db = gains_db(codebook.choose(frames).left).mean()
        print(f"{name}: {ROUNDS} rounds on {len(frames.lags):,} frames in {spent_s:.2f} s, {gain_db:.3f} dB")
    print(f"training is {peer_s / ours_s:.1f}x as fast")
    speech = np.concatenate([clip.voice(16_000) for clip in data.validation.speech])
    for name, settings in (("best", BEST), ("network", NETWORK)):
        few = settings.model_copy(update={"frames": 2000, "rounds": 2})
        engine = LongTermPrediction(few, LongTermPrediction.train(few, data, Run()).weights)
        for seconds in (3, 30, 300):
            sound = Sound(np.resize(speech, seconds * 16_000), 16_000)
            encoded, encoding_s = timed(engine.encode, sound)
            decoding_s = timed(engine.decode, encoded.bits)[1]
            print(f"{name}, {seconds} s: encodes at {seconds / encoding_s:.0f}x real time,", end=" ")
            print(f"decodes at {seconds / decoding_s:.0f}x")


def designs(data):
    found = {}
    for base, changes in DESIGNS:
        settings = base.model_copy(update=changes)
        key = (settings.frames, settings.rewhiten, settings.clipping)
        if key not in found:
            found[key] = (
                gathered(data.train, settings, settings.frames),
                gathered(data.validation, settings, 10_000),
            )
        training, validation = found[key]
        codebook, _ = learning.learnt((training, validation.take(slice(100))), settings, Run(), SILENT)
        gains = gains_db(codebook.choose(validation).left)
        if not changes and base is LINEAR:
            # Every design has the same frames, so one choice of the most periodic serves them all.
            peaks = correlations(validation.windows).max(axis=1)
            strong = peaks >= np.quantile(peaks, 0.75)
        print(
            f"{settings.predictor:8} {changes!s:45} {len(gains)} frames {gains.mean():.2f} dB, most periodic "
            f"quarter {gains[strong].mean():.2f} dB, mean sensitivity bound {codebook.bounds().mean():.1f}",
            flush=True,
        )


if __name__ == "__main__":
    project = Project.open(sys.argv[1])
    sides = plan_run(project, "long-term-prediction").plan.sides
    with threadpool_limits(1):
        (designs if sys.argv[2:] == ["designs"] else speed)(training_data(project, sides))
