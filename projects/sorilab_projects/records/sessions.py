"""A subject's recording session, and how each take was made."""

from typing import NamedTuple

from sorilab_projects.records.base import Frozen, Id, Record
from sorilab_projects.records.checklists import Checklist
from sorilab_projects.records.checks import TakeCheck
from sorilab_projects.records.rigs import Rig

# Flags of a recording, and its tables.
INTERRUPTED = "interrupted"
NOT_CHECKED = "not checked"
REJECTED = "rejected by the operator"
CLOCK = "clock"
TRUE_SPEECH = "true_speech"


class Session(Record):
    """One subject reading one list of prompts, over as many sittings as it takes.

    How far it has come is not stored: that follows from its takes and skips.

    Attributes:
        name: The subject's name and the session's number. Each take's name starts with it.
        subject: The subject's key.
        prompts: The id of the prompt list, or null for unprompted recording.
        seed: Null keeps the list's order. Else each section is sorted by the SHA-256 of `seed/group`.
        rig: The rig of the latest sitting.
        checklist: The checklist of the latest sitting.
    """

    KIND = "session"

    name: str
    subject: Id
    prompts: Id | None = None
    seed: int | None = None
    rig: Rig
    checklist: Checklist


class Skip(Record):
    """The operator passed over a prompt, or chose not to retake it.

    Attributes:
        session: The session's key.
        prompt: The prompt's code.
        reason: Why.
        after_take: How many takes the prompt had then. A later take ends the skip.
    """

    KIND = "skip"

    session: Id
    prompt: str
    reason: str
    after_take: int = 0


class Take(Frozen):
    """How a recording was made. It is the field `take` of a recording.

    Attributes:
        session: The session's key.
        prompt: The prompt's code. Empty for unprompted recording.
        number: Counts the takes of this prompt from 1. The highest one counts.
        retake_of: The key of the recording that this one was made to replace. That one is kept.
        alignment: The id of the checklist that covers it.
        rig: The rig's settings, with the device that was really used.
        driver: The kind of device: `sound card`, `simulated`, `replay`, or a plugin's name.
        reports_overflow: Whether the device says when it loses samples.
        pre_roll_samples: Samples from before the light said speak.
        interruption: What cut it short. Empty for a whole take, and where a crash left no word.
        check: What the take checks measured. Null until they have run.
    """

    session: Id
    prompt: str = ""
    number: int = 1
    retake_of: Id | None = None
    alignment: Id | None = None
    rig: Rig
    driver: str
    reports_overflow: bool = False
    pre_roll_samples: int = 0
    interruption: str = ""
    check: TakeCheck | None = None


class Tick(NamedTuple):
    """A row of a take's table `clock`: the arrival of one block from the device.

    Attributes:
        samples: The take's length with this block.
        clock_s: When the block arrived, counted from the first on a clock that lost samples do not stop.
        overflow: Whether the device said that it lost samples before this block.
    """

    samples: int
    clock_s: float
    overflow: bool


class Span(NamedTuple):
    """A row of a simulated take's table `true_speech`: a stretch in which the simulator spoke.

    Attributes:
        start: Its first sample.
        stop: The sample after its last.
    """

    start: int
    stop: int
