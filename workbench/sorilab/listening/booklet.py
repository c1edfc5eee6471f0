"""The side of a test that listeners meet, the same in the lab and in a kit. It knows no system's name."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import count, islice

from sorilab.corpus.lookup import named
from sorilab.corpus.subjects import by_consent
from sorilab.listening.blocks import NO_NOISE
from sorilab.listening.plan import plan
from sorilab.listening.tests import find_built_test, kits_of, read_sitting, sitting_heads
from sorilab_projects import Project, SorilabError
from sorilab_projects.records.housekeeping import Withdrawal
from sorilab_projects.records.listening import Kit, ListeningTest, Stimuli, Stimulus, Trial, Votes
from sorilab_projects.records.recordings import Recording


def withdrawal_reason(test_key: str) -> str:
    return f"A listener withdrew from the test {test_key}."


def planned_trials(project: Project, test: ListeningTest, slots: Iterable[int]) -> list[Trial]:
    """The plan of these slots, with each system's name replaced by its sound's opaque id."""
    ids = {row[1:4]: row.id for row in project.rows(test, "stimuli", Stimulus)}

    def sound(sentence: int, system: str, condition: int) -> str:
        return ids.get((sentence, system, condition)) or ids[sentence, system, NO_NOISE]

    return [
        Trial(
            slot,
            trial.purpose,
            test.sentences[trial.sentence].stimuli or "",
            " ".join(sound(trial.sentence, system, trial.condition) for system in trial.clips),
            trial.reference and sound(trial.sentence, trial.reference, trial.condition),
            " ".join(map(str, trial.scales)),
            " ".join(map(str, trial.passing)),
            trial.break_before,
        )
        for slot in slots
        for trial in plan(test, slot)
    ]


def free_slots(project: Project, test: ListeningTest, wanted: int) -> list[int]:
    """The first places that no listener or kit has. A withdrawal frees one, which restores the balance."""
    sat = (heads[0] for heads in sitting_heads(project, test.key))
    taken = {votes.slot for votes in sat if votes.version == test.id and not votes.pilot}
    taken |= {slot for kit in kits_of(project, test.key) if kit.version == test.id for slot in kit.slots}
    return list(islice((slot for slot in count() if slot not in taken), wanted))


def why_unplayable(project: Project, source: ListeningTest | Kit) -> str:
    """A talker may have withdrawn, or changed their mind, since the test was built."""
    ids = source.made_from if isinstance(source, Kit) else [one.stimuli or "" for one in source.sentences]
    stored = [stimuli for stimuli in map(project.find, ids) if isinstance(stimuli, Stimuli)]
    if len(stored) < len(ids):
        return "Some of this test's sounds have been erased or are missing."
    heard = {key for stimuli in stored for key in stimuli.recordings}
    heard &= {version.key for version in project.versions(Recording)}
    if by_consent(project, (project.latest(Recording, key) for key in heard), "listening").refused:
        return "A talker in this test has since refused listening tests."
    return ""


def _require_playable(project: Project, source: ListeningTest | Kit) -> None:
    if reason := why_unplayable(project, source):
        raise SorilabError(f"{reason} Build a new test.")


@dataclass(frozen=True)
class Booklet:
    project: Project
    source: ListeningTest | Kit

    @property
    def test_key(self) -> str:
        return self.source.test if isinstance(self.source, Kit) else self.source.key

    @property
    def version(self) -> str:
        return self.source.version if isinstance(self.source, Kit) else self.source.id

    @property
    def kit_id(self) -> str:
        return self.source.id if isinstance(self.source, Kit) else ""

    def sittings(self, pilot: bool) -> list[list[Votes]]:
        """The newest versions of the votes of each listener who has started here."""
        return [
            heads
            for heads in sitting_heads(self.project, self.test_key)
            if (heads[0].version, heads[0].kit, heads[0].pilot) == (self.version, self.kit_id, pilot)
        ]

    def check_open(self) -> None:
        """The listener's mode stays open for hours, and a new listener must not sit what no longer counts."""
        _require_playable(self.project, self.source)
        if not self.kit_id and self.project.latest(ListeningTest, self.test_key).id != self.version:
            raise SorilabError(
                "This test has been changed, and new listeners sit its newest version. Open that."
            )

    def unfinished_codes(self, pilot: bool) -> list[str]:
        sats = (read_sitting(self.project, heads) for heads in self.sittings(pilot))
        return [sat.record.listener for sat in sats if not sat.finished]

    def own_code(self, code: str) -> str:
        """A kit's codes start with its name, so that no two computers give out the same."""
        prefix = f"{self.source.name}-" if isinstance(self.source, Kit) else ""
        return code if code.casefold().startswith(prefix.casefold()) else prefix + code

    def next_code(self, pilot: bool = False) -> str:
        """A code that nobody has had, not even someone who has withdrawn."""
        stem = self.own_code("pilot" if pilot else "" if self.kit_id else "L")
        codes = [heads[0].listener for heads in self.sittings(pilot)]
        numbers = [int(found[1]) for code in codes if (found := re.fullmatch(rf"{stem}(\d+)", code, re.I))]
        reason = withdrawal_reason(self.test_key)
        gone = sum(one.reason == reason for one in self.project.versions(Withdrawal)) * (not pilot)
        return f"{stem}{max([len(codes) + gone, *numbers]) + 1:02}"

    def next_trials(self, pilot: bool) -> list[Trial]:
        """The trials of the next listener. A kit that gets more listeners than planned goes round again."""
        if isinstance(self.source, ListeningTest):
            slots = [len(self.sittings(True))] if pilot else free_slots(self.project, self.source, 1)
            return planned_trials(self.project, self.source, slots)
        used = Counter(heads[0].slot for heads in self.sittings(pilot))
        slot = min(self.source.slots, key=lambda slot: used[slot])
        return [trial for trial in self.project.rows(self.source, "trials", Trial) if trial.slot == slot]


def carried_kits(project: Project) -> list[Kit]:
    """The kits to be sat in this project, as against those that the lab has logged."""
    tests = {test.key for test in project.versions(ListeningTest)}
    return [kit for kit in project.current(Kit) if kit.test not in tests]


def find_source(project: Project, which: str | ListeningTest | Kit = "") -> ListeningTest | Kit:
    """A test, or in a kit's project the kit. With no name, the only one that there is."""
    if isinstance(which, Kit):
        return which
    kits, tests = carried_kits(project), [test for test in project.current(ListeningTest) if test.sentences]
    if which:
        return (
            named(project, Kit, which)
            if isinstance(which, str) and kits and not tests
            else find_built_test(project, which)
        )
    choices: list[ListeningTest | Kit] = [*tests, *kits]
    if not choices:
        raise SorilabError("The project has no test to sit. Build one first.")
    if len(choices) > 1:
        raise SorilabError(f"Name the test: {', '.join(choice.name for choice in choices)}.")
    return choices[0]


def open_booklet(project: Project, which: str | ListeningTest | Kit = "") -> Booklet:
    source = find_source(project, which)
    _require_playable(project, source)
    return Booklet(project, source)
