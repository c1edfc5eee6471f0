"""From real speech to a MOS table through all six screens, and everything is there on reopening."""

import numpy as np

import sorilab
from sorilab.listening.counting import counted_votes
from sorilab_projects import Project
from sorilab_projects.records.labels import Labels
from sorilab_projects.records.listening import ListeningTest
from sorilab_projects.records.models import Model
from sorilab_projects.records.recordings import Recording
from tests.gui.driving import (
    PATIENCE_MS,
    click,
    dialog,
    find_button,
    open_screen,
    press,
    type_into,
    wait_for_work,
)
from tests.gui.listen import driving as listening
from tests.gui.project.test_screen import drop
from tests.gui.record import operator


def bring_in(qtbot, window, paths, kind, split):
    drop(window.screens["project"], *paths)
    for name, value in (("kind", kind), ("split", split)):
        dialog().form.editors[name].setCurrentText(value)
    click(dialog(), "Import")
    wait_for_work(qtbot, window)
    activate(qtbot, window)


def activate(qtbot, window):
    window.activateWindow()
    qtbot.waitUntil(window.isActiveWindow)


def test_the_whole_loop(qtbot, window, project, shared_data, virtual_card):
    speech, noise = shared_data / "speech", shared_data / "noise"
    training = [next(folder.iterdir()) for folder in sorted(speech.glob("train/*/"))[:6]]
    shortest = [
        min(folder.iterdir(), key=lambda path: path.stat().st_size) for folder in speech.glob("test/*/")
    ]
    unseen = sorted(shortest, key=lambda path: path.stat().st_size)[:2]
    bring_in(qtbot, window, training, "speech", "train")
    bring_in(qtbot, window, unseen, "speech", "test")
    bring_in(qtbot, window, [noise / "train/vehicle"], "noise", "train")
    bring_in(qtbot, window, [noise / "test/vehicle"], "noise", "test")
    imported = window.screens["project"].recordings.table.rows
    assert len(imported) == 8 + len(list(noise.glob("*/vehicle/*")))

    live = operator.start(operator.set_up(window, speed=3))
    operator.go_through_checklist(live)
    prompt = live.prompt.prompter.text
    operator.record_prompt(live)
    operator.wait_for_checks(live)
    press(window, "Ctrl+E")
    press(window, "E")
    wait_for_work(qtbot, window)

    label = open_screen(window, "label")
    wait_for_work(qtbot, window)
    click(label, "Detect speech")
    wait_for_work(qtbot, window)
    take = label.editor.take
    automatic = take.frames()
    press(window, "F")
    press(window, "Ctrl+Z")
    assert np.array_equal(take.frames(), automatic)
    press(window, "F")
    corrected = take.frames()
    assert not np.array_equal(corrected, automatic)
    press(window, "Return")
    wait_for_work(qtbot, window)

    train = open_screen(window, "train")
    train.setup.methods.setCurrentIndex(train.setup.methods.findData("soft-decision"))
    type_into(train.setup.settings.editors["rows"], "8000")
    type_into(train.setup.options.editors["name"], "ours")
    qtbot.waitUntil(train.train.isEnabled, timeout=PATIENCE_MS)
    click(train, "Train")
    qtbot.waitUntil(lambda: bool(project.current(Model)) and window.workspace.idle, timeout=PATIENCE_MS)

    listen = open_screen(window, "listen")
    wait_for_work(qtbot, window)
    click(listen, "Build a test")
    listening.tick(listen.builder.material.systems, "clean", "noisy", "ours")
    type_into(listen.builder.material.count.editors["sentence_count"], "2")
    type_into(listen.builder.sitting.editors["practice"], "0")
    qtbot.waitUntil(lambda: "6 trials" in listen.builder.summary.text(), timeout=PATIENCE_MS)
    listening.build(qtbot, listen)
    listening.click(qtbot, listen.overview.sit)
    booth = listen.listener_window
    listening.sit_through(qtbot, booth, until="trial")
    cast = [5, 1, 4, 2, 3, 3]
    for score in cast:
        listening.answer(qtbot, booth, str(score))
    booth.leave()
    activate(qtbot, window)

    results = open_screen(window, "results")
    wait_for_work(qtbot, window)
    shown = {row.system: row.mean for row in results.shown.results.systems}
    assert len(results.page.table.rows) == 3
    assert find_button(results, "Export…").isEnabled()
    assert window.close()

    reopened = Project.open(project.root)
    assert (reopened.notices, sorilab.check(reopened)) == ([], [])
    *files, recorded = reopened.current(Recording)
    assert [one.digest for one in files] == [one.digest for one in imported]
    assert (recorded.text, len(recorded.channels), recorded.simulated) == (prompt, 5, True)
    assert len(reopened.current(Labels)) == 9
    assert np.array_equal(sorilab.speech_frames(reopened, take.recording).frames, corrected)
    [model] = reopened.current(Model)
    assert sorilab.open_model(reopened, model).process(np.zeros(800, np.float32), 16000).shape == (800,)
    [test] = reopened.current(ListeningTest)
    assert {sentence.name for sentence in test.sentences} == {path.stem for path in unseen}
    votes = counted_votes(reopened, test).rows
    assert [vote.score for vote in votes] == cast
    assert shown == {
        name: np.mean([vote.score for vote in votes if vote.system == name])
        for name in ("clean", "noisy", "ours")
    }
