import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QImage, QWheelEvent
from PySide6.QtWidgets import QApplication

from sorilab.gui.label.viewport import Viewport
from sorilab.gui.theme import theme
from sorilab.gui.widgets.spectrogram import Spectrograms
from sorilab.labelling.tiers import Label, Tier
from sorilab.labelling.versions import store_tier
from sorilab_projects.sound import Sound
from tests.gui.driving import click
from tests.labelling.takes import prelabel, prelabelled, ultrasonic_take
from tests.recordings import add_recording

HOUR_RATE_HZ = 2205  # No whole number of samples makes a frame.


def burst(seconds, rate_hz, at_s, tone_hz):
    """Silence, but for a fifth of a second of a tone."""
    samples = np.zeros(round(seconds * rate_hz), np.int16)
    tone = 9000 * np.sin(2 * np.pi * tone_hz * np.arange(rate_hz // 5) / rate_hz)
    samples[round(at_s * rate_hz) :][: len(tone)] = tone
    return samples


def ink(image, lane):
    """How far each pixel of a lane is from the lane's usual shade."""
    grey = image.convertToFormat(QImage.Format.Format_Grayscale8)
    pixels = np.frombuffer(grey.constBits(), np.uint8).reshape(grey.height(), -1).astype(float)
    area = lane.area.toRect().adjusted(3, 1, -3, -2)
    inside = pixels[area.top() : area.bottom() + 1, area.left() : area.right() + 1]
    return np.abs(inside - np.median(inside))


def inked_span_s(image, lane):
    shown = ink(image, lane)
    columns = np.flatnonzero((shown > shown.max() / 2).sum(axis=0) > 3) + lane.area.left() + 3
    return lane.sample(columns[[0, -1]].astype(float)) / lane.view.rate_hz


def wheel(me, point, notches, modifier=Qt.KeyboardModifier.NoModifier):
    turn, phase = QPoint(0, 120 * notches), Qt.ScrollPhase.NoScrollPhase
    event = QWheelEvent(
        QPointF(point), QPointF(point), QPoint(), turn, Qt.MouseButton.NoButton, modifier, phase, False
    )
    QApplication.sendEvent(me.canvas, event)


@pytest.fixture
def hour(project, start):
    add_recording(project, burst(3600, HOUR_RATE_HZ, 3540.4, 500), rate_hz=HOUR_RATE_HZ)
    me = start()
    me.canvas.show_view(me.canvas.view.showing(3540 * HOUR_RATE_HZ, 3541 * HOUR_RATE_HZ))
    return me


def test_a_tone_is_drawn_at_its_time_and_frequency(project, start):
    add_recording(project, burst(2, 44100, 0.9, 3000), rate_hz=44100)
    me = start()
    me.press("End")
    image = me.picture()
    for lane in ("waveform", "spectrogram"):
        assert inked_span_s(image, me.lane(lane)) == pytest.approx((0.9, 1.1), abs=0.01)
    rows = ink(image, me.lane("spectrogram")).sum(axis=1)
    loudest = np.flatnonzero(rows > 0.95 * rows.max()).mean()
    assert 8000 * (1 - (loudest + 1.5) / (len(rows) + 3)) == pytest.approx(3000, abs=80)


def test_the_view_settings_change_the_spectrogram_and_are_remembered(project, start):
    add_recording(project, burst(1, 16000, 0.4, 3000))
    me = start()

    def band_pixels():
        return np.count_nonzero(ink(me.picture(), me.lane("spectrogram"))[:, 420] > 100)

    wide = band_pixels()
    me.editor.bars.form.editors["window_ms"].setText("40")
    assert 0 < band_pixels() < wide / 3
    me.editor.bars.form.editors["window_ms"].setText("nonsense")
    assert type(me.canvas.options).recall().window_ms == 40


def test_the_picture_and_the_labels_match_the_sound_at_minute_59(hour):
    assert inked_span_s(hour.picture(), hour.lane("waveform")) == pytest.approx((3540.4, 3540.6), abs=0.003)
    hour.drag("speech", 3540.4, 3540.6)
    assert hour.speech() == [(354_040, 354_060)]
    assert hour.editor.bars.position.text().startswith("59:00.40 to 59:00.60")


def test_the_sound_that_plays_at_minute_59_is_the_one_selected(hour, monkeypatch):
    asked = []
    monkeypatch.setattr(hour.window.workspace.player, "play", lambda *request: asked.append(request))
    hour.drag("waveform", 3540.3, 3540.7)
    hour.press("Space")
    ((source, rate_hz, _, _, span),) = asked
    assert np.flatnonzero(source[slice(*span)])[[0, -1]] / rate_hz == pytest.approx((0.1, 0.3), abs=0.001)


def test_the_playhead_reaches_minute_59_with_the_sound(hour, virtual_card):
    heard = []
    hour.editor.playback.reached.connect(heard.append)
    hour.drag("waveform", 3540.4, 3540.9)
    hour.press("Space")
    hour.qtbot.waitUntil(lambda: heard[-1] is None, timeout=60_000)
    start, stop = hour.editor.desk.selection
    assert heard[0] == start
    assert heard[:-1] == sorted(heard[:-1])
    assert heard[-2] <= stop


@pytest.mark.parametrize(
    ("keys", "span", "rate_hz", "loop"),
    [
        (["Space"], (9600, 16000), 16000, False),
        (["Q"], (3200, 9600), 16000, False),
        (["Left", "W"], (3200, 9600), 16000, False),
        (["L", "R", "R", "Shift+Space"], (0, 16000), 8000, True),
        (["Alt+Left", "Space"], (3200, 9600), 16000, False),
    ],
)
def test_each_play_key_asks_the_player_for_its_stretch(
    project, start, monkeypatch, keys, span, rate_hz, loop
):
    prelabelled(project)
    me, asked = start(), []
    monkeypatch.setattr(me.window.workspace.player, "play", lambda *request: asked.append(request[1:]))
    me.press("Right", "Right", *keys)
    assert asked == [(rate_hz, span[0], loop, span)]


def test_ultrasound_is_shown_and_played_demodulated(project, start, monkeypatch):
    ultrasonic_take(project, shift_hz=150)
    me, asked = start(), []
    rows = ink(me.picture(), me.lane("doppler")).sum(axis=1)
    upper = rows[: len(rows) // 2 - 10]
    assert 400 - 800 * (np.flatnonzero(upper > 0.95 * upper.max()).mean() + 1.5) / (
        len(rows) + 3
    ) == pytest.approx(150, abs=15)
    monkeypatch.setattr(me.window.workspace.player, "play", lambda *request: asked.append(request))
    me.editor.bars.channel.setCurrentIndex(1)
    me.editor.bars.channel.activated.emit(1)
    me.press("Space")
    assert (asked[0][1], len(asked[0][0])) == (4000, 4000)


def test_zooming_stays_on_the_pointer_from_the_hour_down_to_samples(hour):
    hour.press("A")
    point = hour.point("waveform", 1800)
    under = hour.lane("waveform").sample(float(point.x()))
    for _ in range(12):
        wheel(hour, point, 4)
    assert hour.canvas.view.span == pytest.approx(16)
    assert hour.lane("waveform").sample(float(point.x())) == pytest.approx(under, abs=0.01)
    wheel(hour, point, -1, Qt.KeyboardModifier.ShiftModifier)
    assert hour.lane("waveform").sample(float(point.x())) == pytest.approx(under + 2, abs=0.01)
    hour.click("overview", 600)
    assert hour.canvas.view.start / HOUR_RATE_HZ == pytest.approx(600, abs=3)


def test_only_what_is_shown_is_read(hour, monkeypatch):
    hour.picture()
    read, sizes = Sound.read, []
    monkeypatch.setattr(Sound, "read", lambda *span: sizes.append(len(block := read(*span))) or block)
    hour.press("PgUp")
    hour.picture()
    hour.press("A")
    hour.picture()
    assert 0 < sum(sizes) < 2 * HOUR_RATE_HZ
    assert "Zoom in" in hour.canvas.pictures.ready["spectrogram"]


def test_the_overview_follows_an_edit_and_outlasts_a_zoom(project, start):
    prelabelled(project)
    me = start()
    spot = me.point("overview", 0.8, depth=0.06)
    before = me.picture().copy(spot.x() - 20, spot.y(), 40, 30)
    me.press("+")
    me.picture()
    me.press("-")
    assert me.picture().copy(spot.x() - 20, spot.y(), 40, 30) == before
    me.drag("speech", 0.7, 0.9)
    assert me.picture().copy(spot.x() - 20, spot.y(), 40, 30) != before


def test_thousands_of_labels_are_drawn_as_the_share_that_they_cover(project, start):
    recording = add_recording(project, np.zeros(200_000, np.int16), rate_hz=1000)
    prelabel(project, recording, speech=[(frame, frame + 3) for frame in range(10_000, 20_000, 4)])
    marks = tuple(Label(time, time, "x") for time in range(0, 50_000, 10))
    store_tier(project, recording, Tier("marks", "point", marks), origin="imported", labeller="Ara")
    me = start()
    me.press("A")
    image = me.picture()
    blank, shaded = (image.pixelColor(me.point("speech", time_s)) for time_s in (50, 150))
    assert blank.name() == theme().panel != shaded.name() != theme().accent
    assert image.pixelColor(me.point("marks", 20)) != image.pixelColor(me.point("marks", 80))


@pytest.mark.parametrize(
    "samples", [np.zeros(1, np.int16), np.zeros(200, np.int16), np.float32([np.nan, np.inf] * 900)]
)
def test_a_tiny_silent_or_broken_sound_is_shown_and_takes_every_key(project, start, samples):
    add_recording(project, samples)
    me = start()
    me.picture()
    for name, action in me.editor.keys.actions.items():
        if name != "history":
            action.trigger()
    me.picture()
    assert not any(isinstance(picture, str) for picture in me.canvas.pictures.ready.values())


def test_a_damaged_recording_is_named_and_the_others_still_open(project, start, qtbot):
    broken = prelabelled(project, "broken", sure=0.6)
    prelabelled(project, "whole")
    project.content_path(broken).write_bytes(b"not HDF5")
    me = start()
    assert "damaged" in me.screen.empty.advice.text()
    me.screen.queue.table.selectRow(1)
    assert me.editor.take.recording.name == "whole"


def test_the_picture_exports_as_svg_and_png(project, start, tmp_path):
    prelabelled(project)
    me = start()
    me.picture()
    for name in ("take.svg", "take.png"):
        me.canvas.export(tmp_path / name)
    assert "non-speech" in (tmp_path / "take.svg").read_text()
    assert QImage(tmp_path / "take.png").width() == 3 * me.canvas.width()


def test_an_empty_project_points_to_importing(start):
    me = start()
    assert me.screen.empty.isVisible()
    click(me.screen, "Import speech")
    assert me.window.current == "project"


def test_the_axis_counts_in_seconds_or_on_the_clock():
    assert [text for _, text in Viewport(500, 100, 0, 250).ticks(3)] == ["0", "1", "2"]
    assert [text for _, text in Viewport(10**6, 100, 359_990, 360_010).ticks(2)] == [
        "59:59.9",
        "1:00:00.0",
        "1:00:00.1",
    ]


def test_sounds_that_are_compared_share_one_scale(qtbot):
    plots = Spectrograms("Before and after")
    qtbot.addWidget(plots)
    tone = burst(1, 16000, 0.4, 3000) / 32768
    plots.show_sounds({"loud": (tone, 16000), "quiet": (tone / 100, 16000)})
    loud, quiet = (plot.items[0].image.max() for plot in plots.plots)
    assert (loud, quiet) == (255, pytest.approx(255 * 35 / 75, abs=1))
