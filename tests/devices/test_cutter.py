"""Takes cut from a counting stream, through the real writer and journal."""

import numpy as np
import pytest

from sorilab.corpus.subjects import subject_called
from sorilab.recording.saving import draft_take, seal_take
from sorilab.recording.sessions import new_session
from sorilab_devices.capture.cutter import Cutter
from sorilab_devices.capture.messages import Start
from sorilab_devices.capture.writer import Writer
from sorilab_devices.contract import Block, Stream
from sorilab_projects.records.rigs import Rig
from sorilab_projects.records.sessions import CLOCK, TRUE_SPEECH, Span, Take, Tick

BLOCK = 1000


class Counter(Stream):
    """Sample n has the value n in its high 16 bits, and speech in every other 2,500 samples."""

    def __init__(self):
        self.count = 0

    def read(self, timeout_s):
        index = np.arange(self.count, self.count + BLOCK, dtype=np.int32)
        self.count += BLOCK
        return Block((index << 16 | 0x1200)[:, None], self.count / 10_000, speech=index // 2500 % 2 == 1)

    def close(self):
        pass


@pytest.fixture
def cut(project):
    def cut(*steps, bits=16):
        """Each step is a number of blocks, "start" or "stop"."""
        rig = Rig(name="slow", rate_hz=10_000, bits=bits, pre_roll_s=0.2, post_roll_s=0.3)
        session = project.add(new_session(project, subject_called(project, "S1"), rig))
        stream, ended = Counter(), []
        writer = Writer(project.root, ended.append)
        cutter = Cutter(rig, stream, writer, lambda started: None)
        for step in steps:
            if step == "start":
                cutter.start(Start(draft_take(session, Take(session=session.key, rig=rig, driver="test"))))
            elif step == "stop":
                cutter.stop()
            else:
                for _ in range(step):
                    cutter.feed(stream.read(0))
        cutter.end("The test is over.")
        writer.close()
        return [seal_take(project, event.recording_id) for event in ended]

    return cut


def samples(project, take):
    with project.sound(take) as sound:
        return sound.read()[:, 0]


def test_a_take_has_its_pre_roll_and_post_roll_and_nothing_from_between_takes(project, cut):
    first, second = cut(5, "start", 4, "stop", 12, "start", 1, "stop", 6)
    assert samples(project, first).tolist() == list(range(3000, 12_000))
    assert samples(project, second).tolist() == list(range(19_000, 25_000))
    assert first.take.pre_roll_samples == 2000
    assert list(project.layout.work.iterdir()) == []


def test_24_bits_keep_every_bit_that_the_device_gave(project, cut):
    (take,) = cut("start", 1, "stop", 3, bits=24)
    assert samples(project, take).tolist() == [n * 65536 + 0x1200 for n in range(4000)]


def test_a_take_keeps_the_arrival_of_its_blocks_and_the_true_speech(project, cut):
    (take,) = cut(5, "start", 1, "stop", 3)
    assert project.rows(take, TRUE_SPEECH, Span) == [(0, 2000), (4500, 6000)]
    ticks = project.rows(take, CLOCK, Tick)
    assert [(tick.samples, round(tick.clock_s, 6)) for tick in ticks] == [
        (1000 * (n + 1), n / 10) for n in range(6)
    ]


def test_a_take_that_is_cut_short_says_why(cut):
    (take,) = cut("start", 2)
    assert (take.samples, take.flags, take.take.interruption) == (2000, ("interrupted",), "The test is over.")
