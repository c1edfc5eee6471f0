"""The training loop that both networks share, with its validation and checkpoints."""

from typing import NamedTuple

import numpy as np
import torch

from sorilab.dsp.levels import TARGET_DBOV
from sorilab.progress import Progress
from sorilab.training.arithmetic import quick_arithmetic
from sorilab.training.contract import Arrays, Run, part_of, prefixed
from sorilab.training.data import Data
from sorilab.training.muon import Optimiser
from sorilab.training.schedule import rate_share
from sorilab.training.tensors import load_weights, weights_of
from sorilab_plugins.unet_denoise.mixtures import Batch, Mixtures
from sorilab_plugins.unet_denoise.network import Network
from sorilab_plugins.unet_denoise.settings import DenoiseSettings
from sorilab_plugins.unet_denoise.spectra import EDGE_SAMPLES, inner_sound
from sorilab_projects.errors import SorilabError

DECAY_SHARE = 0.6
USABLE_BUDGET = 0.95
CHECKPOINT_STEPS = 100
VALIDATION_BATCHES = 6
VALIDATION_PATCHES = 8
VALIDATION_SNRS_DB = (0.0, 15.0)
NOMINAL_LEVEL = 10 ** (TARGET_DBOV / 20)


class Epoch(NamedTuple):
    """Scores after so many steps. SNR and RMSE are against unfiltered clean speech at -26 dBov."""

    steps: float
    training_loss: float
    validation_loss: float
    snr_db: float
    rmse: float


class Training:
    """Fits a network, and keeps the weights of the epoch with the lowest validation loss."""

    def __init__(self, network: Network, settings: DenoiseSettings, data: Data, run: Run) -> None:
        self._network, self._settings, self._run = network, settings, run
        self._optimiser = Optimiser(network.parameters(), network.matrices())
        snrs_db = (settings.lowest_snr_db, settings.highest_snr_db)
        self._mixtures = Mixtures(
            data.train, run.seed, snrs_db, augment=settings.augment, recorded_share=settings.recorded_share
        )
        held_back = Mixtures(data.validation, 0, VALIDATION_SNRS_DB, augment=False)
        mixing = run.progress.part(0, 0)
        self._validation = [held_back.batch(n, VALIDATION_PATCHES, mixing) for n in range(VALIDATION_BATCHES)]
        self._step, self._usable_budget = 0, USABLE_BUDGET
        self._losses: list[float] = []
        self.history: list[Epoch] = []
        self.best_weights: Arrays = {}
        if run.resumed:
            self._resume(run.resumed)

    @property
    def best(self) -> Epoch:
        return min(self.history, key=lambda epoch: epoch.validation_loss)

    def finish(self) -> None:
        """Trains to the end. The starting weights compete too, so fine-tuning never scores worse."""
        settings = self._settings
        if not self.history:
            before = self._run.spent()
            self._end_epoch()
            # The last validation will take as long as this first one.
            self._usable_budget = max(USABLE_BUDGET - (self._run.spent() - before), USABLE_BUDGET / 2)
        epochs_done = self._epochs_done()
        while epochs_done < settings.epochs:
            epoch = int(epochs_done)
            self._run.progress(
                done := epochs_done / settings.epochs, f"Epoch {epoch + 1} of {settings.epochs}"
            )
            share = rate_share(self._step, done, DECAY_SHARE)
            self._update(share * settings.learning_rate, self._run.progress.part(done, done))
            epochs_done = self._epochs_done()
            # Under a tight budget, scoring every epoch would leave little time to learn.
            enough = len(self._losses) >= min(settings.epoch_steps, 10 * VALIDATION_BATCHES)
            if (int(epochs_done) > epoch and enough) or epochs_done >= settings.epochs:
                self._end_epoch()
            if self._step % CHECKPOINT_STEPS == 0 or not self._losses:
                self._run.checkpoint(self._state())

    def _epochs_done(self) -> float:
        by_time = self._run.spent() / self._usable_budget * self._settings.epochs
        return max(self._step / self._settings.epoch_steps, by_time)

    def _update(self, learning_rate: float, progress: Progress) -> None:
        loss = self._network.loss(self._mixtures.batch(self._step, self._settings.patches, progress))
        if not loss.isfinite():
            raise SorilabError("Training became unstable. Lower the learning rate.")
        loss.backward()
        self._optimiser.step(learning_rate)
        self._losses.append(loss.item())
        self._step += 1

    def _end_epoch(self) -> None:
        loss, error, speech = np.mean([self._score(batch) for batch in self._validation], axis=0)
        training_loss = float(np.mean(self._losses)) if self._losses else np.nan
        snr_db, rmse = 10 * np.log10(speech / error), NOMINAL_LEVEL * np.sqrt(error)
        self.history.append(Epoch(self._step, training_loss, float(loss), float(snr_db), float(rmse)))
        self._losses = []
        if self.best is self.history[-1]:
            self.best_weights = weights_of(self._network)
        self._plot(self.history[-1])

    @torch.no_grad()
    def _score(self, batch: Batch) -> tuple[float, float, float]:
        """The loss, and the mean squares of the error and of the speech."""
        self._run.progress(self._epochs_done() / self._settings.epochs, "Validating")
        with quick_arithmetic():
            spectra = self._network(self._network.spectra(batch.noisy))
        restored = inner_sound(spectra).cpu().numpy()
        clean = batch.clean[:, EDGE_SAMPLES:-EDGE_SAMPLES]
        return self._network.loss(batch).item(), np.square(restored - clean).mean(), np.square(clean).mean()

    def _plot(self, epoch: Epoch) -> None:
        if epoch.steps:
            self._run.progress.plot("Loss by step: training", epoch.steps, epoch.training_loss)
            self._run.progress.plot("Loss by step: validation", epoch.steps, epoch.validation_loss)
            self._run.progress.plot("SNR (dB) by step: validation", epoch.steps, epoch.snr_db)

    def _state(self) -> Arrays:
        parts = {
            "now": weights_of(self._network),
            "best": self.best_weights,
            "optimiser": self._optimiser.arrays(),
        }
        position = {"step": self._step, "losses": self._losses, "history": self.history}
        return prefixed(parts) | {name: np.array(value) for name, value in position.items()}

    def _resume(self, state: Arrays) -> None:
        load_weights(self._network, part_of(state, "now"))
        self._optimiser.load(part_of(state, "optimiser"))
        self.best_weights = part_of(state, "best")
        self._step, self._losses = int(state["step"]), state["losses"].tolist()
        self.history = [Epoch(*row) for row in state["history"].tolist()]
        for epoch in self.history:
            self._plot(epoch)
