"""Training the network on ever new variations of the speech."""

from collections import Counter

import numpy as np

from sorilab.training.contract import Arrays, Run, Trained, part_of, prefixed
from sorilab.training.data import Data
from sorilab.training.schedule import rate_share
from sorilab.training.shipped import shipped_weights
from sorilab_plugins.bandwidth_extension import network
from sorilab_plugins.bandwidth_extension.bands import WIDE_STFT, Floats
from sorilab_plugins.bandwidth_extension.learner import CROP_FRAMES, Learner, Lesson
from sorilab_plugins.bandwidth_extension.material import Pair, Validation, wide_band_speech
from sorilab_plugins.bandwidth_extension.plots import network_figures
from sorilab_plugins.bandwidth_extension.settings import BUILT_IN, ExtensionSettings
from sorilab_plugins.bandwidth_extension.variations import varied
from sorilab_projects.errors import SorilabError

EPOCH_CLIPS, EPOCH_STEPS = 64, 60
# A speaker with four times the speech is drawn one and a half times as often.
SPEAKER_BALANCE = 0.7
USABLE_BUDGET = 0.85
# A clip must still fill a crop when it is sped up.
SHORTEST_SAMPLES = round(1.25 * CROP_FRAMES * WIDE_STFT.hop_samples)


def train_network(settings: ExtensionSettings, data: Data, run: Run) -> Trained:
    training = _Training(settings, data, run)
    training.finish()
    history = np.array(training.history)
    return Trained(training.best, {"validation_lsd_db": history[:, 2].min()}, network_figures(history))


class _Training:
    """Keeps the weights that had the lowest validation LSD, the start included.

    The members take turns at the steps. Memory is that of one epoch's clips, whatever the corpus.
    """

    def __init__(self, settings: ExtensionSettings, data: Data, run: Run) -> None:
        self._settings, self._run, self._clips = settings, run, data.train.speech
        self._validation = Validation(data.validation, settings.channels, run.progress.part(0, 0))
        self._inputs = [network.features(low) for low in self._validation.lows]
        self.best = _first_weights(settings, run)
        self._learners = {
            str(number): Learner(weights, settings.hiss_weight)
            for number, weights in enumerate(network.members(self.best))
        }
        self.history: list[list[float]] = []
        if run.resumed:
            self._resume(run.resumed)
        else:
            self._score(0, np.nan)

    def finish(self) -> None:
        step = int(self.history[-1][0])
        while not step or self._done(step) < 1:
            rng = np.random.default_rng([self._run.seed, 1, step])
            lessons, errors = self._lessons(rng, step), []
            for _ in range(EPOCH_STEPS):
                self._run.progress(self._done(step), f"Epoch {len(self.history)} of {self._settings.epochs}")
                turn, member = divmod(step, network.MEMBERS)
                rate = rate_share(turn, self._done(step)) * self._settings.learning_rate
                errors.append(self._learners[str(member)].update(lessons, rate, rng))
                if self._done(step := step + 1) >= 1:
                    break
            self._score(step, float(np.sqrt(np.mean(errors))))
            self._run.checkpoint(self._state())

    def _done(self, step: int) -> float:
        return max(step / (self._settings.epochs * EPOCH_STEPS), self._run.spent() / USABLE_BUDGET)

    def _lessons(self, rng: np.random.Generator, step: int) -> list[Lesson]:
        speakers = Counter[str]()
        for clip in self._clips:
            speakers[clip.speaker] += 1 + round(clip.seconds)
        shares = np.array(
            [(1 + round(c.seconds)) / speakers[c.speaker] ** SPEAKER_BALANCE for c in self._clips]
        )
        order = rng.choice(len(shares), len(shares), replace=False, p=shares / shares.sum())
        here = self._run.progress.part(self._done(step), self._done(step))
        lessons: list[Lesson] = []
        for speech in wide_band_speech([self._clips[index] for index in order], "training", here):
            channel = self._settings.channels[len(lessons) % len(self._settings.channels)]
            repeated = np.resize(speech, max(len(speech), SHORTEST_SAMPLES))
            low, vectors = Pair.of(*varied(repeated, channel, rng))
            lessons.append(Lesson(*network.features(low), vectors))
            if len(lessons) == EPOCH_CLIPS:
                break
        return lessons

    def _score(self, step: int, training_db: float) -> None:
        weights = prefixed({name: learner.weights() for name, learner in self._learners.items()})
        lsd_db = self._validation.lsd_db([network.estimate(given, weights) for given in self._inputs])
        if all(lsd_db < earlier_db for _, _, earlier_db in self.history):
            self.best = weights
        self._note(step, training_db, lsd_db)

    def _note(self, step: float, training_db: float, validation_db: float) -> None:
        self.history.append([step, training_db, validation_db])
        self._run.progress.plot("LSD (dB) by update: validation", step, validation_db)
        if step:
            self._run.progress.plot("LSD (dB) by update: training, varied", step, training_db)

    def _state(self) -> Arrays:
        parts = {name: learner.state() for name, learner in self._learners.items()}
        return prefixed({"best": self.best, **parts}) | {"history": np.array(self.history)}

    def _resume(self, state: Arrays) -> None:
        self.best = part_of(state, "best")
        for name, learner in self._learners.items():
            learner.resume(part_of(state, name))
        for row in state["history"].tolist():
            self._note(*row)


def _first_weights(settings: ExtensionSettings, run: Run) -> dict[str, Floats]:
    untrained = network.untrained(np.random.default_rng([run.seed, 0]))
    start = run.start_from or (shipped_weights(BUILT_IN) if settings.from_built_in else untrained)
    if start.keys() != untrained.keys():
        raise SorilabError("The model to start from is an HMM, so the network cannot use it.")
    return {name: start[name] for name in untrained}
