"""Recordings for tests that need some."""

import numpy as np

from sorilab_projects.records.recordings import Channel, Recording

ENCODINGS = {"int16": "PCM_16", "int32": "PCM_32", "float32": "FLOAT", "float64": "DOUBLE"}


def blank_recording(name="take", channels=1, dtype="int16", **fields):
    named = [Channel(name=str(number + 1)) for number in range(channels)]
    return Recording(
        **{"name": name, "rate_hz": 16000, "channels": named, "encoding": ENCODINGS[dtype]} | fields
    )


def add_recording(project, samples=None, name="take", **fields):
    """Stores (samples,) or (samples, channels); by default a second of noise at 16 kHz."""
    if samples is None:
        samples = np.random.default_rng(0).integers(-3000, 3000, 16000, dtype=np.int16)
    block = samples.reshape(len(samples), -1)
    record = blank_recording(name, block.shape[1], block.dtype.name)
    return project.add(record.replace(**fields), sound=[block])
