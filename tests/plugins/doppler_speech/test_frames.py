import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sorilab.dsp.demodulation import real_signal
from sorilab.dsp.mel import mel
from sorilab_plugins.doppler_speech.distortion import mel_cepstral_distortion_db
from sorilab_plugins.doppler_speech.mel_frames import MelFrames
from sorilab_plugins.doppler_speech.movement_frames import SIDEBANDS, VIBRATION, MovementFrames, moving_echo
from sorilab_plugins.doppler_speech.phase import with_phase
from sorilab_plugins.doppler_speech.representation import Moments
from sorilab_plugins.doppler_speech.spool import Spool
from tests.plugins.doppler_speech.takes import clip

TIME_S = np.arange(12_000) / 4000


def receiver(echo, carrier=0.1):
    """(samples, 1), demodulated."""
    noise = 1e-6 * np.random.default_rng(0).standard_normal((len(echo), 1), np.float32)
    return real_signal((carrier * (1 + echo)).astype(np.complex64)[:, None]) + noise


def tone(shift_hz, amplitude=0.01):
    return amplitude * np.exp(2j * np.pi * shift_hz * TIME_S)


def test_the_papers_frames_are_log_sums_of_magnitudes_in_mel_triangles():
    signals = clip(0).doppler().samples
    analysed = MelFrames().analysed(signals)
    assert analysed.shape == (-(-len(signals) // 400), 4, 16)
    # Frame 10 is centred on the hop from 1.0 to 1.1 s.
    magnitudes = np.abs(np.fft.rfft(signals[3800:4600, 2]))
    edges = np.linspace(0, mel(2000), 18)
    triangles = np.array([np.interp(mel(np.arange(401) * 5), edges[n : n + 3], [0, 1, 0]) for n in range(16)])
    np.testing.assert_allclose(analysed[10, 2], np.log(triangles @ magnitudes / triangles.sum(1)), atol=0.01)


@pytest.mark.parametrize(("shift_hz", "place"), [(25, 7), (-37.5, 2)])
def test_clutter_goes_and_an_echo_40_db_weaker_keeps_its_sign(shift_hz, place):
    signals = receiver(tone(shift_hz) + tone(0.05, 0.3))
    sidebands = MovementFrames().analysed(signals)[60:-60, 0, SIDEBANDS]
    assert set(sidebands.argmax(axis=1)) == {place}
    assert np.abs(moving_echo(signals[:, 0])[120:-120]).max() < 0.01


def test_the_skins_vibration_shows_at_its_pitch_beside_a_moving_mouth():
    echo = tone(20, 0.1) + 1e-3j * np.sin(2 * np.pi * 187.5 * TIME_S)
    vibration = MovementFrames().analysed(receiver(echo))[10:-10, 0, VIBRATION]
    assert set(78.125 + 15.625 * vibration.argmax(axis=1)) == {187.5}


def test_another_days_gain_phase_and_distance_give_the_same_movement():
    frames, echo = MovementFrames(), tone(10, 0.02) * np.sin(2 * np.pi * 3 * TIME_S)
    first, second = (frames.analysed(one) for one in (receiver(echo), receiver(1.5 * echo, 0.4j)))
    moments = Moments.over([first])
    np.testing.assert_allclose(
        *(frames.inputs(one[None], moments)[0, 50:-50, :25] for one in (first, second)), atol=0.05
    )


@pytest.mark.parametrize("frames", [MelFrames(), MovementFrames()])
def test_speech_comes_back_from_its_frames_at_its_own_time_pitch_and_level(frames):
    voice = np.zeros(16_037, np.float32)
    voice[4800:11_200] = 0.1 * np.sin(2 * np.pi * 1000 / 16_000 * np.arange(6400))
    made = with_phase(frames.magnitudes(frames.targets(voice)), frames.stft, len(voice))
    assert made.shape == voice.shape
    assert np.average(np.arange(len(made)), weights=made**2) == pytest.approx(8000, abs=40)
    assert np.abs(np.fft.rfft(made, 16_000)).argmax() == pytest.approx(1000, abs=20)
    assert made[6400:9600].std() == pytest.approx(0.1 / 2**0.5, rel=0.1)


def test_rebuilt_phases_make_the_spectra_of_real_frames_consistent():
    stft, voice = MovementFrames.stft, clip(0).sound.samples
    magnitudes = np.abs(stft.forward(voice))
    error = np.abs(stft.forward(with_phase(magnitudes, stft, len(voice)))) - magnitudes
    assert np.linalg.norm(error) < 0.15 * np.linalg.norm(magnitudes)


def test_mel_cepstral_distortion_is_the_rms_of_a_known_ripple_whatever_the_level():
    noise = np.random.default_rng(0).standard_normal(16_000)
    ripple_db = 6 * np.cos(3 * np.pi * mel(np.arange(8001)) / mel(8000))
    rippled = np.fft.irfft(np.fft.rfft(noise) * 10 ** (ripple_db / 20))
    assert mel_cepstral_distortion_db(noise, 3 * rippled) == pytest.approx(6 / 2**0.5, rel=0.03)
    assert mel_cepstral_distortion_db(noise, 3 * noise) < 0.01


@given(st.lists(st.integers(1, 9), min_size=1, max_size=4), st.data())
def test_a_spool_gives_any_rows_of_any_array_and_repeats_its_ends(lengths, data):
    arrays = [np.random.default_rng(n).random((length, 2, 3), np.float32) for n, length in enumerate(lengths)]
    spool = Spool()
    for array in arrays:
        spool.append(array)
    index = data.draw(st.integers(0, len(arrays) - 1))
    start = data.draw(st.integers(-5, lengths[index] - 1))
    stop = data.draw(st.integers(max(start, 0) + 1, lengths[index] + 5))
    padded = np.pad(arrays[index], ((5, 5), (0, 0), (0, 0)), "edge")
    np.testing.assert_array_equal(spool.rows(index, start, stop), padded[start + 5 : stop + 5])
