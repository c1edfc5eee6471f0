"""Kaldi's data folder: `wav.scp`, `text`, `utt2spk`, `spk2utt` and `spk2gender`."""

import re
import shlex
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple


class Utterance(NamedTuple):
    path: Path
    speaker_key: str
    speaker: str
    sex: str
    text: str


def write_data_folder(folder: Path, utterances: Sequence[Utterance]) -> None:
    """An utterance's id starts with its speaker's, since Kaldi wants both to sort alike."""
    speakers = _distinct({one.speaker_key: one.speaker or one.path.stem for one in utterances})
    names = _distinct({str(one.path): one.path.stem for one in utterances})
    by_id = {f"{speakers[one.speaker_key]}-{names[str(one.path)]}": one for one in utterances}
    spoken: dict[str, list[str]] = defaultdict(list)
    for name in sorted(by_id):
        spoken[speakers[by_id[name].speaker_key]].append(name)
    _write(folder / "wav.scp", {name: _reader(one.path) for name, one in by_id.items()})
    _write(folder / "utt2spk", {name: speakers[one.speaker_key] for name, one in by_id.items()})
    _write(folder / "spk2utt", {speaker: " ".join(names) for speaker, names in spoken.items()})
    _write(folder / "text", {name: " ".join(one.text.split()) for name, one in by_id.items()})
    if all(one.sex in ("female", "male") for one in utterances):
        _write(folder / "spk2gender", {speakers[one.speaker_key]: one.sex[0] for one in utterances})


def _distinct(names: Mapping[str, str]) -> dict[str, str]:
    """Ids of word characters only, all of which sort after the hyphen that joins two of them."""
    ids: dict[str, str] = {}
    taken = set()
    for key, name in names.items():
        word = re.sub(r"\W", "_", name)
        while word in taken:
            word += "_"
        taken.add(word)
        ids[key] = word
    return ids


def _reader(path: Path) -> str:
    """Kaldi's scripts split a line at spaces, so such a path goes through a command."""
    return f"cat {shlex.quote(str(path))} |" if re.search(r"\s", str(path)) else str(path)


def _write(path: Path, lines: Mapping[str, str]) -> None:
    text = "".join(f"{key} {lines[key]}".rstrip() + "\n" for key in sorted(lines))
    path.write_text(text, encoding="utf-8", newline="\n")
