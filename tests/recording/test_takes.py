"""`record` and `devices`, from the command line and from Python."""

import os
import subprocess
import sys

import numpy as np
import pytest
import soundfile

from sorilab.recording.profiles import RIGS
from sorilab.recording.takes import record
from sorilab_projects import SorilabError
from sorilab_projects.records.checklists import Alignment
from sorilab_projects.records.recordings import Recording
from sorilab_projects.records.sessions import Session
from sorilab_projects.records.subjects import Subject
from tests.recording.rigging import compare_with_known, known_samples

FAST = {"speed": 20, "seed": 1}


def test_a_take_through_portaudio_comes_back_bit_for_bit(project, virtual_card, cli):
    virtual_card.feed(known_samples(0, 20 * 192_000))
    assert "rig" in [device["name"] for device in cli.json("devices")]
    said = cli.json("record", project.root, "--subject", "S1", "--device", "rig", "--seconds", 3)
    (take,) = project.current(Recording)
    right, silent, wrong = compare_with_known(project, take)
    assert wrong == 0
    assert right > 192_000
    assert right + silent == said["samples"] >= 3 * 192_000
    assert (take.rate_hz, take.simulated, take.take.rig.host_api) == (192_000, False, "ALSA")
    assert [channel.sensor for channel in take.channels] == ["microphone"] + ["ultrasonic"] * 4


def test_a_first_take_adds_its_subject_and_a_skipped_checklist(project):
    first, second = (record(project, "김 S1", "simulated", 2, options=FAST) for _ in range(2))
    (subject,) = project.current(Subject)
    assert (first.name, second.name) == ("김 S1_s1_t1", "김 S1_s2_t1")
    assert (first.subject, first.flags, first.simulated) == (subject.key, (), True)
    assert project.get(Alignment, first.take.alignment).skipped
    # Otherwise the real takes of someone who has first practised would count as simulated.
    assert not subject.simulated
    assert list(project.layout.work.iterdir()) == []


@pytest.mark.parametrize(("gap", "seen_by"), [(1, "carrier phase"), (480, "clock")])
def test_a_fault_of_quality_is_a_flag_and_no_failure(project, cli, gap, seen_by):
    options = ["--option", f"faults=gap:{gap}", "--option", "speed=20", "--option", "seed=1"]
    said = cli.json(
        "record", project.root, "--subject", "S1", "--device", "simulated", "--seconds", 2, *options
    )
    assert said["flags"] == ["lost samples"]
    assert seen_by in [detector["name"] for detector in said["check"]["gap_detectors"] if detector["gaps"]]


def test_the_rig_says_which_input_is_which_sensor(project, tmp_path):
    played = np.random.default_rng(0).integers(-(2**15), 2**15, (96_000, 4), dtype=np.int16)
    soundfile.write(tmp_path / "four.wav", played, 96_000)
    (tmp_path / "bench.toml").write_text(
        'device = "replay"\nrate_hz = 96000\nbits = 16\nmicrophone_input = 4\nreceiver_inputs = [3, 1]\n'
    )
    options = {"path": tmp_path / "four.wav", "loop": True, "speed": 5}
    take = record(project, "S1", seconds=1, rig=tmp_path / "bench.toml", options=options)
    with project.sound(take) as sound:
        kept = sound.read(0, 96_000)
    start = np.flatnonzero((played[:, [3, 2, 0]] == kept[0]).all(axis=1))[0]
    np.testing.assert_array_equal(kept, np.roll(played, -start, axis=0)[:, [3, 2, 0]])


def test_the_interface_sends_the_carrier_at_the_rigs_level(project, virtual_card):
    """The default device is a stereo loop, so its second output arrives at its second input."""
    loop = {"rate_hz": 48_000, "receiver_inputs": (2,), "carrier_hz": 20_000}
    rig = RIGS.find("doppler").replace(**loop, carrier_output=2, carrier_level_dbfs=-20)
    take = record(project, "S1", "speakers", 4, rig=rig)
    with project.sound(take) as sound:
        samples = sound.floats()
    assert not samples[:, 0].any()
    assert np.abs(np.fft.rfft(samples[-48_000:, 1])).argmax() == 20_000
    assert np.abs(samples[:, 1]).max() == pytest.approx(0.1, rel=0.01)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"device": "Fireface"}, "no device called 'Fireface'.*'simulated'"),
        ({"device": ""}, "No device is chosen"),
        ({"seconds": 0}, "more than 0"),
        ({"seconds": float("nan")}, "more than 0"),
        ({"rig": "studio"}, "no rig called 'studio'. Choose one of: doppler, microphone, paper"),
        ({"options": {"colour": "red"}}, "option 'colour' is wrong.*voice"),
        ({"mirror": "no such disk"}, "does not exist"),
        ({"subject": " "}, "needs a name"),
    ],
)
def test_a_refusal_names_its_cause_and_changes_nothing(project, arguments, cause):
    with pytest.raises(SorilabError, match=cause):
        record(project, **{"subject": "S1", "device": "simulated", "seconds": 1} | arguments)
    assert project.current(Subject) + project.current(Session) + project.current(Recording) == []


@pytest.mark.parametrize("alsa", ["pcm.gone { type pulse }", ""], ids=["no card", "PortAudio crashes"])
def test_a_computer_with_no_sound_device_says_so(project, cli, tmp_path, virtual_card, alsa):
    (tmp_path / "alsa.conf").write_text(alsa)
    bare = os.environ | {"ALSA_CONFIG_PATH": str(tmp_path / "alsa.conf"), "PULSE_SERVER": "unix:/none"}
    listed = cli.run("devices", env=bare)
    assert (listed.returncode, "simulated" in listed.stdout) == (0, True)
    assert "no sound input" in listed.stderr
    message = cli.error(
        "record", project.root, "--subject", "S1", "--device", "default", "--seconds", 1, env=bare
    )
    assert "no sound input" in message
    cli("record", project.root, "--subject", "S1", "--device", "simulated", "--seconds", 0.1, env=bare)


def test_a_script_with_no_main_guard_runs_once(project, tmp_path):
    (tmp_path / "script.py").write_text(
        "import sys, sorilab\n"
        "print('begun')\n"
        f"take = sorilab.record(sorilab.open(sys.argv[1]), 'S1', 'simulated', 1, options={FAST})\n"
        "print(take.name)\n"
    )
    run = subprocess.run(
        [sys.executable, tmp_path / "script.py", project.root], capture_output=True, text=True
    )
    assert (run.stdout.split(), run.stderr) == (["begun", "S1_s1_t1"], "")
