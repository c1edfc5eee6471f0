"""The table beside a corpus's audio, which gives each file's speaker, sex, text and split."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path, PureWindowsPath
from typing import NamedTuple, TypeVar

from sorilab.corpus.channels import channel_numbers
from sorilab.corpus.lookup import normal
from sorilab.exchange.sheets import TABLE_SUFFIXES
from sorilab.exchange.sound_files import SOUND_SUFFIXES
from sorilab.exchange.tables import NO_VALUE, MissingColumnError, Table, plain_name, read_table
from sorilab_projects import SorilabError
from sorilab_projects.records.recordings import Split
from sorilab_projects.records.subjects import Sex

T = TypeVar("T")

COLUMNS = {
    "file": ("file name", "path", "file path", "wav", "wav filename", "audio", "파일", "파일명", "recording"),
    "speaker": ("subject", "speaker id", "talker", "spk", "client id", "화자"),
    "sex": ("gender", "성별"),
    "text": ("transcript", "transcription", "sentence", "prompt", "문장", "전사"),
    "split": ("subset", "set", "partition", "구분"),
}
# What an export adds. Other tables use these words otherwise, so a cell that makes no sense is passed over.
OWN_COLUMNS = {"kind": (), "category": (), "ultrasonic": (), "carrier hz": ()}
SEXES: dict[Sex, tuple[str, ...]] = {
    "female": ("f", "female", "woman", "w", "femalefeminine", "여", "여성", "여자"),
    "male": ("m", "male", "man", "malemasculine", "남", "남성", "남자"),
    "other": ("other", "diverse", "nonbinary", "x", "기타"),
    "not recorded": ("notrecorded", "unknown", "u"),
}
# Sorilab draws its own validation speakers from the training side.
SPLITS: dict[Split, tuple[str, ...]] = {
    "train": ("train", "training", "dev", "val", "valid", "validation", "학습", "훈련", "검증"),
    "test": ("test", "testing", "eval", "evaluation", "평가", "테스트"),
}
# Outside the folders being imported, only a table with one of these names is taken to be about them.
USUAL_STEMS = ("index", "metadata", "manifest")


class Metadata(NamedTuple):
    speaker: str = ""
    sex: Sex | None = None
    text: str = ""
    split: Split | None = None
    kind: str = ""
    category: str = ""
    ultrasonic: tuple[int, ...] = ()
    carrier_hz: float | None = None


def tables_beside(given: Iterable[Path], sounds: Collection[Path]) -> list[Path]:
    """The files that may describe these sounds. One named like a sound holds its labels instead."""
    stems = {sound.stem for sound in sounds}
    near: set[Path] = set()
    inside: set[Path] = set()
    for path in given:
        near.update(path.parents[: 1 if path.is_dir() else 2])
        if path.is_dir():
            inside.update(found for found in path.rglob("*") if found.stem not in stems)
    inside.update(path for folder in near for path in folder.glob("*") if path.stem.lower() in USUAL_STEMS)
    return sorted(
        path
        for path in inside
        if path.suffix.lower() in TABLE_SUFFIXES and path.is_file() and not path.name.startswith((".", "~$"))
    )


def read_metadata(path: Path, sounds: Collection[Path], *, sure: bool) -> dict[Path, Metadata]:
    """What the table says of each sound that it names.

    Unless the user was `sure` enough to name it, a file that is no such table says nothing.
    """
    try:
        table = read_table(path, COLUMNS | OWN_COLUMNS, ["file"])
    except SorilabError as error:
        if sure or (path.stem.lower() in USUAL_STEMS and not isinstance(error, MissingColumnError)):
            raise
        return {}
    if not sure and sum(column in table for column in COLUMNS) == 1:
        return {}
    receivers = [
        tuple(channel_numbers(text)) if text[:1].isdigit() else () for text in table.texts("ultrasonic")
    ]
    known = any(receivers) and "carrier hz" in table
    carriers_hz = table.numbers("carrier hz", blanks=True).tolist() if known else [0.0] * len(table)
    rows = zip(
        table.texts("speaker"),
        _coded(table, "sex", SEXES),
        table.texts("text"),
        _coded(table, "split", SPLITS),
        map(str.casefold, table.texts("kind")),
        table.texts("category"),
        receivers,
        (carrier_hz if carrier_hz > 0 else None for carrier_hz in carriers_hz),
        strict=True,
    )
    found: dict[Path, Metadata] = {}
    by_stem = defaultdict(list)
    for sound in sounds:
        by_stem[_parts(str(sound))[-1]].append(sound)
    for index, (name, row) in enumerate(zip(table.texts("file"), map(Metadata._make, rows), strict=True)):
        matches = _matches(_parts(name), by_stem, path.parent) if name else []
        if len(matches) > 1:
            raise table.error(index, f"“{name}” may be {matches[0]} or {matches[1]}. Add its folder.")
        if matches and found.setdefault(matches[0], row) != row:
            raise table.error(index, f"“{name}” stands in an earlier row too, with other values.")
    if sure and not found:
        raise SorilabError(f"{path.name} names none of the files to import.")
    return found


def _parts(name: str) -> tuple[str, ...]:
    """A path as any system or person writes it, without the sound's suffix."""
    path = PureWindowsPath(normal(name).casefold())
    return (*path.parts[:-1], path.stem if path.suffix in SOUND_SUFFIXES else path.name)


def _matches(parts: tuple[str, ...], by_stem: Mapping[str, list[Path]], folder: Path) -> list[Path]:
    """The sounds that a cell may name: under the table's folder if any is, and agreeing in most folders."""
    candidates = by_stem.get(parts[-1], [])
    if exact := [
        sound for sound in candidates if _parts(str(sound)) == (*_parts(str(folder / "x"))[:-1], *parts)
    ]:
        return exact[:1]
    candidates = [sound for sound in candidates if sound.is_relative_to(folder)] or candidates
    for depth in range(len(parts), min(len(parts), 2) - 1, -1):
        if agreeing := [sound for sound in candidates if _parts(str(sound))[-depth:] == parts[-depth:]]:
            return agreeing
    return []


def _coded(table: Table, column: str, spellings: Mapping[T, tuple[str, ...]]) -> list[T | None]:
    meanings = {word: value for value, words in spellings.items() for word in words}
    texts = table.texts(column)
    for text in dict.fromkeys(texts):
        if text.casefold() not in NO_VALUE and plain_name(text) not in meanings:
            choices = " or ".join(map(str, spellings))
            raise table.error(texts.index(text), f"the {column} “{text[:40]}” is not {choices}.")
    return [meanings.get(plain_name(text)) for text in texts]
