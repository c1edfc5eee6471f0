"""Long-term prediction: its speed, its gain, and the designs that its presets were chosen from."""

import time

import numpy as np

import sorilab
from sorilab.progress import SILENT
from sorilab.training.contract import Run
from sorilab.training.data import Sound
from sorilab_plugins.long_term_prediction import learning
from sorilab_plugins.long_term_prediction.backpropagation import NetworkCodebook
from sorilab_plugins.long_term_prediction.codebook import gains_db
from sorilab_plugins.long_term_prediction.engine import LongTermPrediction
from sorilab_plugins.long_term_prediction.front_end import correlations
from sorilab_plugins.long_term_prediction.settings import BEST, LINEAR
from tests.benchmarks.corpora import lab
from tests.benchmarks.measuring import alone, timed, versus
from tests.benchmarks.methods import copy_of, data_for, on_one_thread

METHOD, ROUNDS = "long-term-prediction", 3
NETWORK = LINEAR.model_copy(update={"predictor": "network"})
SEARCHED = {"lags_tried": 4, "rewhiten": True}
DESIGNS = (
    ("linear", LINEAR, {}),
    ("… with no centre clipping", LINEAR, {"clipping": 0.0}),
    ("… with 30 %", LINEAR, {"clipping": 0.3}),
    ("… with 256 predictors", LINEAR, {"codebook_bits": 8}),
    ("network", NETWORK, {}),
    ("… with 1 hidden unit", NETWORK, {"hidden_units": 1}),
    ("… with 8", NETWORK, {"hidden_units": 8}),
    ("… with a fixed level into tanh", NETWORK, {"level": "fixed"}),
    ("… with an RMS into tanh of 0.05", NETWORK, {"input_rms": 0.05}),
    ("… of 2", NETWORK, {"input_rms": 2.0}),
    ("… with α = 3", NETWORK, {"bound": 3.0}),
    ("… with α = 20", NETWORK, {"bound": 20.0}),
    ("… best of 4 lags, re-whitened", NETWORK, SEARCHED),
    ("linear, best of 4 lags", LINEAR, {"lags_tried": 4}),
    ("… and re-whitened", LINEAR, SEARCHED),
    ("… and gliding taps", BEST, {"tanh_taps": False, "frames": 10_000}),
    ("… and tanh taps", BEST, {"frames": 10_000}),
    ("… and 30,000 frames: `best`", BEST, {}),
)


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


def training_and_coding():
    data = data_for(lab(), METHOD)
    frames = gathered(data.train, NETWORK, 10_000)
    start = NetworkCodebook(NETWORK, NetworkCodebook.started(NETWORK, frames, np.random.default_rng(0)))
    our_rounds(start, frames.take(slice(10)))
    ours, our_s = timed(our_rounds, start, frames)
    peer, peer_s = torch_rounds(start, frames)
    our_db, peer_db = (gains_db(codebook.choose(frames).left).mean() for codebook in (ours, peer))
    work = f"{ROUNDS} rounds of 64 networks on {len(frames.lags):,} frames, to {our_db:.2f} dB"
    yield versus(work, our_s, f"a torch loop, to {peer_db:.2f} dB", peer_s, at_least=10)
    speech = np.concatenate([clip.voice(16_000) for clip in data.validation.speech])
    for name, settings in (("`best`", BEST), ("networks", NETWORK)):
        few = settings.model_copy(update={"frames": 2000, "rounds": 2})
        engine = LongTermPrediction(few, LongTermPrediction.train(few, data, Run()).weights)
        for seconds in (30, 300):
            encoded, encoding_s = timed(engine.encode, Sound(np.resize(speech, seconds * 16_000), 16_000))
            coding_s = encoding_s + timed(engine.decode, encoded.bits)[1]
            work = f"Encoding and decoding {seconds} s with {name}"
            yield alone(work, seconds / coding_s, "× real time", at_least=50)


def speed():
    return on_one_thread(training_and_coding)


def gain():
    with copy_of(lab()) as project:
        models = [sorilab.train(project, METHOD, preset=name, name=name) for name in ("linear", "best")]
        linear, best = sorilab.evaluate(project, *models, measures=["gain_db"], sentences=200).summary()
    yield alone("Held-out prediction gain of `linear`", linear.mean, "dB")
    yield alone("… of `best`", best.mean, "dB")
    margin_db = best.difference_high - best.difference
    yield alone(f"`best` over `linear`, ± {margin_db:.2f} dB", best.difference, "dB", at_least=1)


def designs():
    """Only the training and validation sides are read."""
    data, found, strong = data_for(lab(), METHOD), {}, None
    for name, base, changes in DESIGNS:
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
        if strong is None:
            # Every design has the same frames, so one choice of the most periodic serves them all.
            peaks = correlations(validation.windows).max(axis=1)
            strong = peaks >= np.quantile(peaks, 0.75)
        yield {
            "Design": name,
            "All frames (dB)": f"{gains.mean():.2f}",
            "Most periodic quarter (dB)": f"{gains[strong].mean():.2f}",
        }
