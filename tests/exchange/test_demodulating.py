import numpy as np
import pytest
import soundfile

import sorilab
from sorilab.exchange.sound_files import SoundReader, write_sound
from sorilab_projects import SorilabError

RATE_HZ = 192_000


def tones(*parts, seconds=1.5, rate_hz=RATE_HZ):
    time_s = np.arange(round(seconds * rate_hz)) / rate_hz
    return sum(amplitude * np.cos(2 * np.pi * frequency_hz * time_s) for frequency_hz, amplitude in parts)


def amplitude_at(samples, frequency_hz):
    window = np.hanning(len(samples))
    wave = np.exp(-2j * np.pi * frequency_hz * np.arange(len(samples)) / 4000)
    return 2 * abs(np.sum(samples * window * wave)) / window.sum()


@pytest.fixture
def take(tmp_path):
    """A microphone with no carrier, a receiver with an approaching echo, and one with a receding echo."""
    voice = tones((1000, 0.5))
    receivers = [tones((40_007, 0.3), (40_007 + shift_hz, 0.003)) for shift_hz in (50, -120)]
    soundfile.write(tmp_path / "소리.wav", np.column_stack([voice, *receivers]), RATE_HZ, "PCM_24")
    return tmp_path / "소리.wav"


def test_the_command_moves_each_channels_carrier_to_1_khz(cli, take, tmp_path):
    result = cli.json("demodulate", take, tmp_path / "out.wav")
    assert result["carrier_hz"] == pytest.approx(40_007, abs=0.05)
    written, rate_hz = soundfile.read(tmp_path / "out.wav")
    assert (rate_hz, written.shape) == (4000, (6000, 3))
    assert amplitude_at(written[:, 0], 1000) < 1e-5
    for column, echo_hz, mirror_hz in [(1, 1050, 950), (2, 880, 1120)]:
        assert amplitude_at(written[:, column], 1000) == pytest.approx(0.3, rel=0.01)
        assert amplitude_at(written[:, column], echo_hz) == pytest.approx(0.003, rel=0.01)
        assert amplitude_at(written[:, column], mirror_hz) < 1e-5


def test_chosen_channels_come_in_the_order_given(take, tmp_path):
    assert sorilab.demodulate(take, tmp_path / "out.flac", channels=[3, 2]).channels == (3, 2)
    written, _ = soundfile.read(tmp_path / "out.flac")
    assert amplitude_at(written[:, 0], 880) == pytest.approx(0.003, rel=0.01)


def test_a_faint_whine_before_the_generator_starts_is_not_the_carrier(tmp_path):
    samples = tones((18_500, 0.001), seconds=12, rate_hz=44_100)
    samples[-5 * 44_100 :] += tones((20_000, 0.2), seconds=5, rate_hz=44_100)
    soundfile.write(tmp_path / "late.wav", samples, 44_100)
    assert sorilab.demodulate(tmp_path / "late.wav", tmp_path / "out.wav").carrier_hz == pytest.approx(
        20_000, abs=1
    )


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"channels": [1]}, "No carrier"),
        ({"channels": [2, 5]}, "no channel 5: it has 3 channels"),
        ({"channels": [0]}, "counted from 1"),
        ({"carrier_hz": 25_000}, "No carrier was found near 25,000"),
        ({"carrier_hz": 100_000}, "too low for a carrier"),
        ({"carrier_hz": float("nan")}, "in hertz"),
    ],
)
def test_a_refusal_names_the_cause_and_writes_nothing(take, tmp_path, options, cause):
    noisy = soundfile.read(take)[0] + np.random.default_rng(0).normal(0, 1e-4, (288_000, 3))
    soundfile.write(take, noisy, RATE_HZ)
    with pytest.raises(SorilabError, match=cause):
        sorilab.demodulate(take, tmp_path / "out.wav", **options)
    assert list(tmp_path.iterdir()) == [take]


def test_simulated_sound_stays_marked(take, tmp_path):
    write_sound(tmp_path / "made.wav", [soundfile.read(take)[0]], RATE_HZ, 3, "PCM_16", simulated=True)
    for source, simulated in [(take, False), (tmp_path / "made.wav", True)]:
        assert sorilab.demodulate(source, tmp_path / "out.wav").simulated == simulated
        with SoundReader(tmp_path / "out.wav") as written:
            assert written.simulated == simulated


def test_the_input_is_never_overwritten(take):
    before = take.read_bytes()
    with pytest.raises(SorilabError, match="is the input"):
        sorilab.demodulate(take, take.parent / "." / take.name)
    assert take.read_bytes() == before
