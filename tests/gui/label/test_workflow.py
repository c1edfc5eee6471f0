import numpy as np
import parselmouth
import pytest
import soundfile
from parselmouth.praat import call

from sorilab.gui.label import screen as label_screen
from sorilab.gui.label.lesson import LessonDialog
from sorilab.gui.label.speech_source import SpeechSourceDialog
from sorilab.gui.label.two_labellers import TwoLabellersDialog
from sorilab.labelling import versions
from sorilab.labelling.learning import LeftOutTake, Lesson
from sorilab.labelling.review import review_queue
from sorilab_projects.records.labels import Labels
from tests.gui.driving import PATIENCE_MS, click, messages, open_screen, type_into, wait_for_work
from tests.labelling.takes import label, prelabel, prelabelled
from tests.recordings import add_recording


def choose(button, caption):
    next(action for action in button.menu().actions() if action.text().startswith(caption)).trigger()


def test_one_key_accepts_plays_the_next_least_certain_take_and_counts_down(project, start, monkeypatch):
    for name, sure in (("sure", 0.99), ("unsure", 0.6), ("middling", 0.85)):
        prelabelled(project, name, sure)
    me, played = start(), []
    monkeypatch.setattr(me.window.workspace.player, "play", lambda *request: played.append(request[-1]))
    assert (me.editor.take.recording.name, me.screen.queue.left.text()) == ("unsure", "3 of 3 left, 3.0 s")
    me.press("Return")
    assert (me.editor.take.recording.name, me.screen.queue.left.text()) == ("middling", "2 of 3 left, 2.0 s")
    assert played == [(0, 16000)]
    me.press("K")
    assert me.editor.take.recording.name == "unsure"
    me.press("J", "J", "Return", "Return")
    assert me.screen.queue.left.text() == "Nothing is left"
    assert all(version.accepted for version in versions.speech_versions(project).values())


def test_the_first_take_opens_while_another_program_goes_on_storing(qtbot, window, project, monkeypatch):
    first = prelabelled(project)

    def overtaken(*arguments):
        entries = review_queue(*arguments)
        add_recording(project, name="later")
        return entries

    monkeypatch.setattr(label_screen, "review_queue", overtaken)
    screen = open_screen(window, "label")
    qtbot.waitUntil(lambda: len(screen.queue.entries) > 2, timeout=PATIENCE_MS)
    assert screen.editor.take.recording == first


def test_the_most_doubtful_place_is_checked_first(project, start):
    probability = np.r_[np.zeros(20), 0.5, np.ones(39), np.full(12, 0.6), np.zeros(28)]
    tier = versions.read_tier(project, prelabel(project, recording := add_recording(project)))
    versions.store_tier(project, recording, tier, origin="automatic", labeller="x", probability=probability)
    me = start()
    me.press("C")
    assert me.editor.desk.selection == (60 * 160, 72 * 160)
    assert me.editor.bars.hint.text().startswith("Doubtful place 1 of 2")


def test_labels_from_elsewhere_show_at_once_but_never_interrupt_an_edit(project, start):
    recording = add_recording(project)
    me = start()
    prelabel(project, recording)
    me.window.workspace.look_for_changes()
    assert me.speech() == [(20, 60)]
    me.drag("speech", 0.7, 0.8)
    prelabel(project, recording, speech=())
    me.window.workspace.look_for_changes()
    assert me.speech() == [(20, 60), (70, 80)]


def test_two_people_label_blind_see_their_agreement_and_adjudicate(project, start, qtbot):
    recording = prelabelled(project)
    me = start()
    me.call_me("Ara")
    me.press("Right", ",", ",", "Return")
    click(me.screen, "Two labellers…")
    dialog = me.screen.findChild(TwoLabellersDialog)
    dialog.share.setValue(100)
    click(dialog, "Choose the takes")
    click(dialog, "Close")
    me.window.activateWindow()
    qtbot.waitUntil(me.window.isActiveWindow)

    me.call_me("Bo", "Second")
    assert me.speech() == [(20, 60)]
    me.press("H")
    assert "closed to the second" in me.editor.bars.hint.text()
    me.drag("waveform", 0.6, 0.55)
    me.press("Return")

    me.call_me("Cy")
    click(me.screen, "Two labellers…")
    wait_for_work(qtbot, me.window)
    dialog = me.screen.findChild(TwoLabellersDialog)
    for fact in ("Ara and Bo", "93.00 %", "0.853", "Bo is 50.0 ms earlier", "same pre-labels"):
        assert fact in dialog.summary.text()
    click(dialog, "Adjudicate")
    wait_for_work(qtbot, me.window)
    me.window.activateWindow()
    qtbot.waitUntil(me.window.isActiveWindow)
    assert me.editor.desk.selection == (18 * 160, 20 * 160)
    me.press("1")
    me.double_click("2  Bo", 0.57)
    me.press("Return")
    version = versions.speech_versions(project)[recording.key]
    assert (version.origin, version.labeller, version.accepted) == ("adjudicated", "Cy", True)
    assert np.flatnonzero(versions.speech_frames(project, recording).frames).tolist() == list(range(18, 55))


def test_real_speech_is_prelabelled_corrected_and_opened_by_praat(
    project, start, qtbot, shared_data, answer_dialog, tmp_path
):
    samples, _ = soundfile.read(min((shared_data / "vad" / "ten").glob("*.wav")), dtype="int16")
    add_recording(project, samples, name="회의")
    me = start()
    click(me.screen, "Detect speech")
    wait_for_work(qtbot, me.window)
    assert me.editor.bars.version.text().startswith("Pre-labelled by")
    assert me.lane("probability")
    me.press("Right", ",")
    answer_dialog(tmp_path)
    choose(me.screen.tools.exports, "Praat")
    wait_for_work(qtbot, me.window)
    grid = parselmouth.read(str(tmp_path / "회의.TextGrid"))
    assert call(grid, "Get end time of interval", 1, 1) == pytest.approx(me.labels()[0].stop / 100)


def test_a_folder_is_imported_and_its_words_become_the_speech_tier(
    project, start, qtbot, answer_dialog, tmp_path
):
    add_recording(project)
    (folder := tmp_path / "labels").mkdir()
    (folder / "take.txt").write_text("0.1\t0.3\thello\n0.3\t0.5\tcough\n0.5\t1.5\tworld\n")
    me = start()
    answer_dialog(folder)
    choose(me.screen.tools.imports, "A folder")
    wait_for_work(qtbot, me.window)
    assert "Imported 3 labels" in messages(me.window)
    assert [label.text for label in me.editor.take.tiers[1].labels] == ["hello", "cough", "world"]
    choose(me.screen.tools.imports, "Make the speech tier")
    dialog = me.screen.findChild(SpeechSourceDialog)
    dialog.words.appendPlainText("cough")
    click(dialog, "Make")
    wait_for_work(qtbot, me.window)
    assert me.speech() == [(10, 30), (50, 100)]


def test_learning_from_too_few_takes_says_how_many_it_needs(project, start, qtbot):
    label(project, prelabelled(project), "Ara")
    me = start()
    click(me.screen, "Learn")
    wait_for_work(qtbot, me.window)
    assert "Learning needs 3 or more takes" in messages(me.window)
    assert me.screen.tools.learn.isEnabled()


def test_a_lesson_shows_each_left_out_take_and_offers_to_prelabel_again(window):
    takes, again = [LeftOutTake("a", 900, 0.08, 0.05)], []
    dialog = LessonDialog(
        window, Lesson(takes, 0.08, 0.05, "take", True, "taught", []), lambda: again.append(1)
    )
    dialog.show()
    assert "8.0 %" in dialog.summary.text()
    assert dialog.table.model().index(0, 3).data() == "5.0 %"
    click(dialog, "Detect in the rest again")
    assert again == [1]


def test_a_name_typed_without_enter_signs_the_take_that_is_accepted(project, start):
    for name in "ab":
        prelabelled(project, name)
    me = start()
    me.press("J")
    shown = me.editor.take.recording
    me.screen.queue.name.setFocus()
    type_into(me.screen.queue.name, "Mina")
    click(me.screen, "Accept and next")
    [version] = [one for one in project.current(Labels) if one.by_person]
    assert (version.labeller, version.recording) == ("Mina", shown.key)
