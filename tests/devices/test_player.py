import time

import numpy as np
import pytest

from sorilab_devices import player as player_module
from sorilab_devices.player import Player
from sorilab_projects import SorilabError
from tests.devices.loopback import RATE_HZ, overheard, wait_until


@pytest.fixture
def player(virtual_card):
    player = Player(latency_s=0.3)
    yield player
    player.close()


def test_a_switch_is_heard_as_5_ms_out_then_5_ms_in_at_the_same_position(virtual_card, player, tmp_path):
    first = np.linspace(0.25, 0.5, 2 * RATE_HZ, dtype=np.float32)

    def play():
        player.play(first, RATE_HZ)
        wait_until(lambda: player.heard)
        player.switch(-first)

    heard = overheard(virtual_card, player, tmp_path / "heard", play)
    assert len(heard) == len(first)
    ramp, turn = np.sin(np.pi / 2 * (np.arange(240) + 0.5) / 240) ** 2, np.argmax(heard[:, 0] < 0)
    gain = np.concatenate([np.ones(turn - 240), ramp[::-1], -ramp, -np.ones(len(first) - turn - 240)])
    np.testing.assert_allclose(heard[:, 0], first * gain, atol=1e-6)
    assert player.position == len(first)


def test_left_and_right_stay_apart(virtual_card, player, tmp_path):
    sound = np.random.default_rng(0).uniform(-1, 1, (5000, 2)).astype(np.float32)
    heard = overheard(virtual_card, player, tmp_path / "heard", lambda: player.play(sound, RATE_HZ))
    np.testing.assert_array_equal(heard, sound)


def test_a_starved_card_is_an_underrun(player):
    player.play(np.full(RATE_HZ, 0.1), RATE_HZ, loop=True)
    wait_until(lambda: player.heard)
    before = player.underruns
    with player._lock:  # as when another thread keeps the interpreter
        time.sleep(1)
    wait_until(lambda: player.underruns > before)


def test_an_unplugged_card_is_noticed_and_opened_again(virtual_card, player, monkeypatch):
    player.play(np.full(RATE_HZ, 0.1), RATE_HZ, loop=True)
    wait_until(lambda: player.heard)
    with monkeypatch.context() as patch:
        patch.setattr(player_module, "DEAD_AFTER_S", 0.5)
        virtual_card.unplug()
        wait_until(lambda: player.stalled)
        assert not player.playing
    wait_until(lambda: player.stalled)
    virtual_card.reset()
    player.play(np.full(4800, 0.1), RATE_HZ)
    wait_until(lambda: player.heard == 4800)


def test_a_missing_output_is_named(virtual_card):
    with pytest.raises(SorilabError, match="“no such card” cannot be opened"):
        Player("no such card").play(np.zeros(10), RATE_HZ)


def test_a_rate_that_the_card_refuses_is_resampled_and_keeps_its_pitch(virtual_card, player, tmp_path):
    rate_hz = 768_000
    tone = 0.5 * np.sin(2 * np.pi * 1000 * np.arange(rate_hz // 2) / rate_hz)
    heard = overheard(virtual_card, player, tmp_path / "heard", lambda: player.play(tone, rate_hz))
    assert np.abs(np.fft.rfft(heard[:, 0], RATE_HZ)).argmax() == 1000
    assert player.heard == player.position == len(tone)


def test_a_source_that_fails_part_way_stops_with_its_reason(player):
    class Damaged:
        def __len__(self):
            return 60 * RATE_HZ

        def __getitem__(self, span):
            if span.start > 3 * RATE_HZ:
                raise SorilabError("It is damaged.")
            return np.zeros(span.stop - span.start)

    player.play(Damaged(), RATE_HZ)
    wait_until(lambda: not player.playing)
    assert "damaged" in player.failure
