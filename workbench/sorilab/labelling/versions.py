"""Which version of a tier counts, and storing the next one.

A person's labels beat automatic ones. Two people's versions of which neither replaces the other are
a conflict: the tier then has no version that counts, and does not train. A blind second opinion is a
line of versions apart, which never counts by itself.
"""

import getpass
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sorilab.corpus.lookup import named
from sorilab.labelling.doubt import take_doubt
from sorilab.labelling.tiers import Frames, Tier, tier_frames, whole_frames
from sorilab_projects import Project, SorilabError
from sorilab_projects.records.labels import SPEECH_TIER, Label, Labels, Origin, tier_key
from sorilab_projects.records.recordings import Recording

TABLE = "labels"


class SpeechFrames(NamedTuple):
    """A recording's state in each 10 ms frame, and the id of the version that says so, if any."""

    frames: Frames
    version: str | None


def default_labeller() -> str:
    """The name under which labels are stored until the user gives another."""
    return getpass.getuser()


def in_conflict(heads: Sequence[Labels]) -> bool:
    return sum(head.by_person for head in heads) > 1


def counting(heads: Sequence[Labels]) -> Labels | None:
    """Of one tier's heads, the one that counts. None if there is none, a conflict, or it is removed."""
    if not heads or in_conflict(heads):
        return None
    chosen = Labels.among(heads)
    return None if chosen.removed else chosen


def speech_heads(project: Project) -> dict[str, list[Labels]]:
    """By recording key, the heads of each speech tier. No file is opened."""
    lines = project.heads(Labels).values()
    return {
        heads[0].recording: heads for heads in lines if heads[0].tier == SPEECH_TIER and not heads[0].blind
    }


def speech_versions(project: Project) -> dict[str, Labels]:
    """By recording key, the version of the speech tier that counts, where one does."""
    chosen = {recording: counting(heads) for recording, heads in speech_heads(project).items()}
    return {recording: version for recording, version in chosen.items() if version}


def tier_heads(project: Project) -> dict[str, list[list[Labels]]]:
    """By recording key, the heads of each of its tiers, speech first. Blind opinions are left out."""
    found: dict[str, list[list[Labels]]] = {}
    for heads in project.heads(Labels).values():
        if not heads[0].blind:
            found.setdefault(heads[0].recording, []).append(heads)
    for tiers in found.values():
        tiers.sort(key=tier_place)
    return found


def recording_heads(project: Project, recording: Recording) -> list[list[Labels]]:
    """The heads of each tier of one recording, and of each blind opinion on it, in the tiers' order."""
    return sorted(project.heads(Labels, naming=recording.key).values(), key=tier_place)


def tier_place(heads: Sequence[Labels]) -> int:
    return -1 if heads[0].tier == SPEECH_TIER else Labels.among(heads).position


def read_tier(project: Project, version: Labels) -> Tier:
    return Tier(version.tier, version.tier_kind, tuple(project.rows(version, TABLE, Label)))


def read_frames(project: Project, recording: Recording, version: Labels | None) -> Frames:
    """A version of the speech tier as one value for each frame. No version leaves all unlabelled."""
    tier = read_tier(project, version) if version else Tier(SPEECH_TIER, "speech")
    return tier_frames(tier, whole_frames(recording.samples, recording.rate_hz))


def speech_frames(project: Project, recording: str | Recording) -> SpeechFrames:
    """What a recording trains on: 1 speech, 0 non-speech, -1 not labelled, or in conflict.

    For many recordings, give `read_frames` each of `speech_versions`.
    """
    recording = _found(project, recording)
    version = counting(project.heads_of(Labels, tier_key(recording.key, SPEECH_TIER)))
    return SpeechFrames(read_frames(project, recording, version), version.id if version else None)


def current_tiers(project: Project, recording: str | Recording) -> list[Tier]:
    """A recording's tiers as they count now, speech first. A tier in conflict is left out."""
    lines = recording_heads(project, _found(project, recording))
    versions = (counting(heads) for heads in lines if not heads[0].blind)
    return [read_tier(project, version) for version in versions if version]


def next_version(
    recording: Recording, tier: Tier, heads: Sequence[Labels], origin: Origin, **fields: object
) -> Labels:
    """The record, not yet stored, that follows a tier's heads. An automatic one replaces no person's."""
    replaced = [head for head in heads if origin != "automatic" or not head.by_person]
    inherited: dict[str, object] = {}
    if replaced:
        last = Labels.among(replaced)
        inherited = {"position": last.position}
        if origin in ("corrected", "adjudicated"):
            began_from = last.began_from if last.by_person else last.id
            inherited |= {"began_from": began_from, "between": last.between, "accepted": last.accepted}
    own = {
        "recording": recording.key,
        "tier": tier.name,
        "tier_kind": tier.kind,
        "origin": origin,
        "parents": tuple(head.id for head in replaced),
        "made_from": (recording.id,),
    }
    return Labels.model_validate(own | inherited | fields)


def store_tier(
    project: Project,
    recording: Recording,
    tier: Tier,
    *,
    origin: Origin,
    labeller: str,
    probability: NDArray[np.floating] | None = None,
    model: str | None = None,
    settings: Mapping[str, object] | None = None,
    source: str = "",
    position: int | None = None,
    heads: Sequence[Labels] | None = None,
) -> Labels:
    """Stores a whole tier as its next version. A person's is stored as accepted.

    `probability` has a value for each frame, and `model` is the id of the stored detector. `heads` are
    the versions that the caller saw, so that one stored meanwhile is not replaced unseen.
    """
    length = tier.length(recording.samples, recording.rate_hz)
    tier.check(length)
    if heads is None:
        heads = project.heads_of(Labels, tier_key(recording.key, tier.name))
    fields: dict[str, object] = {"labeller": labeller, "source": source, "settings": dict(settings or {})}
    fields |= {"accepted": origin != "automatic", "made_from": tuple(filter(None, (recording.id, model)))}
    if position is not None:
        fields["position"] = position
    arrays = {}
    if probability is not None:
        arrays["probability"] = probability[:length].astype(np.float32)
        fields["doubt"] = take_doubt(arrays["probability"])
    version = next_version(recording, tier, heads, origin, **fields)
    return project.add(version, arrays=arrays, tables={TABLE: tier.labels})


def read_probability(project: Project, version: Labels) -> NDArray[np.float32] | None:
    """The detector's probability of speech in each frame, where an automatic version has one."""
    return project.arrays(version, ["probability"]).get("probability")


def history(project: Project, recording: Recording) -> list[Labels]:
    """Every version of a recording's tiers but the blind ones, newest first."""
    versions = reversed(project.versions(Labels, naming=recording.key))
    return [version for version in versions if not version.blind]


def restore(project: Project, version: Labels) -> Labels:
    """Makes an earlier version count again, under its own labeller's name. Nothing is deleted.

    It replaces every head of its tier, so it also ends a conflict.
    """
    heads = project.heads_of(Labels, version.key)
    if heads == [version]:
        raise SorilabError("That version is the current one already.")
    return project.revise(version, parents=tuple(head.id for head in heads))


def _found(project: Project, recording: str | Recording) -> Recording:
    return named(project, Recording, recording) if isinstance(recording, str) else recording
