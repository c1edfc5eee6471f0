"""Small codebooks, trained once on simulated voices."""

from functools import cache

import numpy as np

from sorilab.training.contract import Run
from sorilab.training.data import Data, MemoryClip, Side, Sound
from sorilab_plugins.long_term_prediction.engine import LongTermPrediction
from sorilab_plugins.long_term_prediction.front_end import Analysis, joined
from sorilab_plugins.long_term_prediction.settings import BEST, LINEAR
from tests.training.corpus import TEXTS, VOICES, spoken

PREDICTORS = ("gliding", "network", "linear", "line-spectral")


def side_of(*sounds, labels=None):
    clips = [
        MemoryClip(name=str(n), speaker=str(n), sound=Sound(np.float32(samples), 16000), labels=labels)
        for n, samples in enumerate(sounds)
    ]
    return Side(tuple(clips))


@cache
def data():
    sides = (VOICES[:3], VOICES[3:])
    return Data(*(side_of(*(spoken(text, voice)[0] for voice in side for text in TEXTS)) for side in sides))


def settings_for(predictor, **changes):
    base = BEST if predictor == "gliding" else LINEAR
    return base.model_copy(update={"predictor": predictor, "codebook_bits": 3, "rounds": 6} | changes)


@cache
def trained(predictor, **changes):
    return LongTermPrediction.train(settings_for(predictor, **changes), data(), Run())


def engine_of(predictor, **changes):
    return LongTermPrediction(settings_for(predictor, **changes), trained(predictor, **changes).weights)


def frames_of(side, settings):
    return joined([Analysis.of(c.voice(8000), settings).spoken_frames(c.speech()) for c in side.speech])


def sentence():
    return Sound(data().validation.speech[0].voice(8000), 8000)
