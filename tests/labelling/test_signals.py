from contextlib import closing

import numpy as np
import pytest
from scipy.signal import ShortTimeFFT, get_window

from sorilab.dsp.spectrogram import spectrogram
from sorilab.labelling.signals import Signals
from sorilab_projects import SorilabError
from sorilab_projects.records.recordings import Channel
from tests.labelling.takes import ultrasonic_take
from tests.recordings import add_recording


def test_the_spectrogram_matches_scipy():
    noise = np.random.default_rng(1).normal(size=8000).astype(np.float32)
    picture = spectrogram(noise, 8000, 0, 1, 200, 0.0101)
    taper = get_window("hann", 162)[1::2]
    peer = ShortTimeFFT(taper, 40, 8000, mfft=128, scale_to="magnitude").stft(noise, 0, 200, k_offset=20)
    assert picture.db == pytest.approx(20 * np.log10(2 * np.abs(peer)), abs=0.05)
    assert picture.frequencies_hz[[0, -1]] == pytest.approx([0, 4000])


def test_no_click_falls_between_two_columns_and_panning_changes_no_column():
    sound = np.zeros(160_000, np.float32)
    sound[np.arange(5) * 20_011 + 30_000] = 1
    whole, panned = (spectrogram(sound, 16000, start_s, start_s + 8, 100, 0.005) for start_s in (0, 1.013))
    assert np.count_nonzero(np.diff((whole.db[10] > -80).astype(int)) == 1) == 5
    shift = round((panned.start_s - whole.start_s) / 0.08)
    assert panned.db[:, :80] == pytest.approx(whole.db[:, shift : shift + 80], abs=1e-3)


@pytest.mark.parametrize(("rate_hz", "carrier_hz"), [(192_000, 40_000), (44_100, 19_993)])
def test_doppler_plays_around_1_khz_and_its_slices_join(project, rate_hz, carrier_hz):
    with closing(Signals(project, ultrasonic_take(project, -120, rate_hz, carrier_hz))) as signals:
        sound = signals.audible(1)
        whole = sound[:]
        assert np.concatenate([sound[:1777], sound[1777:2903], sound[2903:]]) == pytest.approx(
            whole, abs=1e-4
        )
    amplitudes = np.abs(np.fft.rfft(whole[1000:3000])) / 1000
    assert amplitudes[880 // 2] == pytest.approx(0.01, rel=0.1)
    assert amplitudes[1120 // 2] < 0.001
    assert np.abs(whole[200:-200]).max() < 0.1


def test_a_carrier_that_leaks_into_the_microphone_is_never_played(project):
    with closing(Signals(project, ultrasonic_take(project, 0, 44_100, 20_000))) as signals:
        assert np.abs(signals.audible()[1000:-1000]).max() < 1e-4


def test_a_receiver_with_no_carrier_says_so(project):
    channels = [Channel(name="Doppler 1", sensor="ultrasonic")]
    recording = add_recording(project, rate_hz=192_000, carrier_hz=40_000, channels=channels)
    with closing(Signals(project, recording)) as signals, pytest.raises(SorilabError, match="No carrier"):
        signals.audible()[:100]


def test_a_picture_is_the_same_whatever_was_looked_at_before(project):
    rng = np.random.default_rng(2)
    recording = add_recording(project, rng.integers(-9000, 9000, 600_000, np.int16), rate_hz=44_100)
    with closing(Signals(project, recording)) as roaming:
        for _ in range(12):
            view = (*sorted(rng.integers(0, 600_000, 2).tolist()), 50, 0.006, 8000)
            with closing(Signals(project, recording)) as fresh:
                np.testing.assert_allclose(
                    roaming.spectrogram(*view).db, fresh.spectrogram(*view).db, atol=0.01
                )


def test_the_waveform_shows_sound_that_is_on_one_side_only(project):
    stereo = np.zeros((1000, 2), np.int16)
    stereo[500, 1] = 16384
    with closing(Signals(project, add_recording(project, stereo))) as signals:
        assert signals.envelope(0, 1000, 10).highs.tolist() == [0] * 5 + [0.5] + [0] * 4
