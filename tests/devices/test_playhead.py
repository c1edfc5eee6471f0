import numpy as np
import pytest
import soxr
from hypothesis import given
from hypothesis import strategies as st

from sorilab_devices.playhead import BLOCK_SAMPLES, Playhead, Resampled, Track

RATE_HZ, FADE = 16_000, 80
RAMP = np.sin(np.pi / 2 * (np.arange(FADE) + 0.5) / FADE) ** 2


def track(source, loop=False, span=None):
    return Track(source, *(span or (0, len(source))), loop)


def pull(playhead, samples, buffer=256):
    """The left channel of what the card would get."""
    out = np.empty((samples, 2), np.float32)
    for start in range(0, samples, buffer):
        for upcoming, position in playhead.upcoming():
            upcoming.read_ahead(position)
        playhead.fill(out[start : start + buffer])
    return out[:, 0]


@given(buffer=st.integers(200, 5000), length=st.integers(1, 2 * BLOCK_SAMPLES + 5))
def test_a_clip_comes_out_unchanged_and_then_silence_whatever_the_buffer(buffer, length):
    clip = np.random.default_rng(length).uniform(-1, 1, length).astype(np.float32)
    playhead = Playhead(RATE_HZ)
    playhead.change_to(track(clip), 0)
    np.testing.assert_array_equal(pull(playhead, length + 300, buffer), np.pad(clip, (0, 300)))


@given(buffer=st.integers(1, 300))
def test_a_switch_fades_out_then_in_and_keeps_the_position(buffer):
    first, second = np.full(2000, 0.5), np.linspace(-1, 0, 2000)
    playhead = Playhead(RATE_HZ)
    playhead.change_to(track(first), 0)
    pull(playhead, 500, buffer)
    playhead.change_to(track(second))
    expected = np.concatenate([0.5 * RAMP[::-1], second[580:660] * RAMP, second[660:]])
    np.testing.assert_allclose(pull(playhead, 1500, buffer), expected, atol=1e-6)


def test_a_looped_selection_fades_at_both_ends_and_a_stop_fades_out():
    playhead = Playhead(RATE_HZ)
    playhead.change_to(track(np.ones(1000), loop=True, span=(100, 400)), 100)
    once = np.concatenate([RAMP, np.ones(140), RAMP[::-1]])
    np.testing.assert_allclose(pull(playhead, 700), np.tile(once, 3)[:700], atol=1e-6)
    playhead.change_to(None)
    np.testing.assert_allclose(pull(playhead, 200), np.pad(RAMP[::-1], (0, 120)), atol=1e-6)
    assert not playhead.upcoming()


def test_hours_of_sound_are_read_only_near_the_playhead():
    class Hours:
        read = 0

        def __len__(self):
            return 10 * 3600 * RATE_HZ

        def __getitem__(self, span):
            self.read += span.stop - span.start
            return np.ones(span.stop - span.start)

    playhead, source = Playhead(RATE_HZ), Hours()
    playhead.change_to(track(source), 9 * 3600 * RATE_HZ)
    assert pull(playhead, 1000)[FADE:].min() == 1
    assert source.read < 60 * RATE_HZ


def test_sound_that_is_not_read_in_time_is_counted_and_not_skipped():
    playhead, clip = Playhead(RATE_HZ), np.linspace(0, 1, 500, dtype=np.float32)
    playhead.change_to(track(clip), 0)
    playhead.fill(np.empty((100, 2), np.float32))
    assert playhead.starved == 1
    np.testing.assert_array_equal(pull(playhead, 500), clip)


@pytest.mark.parametrize(("from_hz", "to_hz"), [(16_000, 44_100), (192_000, 48_000), (4000, 48_000)])
def test_resampled_slices_join_into_the_resampled_whole(from_hz, to_hz):
    source = np.pad(np.random.default_rng(0).uniform(-0.5, 0.5, from_hz // 2), 501).astype(np.float32)
    resampled, whole = Resampled(source, from_hz, to_hz), soxr.resample(source, from_hz, to_hz)
    joined = np.concatenate([resampled[start : start + 7001] for start in range(0, len(resampled), 7001)])
    assert len(joined) == len(resampled)
    np.testing.assert_allclose(joined[: len(whole)], whole, atol=1e-4)
