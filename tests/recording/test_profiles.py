import hashlib

import pytest
from pydantic import ValidationError

from sorilab.recording.profiles import CHECKLISTS, RIGS, checklist_items, checklist_text
from sorilab.recording.prompts import SHIPPED_LISTS, import_prompts, in_order, shipped_prompts, subject_seed
from sorilab_projects import SorilabError
from sorilab_projects.records.prompts import Prompt


def test_the_papers_rig_ships_with_its_carrier_output_off():
    rig = RIGS.find("paper")
    assert (rig.rate_hz, rig.bits, rig.inputs, rig.carrier_hz) == (192_000, 16, (1, 2, 3, 4, 5), 40_000)
    assert [one.carrier_output for one in RIGS.all().values()] == [None] * 3


def test_a_saved_rig_hides_the_shipped_one_until_it_is_forgotten():
    RIGS.save(RIGS.find("paper").replace(device="Fireface 800"))
    RIGS.save(RIGS.find("paper").replace(name="../2호실: B"))
    assert RIGS.find("../2호실: B").device == RIGS.find("paper").device == "Fireface 800"
    RIGS.forget("paper")
    assert RIGS.find("paper").device == ""


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"rate_hz": 48_000}, "at least 82,000 Hz"),
        ({"microphone_input": 3}, "Two sensors are on one input"),
        ({"carrier_output": 1, "carrier_level_dbfs": -3}, "less than or equal to -12"),
    ],
)
def test_a_rig_that_cannot_work_is_refused(change, cause):
    with pytest.raises(ValidationError, match=cause):
        RIGS.find("doppler").replace(**change)


def test_a_mistake_in_a_rigs_file_names_the_file_and_the_setting(tmp_path):
    (tmp_path / "lab.toml").write_text("rate = 96000")
    with pytest.raises(SorilabError, match=r"lab.toml is not a rig. rate:"):
        RIGS.find(tmp_path / "lab.toml")


def test_a_checklist_is_edited_as_lines_of_text():
    laser = CHECKLISTS.find("laser")
    assert checklist_items(checklist_text(laser)) == laser.items
    typed = checklist_items("\n 턱받침 높이 [ mm ] \r\nSee [2] first\n")
    assert [(item.text, item.unit) for item in typed] == [("턱받침 높이", "mm"), ("See [2] first", "")]


def test_the_same_prompts_are_stored_once_and_an_edited_file_beside_them(project, tmp_path):
    assert [shipped_prompts(project, name).count for name in SHIPPED_LISTS] == [20, 20]
    names = []
    for text in ("One\nTwo", "One\r\nTwo\r\n", "One\nThree"):
        (tmp_path / "list.txt").write_text(text)
        names.append(import_prompts(project, tmp_path / "list.txt").name)
    assert names == ["list", "list", "list (2)"]


def test_a_seed_gives_the_order_that_the_format_describes():
    prompts = [Prompt(str(n), "text", group=n) for n in range(50)]
    described = sorted(range(50), key=lambda n: hashlib.sha256(b"7/%d" % n).hexdigest())
    assert [prompt.group for prompt in in_order(prompts, 7)] == described
    assert in_order(prompts, subject_seed("S1")) != in_order(prompts, subject_seed("S2"))
