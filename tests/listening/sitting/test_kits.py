import shutil
from concurrent.futures import ThreadPoolExecutor

import h5py
import pytest

from sorilab.corpus.projects import check
from sorilab.listening.booklet import planned_trials
from sorilab.listening.building import new_test
from sorilab.listening.counting import counted_votes
from sorilab.listening.kits import merge_kit, write_kit
from sorilab.listening.roster import list_listeners, withdraw_listener
from sorilab.listening.sitting import sit
from sorilab.listening.tests import find_test, why_locked
from sorilab_projects import Project, SorilabError
from sorilab_projects.merging import merge
from sorilab_projects.records.listening import ListeningTest
from tests.listening.sitting.material import add_speech, answer_all, write_outputs


@pytest.fixture
def test(project, tmp_path):
    spec = write_outputs(project, add_speech(project), tmp_path / "secretnet")
    return new_test(project, "secretname", systems=["noisy", spec], practice=0)


def sit_in(folder, code="", most=10**6):
    with sit(Project.open(folder), code=code) as sitting:
        answer_all(sitting, most=most)
    return sitting


def test_a_kit_is_whole_and_holds_no_name_of_the_lab(project, test, tmp_path):
    write_kit(project, test, tmp_path / "kit")
    sit_in(tmp_path / "kit")
    assert check(Project.open(tmp_path / "kit")) == []
    texts = []

    def read(name, node):
        texts.extend([name, str(dict(node.attrs))])
        if isinstance(node, h5py.Dataset) and node.dtype.kind == "S":
            texts.extend(text.decode() for text in node[()].ravel())

    for path in (tmp_path / "kit").rglob("*.h5"):
        with h5py.File(path) as file:
            file.visititems(read)
    everything = " ".join(texts)
    assert "Excellent" in everything
    for word in ("secret", "noisy", "clean", "white", "talker", "sentence0", str(tmp_path), "소리"):
        assert word not in everything


def test_kits_and_the_lab_share_out_the_plan_and_merging_twice_counts_once(project, test, tmp_path):
    first, second = (write_kit(project, test, tmp_path / name, 2) for name in "ab")
    assert why_locked(project, test) == "a kit has been written"
    sat = [
        sit_in(tmp_path / "a"),
        sit_in(tmp_path / "a", "kim"),
        sit_in(tmp_path / "b", "kim"),
        sit_in(project.root),
    ]
    assert [one.code for one in sat] == ["K1-01", "K1-kim", "K2-kim", "L01"]
    assert [one.trials for one in sat] == [planned_trials(project, test, [slot]) for slot in (0, 1, 2, 4)]
    assert (first.slots, second.slots) == ((0, 1), (2, 3))
    assert [merge_kit(project, tmp_path / name).votes for name in "aba"] == [16, 8, 0]
    merge(project, Project.open(tmp_path / "b"))
    assert len(counted_votes(project, test).rows) == 32
    assert check(project) == []


def test_kits_written_at_the_same_time_get_their_own_names_and_places(project, test, tmp_path):
    with ThreadPoolExecutor() as threads:
        kits = list(threads.map(lambda n: write_kit(project, test, tmp_path / f"kit {n}", 2), range(3)))
    assert sorted(kit.name for kit in kits) == ["K1", "K2", "K3"]
    assert len({slot for kit in kits for slot in kit.slots}) == 6


def test_a_sitting_merged_half_way_and_again_at_its_end_counts_once(project, test, tmp_path):
    write_kit(project, test, tmp_path / "kit")
    sit_in(tmp_path / "kit", "1", most=3)
    assert (
        merge_kit(project, tmp_path / "kit").summary()
        == "Kit K1 of “secretname”: 3 new votes from 1 listener."
    )
    sit_in(tmp_path / "kit", "K1-1")
    assert merge_kit(project, tmp_path / "kit").votes == 5
    assert [vote.trial for vote in counted_votes(project, test).rows] == list(range(1, 9))


def test_a_kit_copied_to_two_computers_or_overbooked_loses_nobody(project, test, tmp_path):
    write_kit(project, test, tmp_path / "kit", 1)
    shutil.copytree(tmp_path / "kit", tmp_path / "copy")
    for name in ("kit", "kit", "copy"):
        sit_in(tmp_path / name)
        merge_kit(project, tmp_path / name)
    assert {vote.listener for vote in counted_votes(project, test).rows} == {"K1-01", "K1-01 (2)", "K1-02"}


def test_votes_for_another_version_are_kept_apart(project, test, tmp_path):
    shutil.copytree(project.root, tmp_path / "laptop")
    write_kit(Project.open(tmp_path / "laptop"), test, tmp_path / "kit")
    sit_in(tmp_path / "kit")
    newer = new_test(project, "secretname", replace=True, snrs_db=[0])
    assert "kept apart" in merge_kit(project, tmp_path / "kit").summary()
    counted = counted_votes(project, newer)
    assert (counted.rows, counted.left_out) == ([], {"another version": 8})
    assert len(counted_votes(project, find_test(project, "secretname@1")).rows) == 8
    assert list_listeners(project)[0].state == "another version, finished"


def test_a_withdrawal_on_either_side_beats_the_merge(project, test, tmp_path):
    write_kit(project, test, tmp_path / "kit")
    for _ in range(3):
        sit_in(tmp_path / "kit")
    merge_kit(project, tmp_path / "kit")
    withdraw_listener(project, test, "k1-01")
    withdraw_listener(Project.open(tmp_path / "kit"), "K1", "K1-02")
    merge_kit(project, tmp_path / "kit")
    assert [one.listener for one in list_listeners(project)] == ["K1-03"]


def test_a_wrong_folder_is_refused_and_changes_nothing(project, test, tmp_path):
    for folder in (tmp_path / "secretnet", project.root / "kit"):
        with pytest.raises(SorilabError, match="folder"):
            write_kit(project, test, folder)
    assert not why_locked(project, test)
    write_kit(project, test, tmp_path / "kit")
    stranger = Project.create(tmp_path / "other")
    with pytest.raises(SorilabError, match="does not have"):
        merge_kit(stranger, tmp_path / "kit")
    with pytest.raises(SorilabError, match="not a kit"):
        merge_kit(project, stranger.root)


def test_the_command_line_builds_a_test_and_carries_it_out_and_back(project, cli, tmp_path):
    add_speech(project)
    choices = "--method", "ab", "--systems", "noisy", "mnru:15", "--snrs-db", "-5", "5", "--forced-choice"
    built = cli.json("listen", "new", project.root, "시험", *choices)
    assert (built["systems"], built["trials"]) == (["noisy", "MNRU 15 dB"], 11)
    assert list(project.current(ListeningTest)[0].wording.scales[0].labels) == [-1, 1]
    cli("listen", "kit", project.root, "시험", tmp_path / "kit", "--listeners", "2")
    sit_in(tmp_path / "kit")
    assert cli.json("listen", "merge", project.root, tmp_path / "kit")[0]["listeners"] == ["K1-01"]
    assert "locked" in cli.error("listen", "new", project.root, "시험", "--replace")
    assert "no test called" in cli.error("listen", "run", project.root, "other")
