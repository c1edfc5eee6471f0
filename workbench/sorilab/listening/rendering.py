"""One sentence through every system, with nothing left to tell them apart but what they did to it."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sorilab.dsp.alignment import delay_samples, shifted
from sorilab.dsp.anchors import low_pass, mnru
from sorilab.dsp.levels import levelling_gain
from sorilab.dsp.stft import Stft, power
from sorilab.listening.blocks import NO_NOISE
from sorilab.listening.folders import Folder, read_stimulus
from sorilab.listening.mixtures import Floats, Mixer
from sorilab.listening.processing import Processor
from sorilab.listening.systems import CLEAN_SYSTEM, RUINED_SYSTEM
from sorilab_devices.playhead import FADE_S, raised_cosine
from sorilab_projects import Project, SorilabError
from sorilab_projects.records.base import new_id
from sorilab_projects.records.listening import Condition, ListeningTest, Stimulus, System
from sorilab_projects.records.recordings import Recording

FRAME_S = 0.032


class Rendered(NamedTuple):
    """A sound at -26 dBov that may still pass full scale, and the recordings that can be heard in it."""

    stimulus: Stimulus
    samples: Floats
    heard: list[Recording]


class Renderer:
    def __init__(self, project: Project, test: ListeningTest) -> None:
        self._project, self._test = project, test
        self._mixer = Mixer(project, test.rate_hz, test.design.seed)
        # The clean sentence is always kept, as the reference of the objective measures.
        needed = [CLEAN_SYSTEM, *[RUINED_SYSTEM] * bool(test.design.checks)]
        self._systems = list({system.name: system for system in (*needed, *test.systems)}.values())
        self._processors = {
            one.name: Processor(project, one) for one in test.systems if one.kind in ("model", "channel")
        }
        self._folders = {
            one.name: Folder(project, Path(one.source)) for one in test.systems if one.kind == "folder"
        }

    def __len__(self) -> int:
        """The stimuli of one sentence."""
        return sum(len(self._test.conditions) if system.in_noise else 1 for system in self._systems)

    def render(self, sentence: int) -> Iterator[Rendered]:
        recording = self._project.get(Recording, self._test.sentences[sentence].recording)
        clean = self._mixer.clean(recording)
        for index, condition in [(NO_NOISE, None), *enumerate(self._test.conditions)]:
            noise, heard = self._mixer.noise(recording, len(clean), condition) if condition else (None, [])
            for system in self._systems:
                if system.in_noise != (condition is not None):
                    continue
                stimulus = Stimulus(new_id()[:16], sentence, system.name, index)
                samples = clean if noise is None else clean + noise
                try:
                    if system.kind not in ("clean", "noisy"):
                        samples, file = self._output(system, recording, condition, samples)
                        processor = self._processors.get(system.name)
                        in_time = processor is not None and processor.reads_echoes
                        samples, delay, gain = _matched(samples, clean, noise, self._test.rate_hz, in_time)
                        stimulus = stimulus._replace(
                            delay_samples=delay, gain_db=20 * np.log10(gain), file=file
                        )
                except SorilabError as error:
                    raise SorilabError(f"“{system.name}” failed on “{recording.name}”. {error}") from error
                yield Rendered(stimulus, _faded(samples, self._test.rate_hz), [recording, *heard])

    def _output(
        self, system: System, recording: Recording, condition: Condition | None, samples: Floats
    ) -> tuple[Floats, str]:
        rate_hz = self._test.rate_hz
        match system.kind:
            case "mnru":
                return mnru(
                    samples, rate_hz, float(system.source), self._mixer.generator(recording, "mnru")
                ), ""
            case "lowpass":
                return low_pass(samples, rate_hz, float(system.source)), ""
            case "folder":
                file = self._folders[system.name].file(recording, condition)
                return read_stimulus(file, rate_hz), file.relative_to(system.source).as_posix()
        return self._processors[system.name](recording, samples, rate_hz), ""


def _matched(
    output: Floats, clean: Floats, noise: Floats | None, rate_hz: int, in_time: bool
) -> tuple[Floats, int, float]:
    """The output at the clean sentence's timing and speech level, with the delay and gain that took.

    An output with a timing of its own, such as synthetic speech, is kept whole. One that is `in_time` is
    not searched for a delay, since a phase of its own would suggest a false one.
    """
    if not np.isfinite(output).all() or not output.any():
        raise SorilabError("Its output is silent or not finite.")
    delay = 0 if in_time else delay_samples(clean, output, rate_hz)
    if delay is not None:
        output = shifted(output, delay, len(clean))
    if noise is None or len(output) != len(clean):
        gain = levelling_gain(output, rate_hz)
    else:
        gain = _speech_gain(output, clean, noise, rate_hz)
    return output * np.float32(gain), delay or 0, gain


def _speech_gain(output: Floats, clean: Floats, noise: Floats, rate_hz: int) -> float:
    """The P.56 meter would take leftover noise for speech, so levels are compared where speech drowns it."""
    window = 2 * round(FRAME_S * rate_hz / 2)
    speech, unwanted, heard = (power(Stft(window, window // 2).forward(x)) for x in (clean, noise, output))
    weights = np.square(np.square(speech / (speech + unwanted + np.float32(1e-20))))
    kept = float(np.sum(weights * heard, dtype=np.float64))
    if not kept:
        raise SorilabError("Its output has no speech in it.")
    return float(np.sqrt(np.sum(weights * speech, dtype=np.float64) / kept))


def _faded(samples: Floats, rate_hz: int) -> Floats:
    """Noise that starts or stops at full level would click."""
    fade_samples = min(round(FADE_S * rate_hz), len(samples) // 2)
    faded, ramp = samples.copy(), raised_cosine(np.arange(fade_samples), fade_samples)
    faded[:fade_samples] *= ramp
    faded[len(faded) - fade_samples :] *= ramp[::-1]
    return faded
