import os

import numpy as np
import soundfile

from tests.corpus.sounds import write_noise
from tests.labelling.takes import label, prelabelled
from tests.recordings import add_recording


def test_a_corpus_comes_in_is_looked_after_and_goes_out(cli, tmp_path):
    project = tmp_path / "소리 lab"
    noise = write_noise(tmp_path / "in/S1/가.wav", channels=2)
    write_noise(tmp_path / "in/S2/b.wav", seed=1)
    (tmp_path / "in/S2/empty.wav").touch()
    cli("new", project)
    assert "empty.wav is empty" in cli.error("import", project, tmp_path / "in", "--split", "test")
    first, _ = cli.json("list", project)
    assert {
        "name": "가",
        "rate_hz": 16000,
        "channels": 2,
        "samples": 4000,
        "flags": [],
    }.items() <= first.items()

    cli("edit", project, "b", "--text", "Hello", "--split", "none")
    cli("subjects", "edit", project, "S1", "--publishing", "granted")
    cli("export", project, tmp_path / "out", "--for-publication")
    assert np.array_equal(soundfile.read(tmp_path / "out/가.wav", dtype="int16")[0], noise)
    assert not (tmp_path / "out/b.wav").exists()

    cli("pack", project, tmp_path / "S2.h5", "--subject", "S2")
    [packed] = cli.json("list", tmp_path / "S2.h5")
    assert (packed["text"], packed["split"]) == ("Hello", None)
    assert cli.json("provenance", project, "S2")["made_into"][0]["name"] == "b"
    cli("delete", project, "b")
    assert [row["name"] for row in cli.json("trash", project)] == ["b"]
    cli("restore", project, "b")
    assert "Nothing was erased" in cli.error("subjects", "withdraw", project, "S2")
    assert "S2.h5" in cli("subjects", "withdraw", project, "S2", "--yes")
    assert cli.json("merge", project, tmp_path / "S2.h5")["added"] == {}
    cli("backup", project, tmp_path / "safe")
    status = cli.json("status", project)
    assert (status["rows"][0]["duration_s"], bool(status["backed_up"])) == (0.25, True)
    assert cli.json("check", project) == {"recovered": [], "problems": []}


def test_mistakes_get_one_message(cli, tmp_path, project):
    assert "not a Sorilab project" in cli.error("list", tmp_path)
    assert "is a project already" in cli.error("new", project.root)
    assert "Did you mean “list”" in cli.error("lsit", project.root)
    assert "music" in cli.error("import", project.root, "a.wav", "--kind", "music")


def test_without_a_display_the_window_points_to_the_command_line(cli, project):
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    environment = {name: value for name, value in os.environ.items() if name not in hidden}
    assert "sorilab --help" in cli.error(project.root, env=environment)


def test_status_says_100_percent_only_when_all_is_labelled(cli, project):
    label(project, prelabelled(project), "Ara")
    add_recording(project, np.ones(48, np.int16), "short")
    assert " 99 % " in cli("status", project.root)
