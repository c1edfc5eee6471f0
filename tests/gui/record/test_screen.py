import time

import numpy as np
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QPlainTextEdit

from sorilab.gui.theme import theme
from sorilab.recording.profiles import RIGS
from sorilab_projects import Project
from sorilab_projects.records.checklists import Alignment
from sorilab_projects.records.recordings import Recording
from sorilab_projects.records.sessions import Session, Skip
from sorilab_projects.records.subjects import Subject
from tests.gui.driving import click, messages, open_screen, press, wait_for_work
from tests.gui.record.operator import (
    dialog,
    fill_in,
    go_through_checklist,
    pass_time,
    pick,
    record_prompt,
    set_up,
    start,
    type_text,
    wait,
    wait_for_checks,
)
from tests.recording.rigging import compare_with_known, known_samples


def import_prompts(screen, answer_dialog, path, *texts):
    path.write_text("\n".join(texts), "utf-8")
    answer_dialog(path)
    click(screen, "Import…")
    wait(lambda: screen.setup.prompts.chooser.value)
    screen.setup.prompts.shuffle.click()


def test_a_session_runs_by_keyboard_and_resumes(qtbot, window, project, answer_dialog, tmp_path):
    screen = set_up(window, rig="paper", speed=3, seed=1)
    import_prompts(screen, answer_dialog, tmp_path / "day 1.txt", "<b>Ma</b>", "Papa", "바다", "Lulu")
    live = start(screen)
    assert screen.simulated.isVisible()
    go_through_checklist(live)
    press(window, "Ctrl+U")
    subject = live.subject_window
    pass_time(live, 0.3)
    assert (subject.isVisible(), subject.text, subject.speak) == (True, "<b>Ma</b>", False)
    record_prompt(live)
    press(window, "S")
    type_text("hard to say")
    press(window, "Return")
    assert subject.text == "바다"
    record_prompt(live)
    press(window, "R")
    record_prompt(live)
    wait_for_checks(live)
    assert "S1_s1_0003_t2 is good" in live.prompt.verdict.text()
    assert live.progress.heading.text() == "3 of 4 done"
    press(window, "P")
    assert window.workspace.player.playing
    press(window, "Ctrl+E")
    assert [figure.text() for figure in live.summary.figures.values()] == ["2", "0", "1", "1"]
    press(window, "E")
    wait_for_work(qtbot, window)

    assert screen.setup.start.text() == "Resume S1_s1 (3 of 4)"
    live = start(screen)
    go_through_checklist(live)
    assert live.prompt.prompter.text == "Lulu"
    record_prompt(live)
    wait(lambda: live.summary.heading.text() == "The session is complete")
    stored = Project.open(project.root)
    assert [take.text for take in stored.current(Recording)] == ["<b>Ma</b>", "바다", "바다", "Lulu"]
    assert [skip.reason for skip in stored.current(Skip)] == ["hard to say"]
    assert stored.current(Alignment)[0].answers == (True, True, 12.5, 12.5, True, True, True)
    assert len(stored.current(Session)) == 1


def test_a_flagged_prompt_is_not_done_until_it_is_left_as_it_is(qtbot, window, answer_dialog, tmp_path):
    screen = set_up(window, rig="microphone", speed=3, seed=1, faults="clipping:40")
    import_prompts(screen, answer_dialog, tmp_path / "loud.txt", "Ma", "Papa")
    for key, done in (("Space", "0 of 2"), ("S", "1 of 2")):
        live = start(screen)
        go_through_checklist(live)
        if key == "Space":
            record_prompt(live)
            wait_for_checks(live)
        else:
            for step in ("Left", "S"):
                press(window, step)
            type_text("always shouted")
            press(window, "Return")
        wait(lambda live=live: live.sitting.phase == "ready")
        assert live.progress.heading.text() == f"{done} done"
        press(window, "Ctrl+E")
        press(window, "E")
        wait_for_work(qtbot, window)
        assert screen.setup.start.text() == f"Resume S1_s1 ({done})"


def test_no_sample_is_lost_while_the_window_is_blocked(window, project, virtual_card):
    virtual_card.feed(known_samples(0, 30 * 192_000))
    screen = set_up(window, device="rig (")
    pick(screen.setup.prompts.chooser, "None")
    live = start(screen)
    go_through_checklist(live)
    press(window, "Space")
    wait(lambda: live.prompt.prompter.speak)
    press(window, "Ctrl+1")
    assert window.current == "record"
    assert "Stop it first" in messages(window)
    blocked_until = time.monotonic() + 5
    while time.monotonic() < blocked_until:
        sum(range(10**6))  # It holds the interpreter's lock, as a heavy import does.
    press(window, "Space")
    wait_for_checks(live)
    (take,) = project.current(Recording)
    right, silent, wrong = compare_with_known(project, take)
    assert wrong == 0
    assert right > silent
    assert take.duration_s > 5


def test_the_live_signals_are_drawn_and_a_clip_is_held(window):
    live = start(set_up(window, rig="paper", speed=3, seed=1, faults="clipping"))
    press(window, "Ctrl+K")
    type_text("practice")
    press(window, "Return")
    record_prompt(live)
    pass_time(live, 1)
    assert [live.signals.meters.reading(row)[0] == "CLIP" for row in range(5)] == [True] + [False] * 4
    wait_for_checks(live)
    assert "clipping" in live.prompt.verdict.text()
    assert live.progress.flagged.text() == "1 to retake"
    for image in live.signals.scopes.spectrograms:
        rows = len(image.image)
        assert np.median(image.image, axis=1).argmax() == rows // 2  # the carrier, at no shift
    picture = live.signals.scopes.grab().toImage()
    pixels = [picture.pixelColor(x, y) for x in range(picture.width() // 5) for y in range(picture.height())]
    assert pixels.count(QColor(theme().accent)) > 50


def test_an_unplugged_device_raises_the_alarm_and_reconnects(window, project):
    live = start(set_up(window, rig="microphone", speed=4, faults="unplug:1"))
    go_through_checklist(live)
    press(window, "Space")
    wait(live.alarm.isVisible)
    assert "pulled its cable" in live.alarm.message.advice.text()
    assert not live.subject_window.speak
    press(window, "Space")
    assert live.alarm.isVisible()
    press(window, "F5")
    wait(live.checklist.isVisible)
    wait_for_checks(live)
    assert "interrupted" in project.current(Recording)[0].flags


def test_a_refused_device_says_why_and_stores_no_session(window, project):
    screen = set_up(window, device="replay")
    press(window, "Ctrl+Return")
    wait(lambda: "needs a sound file" in screen.setup.status.text())
    assert (screen.live, project.current(Session)) == (None, [])
    assert screen.setup.start.isEnabled()


def test_subjects_rigs_and_checklists_are_edited_in_place(window, project):
    screen = open_screen(window, "record")
    assert not screen.setup.start.isEnabled()
    click(screen, "New subject…")
    fill_in(screen, name="S1", sex="female", language="Korean", publishing="refused")
    click(screen, "New subject…")
    assert "already" in fill_in(screen, name="s1").problem.text()
    click(dialog(screen), "Cancel")
    (subject,) = project.current(Subject)
    assert (subject.sex, subject.language, subject.consent.publishing) == ("female", "Korean", "refused")

    screen.setup.rig.edit_rig.click()
    assert "one input" in fill_in(screen, name="booth", receiver_inputs="1, 2").problem.text()
    fill_in(screen, receiver_inputs="7, 8")
    assert screen.setup.rig.rigs.value == RIGS.find("booth")
    assert RIGS.find("booth").inputs == (1, 7, 8)

    screen.setup.rig.edit_checklist.click()
    dialog(screen).findChild(QPlainTextEdit).setPlainText("Chin rest [mm]\nLaser off")
    fill_in(screen)
    assert [item.unit for item in screen.setup.rig.checklists.value.items] == ["mm", ""]


def test_a_rig_is_checked_before_there_is_any_subject(qtbot, window, project):
    screen = open_screen(window, "record")
    pick(screen.setup.rig.devices, "simulated")
    click(screen, "The device's options")
    fill_in(screen, speed=4, faults="swapped:3")
    before = list(project.everything())
    press(window, "Ctrl+G")
    guide = wait(lambda: screen.rig_check).guide
    wait(lambda: guide.title.text() == "The rig needs attention")
    assert "Receiver 1 is on input 3" in guide.advice.text()
    capture = screen.rig_check.capture
    press(window, "Esc")
    wait_for_work(qtbot, window)
    assert not capture.running
    assert screen.setup.check.isEnabled()
    assert list(project.everything()) == before
