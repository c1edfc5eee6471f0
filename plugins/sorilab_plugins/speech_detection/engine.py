"""The detector as an engine: applying it window by window, and fitting it further to a lab's labels."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from scipy.special import expit

from sorilab.training.contract import Engine, Output, Run, Trained
from sorilab.training.data import Data, Side, Sound
from sorilab.training.shipped import shipped_weights
from sorilab.training.threads import one_thread
from sorilab_plugins.speech_detection.features import FRAME_SAMPLES, RATE_HZ, STEP_FRAMES, describe
from sorilab_plugins.speech_detection.plugin import DetectorSettings
from sorilab_plugins.speech_detection.refiner import CONTEXT_STEPS, logits
from sorilab_plugins.speech_detection.silero import Floats
from sorilab_projects.errors import SorilabError

WINDOW_FRAMES = 960
MARGIN_FRAMES = 150
BATCH = 8
PASSES = 6
STEPS = (30, 300)
"""Unless told otherwise, fitting hears each second `PASSES` times, in no fewer or more steps than these."""
MOST_LESSONS = 1000
"""Windows that fitting keeps in memory: 2.7 hours of sound in 400 MB."""


def built_in_weights() -> dict[str, Floats]:
    return shipped_weights("speech_detector")


class Detector(Engine[DetectorSettings]):
    context_s = MARGIN_FRAMES * FRAME_SAMPLES / RATE_HZ

    def apply(self, sound: Sound) -> Output:
        """Levels are judged within each window, so a change of gain or room affects only its own."""
        probabilities = np.zeros(sound.frames, np.float32)
        samples = _whole_frames(sound.at(RATE_HZ), sound.frames)
        with one_thread():
            for kept, heard in _windows(sound.frames):
                features = describe(_cut(samples, heard), self.weights)
                odds = logits(*features.with_context(CONTEXT_STEPS), self.weights)
                probabilities[kept] = expit(odds[kept.start - heard.start : kept.stop - heard.start, 0])
        return Output(probabilities=probabilities)

    @classmethod
    def train(cls, settings: DetectorSettings, data: Data, run: Run) -> Trained:
        """Fits the refiner to the takes as they are. No noise is added: they are what it will label."""
        from sorilab_plugins.speech_detection.fitting import CROP_STEPS, Lesson, Schedule, fit

        start = run.start_from or built_in_weights()
        rng = np.random.default_rng(run.seed)
        lessons: list[Lesson] = []
        clips = [data.train.speech[index] for index in rng.permutation(len(data.train.speech))]
        for clip in run.progress.part(0, 0.15).each(clips, "Listening to the labelled takes"):
            if len(lessons) >= MOST_LESSONS or (lessons and run.spent() > 0.4):
                break
            speech = clip.speech()
            samples = _whole_frames(clip.voice(RATE_HZ), len(speech))
            labelled = (heard for kept, heard in _windows(len(speech)) if (speech[kept] >= 0).any())
            lessons += [Lesson.of(_cut(samples, heard), speech[heard], start) for heard in labelled]
        if not all(any((lesson.speech == state).any() for lesson in lessons) for state in (0, 1)):
            raise SorilabError(
                "The detector learns from both speech and non-speech. Label some of each first."
            )
        crops = sum(len(lesson.speech) for lesson in lessons) / (CROP_STEPS * STEP_FRAMES)
        steps = settings.steps or int(np.clip(PASSES * crops / BATCH, *STEPS))
        schedule = Schedule(steps, settings.learning_rate, BATCH)
        weights = fit(start, lessons, schedule, rng, run.progress.part(0.15, 0.95), run.spent)
        before, after = (cls(settings, one).frame_error(data.validation) for one in (start, weights))
        scores = (
            {} if before is None or after is None else {"frame error before": before, "frame error": after}
        )
        return Trained(weights, scores)

    def frame_error(self, side: Side) -> float | None:
        """The share of the labelled frames on the wrong side of one half, or None if there are none."""
        wrong = labelled = 0
        for clip in side.speech:
            speech = clip.speech()
            found = self.apply(Sound(_whole_frames(clip.voice(RATE_HZ), len(speech)), RATE_HZ)).probabilities
            assert found is not None
            wrong += int(((found > 0.5) != speech)[speech >= 0].sum())
            labelled += int((speech >= 0).sum())
        return wrong / labelled if labelled else None


def _windows(frames: int) -> Iterator[tuple[slice, slice]]:
    """Equal stretches of about `WINDOW_FRAMES`, each with the wider one that is heard to judge it."""
    edges = np.linspace(0, frames, max(round(frames / WINDOW_FRAMES), 1) + 1).astype(int).tolist()
    for start, stop in pairwise(edges if frames else ()):
        yield slice(start, stop), slice(max(start - MARGIN_FRAMES, 0), min(stop + MARGIN_FRAMES, frames))


def _cut(samples: Floats, frames: slice) -> Floats:
    return samples[frames.start * FRAME_SAMPLES : frames.stop * FRAME_SAMPLES]


def _whole_frames(samples: Floats, frames: int) -> Floats:
    """Exactly that many frames of finite samples. Zeros would click after a sound with an offset."""
    length = frames * FRAME_SAMPLES
    finite = np.nan_to_num(samples[:length], posinf=0, neginf=0)
    return np.pad(finite, (0, length - len(finite)), mode="edge" if len(finite) else "constant")
