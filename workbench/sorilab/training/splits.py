"""Dividing recordings into sides that share no speaker, sentence or noise source.

A split follows from names and contents alone, never from a seed, so all models of the same data have the
same test side and can be compared on it.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from hashlib import sha256
from typing import Literal, NamedTuple

from sorilab.corpus.lookup import normal
from sorilab_projects.records.recordings import Recording

SplitBy = Literal["speaker", "sentence"]
Grouping = Callable[[Recording], str]

HELD_OUT_SHARE = 0.15
# Sound libraries cut one source into `rain-A`, `rain-B` or `car_0`, `car_1`.
PIECE_SUFFIX = re.compile(r"[-_ ]\w$")


class Split(NamedTuple):
    train: list[Recording]
    validation: list[Recording]
    test: list[Recording]
    by: SplitBy = "speaker"


def speaker(recording: Recording) -> str:
    """Recordings with no subject count as one speaker, since they may be."""
    return f"speaker {recording.subject}"


def sentence(recording: Recording) -> str:
    """Retakes share it, as do texts that differ only in case, spacing or punctuation."""
    letters = "".join(filter(str.isalnum, normal(recording.text).casefold()))
    return f"sentence {letters or recording.digest}"


def content(recording: Recording) -> str:
    return recording.digest


def fingerprints(
    recordings: Iterable[Recording], by: Iterable[SplitBy] = ("speaker", "sentence")
) -> set[str]:
    """Short hashes of the recordings' contents, and of the speakers or sentences of those with speech."""
    groupings = [{"speaker": speaker, "sentence": sentence}[name] for name in by]
    return {
        _hashed(grouping(recording))
        for recording in recordings
        for grouping in (content, *(groupings if recording.kind == "speech" else ()))
    }


def split_speech(
    recordings: Sequence[Recording],
    names: Mapping[str, str],
    by: SplitBy,
    trainable: Callable[[Recording], bool] = lambda recording: True,
) -> Split:
    """By speaker while two or more are left, else by sentence. `names` has each subject's, by key.

    Only `trainable` recordings reach the training and validation sides, but the test side is drawn from
    all, so that it does not move while labelling goes on. If that leaves too little, it is not.
    """

    def by_name(recording: Recording) -> str:
        """Unlike keys, names are the same in every project that imports the same corpus."""
        return names.get(recording.subject or "", "")

    groupings = [by_name, sentence] if by == "speaker" else [sentence]
    fixed = [speaker, sentence] if by == "speaker" else [sentence]
    for pool in (recordings, list(filter(trainable, recordings))):
        rest, test = _test_side(pool, groupings, fixed)
        train, validation = _hold_out(list(filter(trainable, rest)), groupings)
        if not validation and not any(recording.split == "test" for recording in pool):
            continue
        apart = {*map(speaker, train + validation)}.isdisjoint(map(speaker, test))
        return Split(train, validation, test, by if apart else "sentence")
    # Too little for three sides.
    return Split(
        *_hold_out(list(pool), groupings), [], by if len(set(map(speaker, pool))) > 1 else "sentence"
    )


def split_noise(recordings: Sequence[Recording]) -> Split:
    """A lone noise trains, and the built-in noises serve the other sides."""
    groupings = [lambda recording: PIECE_SUFFIX.sub("", recording.name), content]
    rest, test = _test_side(recordings, groupings, [content])
    return Split(*_hold_out(rest, groupings), test)


def _test_side(
    recordings: Sequence[Recording], groupings: Sequence[Grouping], fixed_groupings: Sequence[Grouping]
) -> tuple[list[Recording], list[Recording]]:
    """The rest and the test side: the user's if there is one, less all that would leak into it."""
    test = [recording for recording in recordings if recording.split == "test"]
    if not test:
        return _hold_out(recordings, groupings, lambda recording: recording.split is None)
    for grouping in fixed_groupings:
        taken = set(map(grouping, test))
        if rest := [recording for recording in recordings if grouping(recording) not in taken]:
            return rest, test
    return [], test


def _hold_out(
    recordings: Sequence[Recording],
    groupings: Sequence[Grouping],
    movable: Callable[[Recording], bool] = lambda recording: True,
) -> tuple[list[Recording], list[Recording]]:
    """The rest and a share of whole groups, under the first grouping that has more than one."""
    for grouping in groupings:
        groups = set(map(grouping, recordings))
        if len(groups) > 1:
            free = groups - {grouping(recording) for recording in recordings if not movable(recording)}
            held = set(sorted(free, key=_hashed)[: max(round(HELD_OUT_SHARE * len(groups)), 1)])
            sides: tuple[list[Recording], list[Recording]] = ([], [])
            for recording in recordings:
                sides[grouping(recording) in held].append(recording)
            return sides
    return list(recordings), []


def _hashed(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:16]
