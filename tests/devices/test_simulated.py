import numpy as np
import pytest
import soxr
from hypothesis import given, settings
from hypothesis import strategies as st

from sorilab.dsp.carrier import carrier_level_db
from sorilab.dsp.demodulation import baseband
from sorilab.dsp.mel import mel_bands
from sorilab_devices.contract import FULL_SCALE, Request
from sorilab_devices.drivers.simulated import echoes
from sorilab_devices.drivers.simulated.gestures import FRAME_RATE_HZ, gestures
from sorilab_devices.drivers.simulated.options import SimulatedOptions
from sorilab_devices.drivers.simulated.phones import PHONES, REST
from sorilab_devices.drivers.simulated.spelling import breaths
from sorilab_devices.drivers.simulated.stream import SimulatedStream
from sorilab_devices.drivers.simulated.takes import simulate_take
from sorilab_devices.drivers.simulated.voices import VOICES
from sorilab_projects import SorilabError

BIRCH = "The birch canoe slid on the smooth planks."
KOREAN = "비가 그치자 하늘에 무지개가 떴습니다."


def spoken(text, voice="ara", seed=0, **options):
    take = simulate_take(text, voice, seed, rate_hz=16_000, inputs=1, **options)
    return take.samples[:, 0] / FULL_SCALE, take


def rig(**options):
    return SimulatedStream(Request(96_000, 5, 40_000), SimulatedOptions(seed=0, **options))


def run(stream, blocks):
    return np.concatenate([stream.next_block().samples for _ in range(blocks)])


def levels_db(stream):
    return carrier_level_db(run(stream, 25)[-9600:, 1:], 96_000, 40_000)


def phones(text):
    return [" ".join(word.phones) for breath in breaths(text) for word in breath]


def test_english_and_korean_are_read_by_their_rules():
    assert phones("She makes 2 white ships") == ["sh i", "m ey k s", "t u", "w ay t", "sh ih p s"]
    assert phones("바보 밥을 한국 3") == ["p a b o", "p a b eu l", "h a n g u k_", "s a m"]


@settings(max_examples=200)
@given(
    st.text(st.characters(), max_size=80) | st.text(st.characters(min_codepoint=0xAC00, max_codepoint=0xD7A3))
)
def test_any_text_gives_known_phones(text):
    assert all(name in PHONES for word in phones(text) for name in word.split())


@pytest.mark.parametrize("text", ["...", "pst", "h", "你好", "?", "ㅋㅋ", "앞"])
def test_odd_prompts_still_make_a_sound(text):
    sound, take = spoken(text)
    assert 0.02 < sound[take.speech].std() < 0.1


@pytest.mark.parametrize("voice", VOICES)
@pytest.mark.parametrize("text", [BIRCH, KOREAN])
def test_the_labels_are_true(text, voice):
    sound, take = spoken(text, voice)
    labels = take.speech_frames
    frames_db = 20 * np.log10(sound[: len(labels) * 160].reshape(-1, 160).std(axis=1))
    first, last = np.flatnonzero(labels)[[0, -1]]
    loud = np.flatnonzero(frames_db > -62)
    assert abs(loud[0] - first) <= 1
    assert abs(loud[-1] - last) <= 2
    assert labels[first : last + 1].all()


def test_silero_takes_every_voice_for_speech():
    import torch
    from silero_vad import load_silero_vad

    silero = load_silero_vad()
    for number, voice in enumerate(VOICES):
        sound, take = spoken([BIRCH, KOREAN][number % 2], voice)
        heard = (
            silero.audio_forward(torch.from_numpy(sound.astype(np.float32))[None], 16_000)[0].numpy() > 0.5
        )
        assert np.mean(heard[:-1] == take.speech[256::512][: len(heard) - 1]) > 0.9, voice


@pytest.mark.parametrize("voice", VOICES)
def test_praat_finds_each_voices_pitch_and_the_vowels_formants(voice):
    import parselmouth

    def measured(text):
        sound, take = spoken(text, voice)
        speech = parselmouth.Sound(sound[take.speech], 16_000)
        formants = speech.to_formant_burg(maximum_formant=4900 * VOICES[voice].formant_scale)
        return [
            formants.get_value_at_time(n, speech.duration / 2) / VOICES[voice].formant_scale for n in (1, 2)
        ]

    pitch_hz = parselmouth.Sound(spoken(BIRCH, voice)[0], 16_000).to_pitch().selected_array["frequency"]
    assert np.median(pitch_hz[pitch_hz > 0]) == pytest.approx(VOICES[voice].pitch_hz, rel=0.15)
    # Peterson and Barney's men: heed at 270 and 2,290 Hz, hod at 730 and 1,090 Hz.
    assert measured("이") == pytest.approx([270, 2290], rel=0.25)
    assert measured("아") == pytest.approx([730, 1090], rel=0.25)


def test_an_approaching_surface_is_shifted_up_by_the_doppler_formula():
    time_s = np.arange(100) / 1000
    towards = (
        (echoes.TRANSDUCER + echoes.RECEIVERS[0]) / 2 - [[50_000.0, 0, 0]] + np.outer(time_s, [100.0, 0, 0])
    )
    phase = np.unwrap(np.angle(echoes.reflections(towards[:, None], 40_000)[:, 0, 0]))
    assert np.polyfit(time_s, phase, 1)[0] / (2 * np.pi) == pytest.approx(
        40_000 * (343.1 / 342.9 - 1), abs=0.05
    )


@pytest.mark.parametrize(("surface", "coil"), [("lower lip", "LL"), ("upper lip", "UL"), ("chin", "JAW")])
def test_lips_and_jaw_move_as_far_and_as_fast_as_real_ones(shared_data, surface, coil):
    def extent(track, rate_hz):
        """The standard deviations of position and of speed, in the plane of the profile."""
        return np.linalg.norm(track.std(axis=0)), np.linalg.norm(np.diff(track, axis=0).std(axis=0)) * rate_hz

    tables = [
        np.genfromtxt(f, delimiter=",", names=True) for f in (shared_data / "doppler/ema_hprc").glob("*.csv")
    ]
    real = np.array([extent(np.column_stack([t[f"{coil}_x"], t[f"{coil}_z"]]), 100) for t in tables])
    simulated = []
    for voice in VOICES.values():
        away = (gestures(next(breaths(BIRCH)), voice, np.random.default_rng(0)).poses - REST) * voice.reach
        positions = echoes.positions_mm(np.column_stack([away, np.zeros(len(away))]))
        simulated.append(extent(positions[:, list(echoes.SURFACES).index(surface), ::2], FRAME_RATE_HZ))
    assert (np.mean(simulated, axis=0) > 0.8 * real.min(axis=0)).all()
    assert (np.mean(simulated, axis=0) < 1.25 * real.max(axis=0)).all()


def test_the_echoes_tell_the_voices_spectrum_and_those_of_another_sentence_do_not():
    def pair(seed):
        take = simulate_take("", seed=seed, rate_hz=96_000, seconds=12)
        frames = len(take.speech_frames)
        band = baseband(take.samples[:, 1:], 96_000)[: frames * 40].reshape(frames, 40, 4).mean(axis=1)
        band *= np.exp(-1j * np.angle(band.sum(axis=1, keepdims=True)))
        voice = soxr.resample(take.samples[:, 0] / FULL_SCALE, 96_000, 16_000)[: frames * 160].reshape(
            frames, 160
        )
        power = np.abs(np.fft.rfft(voice * np.hanning(160), 512)) ** 2
        spectra = np.log(power @ mel_bands(np.fft.rfftfreq(512, 1 / 16_000), 16))
        return np.column_stack([band.real, band.imag])[take.speech_frames == 1], spectra[
            take.speech_frames == 1
        ]

    from sklearn.neighbors import KNeighborsRegressor

    known, (heard, truth) = [pair(seed) for seed in range(4)], pair(9)
    model = KNeighborsRegressor(20).fit(*map(np.concatenate, zip(*known, strict=True)))
    assert model.score(heard, truth) > 0.2
    assert model.score(np.roll(heard, 200, axis=0), truth) < 0


def test_a_seed_repeats_a_take_and_another_does_not():
    first, again, other = (simulate_take("Go.", seed=seed, rate_hz=96_000).samples for seed in (1, 1, 2))
    np.testing.assert_array_equal(first, again)
    assert not np.array_equal(first[:999], other[:999])


def test_a_gap_removes_exactly_its_samples():
    whole, gapped = (simulate_take("", faults=f, rate_hz=96_000, seconds=1) for f in ("", "gap:5000"))
    place = np.flatnonzero((whole.samples[:99_999] != gapped.samples[:99_999]).any(axis=1))[0]
    np.testing.assert_array_equal(gapped.samples[place:][:9999], whole.samples[place + 5000 :][:9999])


def test_covering_a_receiver_lowers_its_input_and_swapped_cables_show():
    for faults, fallen in [("", 0), ("swapped:3", 1)]:
        stream = rig(faults=faults)
        before_db = levels_db(stream)
        stream.cover(0)
        assert np.flatnonzero(before_db - levels_db(stream) > 3).tolist() == [fallen]


def test_the_levels_are_the_same_on_another_day_unless_the_head_has_moved():
    another_day = SimulatedStream(Request(96_000, 5, 40_000), SimulatedOptions(seed=5, voice="emil"))
    np.testing.assert_allclose(levels_db(another_day), levels_db(rig()), atol=1)
    assert np.abs(levels_db(rig(head_mm=2)) - levels_db(rig())).max() > 6


def test_a_fault_can_strike_every_second_take_only():
    stream, overflowed = rig(faults="overflow", every=2), []
    for _ in range(4):
        stream.cue("Go.")
        overflowed.append(any([stream.next_block().overflow for _ in range(30)]))  # noqa: C419
    assert overflowed == [False, True, False, True]


def test_it_can_be_unplugged_and_can_hang():
    unplugged, hung = rig(faults="unplug:0.1"), rig(faults="hang:0.1")
    for stream in (unplugged, hung):
        run(stream, 10)
        stream.cue("")
        run(stream, 5)
    assert hung.read(0.01) is None
    with pytest.raises(SorilabError, match="has stopped"):
        unplugged.read(0.01)


@pytest.mark.parametrize(
    ("faults", "cause"),
    [
        ("fire", "no fault called 'fire'"),
        ("gap:lots", "a number from 1"),
        ("dead:9", "1 to 5"),
        ("cut-off:2", "no number"),
    ],
)
def test_a_wrong_fault_is_refused(faults, cause):
    with pytest.raises(SorilabError, match=cause):
        rig(faults=faults)
