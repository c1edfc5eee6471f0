"""What the systems of a test start from: each sentence at the test's level, and the noises for it."""

import zlib
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from sorilab.corpus.subjects import by_consent, subjects_by_key
from sorilab.corpus.voice import Voice, read_voice
from sorilab.dsp.levels import TARGET_DBOV, levelling_gain
from sorilab.dsp.mixing import noise_cut, noise_gain
from sorilab.dsp.noises import BABBLE_TALKERS, built_in_noise
from sorilab.listening.sentences import balanced_choice, speech_recordings
from sorilab_projects import Project, SorilabError
from sorilab_projects.records.listening import Condition
from sorilab_projects.records.recordings import Recording

Floats = NDArray[np.float32]

BABBLE_VOICE_S = 20


class Mixer:
    """A mixture depends on the seed, the sentence and the noise alone, not on the rest of the test.

    So a mixture that was exported for an outside system is the one that a later test makes.
    """

    def __init__(self, project: Project, rate_hz: int, seed: int) -> None:
        self._project = project
        self._rate_hz = rate_hz
        self._seed = seed

    def generator(self, recording: Recording, purpose: str) -> np.random.Generator:
        return np.random.default_rng(
            [self._seed, *map(zlib.crc32, (recording.digest.encode(), purpose.encode()))]
        )

    def clean(self, recording: Recording) -> Floats:
        speech = read_voice(self._project, recording, self._rate_hz)
        try:
            return speech * np.float32(levelling_gain(speech, self._rate_hz))
        except SorilabError as error:
            raise SorilabError(f"“{recording.name}” cannot be a sentence. {error}") from error

    def noise(
        self, recording: Recording, length: int, condition: Condition
    ) -> tuple[Floats, list[Recording]]:
        """The noise to add to the clean sentence, the same stretch at every SNR, and what is heard in it."""
        rng = self.generator(recording, condition.noise)
        if condition.recording:
            heard = [self._project.get(Recording, condition.recording)]
            with Voice(self._project, heard[0], self._rate_hz) as voice:
                start = int(rng.integers(max(len(voice) - length, 0) + 1))
                noise = noise_cut(voice[start : start + length], length, rng)
        else:
            crowd = self._crowd(recording) if condition.noise == "babble" else []
            heard = [one for one, _ in crowd]
            noise = built_in_noise(condition.noise, length, self._rate_hz, rng, [voice for _, voice in crowd])
        try:
            return noise * np.float32(noise_gain(TARGET_DBOV, noise, condition.snr_db)), heard
        except SorilabError as error:
            raise SorilabError(f"“{condition.noise}” cannot be mixed in. {error}") from error

    def _crowd(self, recording: Recording) -> list[tuple[Recording, Floats]]:
        """Other talkers where there are any, else the talker's other sentences."""
        others = [(one, voice) for one, voice in self._voices if one.key != recording.key]
        return [(one, voice) for one, voice in others if one.subject != recording.subject] or others

    @cached_property
    def _voices(self) -> list[tuple[Recording, Floats]]:
        granted, not_recorded, _ = by_consent(self._project, speech_recordings(self._project), "listening")
        subjects = subjects_by_key(self._project)
        voices = []
        for recording in balanced_choice(granted + not_recorded, subjects, BABBLE_TALKERS + 2, self._seed):
            with Voice(self._project, recording, self._rate_hz) as voice:
                voices.append((recording, voice[: BABBLE_VOICE_S * self._rate_hz]))
        return voices
