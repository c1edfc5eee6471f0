import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from threadpoolctl import threadpool_limits

from sorilab_projects import Project
from tests.virtual_card import VirtualCard

ROOT = Path(__file__).parent.parent

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
# Test processes share the cores, and threads that spin while waiting for one slow all of them. The variable
# is for the programs that tests start; this one has loaded numpy already.
os.environ["OMP_NUM_THREADS"] = "1"
threadpool_limits(1)
# A shell starts background work with Ctrl+C ignored, and the programs under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=HealthCheck,
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def user_folder(tmp_path_factory, monkeypatch):
    """Keeps the tests out of the real user's settings, logs and demo."""
    folder = tmp_path_factory.mktemp("user")
    monkeypatch.setenv("SORILAB_HOME", str(folder))
    return folder


@pytest.fixture
def project(tmp_path):
    return Project.create(tmp_path / "소리 project")


@pytest.fixture(scope="session")
def shared_data():
    folder = os.environ.get("SORILAB_TEST_DATA")
    if not folder:
        pytest.skip("SORILAB_TEST_DATA does not name the folder of real speech, noise and ratings")
    return Path(folder).resolve()


@pytest.fixture(scope="session", autouse=True)
def sound_server():
    """PortAudio reads its device list once, so every test process has the virtual card from its start."""
    if not VirtualCard.available():
        yield None
        return
    with VirtualCard() as card, pytest.MonkeyPatch.context() as patch:
        for name, value in card.environment.items():
            patch.setenv(name, value)
        yield card


@pytest.fixture
def virtual_card(sound_server):
    """The running card. A test may stop or kill its server: the next test gets a new one."""
    if sound_server is None:
        pytest.skip("the virtual sound card needs Linux with PulseAudio")
    yield sound_server
    sound_server.reset()


class CommandLine:
    """Runs `sorilab` as a user would, in a process of its own."""

    def run(self, *arguments, **options):
        command = [sys.executable, str(ROOT / "main.py"), *map(str, arguments)]
        options.setdefault("stdin", None if "input" in options else subprocess.DEVNULL)
        return subprocess.run(command, capture_output=True, encoding="utf-8", check=False, **options)

    def __call__(self, *arguments, **options):
        """The output of a command that must succeed."""
        result = self.run(*arguments, **options)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def json(self, *arguments, **options):
        return json.loads(self(*arguments, "--json", **options))

    def error(self, *arguments, **options):
        """The message of a command that must fail without a traceback."""
        result = self.run(*arguments, **options)
        assert result.returncode != 0, result.stdout
        assert "Traceback" not in result.stderr
        assert "unexpected" not in result.stderr
        return result.stderr


@pytest.fixture(scope="session")
def cli():
    return CommandLine()
