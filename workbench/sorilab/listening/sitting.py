"""One listener's way through a test. Each vote is on disk before the next question shows."""

from collections.abc import Sequence
from contextlib import ExitStack
from typing import Literal, Self

from sorilab.corpus.lookup import normal
from sorilab.listening.booklet import Booklet, open_booklet
from sorilab.listening.roster import erase_votes, hold_votes
from sorilab.listening.tests import Sat, read_sitting
from sorilab_projects import Project, SorilabError, recovery
from sorilab_projects.journal import Journal
from sorilab_projects.records.listening import Kit, ListeningTest, Scale, Trial, Vote, Votes

Stage = Literal["consent", "level", "sides", "instructions", "trial", "practice over", "break", "done"]

LONGEST_CODE = 32


class Sitting:
    """A state machine: `proceed` leaves every stage but `trial`, which `answer` leaves.

    Nothing is stored before the listener consents. A code that has begun resumes at its next question.

    Attributes:
        resumed: Whether this listener had begun before.
        trials: The listener's whole plan, once they have consented.
    """

    def __init__(
        self, booklet: Booklet, code: str = "", *, pilot: bool = False, simulated: bool = False
    ) -> None:
        self.booklet, self.project = booklet, booklet.project
        self.method, self.wording = booklet.source.method, booklet.source.wording
        self.project.notices += recovery.recover(self.project)  # It may have crashed since it was opened.
        code = booklet.own_code(normal(code)) if code.strip() else booklet.next_code(pilot)
        if len(code) > LONGEST_CODE or not code.isprintable():
            raise SorilabError(f"A listener code is at most {LONGEST_CODE} letters and digits.")
        self._journal: Journal | None = None
        self._held = ExitStack()
        begun = [one for one in booklet.sittings(pilot) if one[0].listener.casefold() == code.casefold()]
        self.resumed = bool(begun)
        self.stage: Stage = "consent"
        if begun:
            self._sat = read_sitting(self.project, begun[0])
            if self._sat.finished:
                raise SorilabError(f"{self.code} has finished this test. Use another code.")
            hold_votes(self.project, self._sat.record, self._held)
            self._parents = tuple(head.id for head in begun[0])
            self.stage = "instructions" if self._sat.votes else "level"
        else:
            booklet.check_open()
            record = Votes(
                test=booklet.test_key,
                version=booklet.version,
                kit=booklet.kit_id,
                listener=code,
                pilot=pilot,
                simulated_listener=simulated,
                simulated=simulated,
                made_from=(booklet.source.id,),
            )
            self._sat = Sat(record, [], [])
            self._parents = (record.id,)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def code(self) -> str:
        return self._sat.record.listener

    @property
    def trials(self) -> list[Trial]:
        return self._sat.trials

    @property
    def done(self) -> int:
        """How many trials are answered, which is also the index of the current one."""
        return self._sat.done

    @property
    def trial(self) -> Trial:
        return self.trials[self.done]

    @property
    def scale(self) -> Scale:
        """The question that is being asked."""
        return self.wording.scales[int(self.trial.scales.split()[self._question])]

    def proceed(self, *, sides_passed: bool = False) -> None:
        """Consents, or goes on from the page that is showing."""
        match self.stage:
            case "consent":
                trials = self.booklet.next_trials(self._sat.record.pilot)
                record = self.project.add(
                    self._sat.record.replace(slot=trials[0].slot), tables={"trials": trials}
                )
                hold_votes(self.project, record, self._held)
                self._sat, self.stage = Sat(record, trials, []), "level"
            case "level":
                self.stage = "sides"
            case "sides":
                self._sat = self._sat._replace(record=self._sat.record.replace(sides_passed=sides_passed))
                self.stage = "instructions"
            case "instructions" | "practice over" | "break":
                self.stage = "trial"
            case _:
                raise SorilabError(
                    "The sitting is over." if self.stage == "done" else "The trial needs an answer."
                )

    def answer(
        self, scores: int | Sequence[int], response_s: float = 0.0, replays: int = 0, underruns: int = 0
    ) -> None:
        """Stores one score, or in MUSHRA one for each clip. If that fails, the question stays."""
        if self.stage != "trial":
            raise SorilabError("No question is being asked.")
        given, trial = list(scores) if isinstance(scores, Sequence) else [scores], self.trial
        wanted = len(trial.scales.split()) if self.method == "mushra" else 1
        allowed = range(101) if self.method == "mushra" else self.scale.labels
        if len(given) != wanted or not all(score in allowed for score in given):
            raise SorilabError(
                f"This question takes {wanted} of the scores {min(allowed)} to {max(allowed)}."
            )
        votes = [
            Vote(self.done, self._question + offset, int(score), float(response_s), replays, underruns)
            for offset, score in enumerate(given)
        ]
        first_scored = trial.purpose != "practice" and all(
            self.trials[vote.trial].purpose == "practice" for vote in self._sat.votes[-1:]
        )
        if self._journal is None:
            record = self._sat.record.successor(parents=self._parents)
            self._journal = self.project.journal(record, {"trials": self.trials, "votes": self._sat.votes})
        self._journal.append_rows("votes", votes)
        self._sat.votes.extend(votes)
        if self._sat.finished:
            self.stage = "done"
        elif self._question == 0 and trial.purpose == "practice" != self.trial.purpose:
            self.stage = "practice over"
        elif self._question == 0 and self.trial.break_before:
            self.stage = "break"
        # Other programs see only sealed votes, and the first scored one locks the test.
        if first_scored or self.stage in ("break", "done"):
            self._seal()

    def close(self) -> None:
        """Stops for now, or for good. The same code resumes."""
        with self._held:
            self._seal()

    def withdraw(self) -> None:
        """Erases all that this listener has given."""
        self.close()
        if self.trials:
            erase_votes(self.project, self._sat.record)
        self.stage = "done"

    @property
    def _question(self) -> int:
        last = self._sat.votes[-1:]
        return last[0].question + 1 if last and last[0].trial == self.done else 0

    def _seal(self) -> None:
        if (journal := self._journal) is not None:
            # Whatever happens now, the votes are in the journal, and recovery stores them under its id.
            self._journal, self._parents = None, (*self._parents, journal.record.id)
            journal.end()
            self._parents = (self.project.seal(Votes, journal.record.id).id,)


def sit(
    project: Project, test: str | ListeningTest | Kit = "", code: str = "", *, pilot: bool = False
) -> Sitting:
    """Begins or resumes a sitting, for a program that presents the trials itself."""
    return Sitting(open_booklet(project, test), code, pilot=pilot)
