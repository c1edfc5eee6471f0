import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st

from sorilab.dsp.alignment import delay_samples, shifted


@settings(max_examples=25, deadline=None, derandomize=True)
@given(delay=st.integers(-2000, 2000), gain=st.sampled_from([-1.0, 0.01, 3.0]))
def test_a_delayed_noisy_copy_is_put_back_to_the_sample(delay, gain):
    rng = np.random.default_rng(0)
    reference = np.pad(rng.standard_normal(6000), 2000)
    other = gain * (np.roll(reference, delay) + rng.standard_normal(len(reference)))
    assert delay_samples(reference, other, 8000) == delay
    np.testing.assert_allclose(
        shifted(np.roll(reference, delay), delay, len(reference)), reference, atol=1e-6
    )


def test_a_vocoder_is_aligned_by_its_envelope_and_another_sentence_is_not(shared_data):
    first, second = (soundfile.read(path)[0] for path in sorted(shared_data.glob("speech/test/1867/*"))[:2])
    whispered = np.pad(first * np.random.default_rng(0).choice([-1, 1], len(first)), (800, 0))
    assert delay_samples(first, whispered, 16_000) == pytest.approx(800, abs=16)
    assert delay_samples(first, second, 16_000) is None
