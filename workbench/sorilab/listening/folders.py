"""Systems from outside Sorilab: folders of sound files, matched to the sentences by name."""

from collections import defaultdict
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from sorilab.corpus.lookup import normal
from sorilab.corpus.subjects import subjects_by_key
from sorilab.exchange.file_names import file_stems, safe_stem
from sorilab.exchange.mono import read_mono
from sorilab.exchange.sound_files import sound_files_in
from sorilab_projects import Project, SorilabError
from sorilab_projects.records.listening import Condition
from sorilab_projects.records.recordings import Recording

LONGEST_FILE_S = 120.0


def stem_in(stem: str, condition: Condition | None) -> str:
    """`s01` without noise, and `s01_white_5dB` for the version made from that mixture."""
    return f"{stem}_{safe_stem(condition.noise)}_{condition.snr_db:g}dB" if condition else stem


class Folder:
    """Names match as `sorilab export` writes them, in any letter case and at any depth."""

    def __init__(self, project: Project, path: Path) -> None:
        self.path = path
        self._stems = file_stems(project.current(Recording))
        self._talkers = {key: subject.name for key, subject in subjects_by_key(project).items()}
        self._files: dict[str, list[Path]] = defaultdict(list)
        for file in sound_files_in(path):
            self._files[_plain(file.stem)].append(file)

    def matches(self, recording: Recording, condition: Condition | None) -> list[Path]:
        """Where talkers share a file name, the one in the talker's own sub-folder is meant."""
        talker = _plain(self._talkers.get(recording.subject or "", ""))
        namesakes = self._files.get(_plain(stem_in(safe_stem(recording.name), condition)), [])
        own = [file for file in namesakes if talker in map(_plain, file.relative_to(self.path).parts[:-1])]
        return own or self._files.get(_plain(stem_in(self._stems[recording.key], condition)), [])

    def file(self, recording: Recording, condition: Condition | None) -> Path:
        files, stem = self.matches(recording, condition), stem_in(self._stems[recording.key], condition)
        if not files:
            raise SorilabError(f"The folder {self.path} has no sound file called “{stem}”.")
        if len(files) > 1:
            raise SorilabError(f"Both {files[0]} and {files[1]} could be “{stem}”. Move one away.")
        return files[0]


def read_stimulus(path: Path, rate_hz: int) -> NDArray[np.float32]:
    too_long = f"is longer than {LONGEST_FILE_S:g} s, too long for a stimulus."
    return read_mono(path, LONGEST_FILE_S, too_long).at(rate_hz)


def _plain(name: str) -> str:
    return normal(name).casefold()
