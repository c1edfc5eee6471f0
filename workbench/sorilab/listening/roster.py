"""Who has sat a test, and their withdrawal from it."""

from contextlib import ExitStack
from typing import NamedTuple

from sorilab.corpus.lookup import normal
from sorilab.listening.booklet import Booklet, find_source, withdrawal_reason
from sorilab.listening.tests import Sat, listener_names, sitting_heads, sittings
from sorilab_projects import Project, SorilabError, recovery
from sorilab_projects.errors import writing_to
from sorilab_projects.records.listening import Kit, ListeningTest, Votes


class Listener(NamedTuple):
    """One sitting.

    Attributes:
        done: Trials answered, of `trials`.
        state: `finished` or `unfinished`, after `pilot`, `another version` and `simulated` where they apply.
        underruns: Trials in which the sound was interrupted.
        sides_passed: Whether they told left from right.
    """

    listener: str
    done: int
    trials: int
    state: str
    underruns: int
    sides_passed: bool


def list_listeners(project: Project, test: str | ListeningTest | Kit = "") -> list[Listener]:
    """Oldest first. A sitting that is going on shows as far as its last break."""
    booklet = Booklet(project, find_source(project, test))
    sats = sittings(project, booklet.test_key)
    names = listener_names(sat.record for sat in sats)
    return [
        Listener(
            names[sat.record.key],
            sat.done,
            len(sat.trials),
            _state(sat, booklet.version),
            len({vote.trial for vote in sat.votes if vote.underruns}),
            sat.record.sides_passed,
        )
        for sat in sats
    ]


def withdraw_listener(project: Project, test: str | ListeningTest | Kit, code: str) -> None:
    """Erases a listener's votes for good, here and in every copy that is merged with this one."""
    project.notices += recovery.recover(project)
    booklet = Booklet(project, find_source(project, test))
    records = [heads[0] for heads in sitting_heads(project, booklet.test_key)]
    names = listener_names(records)
    alike = [record for record in records if names[record.key].casefold() == normal(code).casefold()]
    found = [record for record in alike if names[record.key] == normal(code)] or alike
    if len(found) != 1:
        who = "More than one listener" if found else "Nobody"
        known = f" Its listeners are {', '.join(names.values())}." if names else ""
        raise SorilabError(f"{who} called “{code}” has sat this test.{known}")
    erase_votes(project, found[0])


def erase_votes(project: Project, record: Votes) -> None:
    with ExitStack() as held:
        hold_votes(project, record, held)
        project.erase([record], withdrawal_reason(record.test))


def hold_votes(project: Project, record: Votes, held: ExitStack) -> None:
    """Keeps other windows from the same listener's votes, until `held` closes or the process dies."""
    with writing_to(project.root):
        try:
            # A program that is opening the project holds any lock for a moment.
            lock = project.layout.claim(record.key, wait_s=0.3)
        except TimeoutError:
            raise SorilabError(f"{record.listener} is sitting this test in another window.") from None
    held.callback(project.layout.clear_work, record.key, lock)


def _state(sat: Sat, version: str) -> str:
    marks = {
        "pilot": sat.record.pilot,
        "another version": sat.record.version != version,
        "simulated": sat.record.simulated_listener,
        "finished" if sat.finished else "unfinished": True,
    }
    return ", ".join(mark for mark, applies in marks.items() if applies)
