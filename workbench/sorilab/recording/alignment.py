"""Putting the subject's head where it was: checklists, reference levels, and drift from them."""

import math
from collections.abc import Sequence

from sorilab_projects.errors import SorilabError
from sorilab_projects.project import Project
from sorilab_projects.records.checklists import Alignment, Checklist, Occasion, Reference
from sorilab_projects.records.sessions import Session

# Under this a receiver hears no carrier, and its level would be a reference for nothing.
NO_CARRIER_DB = -70.0
# One take may be a cough or a hand on the chin.
DRIFTED_TAKES = 2

Answers = Sequence[bool | float | None]


def unanswered(checklist: Checklist, answers: Answers) -> list[str]:
    """The lines that still lack their tick or their number."""
    return [
        item.text
        for item, answer in zip(checklist.items, answers, strict=True)
        if not (_is_number(answer) if item.unit else answer is True)
    ]


def _is_number(answer: bool | float | None) -> bool:
    return answer is not None and not isinstance(answer, bool) and math.isfinite(answer)


class Aligner:
    """The alignments of one sitting.

    Attributes:
        due: Why the checklist must be gone through before the next take, if it must.
        current: The alignment that covers the takes now.
        reference: Where this subject's head belongs on this rig. The first completed checklist sets it.
    """

    def __init__(self, project: Project, session: Session) -> None:
        self.due: Occasion | None = "start"
        self.current: Alignment | None = None
        self._project, self._session = project, session
        self._drifted = 0
        wanted = (session.subject, session.rig.name, session.simulated, len(session.rig.receiver_inputs))
        self.reference = next(
            (
                r
                for r in project.current(Reference)
                if (r.subject, r.rig, r.simulated, len(r.levels_db)) == wanted
            ),
            None,
        )

    def complete(self, answers: Answers, levels_db: Sequence[float], new_reference: bool = False) -> None:
        checklist = self._session.checklist
        if left := unanswered(checklist, answers):
            raise SorilabError(f"The checklist is not complete: {left[0]}. Answer it, or skip with a reason.")
        self._store(answers, levels_db, "")
        if (new_reference or self.reference is None) and min(levels_db, default=0) > NO_CARRIER_DB:
            lines = zip(checklist.items, answers, strict=True)
            self._set_reference(levels_db, {item.text: value for item, value in lines if item.unit})

    def skip(self, reason: str, answers: Answers | None, levels_db: Sequence[float]) -> None:
        if not reason.strip():
            raise SorilabError("Skipping the checklist needs a reason.")
        self._store(answers or [None] * len(self._session.checklist.items), levels_db, reason.strip())

    def offsets_db(self, levels_db: Sequence[float]) -> list[float]:
        """Each receiver's level above the reference. Empty while there is none."""
        if self.reference is None or not levels_db:
            return []
        return [now - then for now, then in zip(levels_db, self.reference.levels_db, strict=True)]

    def note_take(self, levels_db: Sequence[float]) -> None:
        """Asks for the checklist when takes stray from the reference, and from what was last accepted."""
        accepted = [one.levels_db for one in (self.reference, self.current) if one and one.levels_db]
        strayed = bool(accepted and levels_db) and all(
            max(abs(now - then) for now, then in zip(levels_db, earlier, strict=True))
            > self._session.rig.drift_db
            for earlier in accepted
        )
        self._drifted = self._drifted + 1 if strayed else 0
        if self._drifted >= DRIFTED_TAKES:
            self.due = self.due or "drift"

    def _store(self, answers: Answers, levels_db: Sequence[float], skipped: str) -> None:
        alignment = Alignment(
            session=self._session.key,
            occasion=self.due or "asked",
            checklist=self._session.checklist,
            answers=tuple(answers),
            skipped=skipped,
            levels_db=tuple(levels_db),
            made_from=(self._session.id,),
        )
        self.current, self.due, self._drifted = self._project.add(alignment), None, 0

    def _set_reference(self, levels_db: Sequence[float], measured: object) -> None:
        assert self.current is not None
        fields = {"levels_db": tuple(levels_db), "measured": measured, "made_from": (self.current.id,)}
        if self.reference:
            self.reference = self._project.settle(self.reference, **fields)
        else:
            whose = {"subject": self._session.subject, "rig": self._session.rig.name}
            self.reference = self._project.add(Reference.model_validate(whose | fields))
