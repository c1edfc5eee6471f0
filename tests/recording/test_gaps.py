import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sorilab.recording.checks.gaps import clock_gaps
from sorilab.recording.checks.take import Setup, check_take
from sorilab_devices.drivers.simulated.takes import simulate_take
from tests.recording.checking import PHONE, RIG, check_simulated, gaps_seen, read_all, without

RATE_HZ, BLOCK = 192_000, 4096


@pytest.fixture(scope="module")
def sound():
    return simulate_take("Five foxes followed.").samples


def clock(seconds, jitter_s=0.0, drift=0.0, losses=(), stalls=()):
    """Blocks that come up to `jitter_s` late. A loss or a stall is (when, for how long)."""
    delivered = BLOCK * np.arange(1, seconds * RATE_HZ // BLOCK)
    due_s = delivered / RATE_HZ
    time_s = due_s * (1 + drift) + np.random.default_rng(0).uniform(0, jitter_s, len(due_s))
    for at_s, length_s in losses:
        time_s += length_s * (due_s > at_s)
    for at_s, length_s in stalls:
        time_s[(time_s > at_s) & (time_s < at_s + length_s)] = at_s + length_s
    return np.column_stack([delivered, 5000 + np.maximum.accumulate(time_s)])


@pytest.mark.parametrize(
    ("fault", "detectors"),
    [
        ("gap:1", ["carrier phase"]),
        ("gap:64", ["carrier phase"]),
        ("gap:1000", ["clock", "carrier phase"]),
        ("gap:480", ["clock"]),  # 100 whole cycles of the carrier
        ("gap:48", []),  # 10 whole cycles, and too short for the clock
        ("overflow:48", ["overflow flag"]),
        ("dropout:63", ["digital silence"]),
    ],
)
def test_which_detector_sees_which_gap(fault, detectors):
    check = check_simulated(simulate_take("Five foxes.", faults=fault))
    assert gaps_seen(check) == dict.fromkeys(detectors, 1)
    assert check.flags == ("lost samples",) * bool(detectors)


def test_a_take_says_which_detectors_ran_and_what_they_can_see(sound):
    check = check_simulated(simulate_take("Go."))
    assert [(d.name, d.smallest_gap_samples, d.blind_gap_samples) for d in check.gap_detectors] == [
        ("overflow flag", 1, None),
        ("clock", 192, None),
        ("carrier phase", 1, 24),
        ("digital silence", 63, None),
    ]
    assert not check_take([sound[:, :1]], Setup(RATE_HZ, ("m",), 0)).gap_detectors


@settings(max_examples=40)
@given(
    place=st.integers(2000, 400_000) | st.integers(RATE_HZ - 2000, RATE_HZ + 2000),  # the seam of two pieces
    count=st.integers(1, 1500).filter(lambda count: count % 24),
)
def test_the_phase_shows_any_gap_of_part_of_a_cycle_where_it_is(sound, place, count):
    check = check_take([without(sound, place, count)], RIG)
    assert gaps_seen(check) == {"carrier phase": 1}
    assert check.findings[0].sample == pytest.approx(place, abs=RATE_HZ / 500)


def test_clicks_and_a_change_of_gain_are_no_gaps(sound):
    disturbed, rng = sound / 2**31, np.random.default_rng(0)
    for number, start in enumerate(range(10_000, len(sound) - 10_000, 9001)):
        length = 1 + 20 * number
        disturbed[start : start + length, 1:] += rng.uniform(-0.7, 0.7, (length, 1))
    disturbed[123_456:, 1:] *= 0.5
    assert not gaps_seen(check_take([disturbed], RIG))


@pytest.mark.parametrize("count", [1, 480, 1000])  # 163°, 113° and 175° of a 20 kHz carrier at 44.1 kHz
def test_gaps_cut_into_real_recordings_are_found(shared_data, count):
    recordings = read_all(shared_data / "doppler/cw20k_gestures", "*.wav")
    found = [check_take([without(samples, len(samples) // 3, count)], PHONE).flags for samples in recordings]
    assert found.count(("lost samples",)) == 37


@pytest.mark.parametrize(
    "trouble",
    [
        {"jitter_s": 0.03},
        {"drift": 1e-4},
        {"drift": -1e-4},
        {"stalls": [(0, 1), (50, 0.4), (60, 5), (65.1, 3)]},
        {"stalls": [(598, 3)]},
        {"stalls": [(599.9, 0.15)]},
    ],
)
def test_blocks_that_are_only_late_are_no_loss(trouble):
    assert not clock_gaps(clock(600, **trouble), RATE_HZ).places


@pytest.mark.parametrize("jitter_s", [0.0, 0.002, 0.015])
@pytest.mark.parametrize("at_s", [0.1, 1.0, 2.13, 3.4])
def test_the_clock_sees_what_it_claims_to_see(jitter_s, at_s):
    claimed_s = clock_gaps(clock(4, jitter_s), RATE_HZ).smallest_samples / RATE_HZ
    gaps = clock_gaps(clock(4, jitter_s, losses=[(at_s, 1.01 * claimed_s)]), RATE_HZ)
    assert gaps.places == [pytest.approx(at_s * RATE_HZ, abs=BLOCK)]


def test_blocks_that_come_in_bursts_still_show_a_loss_shorter_than_a_burst():
    for losses in ([], [(2.0, 0.1)]):
        bursts = clock(4)
        bursts[:, 1] = np.ceil(bursts[:, 1] / 0.125) * 0.125 + sum(
            s * (bursts[:, 1] > 5000 + at) for at, s in losses
        )
        assert len(clock_gaps(bursts, RATE_HZ).places) == len(losses)


def test_the_clock_counts_the_losses_of_a_long_take():
    gaps = clock_gaps(clock(3600, 0.002, 5e-5, losses=[(100, 0.01), (2000, 2.0)]), RATE_HZ)
    assert np.divide(gaps.places, RATE_HZ) == pytest.approx([100, 2000], abs=0.03)
    assert gaps.lost_samples / RATE_HZ == pytest.approx(2.01, abs=0.002)


def test_a_take_too_short_for_the_clock_does_not_claim_it():
    assert clock_gaps(clock(1)[:10], RATE_HZ) is None
