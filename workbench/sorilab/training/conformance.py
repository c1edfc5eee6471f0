"""The checks that every method plugin must pass, on a few simulated takes."""

import pickle
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache
from typing import get_args

import numpy as np

from sorilab.progress import Cancelled, Point, Progress, Step
from sorilab.training.cases import Case, Cases
from sorilab.training.contract import AnyEngine, AnyMethod, Arrays, Output, Run, Settings, Size
from sorilab.training.data import Clip, Data, MemoryClip, Noise, Side, Sound
from sorilab.training.discovery import find_method
from sorilab.training.evaluation import measure_titles
from sorilab.training.figures import storable
from sorilab.training.models import checked_settings
from sorilab_devices.drivers.simulated.takes import simulate_take
from sorilab_devices.drivers.simulated.voices import VoiceName
from sorilab_projects import SorilabError
from sorilab_projects.records.models import Selection
from sorilab_projects.sound import to_floats

SENTENCES = ("Bring the small boat to shore", "Seven fish swam past", "A warm wind moved the long grass")
# The parameters of `train`, which share one set of names with the settings.
RESERVED = {"project", "method", "preset", "name", "minutes", "seed", "start_from", "progress", "dry_run"}


def check_method(method: str | AnyMethod, **changes: object) -> list[str]:
    """Every way in which a method breaks the contract; nothing if it conforms.

    It is trained several times, so pass `changes` to its first preset that make that quick.
    """
    plugin = find_method(method) if isinstance(method, str) else method
    settings = checked_settings(plugin, dict(next(iter(plugin.presets.values()))) | changes)
    problems = list(_description(plugin))
    data = _data(doppler=plugin.takes == "doppler")
    states: list[Arrays] = []
    updates: list[Step | Point] = []
    run = Run(seed=1, progress=Progress(updates.append), checkpoint=lambda state: states.append(_copy(state)))
    trained = plugin.load().train(settings, pickle.loads(pickle.dumps(data)), run)
    weights = _copy(trained.weights)
    storable(trained.figures)
    if not updates:
        problems.append("Training reports no progress, so it cannot be cancelled.")
    if any(array.dtype.hasobject for state in (weights, *states) for array in state.values()):
        return [*problems, "Weights and checkpoints must be arrays of numbers or text."]
    problems += _training(plugin, settings, data, weights, states)
    problems += _applying(plugin, plugin.load()(settings, weights), data.validation)
    return problems


def _description(method: AnyMethod) -> Iterator[str]:
    for name, field in method.settings.model_fields.items():
        if not field.description or field.is_required():
            yield f"The setting {name} needs a description and a default."
        if name in RESERVED or name in Selection.model_fields:
            yield f"The setting {name} has the name of one of the workbench's options."
    for name, preset in method.presets.items():
        if method.settings.model_validate(preset.model_dump(mode="json")) != preset:
            yield f"The preset {name} changes when it is stored."
    for study in map(method.study, get_args(Size)) if method.study else ():
        if unknown := set(study.measures) - measure_titles([method]).keys():
            yield f"The study's measures {sorted(unknown)} are not declared."
        if any(claim.measure not in study.measures for claim in study.claims):
            yield "A claim rests on a measure that the study does not take."


def _training(
    method: AnyMethod, settings: Settings, data: Data, weights: Arrays, states: list[Arrays]
) -> Iterator[str]:
    def cancel(update: Step | Point) -> None:
        raise Cancelled

    def weights_of(run: Run) -> Arrays:
        return method.load().train(settings, data, run).weights

    if not _same(weights, weights_of(Run(seed=1))):
        yield "The same seed gives another model."
    if states and not _same(weights, weights_of(Run(seed=1, resumed=states[0]))):
        yield "A run that is resumed from a checkpoint gives another model."
    try:
        weights_of(Run(progress=Progress(cancel)))
    except Cancelled:
        return
    yield "Training goes on after it is cancelled."


def _applying(method: AnyMethod, engine: AnyEngine, side: Side) -> Iterator[str]:
    case = Case(side.speech[0], Noise("white"), 5) if method.takes == "noisy speech" else Case(side.speech[0])
    example = Cases(side, [case], method.takes, 16000).example(0)
    samples, rate_hz = given = example.given
    before = samples.copy()
    output = engine.apply(given)
    yield from _output(method, "speech", given, output)
    if not np.array_equal(samples, before):
        yield "Applying changes its input."
    if undeclared := engine.measure(example, output).keys() - {measure.key for measure in method.measures}:
        yield f"The measures {sorted(undeclared)} are not declared."
    storable(engine.explain(example))
    # Speech must always give a result. Doppler and narrow-band methods may refuse with a clear message.
    awkward = {
        "silence": Sound(np.zeros_like(samples), rate_hz),
        "a 50 ms clip": Sound(samples[rate_hz : rate_hz + rate_hz // 20], rate_hz),
        "a single sample": Sound(samples[rate_hz : rate_hz + 1], rate_hz),
        "clipping": Sound(np.clip(100 * samples, -1, 1), rate_hz),
        "8,000 Hz": Sound(given.at(8000), 8000),
        "22,050 Hz": Sound(given.at(22050), 22050),
    }
    for name, sound in awkward.items():
        try:
            yield from _output(method, name, sound, engine.apply(sound))
        except SorilabError as error:
            if method.takes in ("noisy speech", "clean speech"):
                yield f"It refuses {name}: {error}"


def _output(method: AnyMethod, name: str, given: Sound, output: Output) -> Iterator[str]:
    if absent := [kind for kind in method.gives if getattr(output, kind) is None]:
        yield f"For {name}, it gives no {absent[0]}."
    if (audio := output.audio) is not None:
        length = len(given.samples) * audio.rate_hz / given.rate_hz
        if audio.samples.ndim != 1 or abs(len(audio.samples) - length) >= 1:
            yield f"For {name}, the audio is not one channel as long as the input."
    if (chances := output.probabilities) is not None and (
        chances.shape != (given.frames,) or not ((chances >= 0) & (chances <= 1)).all()
    ):
        yield f"For {name}, there is not one probability for each 10 ms."
    arrays = (audio.samples if audio else None, output.features)
    if not all(np.isfinite(array).all() for array in arrays if array is not None):
        yield f"For {name}, the output is not finite."


@cache
def _data(*, doppler: bool) -> Data:
    clips: list[Clip] = []
    rate_hz, inputs = (192_000, 5) if doppler else (48_000, 1)
    for voice in get_args(VoiceName)[:2]:
        for text in SENTENCES:
            take = simulate_take(text, voice, rate_hz=rate_hz, inputs=inputs)
            samples = to_floats(take.samples)
            sound = Sound(Sound(samples[:, 0], rate_hz).at(16000), 16000)
            labels = np.pad(take.speech_frames, (0, 1))[: sound.frames]
            clip = MemoryClip(name=text, speaker=voice, text=text, sound=sound, labels=labels)
            clips.append(replace(clip, receivers=Sound(samples[:, 1:], rate_hz)) if doppler else clip)
    noises = (Noise("white"), Noise("pink"), Noise("babble"))
    return Data(Side(tuple(clips[len(SENTENCES) :]), noises), Side(tuple(clips[: len(SENTENCES)]), noises))


def _copy(arrays: Mapping[str, object]) -> Arrays:
    return {name: np.array(array) for name, array in arrays.items()}


def _same(first: Arrays, second: Arrays) -> bool:
    return first.keys() == second.keys() and all(np.array_equal(first[name], second[name]) for name in first)
