from collections import Counter

import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from sorilab.gui.label.history import HistoryDialog
from sorilab.gui.label.keys import COMMANDS, PRESETS, preset_keys
from sorilab.labelling import versions
from sorilab.labelling.tiers import Label, Tier
from sorilab_projects import Project
from tests.gui.driving import click, open_screen
from tests.labelling.takes import prelabelled
from tests.recordings import add_recording


@pytest.fixture
def me(project, start):
    """On a second of sound with speech from 0.2 to 0.6 s."""
    prelabelled(project)
    return start()


def add_tier(me, kind, name):
    menu = me.editor.bars.tiers.menu()
    menu.aboutToShow.emit()
    next(action for action in menu.actions() if kind in action.text()).trigger()
    asking = QApplication.activeModalWidget()
    asking.form.editors["name"].setText(name)
    click(asking, "Add")
    me.window.activateWindow()
    me.qtbot.waitUntil(me.window.isActiveWindow)


def test_the_mouse_paints_drags_and_flips_on_the_frame_grid(me):
    me.drag("speech", 0.703, 0.797)
    me.drag("speech", 0.3, 0.4, Qt.MouseButton.RightButton)
    me.drag("spectrogram", 0.2, 0.152)
    assert me.speech() == [(15, 30), (40, 60), (70, 80)]
    me.double_click("speech", 0.65)
    assert me.speech() == [(15, 30), (40, 80)]
    me.press(*["Ctrl+Z"] * 4)
    assert me.speech() == [(20, 60)]
    me.press("Ctrl+Y")
    assert me.speech() == [(20, 60), (70, 80)]


def test_a_click_selects_and_changes_nothing(me):
    me.click("speech", 0.4)
    assert me.editor.desk.selection == (3200, 9600)
    me.click("waveform", 0.202)
    me.click("waveform", 0.8, modifier=Qt.KeyboardModifier.ShiftModifier)
    assert me.editor.desk.selection == (3200, 12800)
    assert not me.editor.take.can_undo


def test_the_keyboard_alone_nudges_splits_paints_and_merges(me):
    me.press("Right", ",", ",", "Right", ".")
    assert me.speech() == [(18, 61)]
    me.press(*["Ctrl+Left"] * 11, "B", "Shift+Right", "X")
    assert me.labels()[1:] == [(18, 50, "speech"), (61, 100, "non-speech")]
    me.press("Left", "M")
    assert me.speech() == [(18, 61)]
    me.press("End", "Ctrl+Shift+Left", "S", "Home", "Alt+Right", "F")
    assert me.speech() == [(0, 61), (99, 100)]


def test_a_key_that_cannot_apply_says_what_would(me):
    me.click("waveform", 0.4)
    me.press(",")
    assert "put the cursor on a boundary" in me.editor.bars.hint.text()
    assert me.window.notices.history == []


def test_edits_outlive_the_window_without_any_saving(me, project):
    me.drag("speech", 0.7, 0.8)
    recording = me.editor.take.recording
    me.window.close()
    assert versions.speech_frames(Project.open(project.root), recording).frames.sum() == 50


def test_a_take_is_labelled_from_nothing(project, start):
    add_recording(project)
    me = start()
    me.press("Return")
    assert "Nothing is labelled" in me.editor.bars.hint.text()
    me.drag("waveform", 0.3, 0.5)
    me.press("S")
    assert me.labels() == [(30, 50, "speech")]
    me.press("Shift+D", "Return")
    assert me.editor.take.frames().tolist() == [0] * 30 + [1] * 20 + [0] * 50
    assert me.screen.queue.left.text() == "Nothing is left"


def test_text_is_typed_in_place_and_its_letters_are_no_commands(me):
    add_tier(me, "interval", "words")
    me.drag("words", 0.1, 0.3)
    me.press("T")
    QTest.keyClicks(QApplication.focusWidget(), "<b>sd fx 1")
    me.press("Up", "Tab")
    QApplication.focusWidget().insert("소리")
    me.press("Return")
    assert [label.text for label in me.labels("words")] == ["<b>sd fx 1", "소리"]
    assert me.labels("words")[0][:2] == pytest.approx((1600, 4800), abs=12)
    me.double_click("words", 0.2)
    QTest.keyClicks(QApplication.focusWidget(), "dropped")
    me.press("Esc")
    assert me.labels("words")[0].text == "<b>sd fx 1"
    assert (me.speech(), me.screen.queue.left.text()[:6]) == ([(20, 60)], "1 of 1")


def test_points_and_boundaries_of_text_tiers_move_by_single_samples(me):
    add_tier(me, "point", "notes")
    me.press("Ctrl+Right", "B", "Alt+.", "T", "C", "Return", ".")
    assert me.labels("notes") == [(321, 321, "c")]
    me.press("Del")
    assert me.labels("notes") == []


def test_typing_that_is_under_way_is_kept_when_the_screen_is_left(me, project):
    add_tier(me, "interval", "words")
    me.press("T", "O", "K")
    open_screen(me.window, "project")
    assert versions.current_tiers(project, me.editor.take.recording)[1].labels == ((0, 16000, "ok"),)


def test_overlapping_labels_stand_in_rows_and_each_can_be_picked(project, start):
    turns = Tier.of("turns", "interval", [Label(-800, 9000, "A"), Label(4000, 12000, "B")])
    versions.store_tier(project, prelabelled(project), turns, origin="imported", labeller="Ara")
    me = start()
    me.click("turns", 0.4, depth=0.25)
    assert "1 label not wholly within the sound" in me.editor.bars.hint.text()
    me.press("Del")
    assert me.labels("turns") == [(4000, 12000, "B")]


def test_the_history_restores_the_prelabels(me, project):
    me.drag("speech", 0.7, 0.8)
    me.press("H")
    dialog = me.screen.findChild(HistoryDialog)
    assert [version.origin for version in dialog.table.rows] == ["corrected", "automatic"]
    dialog.table.selectRow(1)
    click(dialog, "Restore")
    assert me.speech() == [(20, 60)]


def test_enter_in_the_name_field_accepts_no_take(me):
    me.call_me("Ara")
    assert (me.editor.take.labeller, me.screen.queue.left.text()[:6]) == ("Ara", "1 of 1")


def test_holding_the_accept_key_accepts_one_take(project, start):
    for name in "abc":
        prelabelled(project, name)
    me = start()
    me.press("Return")
    for kind in (QEvent.Type.ShortcutOverride, QEvent.Type.KeyPress):
        held = QKeyEvent(kind, Qt.Key.Key_Return, Qt.KeyboardModifier.NoModifier, autorep=True)
        QApplication.sendEvent(me.canvas, held)
    assert me.screen.queue.left.text().startswith("2 of 3 left")


@pytest.mark.parametrize("preset", PRESETS)
def test_every_preset_gives_each_command_keys_of_its_own(preset):
    keys = preset_keys(preset)
    spelt = Counter(QKeySequence(key).toString() for each in keys.values() for key in each)
    assert all(keys[name] for name in COMMANDS)
    assert "" not in spelt
    assert set(spelt.values()) == {1}


@pytest.mark.parametrize(
    ("preset", "split", "merge", "zoom_in", "zoom_out"),
    [
        ("Praat", "Return", "Alt+Backspace", "Ctrl+I", "Ctrl+O"),
        ("Audacity", "Ctrl+I", "Ctrl+J", "Ctrl+1", "Ctrl+3"),
        ("ELAN", "B", "Alt+D", "Ctrl+=", "Ctrl+-"),
    ],
)
def test_another_programs_keys_win_over_the_windows_own(me, preset, split, merge, zoom_in, zoom_out):
    me.editor.bars.form.editors["keys"].setCurrentText(preset)
    me.click("waveform", 0.4)
    me.press(split, zoom_in, zoom_in, zoom_out)
    assert (me.speech(), me.canvas.view.span, me.window.current) == ([(20, 40), (40, 60)], 8000, "label")
    me.press(merge)
    assert me.speech() == [(20, 60)]
