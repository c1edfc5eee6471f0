import pytest

from sorilab_devices.contract import CarrierOutput, Device, Request
from sorilab_devices.discovery import Listing, find_device, load_drivers, open_device
from sorilab_projects import SorilabError

PLUGIN = """
from sorilab_devices.contract import Device, Driver, Options
DRIVER = Driver("laser", Options, lambda: [Device("vibrometer", "laser", inputs=1)], None)
"""
WINDOWS = Listing(
    (
        Device("Fireface", "sound card", 2, host_api="MME", unusable="MME changes the samples."),
        Device("Fireface", "sound card", 2, host_api="Windows WASAPI"),
        Device("Fireface", "sound card", 28, host_api="ASIO"),
        Device("Webcam", "sound card", 1, host_api="MME", unusable="MME changes the samples."),
    ),
    (),
)


def test_an_installed_plugin_is_found_and_a_broken_one_is_reported(tmp_path, monkeypatch):
    (tmp_path / "lab_device.py").write_text(PLUGIN)
    (tmp_path / "lab_broken.py").write_text("import a_missing_library")
    (info := tmp_path / "lab-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: lab\nVersion: 1\n")
    (info / "entry_points.txt").write_text(
        "[sorilab.devices]\na = lab_broken:DRIVER\nb = lab_device:DRIVER\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    drivers, problems = load_drivers()
    assert set(drivers) == {"sound card", "simulated", "replay", "laser"}
    assert problems == ["The device plugin a could not be loaded: No module named 'a_missing_library'"]


def test_a_device_is_found_by_name_and_host_api():
    assert find_device(WINDOWS, "fireface", "asio").inputs == 28


@pytest.mark.parametrize(
    ("name", "host_api", "fix"),
    [
        ("Fire", "", "no device called 'Fire'. Choose one of: 'Fireface' .MME"),
        ("Fireface", "", "Name the host API too"),
        ("Fireface", "Core Audio", "no device called 'Fireface' on Core Audio"),
        ("Webcam", "", "MME changes the samples"),
        ("", "", "No device is chosen"),
    ],
)
def test_no_other_device_is_taken_instead(name, host_api, fix):
    with pytest.raises(SorilabError, match=fix):
        find_device(WINDOWS, name, host_api)


def test_too_few_inputs_or_outputs_are_refused():
    stereo = find_device(WINDOWS, "Fireface", "WASAPI")
    with pytest.raises(SorilabError, match="needs 5 inputs, but 'Fireface' has 2"):
        open_device(stereo, Request(192_000, 5), {})
    with pytest.raises(SorilabError, match="from output 1, but 'Fireface' has 0"):
        open_device(stereo, Request(192_000, 2, 40_000, CarrierOutput(0, -30)), {})
