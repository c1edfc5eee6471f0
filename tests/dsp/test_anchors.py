import numpy as np
import pytest

from sorilab.dsp.anchors import low_pass, mnru
from sorilab_projects.errors import SorilabError


@pytest.mark.parametrize("rate_hz", [16_000, 44_100, 48_000])
def test_the_low_anchor_meets_its_mask_with_no_delay(rate_hz):
    impulse = np.zeros(rate_hz, np.float32)
    impulse[rate_hz // 2] = 1
    response = low_pass(impulse, rate_hz, 3500)
    gain_db = 20 * np.log10(np.abs(np.fft.rfft(response)) + 1e-12)  # one bin a hertz
    assert np.abs(gain_db[:3501]).max() < 0.1
    assert gain_db[4000:].max() < -25
    assert gain_db[4500:].max() < -50
    assert response.argmax() == rate_hz // 2


def test_a_cut_off_above_the_sound_is_refused():
    with pytest.raises(SorilabError, match="nothing for a 7000 Hz low-pass"):
        low_pass(np.zeros(100), 8000, 7000)


@pytest.mark.parametrize("rate_hz", [8000, 16_000, 48_000])
@pytest.mark.parametrize("q_db", [5, 25])
def test_mnru_noise_is_q_down_and_stops_with_the_speech(rate_hz, q_db):
    tone = 0.1 * np.sin(2 * np.pi * 500 * np.arange(rate_hz) / rate_hz) * np.hanning(rate_hz)
    speech = np.concatenate([tone, np.zeros(rate_hz)])
    noise = mnru(speech, rate_hz, q_db, np.random.default_rng(0)) - speech
    assert 10 * np.log10(np.sum(speech**2) / np.sum(noise**2)) == pytest.approx(q_db, abs=0.1)
    assert np.abs(noise[-rate_hz // 2 :]).max() < 1e-5
