"""Training a codebook: gather voiced frames, then sort them into cells and refit until the gain settles."""

import numpy as np

from sorilab.dsp.lpc import Floats
from sorilab.progress import Progress
from sorilab.training.contract import Arrays, Run
from sorilab.training.data import Data, Side
from sorilab.wording import counted
from sorilab_plugins.long_term_prediction.backpropagation import OPTIMISER, NetworkCodebook
from sorilab_plugins.long_term_prediction.codebook import Codebook, blocks, gains_db
from sorilab_plugins.long_term_prediction.front_end import Analysis, Frames, Indexes, joined
from sorilab_plugins.long_term_prediction.line_spectra import LineSpectralCodebook
from sorilab_plugins.long_term_prediction.settings import RATE_HZ, PredictionSettings
from sorilab_plugins.long_term_prediction.taps import GlidingCodebook, LinearCodebook
from sorilab_projects import SorilabError

KINDS: dict[str, type[Codebook]] = {
    "gliding": GlidingCodebook,
    "network": NetworkCodebook,
    "linear": LinearCodebook,
    "line-spectral": LineSpectralCodebook,
}
FEWEST_FRAMES_EACH = 8
VALIDATION_FRAMES = 3000
LAG_ROUNDS = (2, 9)
SETTLED_DB, SETTLED_ROUNDS = 0.001, 3
GATHERING_BUDGET, SEARCHING_BUDGET, LEARNING_BUDGET = 0.4, 0.5, 0.75
SIDES = ("training", "validation")
GAIN = "Prediction gain (dB)"
LEVEL = "level"


def opened(settings: PredictionSettings, weights: Arrays) -> Codebook:
    arrays = {name: array for name, array in weights.items() if name != LEVEL}
    return KINDS[settings.predictor](settings, arrays, float(weights[LEVEL]))


def weights_of(codebook: Codebook) -> Arrays:
    """What a model keeps: not the optimiser's state, which only a checkpoint needs."""
    kept = {name: array for name, array in codebook.arrays.items() if name not in OPTIMISER}
    return kept | {LEVEL: np.array(codebook.level)}


def gathered(side: Side, settings: PredictionSettings, wanted: int, run: Run, progress: Progress) -> Frames:
    """Up to `wanted` voiced frames from inside the speech, with the speakers taking turns."""
    pieces, count = [], 0
    for clip in side.in_turns():
        progress(count / wanted, "Finding voiced frames")
        pieces.append(Analysis.of(clip.voice(RATE_HZ), settings).spoken_frames(clip.speech()))
        count += len(pieces[-1].lags)
        hurried = not run.resumed and run.spent() > GATHERING_BUDGET
        if count >= wanted or (hurried and count >= _fewest(settings)):
            break
    return joined(pieces).take(slice(wanted))


def both_sides(
    data: Data, settings: PredictionSettings, run: Run, progress: Progress
) -> tuple[Frames, Frames]:
    """The training and validation frames. A resumed run takes as many as it had, whatever its budget."""
    wanted = (
        [len(run.resumed[name]) for name in SIDES] if run.resumed else [settings.frames, VALIDATION_FRAMES]
    )
    validation = gathered(data.validation, settings, wanted[1], run, progress.part(0, 0.15))
    training = gathered(data.train, settings, wanted[0], run, progress.part(0.15, 1))
    _require_enough(training, validation, settings)
    return training, validation


def _require_enough(training: Frames, validation: Frames, settings: PredictionSettings) -> None:
    count = len(training.lags)
    if not count or not len(validation.lags):
        raise SorilabError(
            f"The {SIDES[bool(count)]} side has no voiced frames inside its speech: it is silent, unvoiced, "
            "or labelled as non-speech. Add voiced speech, or lower the voicing threshold."
        )
    if count < _fewest(settings):
        remedy = "Raise the training frames" if count == settings.frames else "Add speech"
        raise SorilabError(
            f"{2**settings.codebook_bits} predictors need at least {_fewest(settings):,} voiced frames, and "
            f"training has {counted(count, 'frame')}. {remedy}, or lower the codebook bits."
        )


def learnt(
    sides: tuple[Frames, Frames], settings: PredictionSettings, run: Run, progress: Progress
) -> tuple[Codebook, Floats]:
    """The codebook, and the (rounds + 1, 2) mean gains of both sides before each round and after the last."""
    state = dict(run.resumed or {})
    history = list(state.pop("history", ()))
    now = [side._replace(lags=state.pop(name, side.lags)) for name, side in zip(SIDES, sides, strict=True)]
    codebook = opened(settings, state) if state else _started(sides[0], settings, run)
    summaries = [codebook.all_summarised(side) for side in now]
    while True:
        done = len(history)
        progress(done / (settings.rounds + 1), f"Round {done + 1}")
        if settings.lags_tried > 1 and done in LAG_ROUNDS and run.spent() < SEARCHING_BUDGET:
            summaries.clear()
            report = progress.part(*[done / (settings.rounds + 1)] * 2)
            now = [side._replace(lags=_searched(codebook, side, report)) for side in sides]
            summaries = [codebook.all_summarised(side) for side in now]
        cells = [codebook.sorted_into_cells(side) for side in summaries]
        history.append(np.array([gains_db(left).mean() for _, left in cells]))
        for name, gain_db in zip(SIDES, history[-1], strict=True):
            progress.plot(f"{GAIN} by round: {name}", done, gain_db)
        if done >= settings.rounds or _settled(history) or (done and run.spent() > LEARNING_BUDGET):
            return codebook, np.array(history)
        codebook = codebook.refitted(summaries[0], *cells[0], 1 - done / settings.rounds)
        own = {name: side.lags for name, side in zip(SIDES, now, strict=True)}
        run.checkpoint({**codebook.arrays, **weights_of(codebook), **own, "history": np.array(history)})


def _started(frames: Frames, settings: PredictionSettings, run: Run) -> Codebook:
    kind = KINDS[settings.predictor]
    arrays = kind.started(settings, frames, np.random.default_rng(run.seed))
    rms = np.sqrt(np.square(frames.residual).mean(axis=1))
    fresh = kind(settings, arrays, float(np.median(rms)) if settings.level == "fixed" else 0.0)
    if run.start_from is None:
        return fresh
    if kind is LineSpectralCodebook:
        raise SorilabError("LBG makes a line-spectral codebook in one go, so it cannot be fine-tuned.")
    earlier = opened(settings, run.start_from)
    if _outline(earlier) != _outline(fresh):
        raise SorilabError(
            "A model can only be fine-tuned with its own predictor, codebook bits, hidden units, tanh taps "
            "and kind of level."
        )
    return earlier


def _outline(codebook: Codebook) -> object:
    return {name: array.shape for name, array in codebook.arrays.items()}, codebook.level > 0


def _searched(codebook: Codebook, frames: Frames, progress: Progress) -> Indexes:
    pieces = progress.each(list(blocks(frames)), "Searching the lags")
    return np.concatenate([codebook.choose(piece).lags for piece in pieces])


def _settled(history: list[Floats]) -> bool:
    recent = [gains[0] for gains in history[-SETTLED_ROUNDS - 1 :]]
    return len(recent) > SETTLED_ROUNDS and bool(np.ptp(recent) < SETTLED_DB)


def _fewest(settings: PredictionSettings) -> int:
    return FEWEST_FRAMES_EACH << settings.codebook_bits
