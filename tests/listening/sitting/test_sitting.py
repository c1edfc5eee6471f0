import subprocess
import sys
from collections import defaultdict

import numpy as np
import pytest

from sorilab.listening.booklet import open_booklet, planned_trials
from sorilab.listening.building import new_test
from sorilab.listening.counting import counted_votes
from sorilab.listening.presentation import Presentation
from sorilab.listening.roster import list_listeners, withdraw_listener
from sorilab.listening.simulation import simulate_listeners
from sorilab.listening.sitting import Sitting, sit
from sorilab.listening.tests import sittings, why_locked
from sorilab_devices.player import Player
from sorilab_projects import Project, SorilabError
from sorilab_projects.errors import WriteError
from sorilab_projects.journal import Journal
from sorilab_projects.records.listening import Stimuli, Votes
from tests.conftest import ROOT
from tests.devices.loopback import RATE_HZ, overheard
from tests.listening.sitting.material import METHODS, add_speech, answer_all, key_of

SYSTEMS = ["noisy", "mnru:20", "clean"]
RANK = {"attention check": 0, "noisy": 1, "low-pass 3.5 kHz": 2, "MNRU 20 dB": 3, "clean": 4}


@pytest.fixture
def speech(project):
    return add_speech(project)


def perfect_ears(key):
    """Answers as someone would who hears RANK, and knows nothing but the order of the sounds."""

    def choose(sitting):
        clips = sitting.trial.clips.split()
        ranks = [RANK[key[clip].system] for clip in clips]
        return {
            "ab": [int(np.sign(ranks[-1] - ranks[0]))],
            "abx": [1 if clips[-1] == sitting.trial.reference else -1],
            "cmos": [int(np.clip(ranks[-1] - ranks[0], -3, 3))],
            "mushra": [25 * rank for rank in ranks],
        }.get(sitting.method, [1 + ranks[0]])

    return choose


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        ("mos", {("noisy", ""): 2, ("MNRU 20 dB", ""): 4, ("clean", ""): 5}),
        ("p835", {("noisy", ""): 2, ("MNRU 20 dB", ""): 4, ("clean", ""): 5}),
        ("dmos", {("noisy", ""): 2, ("MNRU 20 dB", ""): 4, ("clean", ""): 5}),
        ("cmos", {("noisy", "noisy"): 0, ("MNRU 20 dB", "noisy"): 2, ("clean", "noisy"): 3}),
        ("ab", {("noisy", "MNRU 20 dB"): -1, ("noisy", "clean"): -1, ("MNRU 20 dB", "clean"): -1}),
        ("abx", {("noisy", "MNRU 20 dB"): 1, ("noisy", "clean"): 1, ("MNRU 20 dB", "clean"): 1}),
        (
            "mushra",
            {("noisy", ""): 25, ("low-pass 3.5 kHz", ""): 50, ("MNRU 20 dB", ""): 75, ("clean", ""): 100},
        ),
    ],
)
def test_votes_come_back_to_their_systems_whichever_side_came_first(project, speech, method, expected):
    test = new_test(project, "t", method=method, systems=SYSTEMS, checks=2, repeats=1)
    for _ in range(2):
        with sit(project, "t") as sitting:
            answer_all(sitting, perfect_ears(key_of(project, test)))
    counted, scores = counted_votes(project, test), defaultdict(set)
    for vote in counted.rows:
        scores[vote.system, vote.versus].add(vote.score)
    assert scores == {pair: {score} for pair, score in expected.items()}
    assert counted.checks == ({} if method == "mushra" else {"L01": (0, 2), "L02": (0, 2)})
    assert {(vote.noise, vote.snr_db) for vote in counted.rows if vote.system == "noisy"} == {("white", 5)}
    assert {vote.question for vote in counted.rows} == (
        {"signal", "background", "overall"} if method == "p835" else {""}
    )
    assert any(vote.repeat for vote in counted.rows)
    assert not counted.simulated


def test_cmos_reverses_the_sign_when_the_processed_clip_came_first(project, speech):
    test = new_test(project, "t", method="cmos", systems=["clean", "mnru:20"], practice=0)
    with sit(project, "t") as sitting:
        answer_all(sitting, lambda _: 2)  # The second is always called better.
    key, votes = key_of(project, test), counted_votes(project, test).rows
    came_first = [key[trial.clips.split()[0]].system for trial in sitting.trials]
    assert [vote.score for vote in votes] == [2 if first == "clean" else -2 for first in came_first]
    assert sum(vote.score for vote in votes if vote.system != "clean") == 0


def test_a_listener_who_does_not_listen_fails_the_checks(project, speech):
    test = new_test(project, "t", checks=3)
    with sit(project, "t") as sitting:
        answer_all(sitting, lambda _: 4)
    counted = counted_votes(project, test)
    assert (counted.checks, counted.left_out) == ({"L01": (3, 3)}, {"practice": 3, "attention check": 3})


@pytest.mark.skipif(sys.platform == "win32", reason="the listener forks")
def test_a_kill_after_any_vote_resumes_at_the_next_question_in_the_same_order(project):
    add_speech(project, 2, 1)
    test = new_test(project, "t", method="p835", practice=1)
    command = [sys.executable, "-m", "tests.listening.sitting.killed_listener", project.root, "15"]
    asked = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stdout.splitlines()
    assert asked == [
        f"{number} {test.wording.scales[int(scale)].name} {trial.clips}"
        for number, trial in enumerate(planned_trials(project, test, [0]))
        for scale in trial.scales.split()
    ]
    (sat,) = sittings(Project.open(project.root), test.key)
    assert [vote.score for vote in sat.votes] == np.repeat([1, 2, 3, 4, 5], 3).tolist()
    assert not list(project.layout.work.iterdir())


def test_a_vote_that_cannot_be_stored_is_asked_again(project, speech, monkeypatch):
    new_test(project, "t", practice=0)
    with sit(project, "t") as sitting:
        answer_all(sitting, most=2)
        with pytest.raises(SorilabError, match="scores 1 to 5"):
            sitting.answer(6)
        with monkeypatch.context() as patch:
            patch.setattr(
                Journal, "append_rows", lambda *_: (_ for _ in ()).throw(WriteError("The disk is full."))
            )
            with pytest.raises(SorilabError, match="full"):
                sitting.answer(3)
        assert sitting.done == 2
        answer_all(sitting)
    assert list_listeners(project)[0][:4] == ("L01", 8, 8, "finished")


def test_nothing_is_stored_without_consent_and_a_code_sits_once(project, speech):
    new_test(project, "t")
    sit(project, "t", "김 01").close()
    assert not project.versions(Votes)
    with sit(project, "t", "김 01") as sitting:
        answer_all(sitting, most=1)
        for other_window in (
            lambda: sit(project, "t", " 김 01"),
            lambda: withdraw_listener(project, "t", "김 01"),
        ):
            with pytest.raises(SorilabError, match="in another window"):
                other_window()
        answer_all(sitting)
    with pytest.raises(SorilabError, match="has finished"):
        sit(project, "t", "김 01")


def test_pilots_and_practice_neither_count_nor_lock_and_the_first_real_vote_does_both(project, speech):
    test = new_test(project, "t")
    with sit(project, "t", pilot=True) as pilot:
        answer_all(pilot)
    with sit(project, "t") as sitting:
        answer_all(sitting, most=3)
        assert sitting.stage == "practice over"
    assert (why_locked(project, test), counted_votes(project, test).rows) == ("", [])
    with sit(project, "t", "L01") as sitting:
        assert sitting.trials[0].slot == 0
        answer_all(sitting, most=1)
        with pytest.raises(SorilabError, match="locked, since a listener has voted"):
            new_test(Project.open(project.root), "t", replace=True)
    counted = counted_votes(project, test)
    assert (len(counted.rows), counted.left_out) == (1, {"pilot": 11, "practice": 3})


def test_a_window_left_open_takes_no_listener_for_a_test_that_has_changed(project, speech):
    booklet = open_booklet(project, new_test(project, "t"))
    new_test(project, "t", replace=True, listeners=8)
    with pytest.raises(SorilabError, match="has been changed"):
        Sitting(booklet)


def test_a_withdrawal_erases_the_votes_and_frees_the_place_but_not_the_code(project, speech):
    test = new_test(project, "t")
    with sit(project, "t") as stays:
        answer_all(stays)
    with sit(project, "t") as leaves:
        answer_all(leaves, most=6)
        leaves.withdraw()
    assert {votes.listener for votes in Project.open(project.root).versions(Votes)} == {"L01"}
    assert not any(b"L02" in path.read_bytes() for path in project.layout.work.iterdir())
    with sit(project, "t") as third:
        answer_all(third)
    assert (third.code, third.trials) == ("L03", leaves.trials)
    assert {vote.listener for vote in counted_votes(project, test).rows} == {"L01", "L03"}


@pytest.mark.parametrize("method", METHODS)
def test_simulated_votes_are_marked(project, speech, method):
    test = new_test(project, "t", method=method)
    simulate_listeners(project, test, 1, {"noisy": 0.1})
    assert counted_votes(project, test).simulated
    assert all(votes.simulated for votes in project.versions(Votes))


def test_the_loudspeaker_gets_both_stimuli_sample_for_sample_with_the_gap(project, virtual_card, tmp_path):
    add_speech(project, 1, 1, rate_hz=RATE_HZ)
    test = new_test(project, "t", method="ab", systems=["noisy", "mnru:10"], snrs_db=[-5])
    trial, player = planned_trials(project, test, [0])[0], Player(latency_s=0.3)
    stored = project.arrays(project.get(Stimuli, trial.stimuli))
    first, second = (stored[clip] / 32768 for clip in trial.clips.split())
    shown = []

    def play():
        shown.append(Presentation(project, "ab", trial, player))
        shown[-1].play()
        assert not shown[-1].ready

    heard = overheard(virtual_card, player, tmp_path / "heard", play)
    assert shown[-1].ready
    player.close()
    expected = np.trim_zeros(np.concatenate([first, np.zeros(round(0.6 * RATE_HZ)), second]))
    np.testing.assert_array_equal(heard, np.column_stack([expected, expected]))


def test_a_withdrawal_spares_a_listener_whose_code_differs_only_in_case(project, speech):
    new_test(project, "t")
    for code, pilot in (("Kim", False), ("kim", True)):
        with sit(project, "t", code, pilot=pilot) as sitting:
            answer_all(sitting, most=1)
    with pytest.raises(SorilabError, match="More than one"):
        withdraw_listener(project, "t", "KIM")
    withdraw_listener(project, "t", "kim")
    assert [one.listener for one in list_listeners(project)] == ["Kim"]
