"""What the contract promises, for every device plugin that is installed."""

import itertools
import subprocess
import sys
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
import soundfile

from sorilab_devices.contract import Request
from sorilab_devices.discovery import load_drivers, open_device
from sorilab_projects import SorilabError

DRIVERS, PROBLEMS = load_drivers()
REQUEST = Request(192_000, 5, 40_000)
NOISE = np.random.default_rng(0).integers(-(2**22), 2**22, (192_000, 5), dtype=np.int32) << 8


@pytest.fixture(params=sorted(DRIVERS))
def driver(request):
    return DRIVERS[request.param]


@pytest.fixture
def opener(driver, request, tmp_path):
    """Opens the driver's device, with a signal on every input."""
    name, options = None, {}
    if driver.name == "sound card":
        card, name = request.getfixturevalue("virtual_card"), "rig"
        card.feed(np.tile(NOISE, (8, 1)))
    elif driver.name == "replay":
        soundfile.write(tmp_path / "take.wav", NOISE, REQUEST.rate_hz, "PCM_24")
        options = {"path": str(tmp_path / "take.wav"), "loop": "true"}
    device = next(device for device in driver.devices() if name in (None, device.name))
    return lambda asked=REQUEST, **more: closing(open_device(device, asked, options | more))


def blocks_of(stream):
    return filter(None, (stream.read(0.1) for _ in range(1200)))


def test_every_plugin_loads():
    assert not PROBLEMS
    assert {"sound card", "simulated", "replay"} <= DRIVERS.keys()


def test_loading_the_plugins_starts_nothing_heavy():
    code = "import sys, sorilab_devices.discovery as d; d.load_drivers(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"sounddevice", "scipy.signal", "torch", "sorilab", "PySide6"} & set(loaded.split())


def test_every_option_has_a_default_and_a_description_and_can_be_typed(driver):
    defaults = driver.options()
    assert all(field.description for field in driver.options.model_fields.values())
    typed = {name: str(value) for name, value in defaults if value is not None}
    assert driver.options.model_validate(typed) == defaults


def test_blocks_are_as_requested_and_keep_time(driver, opener):
    with opener() as stream:
        heard = itertools.dropwhile(lambda block: not block.samples.any(), blocks_of(stream))
        blocks = list(itertools.islice(heard, 20))
    assert len(blocks) == 20
    for block in blocks:
        assert block.samples.dtype == np.int32
        assert block.samples.shape[1] == REQUEST.inputs
        assert 0 < len(block.samples) <= 0.05 * REQUEST.rate_hz
        assert stream.reports_overflow or not block.overflow
        assert block.speech is None or (
            driver.devices()[0].simulated and len(block.speech) == len(block.samples)
        )
    assert all(earlier.clock_s <= later.clock_s for earlier, later in itertools.pairwise(blocks))
    assert not np.shares_memory(blocks[0].samples, blocks[1].samples)
    # Left-justified: a converter's own counts would all be far under full scale.
    assert (np.abs(np.concatenate([block.samples for block in blocks])).max(axis=0) > 2**18).all()


def test_cues_and_covers_leave_it_running_and_it_opens_again(opener):
    for _ in range(2):
        with opener() as stream:
            blocks = blocks_of(stream)
            for text, receiver in [("안녕, <b>world</b>", 0), ("", 3), (None, None)]:
                stream.cue(text)
                stream.cover(receiver)
                assert len(next(blocks).samples)


@pytest.mark.parametrize("asked", [replace(REQUEST, inputs=999), replace(REQUEST, rate_hz=3_000_000)])
def test_what_it_cannot_give_is_refused(opener, asked):
    with pytest.raises(SorilabError, match=r"999|3000000"):
        opener(asked)


def test_an_unknown_option_is_refused_by_name(opener):
    with pytest.raises(SorilabError, match="colour"):
        opener(colour="blue")
