"""Training the SVM on labelled mixtures, in stages that each double the rows.

Every stage ends in a usable machine, which gives the learning curve and meets a time budget.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from sorilab.labelling.tiers import FRAMES_PER_S
from sorilab.training.contract import Arrays, Curve, Run, Trained
from sorilab.training.data import UNLABELLED, Data, Side
from sorilab_plugins.soft_decision import plots, svm
from sorilab_plugins.soft_decision.analysis import Analysis
from sorilab_plugins.soft_decision.plots import GAUSSIAN, SVM
from sorilab_plugins.soft_decision.settings import SoftDecisionSettings
from sorilab_plugins.soft_decision.svm import Svm
from sorilab_projects import SorilabError

# The paper mixes each sentence with three noises at three SNRs.
MIXTURES_A_CLIP = 9
FIRST_STAGE_ROWS = 6250
FEWEST_STAGES = 4
VALIDATION_SHARE = 0.2
# Of a time budget, the most that is spent on the validation rows, and on all rows.
VALIDATION_TIME, MIXING_TIME = 0.2, 0.7


@dataclass
class Frames:
    """Labelled frames of a side's mixtures. A row is the features, the Gaussian probability and the label."""

    side: Side
    settings: SoftDecisionSettings
    seed: int
    mixtures: int = 0
    blocks: list[NDArray[np.float32]] = field(default_factory=list)

    def __len__(self) -> int:
        return sum(map(len, self.blocks))

    @property
    def exhausted(self) -> bool:
        return self.mixtures >= MIXTURES_A_CLIP * len(self.side.speech)

    def gather(self, rows: int, enough: Callable[[], bool]) -> None:
        """Mixes until there are `rows` or time is up, and beyond that until both labels are there."""
        count = len(self)
        while not self.exhausted and not ((enough() or count >= rows) and self._has_both_labels()):
            example = self.side.random_mixture(
                self.mixtures, self.settings.snrs_db, 2 * self.settings.band_hz, self.seed
            )
            self.mixtures += 1
            analysis = Analysis(example.given, self.settings)
            values = analysis.on_label_grid(
                np.column_stack([analysis.features(), analysis.gaussian_presence()])
            )
            labels = example.clip.speech()[: len(values)]
            self.blocks.append(np.column_stack([values[: len(labels)], labels])[labels != UNLABELLED])
            count += len(self.blocks[-1])

    def table(self) -> NDArray[np.float32]:
        self.blocks = [np.concatenate(self.blocks)]
        return self.blocks[0]

    def columns(self) -> tuple[svm.Rows, svm.Values, NDArray[np.bool_]]:
        if not self._has_both_labels():
            raise SorilabError(
                "The labels of the training or the validation speech hold only speech, only non-speech or "
                "nothing. Label both kinds, in the takes of every speaker."
            )
        table = self.table()
        return table[:, :-2], table[:, -2], table[:, -1] > 0

    def _has_both_labels(self) -> bool:
        return all(any((block[:, -1] == label).any() for block in self.blocks) for label in (0, 1))


def train_svm(settings: SoftDecisionSettings, data: Data, run: Run) -> Trained:
    start = _starting_point(settings, run.start_from)
    held_rows, gaussian, held_speech = _validation(settings, data.validation, run)
    frames = Frames(data.train, settings, run.seed)
    curve: list[tuple[float, float]] = []
    if run.resumed:
        frames.mixtures, frames.blocks = int(run.resumed["mixtures"]), [run.resumed["rows"]]
        curve = [(rows, error) for rows, error in run.resumed["curve"].tolist()]
    expected = min(
        settings.rows, MIXTURES_A_CLIP * FRAMES_PER_S * sum(clip.seconds for clip in data.train.speech)
    )
    first_stage = min(FIRST_STAGE_ROWS, math.ceil(expected / 2 ** (FEWEST_STAGES - 1)))
    gaussian_error = plots.error_percent(gaussian, held_speech)

    def out_of_time() -> bool:
        run.progress(max(0.15 + 0.8 * len(frames) / expected, run.spent()), "Learning from mixtures")
        return run.spent() > MIXING_TIME

    while True:
        frames.gather(min(max(2 * len(frames), first_stage), settings.rows), out_of_time)
        rows, _, speech = frames.columns()
        machine = _fit(rows, speech, settings, start, run.seed, out_of_time).calibrated(
            held_rows, held_speech
        )
        presence = machine.presence(held_rows)
        curve.append((len(rows), plots.error_percent(presence, held_speech)))
        run.progress.plot(f"Frame error (%) by training frames: {SVM}", *curve[-1])
        run.progress.plot(f"Frame error (%) by training frames: {GAUSSIAN}", len(rows), gaussian_error)
        if frames.exhausted or len(rows) >= settings.rows or out_of_time():
            break
        run.checkpoint(
            {"mixtures": np.array(frames.mixtures), "rows": frames.table(), "curve": np.array(curve)}
        )
    sizes, errors = np.array(curve).T
    learning = [Curve(SVM, sizes, errors), Curve(GAUSSIAN, sizes, np.full(len(sizes), gaussian_error))]
    scores = {"frame_error": curve[-1][1], "gaussian_frame_error": gaussian_error, "rows": len(rows)}
    figures = plots.validation_figures({SVM: presence, GAUSSIAN: gaussian}, held_speech)
    return Trained(machine.arrays(), scores, [plots.learning_figure(learning), *figures])


def assess_baseline(settings: SoftDecisionSettings, data: Data, run: Run) -> Trained:
    """The Gaussian model learns nothing. Where there are labels, it is scored on them."""
    if not {0, 1} <= {label for clip in data.validation.speech for label in np.unique(clip.speech())}:
        return Trained({})
    _, gaussian, speech = _validation(settings, data.validation, run)
    scores = {"frame_error": plots.error_percent(gaussian, speech)}
    return Trained({}, scores, plots.validation_figures({GAUSSIAN: gaussian}, speech))


def _validation(
    settings: SoftDecisionSettings, side: Side, run: Run
) -> tuple[svm.Rows, svm.Values, NDArray[np.bool_]]:
    frames = Frames(side, settings, run.seed)
    wanted = round(VALIDATION_SHARE * settings.rows)
    began = run.spent()

    def out_of_time() -> bool:
        run.progress(0.15 * len(frames) / wanted, "Mixing the validation speech")
        return run.spent() - began > VALIDATION_TIME

    frames.gather(wanted, out_of_time)
    return frames.columns()


def _starting_point(settings: SoftDecisionSettings, weights: Arrays | None) -> Svm | None:
    if weights is None:
        return None
    if not weights or settings.solver == "exact":
        raise SorilabError("Fine-tuning needs an SVM to start from, and the fast solver.")
    return Svm.from_arrays(weights)


def _fit(
    rows: svm.Rows,
    speech: NDArray[np.bool_],
    settings: SoftDecisionSettings,
    start: Svm | None,
    seed: int,
    report: Callable[[], object],
) -> Svm:
    gamma = svm.scaled_gamma(rows, settings.kernel_gamma)
    if settings.solver == "exact":
        return svm.fit_exact(rows, speech, settings.cost, gamma)
    if start is None:
        start = svm.untrained(rows, settings.centres, gamma, np.random.default_rng(seed))
    elif start.centres.shape[1] != rows.shape[1]:
        raise SorilabError("Fine-tuning needs the same look-ahead setting as the model that it starts from.")
    return svm.fit_fast(rows, speech, settings.cost, start, report)
