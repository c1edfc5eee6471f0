import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

from sorilab.recording.checks.take import Setup, check_take
from sorilab_devices.drivers.simulated.takes import simulate_take
from sorilab_projects.records.checks import TakeCheck
from tests.recording.checking import (
    PHONE,
    RIG,
    check_simulated,
    check_speech,
    loudest_place,
    numbered_take,
    read_all,
)

SECOND = RIG.rate_hz


@pytest.fixture(scope="module")
def sound():
    samples = simulate_take("Pour a little more milk into the paper cup.").samples / 2**31
    samples.flags.writeable = False
    return samples


def flags(samples, setup=RIG):
    return check_take([samples], setup).flags


@pytest.mark.parametrize(
    ("fault", "flag"),
    [
        ("clipping", "clipping"),
        ("quiet", "too quiet"),
        ("quiet:120", "too quiet"),
        ("cut-off", "cut-off speech"),
        ("noise", "low SNR"),
        ("noise:55", "low SNR"),
        ("no-carrier", "carrier missing"),
        ("weak-carrier", "carrier weak"),
        ("off-frequency", "carrier off frequency"),
        ("off-frequency:-50", "carrier off frequency"),
        ("off-frequency:3500", "carrier off frequency"),
        ("dead:1", "dead channel"),
        ("dead:5", "dead channel"),
        ("duplicate", "duplicated channel"),
        ("gap", "lost samples"),
        ("overflow", "lost samples"),
        ("dropout", "lost samples"),
    ],
)
def test_each_injected_fault_is_flagged_and_nothing_else(fault, flag):
    assert check_simulated(simulate_take("Five foxes.", "dae", faults=fault)).flags == (flag,)


@pytest.mark.parametrize("first", range(0, 200, 50))
def test_none_of_200_sound_takes_is_flagged(first):
    for number in range(first, first + 50):
        assert not check_simulated(numbered_take(number)).findings, number


def test_no_real_20_khz_recording_is_flagged(shared_data):
    recordings = read_all(shared_data / "doppler/cw20k_gestures", "*.wav")
    assert len(recordings) == 37
    for samples in recordings:
        check = check_take([samples], PHONE)
        assert not check.findings
        assert check.carrier_hz == pytest.approx(20_000, abs=1)


def test_real_speech_is_seldom_flagged_unless_it_is_cut(shared_data):
    utterances = read_all(shared_data / "speech/test", "*.flac")
    assert len(utterances) == 40
    assert sum(bool(check_speech(samples).findings) for samples in utterances) <= 2
    for samples in utterances:
        loudest = loudest_place(samples)
        assert (
            "cut-off speech"
            in check_speech(samples[:loudest] if loudest > 32_000 else samples[loudest:]).flags
        )


def test_the_levels_are_those_of_a_known_signal():
    rng, time_s = np.random.default_rng(0), np.arange(3 * 48_000) / 48_000
    burst = 0.1 * np.sin(2 * np.pi * 440 * time_s) * (np.abs(time_s - 1.5) < 0.5)
    rumble = 0.2 + 0.001 * np.sin(2 * np.pi * 15 * time_s) + 0.1 * np.sin(2 * np.pi * 20_000 * time_s)
    check = check_take(
        [(burst + rumble + rng.normal(0, 1e-3, len(time_s)))[:, None]], Setup(48_000, ("m",), 0)
    )
    assert check.speech_dbov == pytest.approx(-23.0, abs=0.2)
    assert check.noise_dbov == pytest.approx(-60 + 10 * np.log10(7900 / 24_000), abs=0.5)
    assert check.snr_db == pytest.approx(41.8, abs=0.6)


def test_the_carrier_is_measured_as_it_is():
    wave = np.cos(2 * np.pi * 20_003.4 / 44_100 * np.arange(100_000))
    noise = np.random.default_rng(0).normal(0, 1e-3, len(wave))
    check = check_take([(0.1 * wave + noise)[:, None]], PHONE)
    assert check.carrier_hz == 20_003.4
    assert check.receivers[0].level_dbfs == pytest.approx(-20, abs=0.1)
    assert check.receivers[0].over_noise_db == pytest.approx(
        10 * np.log10(0.005 / 1e-6 * 22_050 / 4000), abs=2
    )


def test_the_result_does_not_depend_on_the_blocks_and_can_be_stored(sound):
    check = check_take([sound], RIG)
    assert check_take(np.split(sound, [0, 1, 5000, 5000, 400_001]), RIG) == check
    assert TakeCheck.model_validate_json(check.model_dump_json()) == check


def test_clipping_under_full_scale_is_seen_by_its_flat_tops(sound):
    limited = sound.copy()
    limited[:, 0] = np.clip(6 * sound[:, 0], -0.5, 0.5)
    assert flags(limited) == ("clipping",)


def test_a_copy_is_found_at_any_gain_but_receivers_in_phase_are_no_copy(sound):
    wired = sound.copy()
    wired[:, 4] = -0.7 * sound[:, 1]
    (finding,) = check_take([wired], RIG).findings
    assert "“r4” is a copy of “r1”" in finding.message
    wired[:, 4] = sound[:, 1] + np.random.default_rng(0).normal(0, 2e-4, len(sound))
    assert not flags(wired)


@pytest.mark.parametrize(("columns", "flag"), [([2], "dead channel"), ([1, 2, 3, 4], "carrier missing")])
def test_a_carrier_that_goes_for_a_moment_is_flagged(sound, columns, flag):
    broken = sound.copy()
    broken[SECOND : SECOND + 40_000, columns] = np.random.default_rng(0).normal(
        0, 1e-4, (40_000, len(columns))
    )
    assert flags(broken) == (flag,)


def test_one_covered_receiver_is_weak(sound):
    (finding,) = check_take([sound * [1, 1, 0.08, 1, 1]], RIG).findings
    assert finding.flag == "carrier weak"
    assert "“r2”" in finding.message


def test_speech_at_either_end_is_cut_off_unless_the_take_is_unprompted(sound):
    loudest = np.argmax(np.abs(sound[:, 0]))
    for part in (sound[loudest:], sound[:loudest]):
        assert flags(part) == ("cut-off speech",)
        assert not flags(part, replace(RIG, prompted=False))


def test_a_pedals_click_is_not_speech(sound):
    clicked = sound.copy()
    clicked[-9000:-8500, 0] += np.random.default_rng(0).normal(0, 0.2, 500)
    assert not flags(clicked)
    assert flags(clicked[-60_000:]) == ("too quiet",)


def test_a_silent_unprompted_take_is_sound(sound):
    assert not flags(sound[: SECOND // 2], replace(RIG, prompted=False))
    assert not flags(sound[:4096], replace(RIG, prompted=False))


def test_a_microphone_that_dies_in_a_long_take_is_flagged():
    samples = simulate_take("", rate_hz=16_000, inputs=1, seconds=20).samples
    samples[12 * 16_000 :] = 0
    (finding,) = check_speech(samples, prompted=False).findings
    assert (finding.flag, finding.sample) == ("dead channel", 12 * 16_000)


@pytest.mark.parametrize("count", [0, 1, 100, 1000, 5000, 12_000])
def test_the_shortest_takes_are_flagged_and_break_nothing(sound, count):
    assert flags(sound[:count])
    assert flags(np.zeros((count, 5), np.int16))


def test_memory_does_not_grow_with_the_take():
    second = np.random.default_rng(0).normal(0, 1e-3, (44_100, 2))
    second[:, 1] += 0.1 * np.cos(2 * np.pi * 20_000 / 44_100 * np.arange(44_100))

    def peak_bytes(seconds):
        tracemalloc.start()
        check_take([second] * seconds, Setup(44_100, ("m", "r"), 0, (1,), 20_000))
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak

    assert peak_bytes(100) < peak_bytes(10) + 200_000
