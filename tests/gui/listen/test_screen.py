import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton

from sorilab.gui.listen.choosers import SentenceDialog
from sorilab.gui.listen.wording_dialog import WordingDialog
from sorilab.gui.widgets.form_dialog import Question
from sorilab.listening.building import new_test
from sorilab.listening.sitting import sit
from sorilab_devices.portaudio import portaudio
from sorilab_projects import Project
from sorilab_projects.records.listening import Votes
from tests.gui.driving import choose_from_menu, dialog, find_button, type_into
from tests.gui.listen.driving import WAIT_MS, build, click, press, sit_through, tick
from tests.listening.sitting.material import add_speech, answer_all, write_outputs


def settled(qtbot, screen):
    qtbot.waitUntil(lambda: screen.workspace.idle, timeout=WAIT_MS)


def test_a_test_is_built_with_two_clicks_then_edited_and_copied(qtbot, screen, tmp_path, answer_dialog):
    settled(qtbot, screen)
    assert not screen.new.isEnabled()
    speech = add_speech(screen.project)
    screen.refresh()
    settled(qtbot, screen)
    click(qtbot, screen.first_test)
    qtbot.waitUntil(lambda: "20 listeners can detect" in screen.builder.summary.text(), timeout=WAIT_MS)
    first = build(qtbot, screen)
    assert (first.name, first.method, len(first.sentences)) == ("Test 1", "mos", 4)
    assert [system.name for system in first.systems][:2] == ["clean", "noisy"]

    click(qtbot, screen.overview.edit)
    builder, material = screen.builder, screen.builder.material
    builder.method.setCurrentIndex(builder.method.findData("cmos"))
    tick(material.systems, "clean")
    qtbot.waitUntil(lambda: "CMOS needs two systems" in builder.summary.text(), timeout=WAIT_MS)
    assert not builder.build.isEnabled()
    write_outputs(screen.project, speech, tmp_path / "theirs")
    answer_dialog(tmp_path / "theirs")
    click(qtbot, material.add_folder)
    material.reference.setCurrentIndex(material.reference.findText("theirs"))
    click(qtbot, material.choose)
    settled(qtbot, screen)
    sentences = builder.findChild(SentenceDialog)
    sentences.table.select_keys([speech[0].key, speech[3].key])
    click(qtbot, sentences.use)
    click(qtbot, builder.edit_wording)
    wording = builder.findChild(WordingDialog)
    wording.labels[0][3].setText("Far better")
    click(qtbot, wording.use)
    second = build(qtbot, screen)
    assert (second.key, second.method, second.wording.scales[0].labels[3]) == (
        first.key,
        "cmos",
        "Far better",
    )
    assert [(one.name, one.role) for one in second.systems] == [("theirs", "reference"), ("clean", "")]
    assert [one.name for one in second.sentences] == ["sentence00", "sentence11"]

    click(qtbot, screen.overview.copy)
    copy = build(qtbot, screen)
    assert (copy.name, copy.systems, copy.wording) == ("Test 1 (2)", second.systems, second.wording)


def test_mixtures_go_out_and_come_back_as_a_system_beside_an_anchor(qtbot, screen, tmp_path, answer_dialog):
    add_speech(screen.project, 1, 2)
    screen.refresh()
    click(qtbot, screen.new)
    material = screen.builder.material
    tick(material.systems, "noisy")
    answer_dialog(theirs := tmp_path / "theirs")
    click(qtbot, material.mixtures)
    settled(qtbot, screen)
    assert {path.name for path in theirs.glob("*.wav")} == {f"sentence0{n}_white_5dB.wav" for n in (0, 1)}
    click(qtbot, material.add_folder)
    choose_from_menu(find_button(material, "Anchor"), "Low-pass…")
    type_into(dialog().form.editors["cutoff_hz"], "30000")
    assert dialog().form.problem.text() == "Cut-off (Hz): it must be at most 20000."
    type_into(dialog().form.editors["cutoff_hz"], "1500")
    click(qtbot, find_button(dialog(), "Add"))
    systems = [(one.name, one.in_noise) for one in build(qtbot, screen).systems]
    assert systems == [("noisy", True), ("theirs", True), ("low-pass 1.5 kHz", False)]


def test_a_kit_goes_out_is_sat_in_the_window_and_comes_back(qtbot, window, screen, tmp_path, answer_dialog):
    lab = screen.project
    add_speech(lab, 1, 1, seconds=0.3)
    new_test(lab, "t", systems=["clean"], practice=0)
    screen.refresh()
    answer_dialog(tmp_path / "kit")
    click(qtbot, screen.overview.write_kit)
    qtbot.keyClicks(dialog().focusWidget(), "2")
    click(qtbot, find_button(dialog(), "Choose a folder…"))
    qtbot.waitUntil(lambda: "Locked" in screen.overview.facts["State"].text(), timeout=WAIT_MS)
    assert not screen.overview.edit.isEnabled()
    assert screen.overview.facts["Kits"].text() == "K1 (2 listeners)"
    settled(qtbot, screen)
    with sit(Project.open(tmp_path / "kit")) as other:
        answer_all(other)

    window.show_project(Project.open(tmp_path / "kit"))
    assert window.current == "listen"
    click(qtbot, window.screens["listen"].overview.sit)
    sit_through(qtbot, window.screens["listen"].listener_window)
    window.screens["listen"].listener_window.leave()

    window.show_project(lab)
    window.go_to("listen")
    overview = window.screens["listen"].overview
    click(qtbot, overview.merge_kit)
    qtbot.waitUntil(lambda: len(overview.listeners.rows) == 2, timeout=WAIT_MS)
    overview.listeners.select_keys(["K1-01"])
    click(qtbot, overview.withdraw)
    click(
        qtbot,
        next(one for one in overview.findChild(Question).findChildren(QPushButton) if one.text() == "Erase"),
    )
    qtbot.waitUntil(lambda: len(overview.listeners.rows) == 1, timeout=WAIT_MS)
    assert {votes.listener for votes in lab.versions(Votes)} == {"K1-02"}


def test_the_quick_player_switches_in_place_and_hides_all_when_blind(qtbot, window, screen):
    (recording,) = add_speech(screen.project, 1, 1, seconds=20)
    screen.tabs.setCurrentWidget(quick := screen.quick_player)
    settled(qtbot, screen)
    quick.recordings.select_keys([recording.key])
    for noise in ("", "built-in:pink"):
        quick.noise.setCurrentIndex(quick.noise.findData(noise))
        click(qtbot, quick.add)
        settled(qtbot, screen)
    assert [clip.name for clip in quick.clips] == ["sentence00", "sentence00 + pink at 5 dB"]
    assert len(quick.spectrograms.plots) == 2
    player, view = screen.workspace.player, quick.spectrograms
    middle = view.mapFromScene(view.plots[0].vb.sceneBoundingRect().center())
    qtbot.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=middle)
    qtbot.waitUntil(lambda: player.heard > 0, timeout=WAIT_MS)
    before = player.position
    assert before > 9 * 16_000
    press(qtbot, window, "B")
    assert player.position >= before
    assert quick.letters[1].isChecked()
    assert np.abs(player._track._source[:100]).max() > 1e-3  # The noise is there before the speech swells.
    quick.blind.setChecked(True)
    settled(qtbot, screen)
    assert not view.isVisible()
    assert not view.plots
    quick.blind.setChecked(False)
    settled(qtbot, screen)
    assert "sentence00" in view.plots[0].titleLabel.text


def test_the_chosen_output_is_played_through_and_remembered(screen, window, project):
    screen.output.menu().aboutToShow.emit()
    choose_from_menu(screen.output, "rigout, ALSA")
    assert screen.output.text() == "Output: rigout, ALSA"
    window.show_project(project)
    player = window.workspace.player
    player.play(np.zeros(48_000, np.float32), 48_000)
    assert portaudio().query_devices(player._stream.device)["name"] == "rigout"
