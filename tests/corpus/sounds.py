"""Sound files for tests that need some."""

import numpy as np
import soundfile


def write_noise(path, seed=0, samples=4000, channels=1, rate_hz=16000, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    noise = np.random.default_rng(seed).integers(-9000, 9000, (samples, channels), dtype=np.int16)
    soundfile.write(path, noise, rate_hz, **options)
    return noise


def stored_samples(project, recording):
    with project.sound(recording) as sound:
        return sound.read()
