import time

import pytest
from PySide6.QtCore import QObject, QPoint, Qt
from PySide6.QtWidgets import QLabel

from sorilab.listening.building import new_test
from sorilab.listening.counting import counted_votes
from sorilab.listening.tests import sittings
from sorilab.listening.wording import default_wording
from sorilab_devices import player
from sorilab_projects.records.listening import Design, Votes
from tests.gui.listen.driving import WAIT_MS, answer, click, press, sit_through, sounding_side
from tests.listening.sitting.material import METHODS, add_speech, write_outputs


def open_mode(qtbot, screen, pilot=False):
    screen.refresh()
    click(qtbot, screen.overview.pilot if pilot else screen.overview.sit)
    return screen.listener_window


def begin(qtbot, screen, sentences=1, **choices):
    add_speech(screen.project, 1, sentences, seconds=0.3)
    test = new_test(screen.project, "t", **{"practice": 0} | choices)
    mode = open_mode(qtbot, screen)
    sit_through(qtbot, mode, until="trial")
    return test, mode


def all_text(window):
    """Every text that any part of the window has: captions, tooltips, names for screen readers, titles."""
    for part in (window, *window.findChildren(QObject)):
        meta = part.metaObject()
        fields = map(meta.property, range(meta.propertyCount()))
        yield from (part.property(field.name()) for field in fields if field.typeName() == "QString")


@pytest.mark.parametrize("method", METHODS)
def test_every_method_is_sat_by_keyboard_with_no_name_in_any_widget(qtbot, window, screen, tmp_path, method):
    project, texts = screen.project, set()
    spec = write_outputs(project, add_speech(project, 1, 1, seconds=0.3), tmp_path / "secretnet")
    systems = [spec] if method == "p835" else ["noisy", spec]
    test = new_test(project, "secretname", method=method, systems=systems, practice=0)
    mode = open_mode(qtbot, screen)
    assert mode.isFullScreen()
    assert not window.isVisible()
    sit_through(qtbot, mode, on_page=lambda: texts.update(all_text(mode)))
    assert test.wording.scales[0].question in texts
    for word in ("secret", "noisy", "clean", "low-pass", "white", "sentence", "talker", project.name):
        assert word not in " ".join(texts).casefold()
    (sat,) = sittings(project, test.key)
    expected = {"mushra": [100, 90, 80, 70], "cmos": [-3, -3], "ab": [-1], "abx": [-1], "p835": [1, 1, 1]}
    assert [vote.score for vote in sat.votes] == expected.get(method, [1] * len(sat.trials))
    assert sat.finished
    assert sat.record.sides_passed
    assert all(vote.response_s > 0.3 for vote in sat.votes)
    assert len(counted_votes(project, test).rows) == len(sat.votes)
    assert not mode.close()
    press(qtbot, mode, "Ctrl+Shift+Q")
    assert window.isVisible()
    qtbot.waitUntil(lambda: screen.overview.tally.text() == "1 of 20 listeners finished")


def test_a_clip_is_heard_out_before_it_is_rated_and_replays_and_gaps_are_stored(qtbot, screen):
    test, mode = begin(qtbot, screen)
    for key in ("5", "Return"):
        press(qtbot, mode, key)
    assert (mode.sitting.done, mode.trial.rating.scores()) == (0, None)
    qtbot.waitUntil(mode.trial.rating.isEnabled, timeout=WAIT_MS)
    press(qtbot, mode, "Space")
    heard = screen.workspace.player
    qtbot.waitUntil(lambda: bool(heard._playhead.track or heard.heard), timeout=WAIT_MS)
    while not mode.trial.presentation.underruns:
        with heard._lock:  # starves the card
            time.sleep(0.5)
        qtbot.wait(100)
        if not mode.trial.presentation.underruns:
            press(qtbot, mode, "Space")
            qtbot.wait(50)
    answer(qtbot, mode, "4")
    mode.leave()
    (vote,) = counted_votes(screen.project, test).rows
    assert (vote.score, vote.underrun) == (4, True)
    assert vote.replays >= 1


def test_mushra_sliders_start_empty_and_only_the_playing_one_moves(qtbot, screen):
    _, mode = begin(qtbot, screen, method="mushra")
    page = mode.trial
    first, second, _ = page.rating.sliders
    press(qtbot, mode, "A")
    qtbot.waitUntil(first.isEnabled, timeout=WAIT_MS)
    assert [slider.score for slider in page.rating.sliders] == [None] * 3
    for slider in (first, second):
        qtbot.mouseClick(slider, Qt.MouseButton.LeftButton, pos=QPoint(20, slider.height() - 1))
    assert (first.score, second.score, page.next.isEnabled()) == (0, None, False)
    press(qtbot, mode, "Right")
    qtbot.waitUntil(second.isEnabled, timeout=WAIT_MS)
    press(qtbot, mode, "Up")
    assert (first.score, second.score, first.isEnabled()) == (0, 51, False)


def test_a_listener_stops_comes_back_to_the_same_trial_and_withdraws(qtbot, screen):
    _, mode = begin(qtbot, screen)
    answer(qtbot, mode)
    trial = mode.sitting.trial
    for key in ("Esc", "S"):
        press(qtbot, mode, key)
    assert mode.code.text() == "L02"
    assert "Unfinished: L01" in all_text(mode)
    qtbot.keyClicks(mode.code, "l01")
    press(qtbot, mode, "Return")
    assert mode.page.title.text() == "Welcome back, L01"
    press(qtbot, mode, "Return")
    assert (mode.sitting.trial, mode.count.text()) == (trial, "2 of 2")
    for key in ("Esc", "W", "Y"):
        press(qtbot, mode, key)
    assert not screen.project.versions(Votes)


def test_a_korean_pilot_with_swapped_headphones_and_markup_in_its_wording(qtbot, screen):
    add_speech(screen.project, 1, 1, seconds=0.3)
    wording = default_wording(Design(language="ko")).replace(consent="<b>동의</b> & <img src=x>")
    test = new_test(screen.project, "t", systems=["clean"], language="ko", wording=wording, practice=1)
    mode = open_mode(qtbot, screen, pilot=True)
    sit_through(qtbot, mode, until="consent")
    assert (mode.page.text.text(), mode.page.text.textFormat()) == (wording.consent, Qt.TextFormat.PlainText)
    sit_through(qtbot, mode, until="sides")
    press(qtbot, mode, {"Left": "Right", "Right": "Left"}[sounding_side(screen.workspace.player)])
    assert any("반대쪽" in label.text() for label in mode.page.findChildren(QLabel))
    press(qtbot, mode, "S")
    sit_through(qtbot, mode)
    assert not sittings(screen.project, test.key)[0].record.sides_passed
    assert counted_votes(screen.project, test).left_out == {"pilot": 2}


def test_unplugged_headphones_stop_the_trial_until_they_are_back(qtbot, screen, virtual_card, monkeypatch):
    _, mode = begin(qtbot, screen, method="mushra")
    qtbot.waitUntil(lambda: mode.trial.presentation.sounding == 0, timeout=WAIT_MS)
    monkeypatch.setattr(player, "DEAD_AFTER_S", 1.0)
    virtual_card.unplug()
    qtbot.waitUntil(lambda: mode.trial is None, timeout=WAIT_MS)
    assert "output has stopped" in mode.page.text.text()
    monkeypatch.setattr(player, "DEAD_AFTER_S", 3.0)
    qtbot.waitUntil(lambda: screen.workspace.player.stalled, timeout=WAIT_MS)
    virtual_card.reset()
    press(qtbot, mode, "Return")
    qtbot.waitUntil(lambda: mode.trial.presentation.was_heard(0), timeout=WAIT_MS)
