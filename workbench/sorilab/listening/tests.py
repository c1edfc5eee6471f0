"""The tests of a project: finding them, their sittings and kits, and whether they may still change."""

from collections.abc import Iterable
from typing import NamedTuple

from sorilab.corpus.lookup import named, normal
from sorilab.wording import distinct
from sorilab_projects import Project, SorilabError
from sorilab_projects.records.listening import Kit, ListeningTest, Trial, Vote, Votes
from sorilab_projects.withdrawal import withdrawn


class Sat(NamedTuple):
    """One listener's sitting, as far as it is stored."""

    record: Votes
    trials: list[Trial]
    votes: list[Vote]

    @property
    def done(self) -> int:
        """The trials whose every question is answered."""
        if not self.votes:
            return 0
        last = self.votes[-1]
        return last.trial + (last.question + 1 == len(self.trials[last.trial].scales.split()))

    @property
    def finished(self) -> bool:
        return self.done == len(self.trials)


def find_test(project: Project, which: str | ListeningTest) -> ListeningTest:
    """A test by its name or id. `NAME@1` is its first version, and a record is exactly that version."""
    if isinstance(which, ListeningTest):
        return which
    name, _, number = which.rpartition("@")
    if not name or not number.isdecimal() or any(one.name == which for one in project.current(ListeningTest)):
        return named(project, ListeningTest, which)
    key = named(project, ListeningTest, name).key
    versions = [one for one in project.versions(ListeningTest) if one.key == key]
    if not 1 <= int(number) <= len(versions):
        raise SorilabError(f"“{name}” has the versions 1 to {len(versions)}.")
    return versions[int(number) - 1]


def find_built_test(project: Project, which: str | ListeningTest) -> ListeningTest:
    test = find_test(project, which)
    if not test.sentences:
        raise SorilabError(f"“{test.name}” holds imported votes, and has no sounds to play or change.")
    return test


def check_name(project: Project, name: str) -> str:
    """The tidied name for a new test, if it is free."""
    name = normal(name)
    if not name:
        raise SorilabError("A test needs a name.")
    if any(test.name.casefold() == name.casefold() for test in project.current(ListeningTest)):
        raise SorilabError(f"The project has a test called “{name}” already. Choose another name.")
    return name


def listener_names(records: Iterable[Votes]) -> dict[str, str]:
    """By key. Two people can have one code, say from a kit that was copied, and are still told apart."""
    ordered = sorted(records, key=lambda record: (record.pilot, record.key))
    return dict(zip((one.key for one in ordered), distinct(one.listener for one in ordered), strict=True))


def sitting_heads(project: Project, test_key: str) -> list[list[Votes]]:
    """For each listener of any version of a test, oldest first, the newest versions of their votes."""
    erased = withdrawn(project)
    return [
        heads
        for key, heads in project.heads(Votes).items()
        if heads[0].test == test_key and key not in erased
    ]


def read_sitting(project: Project, heads: list[Votes]) -> Sat:
    """If a sitting went on in two copies of the project, the one that got further counts."""
    sats = (Sat(one, project.rows(one, "trials", Trial), project.rows(one, "votes", Vote)) for one in heads)
    return max(sats, key=lambda sat: (len(sat.votes), sat.record.id))


def sittings(project: Project, test_key: str) -> list[Sat]:
    return [read_sitting(project, heads) for heads in sitting_heads(project, test_key)]


def kits_of(project: Project, test_key: str) -> list[Kit]:
    return [kit for kit in project.current(Kit) if kit.test == test_key]


def why_locked(project: Project, test: ListeningTest) -> str:
    """Empty while the test may still be changed."""
    if any(kit.test == test.key for kit in project.versions(Kit)):
        return "a kit has been written"
    real = (read_sitting(project, heads) for heads in sitting_heads(project, test.key) if not heads[0].pilot)
    if any(sat.trials[vote.trial].purpose != "practice" for sat in real for vote in sat.votes):
        return "a listener has voted"
    return ""
