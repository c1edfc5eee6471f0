"""Test cases that no compared model has seen, and scoring models on them."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, product
from typing import NamedTuple

import numpy as np

from sorilab.dsp.noises import BUILT_IN_NOISES
from sorilab.dsp.telephone import NARROW_HZ
from sorilab.labelling.versions import speech_versions
from sorilab.progress import SILENT, Progress
from sorilab.training.clips import recorded_noise, recording_clips
from sorilab.training.contract import AnyEngine, Takes
from sorilab.training.data import Clip, Example, Noise, Side, Sound
from sorilab.training.datasets import Sieve, noises_called
from sorilab.training.measures import MEASURES, Scores, measure
from sorilab.training.models import OpenModel
from sorilab.training.pieces import fitted
from sorilab.training.shipped import heard_by_built_in, rests_on_built_in
from sorilab.training.splits import fingerprints
from sorilab.training.threads import one_thread
from sorilab_projects import Project, SorilabError
from sorilab_projects.records.models import Score, Training
from sorilab_projects.records.recordings import Recording

LONGEST_CLIP_S = 8
WIDE_HZ = 16000


class Case(NamedTuple):
    clip: Clip
    noise: Noise | None = None
    snr_db: float = math.nan


@dataclass(frozen=True)
class Cases:
    """All that scoring needs. It pickles, and gives the same sounds wherever it runs."""

    side: Side
    cases: Sequence[Case]
    takes: Takes
    rate_hz: int
    first: int = 0
    kept: dict[Clip, Example] | None = None
    """If given, the examples without noise stay in it, so that a sweep reads and demodulates them once."""

    def part(self, start: int, count: int) -> "Cases":
        """Some of the cases, which give the same sounds as before and name no clip that they do not use."""
        cases = self.cases[start : start + count]
        babbles = any(case.noise == Noise("babble") for case in cases)
        return replace(self, side=self.side if babbles else Side(()), cases=cases, first=self.first + start)

    def example(self, number: int) -> Example:
        clip, noise, snr_db = self.cases[number]
        if noise is not None:
            return self.side.mixture(
                clip, noise, snr_db, self.rate_hz, np.random.default_rng(self.first + number)
            )
        if self.kept is None:
            return self._without_noise(clip)
        if clip not in self.kept:
            self.kept[clip] = self._without_noise(clip)
        return self.kept[clip]

    def _without_noise(self, clip: Clip) -> Example:
        clean = Sound(clip.voice(self.rate_hz), self.rate_hz)
        if self.takes == "narrow-band speech":
            return Example(clip, Sound(clean.at(NARROW_HZ), NARROW_HZ), clean)
        return Example(clip, clip.doppler() if self.takes == "doppler" else clean, clean)


class Unseen:
    """The speech and noise that can test some models: the fixed test side, or else all they never met."""

    def __init__(
        self, project: Project, takes: Takes, trainings: Collection[Training], *, built_in: bool = False
    ) -> None:
        """`built_in` says that a built-in model is tested too."""
        self._project = project
        self._takes = takes
        self._labels = speech_versions(project)
        seen = {fingerprint for training in trainings for fingerprint in training.fingerprints}
        sieve = Sieve(project.current(Recording))
        sieve.keep(lambda one: one.split != "train" and seen.isdisjoint(fingerprints([one])))
        if built_in or any(map(rests_on_built_in, trainings)):
            heard = fingerprints(heard_by_built_in(project.current(Recording)), ["speaker"])
            reason = "a built-in model was trained on them or their speaker"
            sieve.keep(lambda one: heard.isdisjoint(fingerprints([one])), reason)
        sieve.keep_usable(project, takes)
        if takes == "narrow-band speech":
            sieve.keep(lambda one: one.kind == "noise" or one.rate_hz >= WIDE_HZ, "not wide-band")
        self.speech, self.noise = (_fixed_or_all(sieve.of_kind(kind)) for kind in ("speech", "noise"))
        self._narrow = any(recording.rate_hz < WIDE_HZ for recording in self.speech)
        self.notes = sieve.notes + ["Measured at 8 kHz, as some test speech is under 16 kHz."] * self._narrow
        if not self.speech:
            raise SorilabError(
                "The project has no usable speech that these models have not seen. Import other speakers as "
                "the test side (--split test). The built-in models have heard some readers of LibriSpeech."
            )

    def every_noise(self) -> list[Noise]:
        """The recorded noises by category, then the built-in ones whose names are still free."""
        groups = defaultdict(list)
        for recording in self.noise:
            groups[recording.category or recording.name].append(recording)
        recorded = [recorded_noise(self._project, name, groups[name]) for name in sorted(groups)]
        return recorded + [Noise(name) for name in BUILT_IN_NOISES if name not in groups]

    def noise_called(self, word: str) -> Noise:
        if recordings := noises_called(word, self.noise):
            return recorded_noise(self._project, word, recordings)
        if word.casefold() in BUILT_IN_NOISES:
            return Noise(word.casefold())
        names = ", ".join(noise.name for noise in self.every_noise())
        raise SorilabError(
            f"No noise that these models have not heard is called “{word}”. There are: {names}."
        )

    def cases(
        self, noises: Sequence[Noise], snrs_db: Sequence[float], sentences: int, rate_hz: int = WIDE_HZ
    ) -> Cases:
        """`sentences` clips for each noise and SNR, dealt out with the speakers taking turns."""
        own = (
            recording_clips(self._project, one, self._labels.get(one.key), LONGEST_CLIP_S)
            for one in self.speech
        )
        clips = tuple(Side(tuple(chain.from_iterable(own))).in_turns())
        count = min(sentences, len(clips))
        if self._takes == "noisy speech":
            # All SNRs of a noise get the same clips, so that a trend over SNR is not one over sentences.
            cases = [
                Case(clips[(place * count + turn) % len(clips)], noise, snr_db)
                for (place, noise), snr_db, turn in product(enumerate(noises), snrs_db, range(count))
            ]
        else:
            cases = [Case(clip) for clip in clips[:count]]
        return Cases(Side(clips), cases, self._takes, NARROW_HZ if self._narrow else rate_hz)

    def made_from(self, cases: Cases) -> tuple[str, ...]:
        """The ids of the recordings in the cases, and of their labels, which some measures go by."""
        keys = {clip.recording for case in cases.cases for clip in (case.noise.clips if case.noise else ())}
        keys |= {clip.recording for clip in cases.side.speech}
        used = [recording for recording in self.speech + self.noise if recording.key in keys]
        labels = [self._labels[recording.key] for recording in used if recording.key in self._labels]
        return tuple(record.id for record in (*used, *labels))


def has_unprocessed(takes: Takes) -> bool:
    """Whether the input is itself a degraded version of the clean speech, to compare outputs with."""
    return takes in ("noisy speech", "narrow-band speech")


def score_cases(
    systems: Mapping[str, OpenModel | None], cases: Cases, keys: Sequence[str], *, progress: Progress = SILENT
) -> list[Score]:
    """Scores each system on each case, where None is the unprocessed input. It needs no project."""
    scores = []
    engines = {system: model.engine if model else None for system, model in systems.items()}
    for number in progress.each(range(len(cases.cases)), "Scoring"):
        example, snr_db = cases.example(number), cases.cases[number].snr_db
        # A Doppler model is for the few subjects that it learnt, so new sentences are the random sample.
        speaker = "" if cases.takes == "doppler" else example.clip.speaker
        where = (cases.first + number, example.clip.recording, speaker, example.noise, snr_db)
        for system, engine in engines.items():
            scores += [Score(system, *where, *cell) for cell in _cells(_scored(engine, example, keys))]
    return scores


@one_thread()
def _scored(engine: AnyEngine | None, example: Example, keys: Sequence[str]) -> Scores:
    audio: Sound | None = example.given
    own: Mapping[str, float] = {}
    if engine is not None and (direct := engine.measure_directly(example, keys)) is not None:
        audio, own = None, direct
    elif engine is not None:
        output = engine.apply(example.given)
        audio, own = output.audio, engine.measure(example, output)
    scores = Scores({}, {})
    if audio is not None:
        clean = example.clean
        common = [key for key in keys if key in MEASURES]
        scores = measure(clean.samples, fitted(audio, clean, clean.rate_hz), clean.rate_hz, common)
    for key in filter(own.__contains__, keys):
        if math.isfinite(own[key]):
            scores.values[key] = float(own[key])
        else:
            scores.missing[key] = "the method could not measure it"
    return scores


def _cells(scores: Scores) -> Iterator[tuple[str, float, str]]:
    yield from ((key, value, "") for key, value in scores.values.items())
    yield from ((key, math.nan, reason) for key, reason in scores.missing.items())


def _fixed_or_all(recordings: list[Recording]) -> list[Recording]:
    """The test side or, without one, all that is real. Practice takes test only where nothing else can."""
    fixed = [recording for recording in recordings if recording.split == "test"]
    return fixed or [recording for recording in recordings if not recording.simulated] or recordings
