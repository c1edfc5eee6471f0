"""The editor's running commentary: where a take stands, and what the labeller can do next."""

from collections.abc import Callable

from sorilab.labelling.desk import Desk
from sorilab.labelling.open_take import OpenTake
from sorilab.labelling.tiers import FRAMES_PER_S
from sorilab.wording import counted, duration


def describe(take: OpenTake) -> str:
    version = take.version()
    if take.role == "second":
        state = "accepted" if version and version.accepted else "not yet accepted"
        return f"Blind second opinion, {state}"
    if take.role == "adjudicate" and not (version and version.origin == "adjudicated"):
        return "In conflict: it does not train" if take.in_conflict("speech") else "To adjudicate"
    if version is None:
        return "Not labelled"
    if not version.by_person:
        return f"Pre-labelled by {version.labeller}"
    return f"{version.origin.capitalize()} by {version.labeller}" + (
        "" if version.accepted else ", not yet accepted"
    )


def advice(desk: Desk, key: Callable[[str], str]) -> str:
    """`key` gives a command's key in the preset that is in use."""
    tier, length = desk.tier, desk.take.length(desk.tier)
    if tier.kind != "speech":
        outside = int(((tier.starts < 0) | (tier.stops > length)).sum())
        note = f"{counted(outside, 'label')} not wholly within the sound.  " if outside else ""
        return f"{note}{key('text')} types the label, {key('split')} splits, Tab goes on while typing."
    if waiting := len(desk.open_disputes()):
        choice = f"Press {key('adopt_first')} or {key('adopt_second')} to take that labeller's"
        return f"{counted(waiting, 'disagreement')} open.  {choice}."
    if desk.selection.is_span:
        return f"{key('speech')} is speech, {key('non_speech')} non-speech, {key('unlabel')} not labelled."
    if unlabelled := length - int((tier.stops - tier.starts)[tier.named].sum()):
        left = duration(unlabelled / FRAMES_PER_S) if unlabelled > 9 else counted(unlabelled, "frame")
        return f"{left} not labelled.  Drag on the tier for speech; {key('fill')} makes the rest non-speech."
    cursor = desk.to_units(desk.selection.cursor, tier)
    if 0 < cursor < length and tier.has_boundary(cursor):
        nudge = f"“{key('nudge_back')}” and “{key('nudge_on')}” nudge it"
        return f"{key('play_before')} and {key('play_after')} play beside the boundary, {nudge}."
    check = f"{key('next_place')} checks a doubt, " if len(desk.places) and not desk.take.opinions else ""
    return f"{key('play')} plays, {check}{key('accept')} accepts, ? shows all keys."
