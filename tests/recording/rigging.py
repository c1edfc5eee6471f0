"""Rigs, sessions and waiting, for the tests of recording."""

import time

import numpy as np

from sorilab.recording.profiles import RIGS
from sorilab.recording.prompts import import_prompts
from sorilab.recording.recorder import Recorder
from sorilab.recording.sitting import Sitting
from sorilab_devices.capture.handle import Capture


def simulated_rig(name="doppler", speed=4, **options):
    return RIGS.find(name).replace(device="simulated", options={"speed": speed, "seed": 1} | options)


def prompt_list(project, *texts):
    path = project.root.parent / "prompts.txt"
    path.write_text("\n".join(texts), "utf-8")
    return import_prompts(project, path)


def until(condition, poll=lambda: None, timeout_s=60):
    deadline = time.monotonic() + timeout_s
    while True:
        poll()
        if result := condition():
            return result
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)


def open_capture(project, rig):
    capture = Capture(project.root, rig)
    until(lambda: capture.opened or capture.failure, capture.poll)
    assert not capture.failure
    return capture


def known_samples(start, count):
    """(count, 5) of noise in all 32 bits, whose first channel tells each sample's place."""
    return _samples_at(np.arange(start + 1, start + count + 1))


def _samples_at(places):
    factors = np.array([1, 2654435761, 2246822519, 3266489917, 668265263], np.uint32)
    mixed = places.astype(np.uint32)[:, None] * factors
    mixed[:, 1:] ^= mixed[:, 1:] >> 15
    return mixed.view(np.int32)


def compare_with_known(project, take):
    """How many samples of a take are `known_samples`, are silent, and are changed or follow a gap.

    The virtual card is silent until its feeder has started, and whenever that falls behind.
    """
    last, counts = None, np.zeros(3, int)
    with project.sound(take) as sound:
        for block in sound.blocks():
            fed = block[block.any(axis=1)]
            counts[1] += len(block) - len(fed)
            if len(fed):
                follows = np.diff(fed[:, 0], prepend=fed[0, 0] - 1 if last is None else last) == 1
                right = np.count_nonzero(follows & (fed == _samples_at(fed[:, 0])).all(axis=1))
                counts += right, 0, len(fed) - right
                last = fed[-1, 0]
    return tuple(counts.tolist())


def open_sitting(project, session, mirror=None, rig=None):
    rig = rig or session.rig
    capture = open_capture(project, rig)
    try:
        return Sitting(Recorder(project, session, capture, mirror))
    except BaseException:
        capture.close()
        raise


def pass_time(sitting, seconds):
    end_s = sitting.recorder.monitor.time_s + seconds
    until(lambda: sitting.recorder.monitor.time_s >= end_s, sitting.poll)


def tick_checklist(sitting, **options):
    pass_time(sitting, 0.6)
    items = sitting.recorder.session.checklist.items
    sitting.complete_checklist([12.5 if item.unit else True for item in items], **options)


def start_take(sitting):
    sitting.press()
    until(lambda: sitting.speak, sitting.poll)


def read_prompt(sitting):
    """One press starts the take. Once the subject has had time for a word, another ends it."""
    start_take(sitting)
    pass_time(sitting, 1.8)
    sitting.press()


def settle(sitting):
    until(lambda: not sitting.recorder.busy, sitting.poll)


def fill_the_disk(capture):
    """No file of the process may grow any further, so its writes fail as they do on a full disk."""
    import resource

    size = max(path.stat().st_size for path in capture.root.glob("work/*.journal"))
    resource.prlimit(capture.pid, resource.RLIMIT_FSIZE, (size + 100, size + 100))
