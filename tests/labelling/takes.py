"""Pre-labelled and corrected takes for the tests."""

import numpy as np

from sorilab.labelling import edits
from sorilab.labelling.open_take import OpenTake
from sorilab.labelling.tiers import frame_count, speech_tier
from sorilab.labelling.versions import store_tier
from tests.recordings import add_recording


def prelabel(project, recording, speech=((20, 60),), sure=0.95):
    probability = np.full(frame_count(recording.samples, recording.rate_hz), 1 - sure)
    for start, stop in speech:
        probability[start:stop] = sure
    tier = speech_tier(probability > 0.5)
    return store_tier(
        project, recording, tier, origin="automatic", labeller="detector", probability=probability
    )


def prelabelled(project, name="take", sure=0.95):
    """A second of sound, with speech from frame 20 to frame 60."""
    recording = add_recording(project, name=name)
    prelabel(project, recording, sure=sure)
    return recording


def paint(take, start, stop, state):
    return take.apply(edits.paint(take.tier(), start, stop, state, take.frame_count))


def label(project, recording, labeller, *strokes, role="correct", accept=True):
    take = OpenTake(project, recording, labeller, role)
    for stroke in strokes:
        paint(take, *stroke)
    if accept:
        take.accept()
    take.store()
    return take
