"""Sorilab works where users put it: installed from a wheel or a git URL, or as a bare checkout."""

import json
import site
import subprocess
import sys
import tomllib
import venv
from pathlib import Path

import pytest

from sorilab_projects.records.base import SOFTWARE_VERSION
from tests.conftest import ROOT

SHOW_EVERY_SCREEN = """
import sys
from PySide6.QtWidgets import QApplication
import sorilab
from sorilab.gui.window import Window
assert sorilab.__file__.startswith(sys.prefix), sorilab.__file__
application, window = QApplication([]), Window()
window.show_project(sorilab.open("lab"))
for name in window.rail.buttons:
    window.go_to(name)
    application.processEvents()
window.close()
print(window.notices.history)
"""


def run(*command, cwd):
    result = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.fixture
def python(tmp_path):
    """A Python with Sorilab's dependencies but without Sorilab, whose own .pth file it does not load."""
    venv.create(tmp_path / "env")
    python = tmp_path / "env" / Path(sys.executable).parent.name / Path(sys.executable).name
    packages = run(python, "-c", "import sysconfig; print(sysconfig.get_path('purelib'))", cwd=tmp_path)
    Path(packages.strip(), "dependencies.pth").write_text("\n".join(site.getsitepackages()))
    return python


def install(python, source, cwd):
    options = ("--no-deps", "--no-build-isolation", "--no-index", "--ignore-installed", "--no-compile")
    run(python, "-m", "pip", "install", *options, source, cwd=cwd)


def test_the_wheel_works_outside_the_checkout(python, tmp_path):
    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=ROOT)
    install(python, next(tmp_path.glob("*.whl")), tmp_path)
    sorilab = python.with_name("sorilab")
    run(sorilab, "new", "lab", cwd=tmp_path)
    run(sorilab, "record", "lab", "--subject", "S1", "--device", "simulated", "--seconds", "1", cwd=tmp_path)
    run(sorilab, "labels", "detect", "lab", cwd=tmp_path)
    run(sorilab, "export", "lab", "out", "--channels", "1", "--rate-hz", "16000", cwd=tmp_path)
    run(sorilab, "apply", "denoise", "out", "clean", cwd=tmp_path)
    assert len(list((tmp_path / "clean").glob("*.wav"))) == 1
    assert run(python, "-c", SHOW_EVERY_SCREEN, cwd=tmp_path).strip() == "[]"


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="this copy of the source has no git history")
def test_it_installs_from_a_git_url(python, tmp_path):
    install(python, f"git+{ROOT.as_uri()}", tmp_path)
    devices = json.loads(run(python.with_name("sorilab"), "devices", "--json", cwd=tmp_path))
    assert "simulated" in json.dumps(devices)


def test_a_checkout_works_without_being_installed(python, tmp_path):
    main = (python, ROOT / "main.py")
    run(*main, "new", "lab", cwd=tmp_path)
    run(*main, "record", "lab", "--subject", "S1", "--device", "simulated", "--seconds", "1", cwd=tmp_path)
    [take] = json.loads(run(*main, "list", "lab", "--json", cwd=tmp_path))
    assert (take["rate_hz"], take["channels"]) == (192000, 5)


def test_records_state_the_packages_version():
    assert tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"] == SOFTWARE_VERSION


def test_starting_the_window_imports_nothing_heavy(tmp_path, project):
    script = """
import sys
from PySide6.QtWidgets import QApplication
import sorilab.cli.main
QApplication.exec = lambda: QApplication.processEvents() or print(*sys.modules)
sorilab.cli.main.main()
"""
    modules = set(run(sys.executable, "-c", script, project.root, cwd=tmp_path).split())
    assert "sorilab.gui.project.screen" in modules
    assert not modules & {"torch", "sklearn", "scipy", "numba", "pyqtgraph", "matplotlib", "sounddevice"}
