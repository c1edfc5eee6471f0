"""Finding label files, and the recording that each of their tracks belongs to."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PureWindowsPath

from sorilab.corpus.lookup import normal
from sorilab.exchange.file_names import file_stems
from sorilab.exchange.labels.reading import READERS
from sorilab.exchange.labels.tracks import Track
from sorilab.wording import listed
from sorilab_projects import SorilabError
from sorilab_projects.records.recordings import Recording


class UnmatchedError(SorilabError):
    """No recording has the label file's name."""


def label_files_in(folder: Path) -> list[Path]:
    """At any depth, without hidden files such as the `._NAME` twins that macOS leaves on shared drives."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in READERS
        and path.is_file()
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    )


class Matcher:
    """Knows recordings by their names and by the stems that they are exported under, in any case."""

    def __init__(self, recordings: Sequence[Recording]) -> None:
        self._called: dict[str, list[Recording]] = defaultdict(list)
        stems = file_stems(recordings)
        for recording in recordings:
            for word in {normal(recording.name).casefold(), normal(stems[recording.key]).casefold()}:
                self._called[word].append(recording)

    def knows(self, path: Path) -> bool:
        """Whether any recording has this file's name."""
        return any(normal(stem).casefold() in self._called for stem in _stems(path))

    def assign(
        self, path: Path, tracks: Sequence[Track], chosen: Recording | None, notes: list[str]
    ) -> list[tuple[Recording, list[Track]]]:
        """The tracks by recording: the chosen one, else that of the file's stem, else those it names."""
        by_name: dict[str, list[Track]] = defaultdict(list)
        for track in tracks:
            by_name[track.recording].append(track)
        if len(by_name) > 1:
            return self._several(path, by_name, chosen, notes)
        if chosen:
            return [(chosen, list(tracks))]
        # NAME.TIER.txt names the tier that its format cannot.
        stems = _stems(path) if len(tracks) == 1 and not tracks[0].named else []
        stem = next((stem for stem in stems if normal(stem).casefold() in self._called), path.stem)
        found = self._find(stem, path)
        if tier := path.stem[len(stem) + 1 :]:
            tracks = [replace(tracks[0], name=tier)]
        if found := found or self._named_inside(next(iter(by_name), ""), path):
            return [(found, list(tracks))]
        raise UnmatchedError(
            f"{path.name}: no recording is called “{path.stem}”. Import its sound, or name the recording."
        )

    def _several(
        self, path: Path, by_name: dict[str, list[Track]], chosen: Recording | None, notes: list[str]
    ) -> list[tuple[Recording, list[Track]]]:
        assigned, missed = [], []
        for name, tracks in by_name.items():
            found = self._named_inside(name, path)
            if found and (chosen is None or found.key == chosen.key):
                assigned.append((found, tracks))
            else:
                missed.append(name)
        if not assigned:
            wanted = f"“{chosen.name}”" if chosen else "a recording of this project"
            raise UnmatchedError(
                f"{path.name} holds labels for {listed(missed, quoted=True)}, and none is {wanted}."
            )
        if missed:
            notes.append(
                f"Its labels for {listed(missed, quoted=True)} are not imported: no such recording is meant."
            )
        return assigned

    def _named_inside(self, name: str, path: Path) -> Recording | None:
        """Tables often give the sound file's whole name or path."""
        return self._find(name, path) or self._find(PureWindowsPath(name).stem, path)

    def _find(self, stem: str, path: Path) -> Recording | None:
        found = self._called.get(normal(stem).casefold(), [])
        if len(found) > 1:
            # Corpora repeat a sentence's name in every speaker's folder, with the labels beside the sound.
            folder = normal(path.resolve().parent.name)
            beside = [one for one in found if normal(PureWindowsPath(one.source).parent.name) == folder]
            exact = [one for one in found if normal(one.name) == normal(stem)]
            found = next((few for few in (beside, exact) if len(few) == 1), found)
        if len(found) > 1:
            raise SorilabError(
                f"{path.name}: {len(found)} recordings are called “{stem}”. Name one by its id: "
                f"{', '.join(one.key[:8] for one in found[:10])}."
            )
        return found[0] if found else None


def _stems(path: Path) -> list[str]:
    """Of `a.b.txt`, first `a.b` and then `a`."""
    parts = path.stem.split(".")
    return [".".join(parts[:kept]) for kept in range(len(parts), 0, -1)]
