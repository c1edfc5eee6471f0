"""Listening tests, their sounds, the kits that carry them to other computers, and their votes.

Only `ListeningTest` knows which system made which sound. The other three records hold opaque ids, so a
kit is a project of them alone. They name their test by plain text, since a kit does not hold it.
"""

from typing import ClassVar, Literal, NamedTuple

from pydantic import Field, field_validator
from pydantic.config import JsonDict

from sorilab_projects.records.base import Frozen, Id, Record

Method = Literal["mos", "ab", "abx", "cmos", "dmos", "p835", "mushra"]
Language = Literal["en", "ko"]
SystemKind = Literal["clean", "noisy", "model", "folder", "mnru", "lowpass", "channel", "imported"]
Role = Literal["", "reference", "anchor_3500", "anchor_7000"]
Purpose = Literal["practice", "test", "repeat", "check"]

ADVANCED: JsonDict = {"advanced": True}


class Scale(Frozen):
    """One question and its answers.

    Attributes:
        name: `signal`, `background` or `overall` in P.835, and empty in the other methods.
        question: What the listener is asked.
        labels: The text at each score, in the order shown. In MUSHRA, at the middle of each fifth.
    """

    name: str = ""
    question: str
    labels: dict[int, str]


class Wording(Frozen):
    """All that a test says to its listeners.

    Attributes:
        language: `en` or `ko`, for the buttons and the pages between trials.
        consent: What a listener agrees to.
        instructions: What to listen for and how to answer.
        scales: The questions of a trial.
    """

    language: Language = "en"
    consent: str = ""
    instructions: str = ""
    scales: tuple[Scale, ...] = ()


class Screening(Frozen):
    """The rules that exclude a listener, fixed before the test.

    Attributes:
        hidden_reference: MUSHRA: who rates the hidden reference under 90 on over 15 % of the items.
        mid_anchor: MUSHRA: who rates the 7 kHz anchor over 90 on over 15 % of the items.
        failed_checks: Who fails more than this share of the attention checks.
        correlation: Who correlates less than this with the other listeners; 0 excludes nobody.
    """

    hidden_reference: bool = Field(True, title="Missing the hidden reference")
    mid_anchor: bool = Field(True, title="Overrating the 7 kHz anchor")
    failed_checks: float = Field(0.25, ge=0, le=1, title="Share of failed checks over")
    correlation: float = Field(0.0, ge=0, le=1, title="Correlation with others under")


class Design(Frozen):
    """What a researcher chooses when building a test.

    Attributes:
        method: mos, ab, abx, cmos, dmos, p835 or mushra.
        systems: Each is clean, noisy, narrow-band, telephone, a model's name, telephone:MODEL,
            folder:PATH, mnru:Q_DB or lowpass:HZ.
        reference: The system that CMOS, DMOS and MUSHRA compare with; by default clean, or noisy in CMOS.
        sentences: Speech recordings by name or id; by default a choice balanced over the talkers.
        sentence_count: How many sentences to choose when none are named.
        noises: Noise recordings by name or id, or white, pink or babble; by default white if one is needed.
        snrs_db: Signal-to-noise ratios, over the active speech.
        listeners: How many listeners are expected.
        minutes: The longest sitting. A test that needs more is split into blocks.
        practice: Trials that come first and are not scored; by default 3, or 1 in MUSHRA.
        repeats: Trials that each listener hears a second time.
        checks: Attention checks for each listener.
        break_minutes: The time between breaks.
        rate_hz: The rate of the stimuli; by default the highest of the sentences, up to 48 kHz.
        forced_choice: Whether an A/B test leaves out the answer "no preference".
        language: en or ko.
        screening: The rules that exclude a listener.
        seed: Fixes the choice of sentences, the noise and every listener's plan.
    """

    method: Method = "mos"
    systems: tuple[str, ...] = ("clean", "noisy")
    reference: str = ""
    sentences: tuple[str, ...] = ()
    sentence_count: int = Field(12, ge=1, le=2000, title="How many")
    noises: tuple[str, ...] = ()
    snrs_db: tuple[float, ...] = Field((5.0,), title="SNRs (dB)")
    listeners: int = Field(20, ge=1, le=1000)
    minutes: float = Field(20.0, ge=1, le=45, title="Longest sitting (min)")
    practice: int | None = Field(None, ge=0, le=20, title="Practice trials")
    repeats: int = Field(0, ge=0, le=50, title="Repeated trials")
    checks: int = Field(0, ge=0, le=20, title="Attention checks")
    break_minutes: float = Field(10.0, gt=0, le=45, title="Break every (min)", json_schema_extra=ADVANCED)
    rate_hz: int | None = Field(None, ge=8000, le=192_000, json_schema_extra=ADVANCED)
    forced_choice: bool = False
    language: Language = "en"
    screening: Screening = Field(default_factory=Screening)
    seed: int = Field(0, ge=0, lt=2**31, json_schema_extra=ADVANCED)

    @field_validator("method", mode="before")
    @classmethod
    def _as_usually_written(cls, method: object) -> object:
        """`MOS`, `A/B` and `P.835` are understood too."""
        return "".join(filter(str.isalnum, method.lower())) if isinstance(method, str) else method


class System(Frozen):
    """One of the things that a test compares.

    Attributes:
        name: Its name in the results. No listener sees it.
        kind: `clean`, `noisy`, `model`, `folder`, `mnru`, `lowpass`, `channel`, or `imported` for votes from
            a table.
        role: `reference`, `anchor_3500`, `anchor_7000` or empty.
        source: A model's id or built-in name, a folder's path, an MNRU's Q in dB, or a cut-off in Hz.
        in_noise: Whether it starts from the noisy speech, and so has a stimulus for each noise and SNR.
        channel: What the sentence goes through first: `narrow-band` (8 kHz), `telephone` (also 0.3 to
            3.4 kHz and G.711) or nothing. For the kind `channel`, that is all.
    """

    name: str
    kind: SystemKind = "imported"
    role: Role = ""
    source: str = ""
    in_noise: bool = False
    channel: Literal["", "narrow-band", "telephone"] = ""


class Sentence(Frozen):
    """One recording that every system renders.

    Attributes:
        name: Its name in the results, unique within the test.
        recording: The version of the recording.
        talker: The speaker's pseudonym, unique within the test; empty if unknown.
        sex: The speaker's.
        duration_s: The length of each of its stimuli.
        stimuli: The record that holds them.
    """

    name: str
    recording: Id
    talker: str = ""
    sex: str = "not recorded"
    duration_s: float
    stimuli: Id | None = None


class Condition(Frozen):
    """One noise at one level.

    Attributes:
        noise: The noise's name.
        recording: The version of the noise recording; none for a built-in noise.
        snr_db: The active speech level over the noise's level.
    """

    noise: str
    recording: Id | None = None
    snr_db: float


class Stimulus(NamedTuple):
    """A row of a test's table `stimuli`: where one sound came from.

    Attributes:
        id: The name of its array in the sentence's `Stimuli`.
        sentence: An index into the test's sentences.
        system: A system's name, or `clean` or `attention check` for sounds that the method needs.
        condition: An index into the test's conditions, or -1 without noise.
        delay_samples: The delay that was taken out of the system's output.
        gain_db: The gain that levelled the system's output.
        file: The file that it came from, for a folder.
    """

    id: str
    sentence: int
    system: str
    condition: int
    delay_samples: int = 0
    gain_db: float = 0.0
    file: str = ""


class ListeningTest(Record):
    """A test that was built here, with the table `stimuli`, or imported, with the table `votes`.

    Attributes:
        name: Its name, which no listener sees.
        method: `mos`, `ab`, `abx`, `cmos`, `dmos`, `p835` or `mushra`.
        systems: What it compares.
        low: The lowest score.
        high: The highest score.
        screening: The rules that exclude a listener.
        imported_from: The file of an imported test, which has none of the fields below.
        design: What was chosen, with the number of practice trials filled in.
        wording: What the listeners read.
        sentences: What they hear.
        conditions: The noises and their levels.
        blocks: How many listeners it takes to hear every stimulus once.
        rate_hz: The rate of all stimuli.
        level_dbov: Their active speech level: -26, or less if that would have clipped.
    """

    KIND = "test"
    OUTLIVES_SOURCES = True
    UNITS: ClassVar = {"stimuli/delay_samples": "samples", "stimuli/gain_db": "dB"}

    name: str
    method: Method = "mos"
    systems: tuple[System, ...] = ()
    low: float = 1.0
    high: float = 5.0
    screening: Screening = Field(default_factory=Screening)
    imported_from: str = ""
    design: Design = Field(default_factory=Design)
    wording: Wording = Field(default_factory=Wording)
    sentences: tuple[Sentence, ...] = ()
    conditions: tuple[Condition, ...] = ()
    blocks: int = 1
    rate_hz: int = 0
    level_dbov: float = -26.0


class Stimuli(Record):
    """Every version of one sentence in one test: 16-bit mono arrays of one length, under opaque names.

    Attributes:
        rate_hz: Samples a second.
        recordings: The keys of all the recordings that can be heard in them, babble's voices included.
    """

    KIND = "stimuli"

    rate_hz: int
    recordings: tuple[str, ...] = ()

    def sources(self) -> set[str]:
        return super().sources() | set(self.recordings)


class Trial(NamedTuple):
    """A row of the table `trials` of a kit or of votes. Lists are joined by spaces.

    Attributes:
        slot: The place in the test's plan that this trial belongs to, one for each listener.
        purpose: `practice`, `test`, `repeat` or `check`.
        stimuli: The id of the record that holds its sounds.
        clips: The sounds that are judged, in the order shown.
        reference: The open reference of DMOS and MUSHRA, or the X of ABX.
        scales: Indexes into the wording's scales, in the order asked; in MUSHRA, one for each clip.
        passing: The scores of the last question that pass an attention check.
        break_before: Whether a break is offered first.
    """

    slot: int
    purpose: str
    stimuli: str
    clips: str
    reference: str
    scales: str
    passing: str = ""
    break_before: bool = False


class Kit(Record):
    """A share of a test for another computer, with the table `trials`. The lab keeps it as its log.

    Attributes:
        name: K1, K2 and so on, which starts its listeners' codes.
        test: The key of the test.
        version: The version of the test.
        method: The test's method.
        wording: What the listeners read.
        slots: Its places in the test's plan.
    """

    KIND = "kit"
    OUTLIVES_SOURCES = True

    name: str
    test: str
    version: str
    method: Method
    wording: Wording
    slots: tuple[int, ...]

    def sources(self) -> set[str]:
        return super().sources() | {self.version}


class Vote(NamedTuple):
    """A row of the table `votes`: one answer, exactly as it was given.

    Attributes:
        trial: An index into the table `trials`.
        question: An index into the trial's scales.
        score: A score of the scale. In a pair, -1 is the first clip and +1 the second; in CMOS, a
            positive score says that the second was better.
        response_s: From the question's appearing to its answer, listening and pauses included.
        replays: How often a clip was played again.
        underruns: How often the sound was interrupted.
    """

    trial: int
    question: int
    score: int
    response_s: float
    replays: int
    underruns: int


class Votes(Record):
    """One listener's sitting, with the tables `trials` and `votes`. Each version holds all votes so far.

    Attributes:
        test: The key of the test.
        version: The version of the test.
        kit: The id of the kit that it was sat from; empty in the lab.
        listener: The listener's code.
        slot: Their place in the test's plan.
        pilot: Whether it is a trial run, whose votes do not count.
        sides_passed: Whether they told left from right.
        simulated_listener: Whether a program cast the votes.
    """

    KIND = "votes"
    OUTLIVES_SOURCES = True
    UNITS: ClassVar = {"votes/response_s": "s"}

    test: str
    version: str
    kit: str = ""
    listener: str
    slot: int = 0
    pilot: bool = False
    sides_passed: bool = False
    simulated_listener: bool = False

    @property
    def title(self) -> str:
        return self.listener

    def sources(self) -> set[str]:
        return super().sources() | {self.version}
