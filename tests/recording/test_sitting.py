"""The rules of a session, on the simulated rig behind the real capture process."""

import shutil

import pytest

from sorilab.corpus.projects import check
from sorilab.corpus.subjects import subject_called
from sorilab.recording.mirror import open_mirror
from sorilab.recording.sessions import new_session, store_session
from sorilab_devices.capture.messages import Cover
from sorilab_projects import Project, SorilabError
from sorilab_projects.records.checklists import Alignment, Reference
from sorilab_projects.records.recordings import Recording
from sorilab_projects.records.rigs import RigCheck
from sorilab_projects.records.sessions import Session, Skip
from tests.recording.rigging import (
    open_sitting,
    pass_time,
    prompt_list,
    read_prompt,
    settle,
    simulated_rig,
    start_take,
    tick_checklist,
    until,
)

WORDS = ("Mama", "Papa", "바다", "Lulu")


@pytest.fixture
def sit(project):
    """Opens a sitting of a new session, or of the one given."""
    sittings = []

    def sit(session=None, *, rig=None, words=WORDS, where=project, mirror=None, seed=None):
        if session is None:
            prompts = prompt_list(project, *words) if words else None
            subject = subject_called(project, "S1")
            session = new_session(project, subject, rig or simulated_rig("microphone", 8), prompts, seed=seed)
        sittings.append(open_sitting(where, session, mirror, rig))
        return sittings[-1]

    yield sit
    for sitting in sittings:
        sitting.recorder.close()


def test_nothing_is_recorded_until_the_checklist_is_answered_or_skipped_with_a_reason(project, sit):
    sitting = sit()
    sitting.press()
    assert sitting.phase == "checklist"
    with pytest.raises(SorilabError, match="not complete: Distance"):
        sitting.complete_checklist([True, True])
    with pytest.raises(SorilabError, match="needs a reason"):
        sitting.skip_checklist("  ")
    tick_checklist(sitting)
    read_prompt(sitting)
    sitting.take_break()
    sitting.press()
    assert sitting.phase == "checklist"
    sitting.skip_checklist("did not move")
    read_prompt(sitting)
    settle(sitting)
    covers = [project.get(Alignment, take.take.alignment) for take in project.current(Recording)]
    assert [(one.occasion, one.answers, one.skipped) for one in covers] == [
        ("start", (12.5, True), ""),
        ("break", (None, None), "did not move"),
    ]


def test_a_retake_keeps_the_first_take(project, sit):
    sitting = sit(words=WORDS[:2])
    tick_checklist(sitting)
    sitting.press()
    sitting.press()
    assert sitting.phase == "recording", "a pedal that bounces ends no take"
    until(lambda: sitting.speak, sitting.poll)
    pass_time(sitting, 0.1)
    sitting.retake()
    read_prompt(sitting)
    sitting.retake()
    read_prompt(sitting)
    assert sitting.prompt.text == "Papa"
    settle(sitting)
    takes = project.current(Recording)
    assert [(take.name, take.text) for take in takes] == [(f"S1_s1_0001_t{n}", "Mama") for n in (1, 2, 3)]
    assert ["rejected by the operator" in take.flags for take in takes] == [True, False, False]
    assert [take.take.retake_of for take in takes] == [None, takes[0].key, takes[1].key]
    assert sitting.ledger.counts() == {"good": 1, "missing": 1}


def test_flagged_takes_are_queued_and_the_summary_leads_through_them(project, sit):
    sitting = sit(rig=simulated_rig("microphone", 8, faults="clipping", every=2))
    tick_checklist(sitting)
    read_prompt(sitting)
    read_prompt(sitting)
    with pytest.raises(SorilabError, match="needs a reason"):
        sitting.skip("")
    sitting.skip("too hard")
    sitting.summarise()
    settle(sitting)
    assert sitting.ledger.counts() == {"good": 1, "flagged": 1, "skipped": 1, "missing": 1}
    sitting.press()
    assert sitting.prompt.text == "Lulu"
    read_prompt(sitting)
    assert (sitting.phase, sitting.ledger.flag_counts()) == ("summary", {"clipping": 1})
    sitting.press()
    assert sitting.prompt.text == "Papa"
    read_prompt(sitting)
    settle(sitting)
    assert (sitting.phase, sitting.ledger.retake_queue()) == ("summary", [1])
    sitting.press()
    sitting.skip("good enough")
    assert (sitting.phase, sitting.ledger.retake_queue()) == ("summary", [])
    assert [(skip.prompt, skip.reason) for skip in project.current(Skip)] == [
        ("0003", "too hard"),
        ("0002", "good enough"),
    ]


def test_hands_free_ends_each_take_after_its_speech_and_starts_the_next(project, sit):
    sitting = sit(rig=simulated_rig("microphone", 4), words=["Mama made a map.", "Papa"])
    tick_checklist(sitting)
    sitting.hands_free = True
    sitting.press()
    until(lambda: sitting.phase == "summary", sitting.poll)
    settle(sitting)
    assert sitting.ledger.counts() == {"good": 2}


def test_a_session_resumes_from_its_mirror_on_another_computer(project, sit, tmp_path):
    (disk := tmp_path / "second disk").mkdir()
    first = sit(mirror=open_mirror(project, disk), seed=5)
    order = [prompt.text for prompt in first.ledger.prompts]
    assert sorted(order) == sorted(WORDS)
    assert order != list(WORDS)
    tick_checklist(first)
    read_prompt(first)
    first.skip("too hard")
    start_take(first)
    first.recorder.close()
    shutil.rmtree(project.root)
    elsewhere = Project.open(disk / project.name)
    assert check(elsewhere) == []
    second = sit(*elsewhere.current(Session), where=elsewhere)
    assert (second.phase, second.place, second.prompt.text) == ("checklist", 2, order[2])
    assert second.ledger.counts() == {"good": 1, "skipped": 1, "flagged": 1, "missing": 1}


def test_a_mirror_that_was_unplugged_warns_and_then_catches_up(project, sit, tmp_path):
    (disk := tmp_path / "second disk").mkdir()
    sitting = sit(words=(), mirror=open_mirror(project, disk))
    tick_checklist(sitting)
    until(lambda: Project.open(disk / project.name).current(Session))
    away = disk.rename(tmp_path / "away")
    read_prompt(sitting)
    settle(sitting)
    assert "not mirrored" in until(lambda: sitting.recorder.warnings)[0]
    assert not disk.exists()
    away.rename(disk)
    read_prompt(sitting)
    sitting.recorder.close()
    assert sitting.recorder.warnings == []
    assert Project.open(disk / project.name).current(Recording) == project.current(Recording)


def test_a_session_does_not_mix_simulated_takes_with_real_ones_or_two_formats(project, sit):
    rig = simulated_rig("microphone")
    real = project.add(new_session(project, subject_called(project, "S1"), rig))
    with pytest.raises(SorilabError, match="takes of S1_s1 are real"):
        sit(real)
    made_up = new_session(project, subject_called(project, "Ara", simulated=True), rig)
    with pytest.raises(SorilabError, match="Ara is a simulated subject"):
        store_session(project, made_up, simulated=False)
    with pytest.raises(SorilabError, match="1 channel of 24 bits at 48,000 Hz"):
        sit(sit(rig=rig).recorder.session, rig=rig.replace(rate_hz=16_000))


def test_the_reference_shows_on_another_day_whether_the_head_is_back(project, sit):
    def offsets_db(head_mm):
        sitting = sit(session, rig=simulated_rig("paper", head_mm=head_mm))
        pass_time(sitting, 0.6)
        offsets = sitting.recorder.aligner.offsets_db(sitting.recorder.monitor.carrier_levels_db())
        sitting.recorder.close()
        return max(map(abs, offsets))

    first = sit(rig=simulated_rig("paper"))
    tick_checklist(first)
    first.recorder.close()
    session = first.recorder.session
    (reference,) = project.current(Reference)
    assert (reference.simulated, len(reference.levels_db)) == (True, 4)
    assert offsets_db(0) < 1
    assert offsets_db(150) > 3


def test_drifting_levels_ask_for_the_checklist_once(sit):
    sitting = sit(rig=simulated_rig("paper").replace(pre_roll_s=0, post_roll_s=0), words=())
    tick_checklist(sitting)

    def phase_after_a_take(covered):
        sitting.recorder.capture.send(Cover(covered))
        start_take(sitting)
        pass_time(sitting, 0.7)
        sitting.press()
        return sitting.phase

    assert list(map(phase_after_a_take, [0, None, 0, 0])) == ["ready", "ready", "ready", "checklist"]
    assert sitting.recorder.aligner.due == "drift"
    sitting.skip_checklist("it cannot be helped")
    assert list(map(phase_after_a_take, [0, 0])) == ["ready", "ready"]


@pytest.mark.parametrize(
    ("faults", "fell", "advice"),
    [
        ("", (1, 2, 3, 4), []),
        ("swapped:3, noise", (2, 1, 3, 4), ["room's noise", "1 is on input 3", "2 is on input 2"]),
        ("no-carrier", (0, 0, 0, 0), ["Switch the generator on"]),
    ],
)
def test_the_rig_check_proves_the_mapping(project, sit, faults, fell, advice):
    sitting = sit(rig=simulated_rig("paper", faults=faults))
    sitting.check_rig()
    (result,) = until(lambda: project.current(RigCheck), sitting.poll)
    assert result.fell == fell
    assert all(words in problem for words, problem in zip(advice, result.problems, strict=True))
