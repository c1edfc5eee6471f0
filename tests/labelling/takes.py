"""Pre-labelled and corrected takes for the tests."""

import numpy as np

from sorilab.labelling import edits
from sorilab.labelling.open_take import OpenTake
from sorilab.labelling.tiers import speech_tier, whole_frames
from sorilab.labelling.versions import store_tier
from sorilab_projects.records.recordings import Channel
from tests.recordings import add_recording


def prelabel(project, recording, speech=((20, 60),), sure=0.95):
    probability = np.full(whole_frames(recording.samples, recording.rate_hz), 1 - sure)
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


def ultrasonic_take(project, shift_hz, rate_hz=192_000, carrier_hz=40_000, seconds=1):
    """A carrier that leaks into the microphone, and on the receiver an echo 40 dB under it."""
    turns = 2 * np.pi * np.arange(seconds * rate_hz) / rate_hz
    carrier = 0.3 * np.sin(carrier_hz * turns)
    samples = np.column_stack([carrier / 3, carrier + 0.003 * np.sin((carrier_hz + shift_hz) * turns)])
    channels = [Channel(name="microphone"), Channel(name="Doppler 1", sensor="ultrasonic")]
    return add_recording(
        project, np.float32(samples), rate_hz=rate_hz, carrier_hz=carrier_hz, channels=channels
    )
