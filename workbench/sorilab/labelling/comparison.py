"""How well the labellers of a project agree, pair by pair and take by take."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations

from sorilab.labelling.agreement import Agreement, compare, disagreements, pool
from sorilab.labelling.opinions import SpeechState, speech_recordings, speech_states
from sorilab.labelling.versions import read_frames, read_tier
from sorilab.progress import SILENT, Progress
from sorilab.wording import SIMULATED_FIGURES, counted, percent
from sorilab_projects import Project
from sorilab_projects.records.labels import Labels
from sorilab_projects.records.recordings import Recording


@dataclass(frozen=True)
class TakeAgreement:
    """Two labellers on one recording."""

    recording: Recording
    first: str
    second: str
    agreement: Agreement
    disagreements: int
    same_prelabels: bool
    adjudicated: bool


@dataclass(frozen=True)
class LabellerAgreement:
    """Two labellers over all the recordings that both finished."""

    first: str
    second: str
    takes: tuple[TakeAgreement, ...]
    agreement: Agreement

    def row(self) -> dict[str, object]:
        return {"first": self.first, "second": self.second, "takes": len(self.takes)} | self.agreement.row()

    def take_rows(self) -> list[dict[str, object]]:
        return [
            {"recording": take.recording.name, "disagreements": take.disagreements}
            | take.agreement.row()
            | {"same_prelabels": take.same_prelabels, "adjudicated": take.adjudicated}
            for take in self.takes
        ]

    def summary(self) -> str:
        total = self.agreement
        takes = counted(len(self.takes), "take")
        lines = [f"{self.first} and {self.second}: {takes}, {total.frames:,} frames that both labelled."]
        if total.share is not None:
            kappa = "undefined" if total.kappa is None else f"{total.kappa:.3f}"
            lines.append(f"They agree on {percent(total.share, 2)} of the frames. Cohen's kappa is {kappa}.")
        for name, differences in (("Onsets", total.onsets), ("Offsets", total.offsets)):
            found = f"{name}: {len(differences.matched_ms)} matched, {differences.unmatched} not."
            if differences.median_ms is not None and differences.bias_ms is not None:
                side = "earlier" if differences.bias_ms < 0 else "later"
                found += (
                    f" Median difference {differences.median_ms:.0f} ms;"
                    f" {self.second} is {abs(differences.bias_ms):.1f} ms {side} on average."
                )
            lines.append(found)
        return "\n".join(lines + self.notes)

    @property
    def notes(self) -> list[str]:
        """What a reader of the figures must know."""
        simulated = any(take.recording.simulated for take in self.takes)
        notes = [SIMULATED_FIGURES * simulated, self.agreement.kappa_note]
        if same := sum(take.same_prelabels for take in self.takes):
            notes.append(
                f"In {same} of {len(self.takes)} takes both began from the same pre-labels. What neither "
                "corrected counts as agreement, so two people working from nothing may agree less."
            )
        if self.first == self.second:
            notes.append("Both versions carry one name, so this is one person's agreement with themselves.")
        return [note for note in notes if note]


def label_agreement(project: Project, *, progress: Progress = SILENT) -> list[LabellerAgreement]:
    """How well each pair of labellers agrees on the takes that both accepted, before any adjudication."""
    states = speech_states(project.heads(Labels).values())
    doubled = [
        (recording, state)
        for recording in sorted(speech_recordings(project), key=lambda recording: recording.name)
        if (state := states.get(recording.key)) and len(state.opinions(project)) > 1
    ]
    pairs: dict[tuple[str, str], list[TakeAgreement]] = {}
    for recording, state in progress.each(doubled, "Comparing labels"):
        for take in _compare_take(project, recording, state):
            pairs.setdefault((take.first, take.second), []).append(take)
    return [
        LabellerAgreement(*names, tuple(takes), pool(take.agreement for take in takes))
        for names, takes in sorted(pairs.items())
    ]


def _compare_take(project: Project, recording: Recording, state: SpeechState) -> Iterable[TakeAgreement]:
    # In order of name, so that a signed difference means the same in every take of a pair.
    finished = [version for version in state.opinions(project) if version.accepted]
    for first, second in combinations(sorted(finished, key=lambda version: version.labeller), 2):
        frames = [read_frames(project, recording, version) for version in (first, second)]
        yield TakeAgreement(
            recording,
            first.labeller,
            second.labeller,
            compare(*frames),
            len(disagreements(frames)),
            _same_start(project, first, second),
            not state.disputed,
        )


def _same_start(project: Project, first: Labels, second: Labels) -> bool:
    if first.began_from is None or second.began_from is None:
        return False
    # Two copies of a project that were pre-labelled apart hold the same labels under two ids.
    starts = {first.began_from, second.began_from}
    return len(starts) == 1 or len({read_tier(project, project.get(Labels, start)) for start in starts}) == 1
