"""The manual's examples run, and what it names exists."""

import importlib
import pkgutil
import re
import runpy
import shlex
import subprocess
import sys

import pytest
import soundfile

import sorilab
import sorilab.cli
from sorilab.cli.app import app
from sorilab_devices.drivers.simulated.takes import simulate_take
from sorilab_devices.drivers.simulated.voices import VOICES
from tests.conftest import ROOT
from tests.corpus.sounds import write_noise

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def examples(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE
    )


def commands(page):
    lines = "".join(examples(page, "sh")).replace("\\\n", "").splitlines()
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("sorilab ")]


@pytest.fixture
def material(tmp_path):
    """The folders that the examples speak of, simulated."""
    for number, voice in enumerate(list(VOICES)[:5]):
        (folder := tmp_path / "speech" / voice).mkdir(parents=True)
        made = simulate_take(f"A line to read, by {voice}.", voice, seed=number, inputs=1, rate_hz=16000)
        soundfile.write(folder / f"{voice}.wav", made.samples, 16000)
        write_noise(tmp_path / f"noise/hiss/{number}.wav", number, samples=32000)
    write_noise(tmp_path / "noisy.wav")
    return tmp_path


def test_the_walk_through_runs_on_the_command_line(cli, material):
    *steps, run, results = commands(ROOT / "docs/commands.md")
    for step in steps:
        cli(*step, cwd=material)
    assert run[:2] == ["listen", "run"]
    sorilab.simulate_listeners(sorilab.open(material / "lab"), "friday", 3, {})
    assert {row["system"] for row in cli.json(*results, cwd=material)["systems"]} == {
        "clean",
        "noisy",
        "ours",
    }


def test_the_walk_through_runs_as_a_plain_script(material):
    (material / "script.py").write_text(examples(ROOT / "docs/commands.md", "python")[0], encoding="utf-8")
    result = subprocess.run(
        [sys.executable, "script.py"], cwd=material, capture_output=True, text=True, check=False
    )
    assert result.returncode == 0, result.stderr
    assert {line.split()[0] for line in result.stdout.splitlines()[-3:]} == {"clean", "noisy", "ours"}
    assert soundfile.info(material / "cleaned.wav").frames == 4000


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_names_only_commands_functions_and_files_that_exist(page):
    for module in pkgutil.iter_modules(sorilab.cli.__path__, "sorilab.cli."):
        importlib.import_module(module.name)
    for command in commands(page):
        assert not command or command[0] in app, command
        app.parse_args(command, exit_on_error=False, print_error=False)
    text = page.read_text(encoding="utf-8")
    for example in examples(page, "python"):
        compile(example, page.name, "exec")
    assert [name for name in re.findall(r"\bsorilab\.(\w+)\(", text) if not hasattr(sorilab, name)] == []
    assert [
        link for link in re.findall(r"\]\(([^)#:]+)[)#]", text) if not (page.parent / link).exists()
    ] == []


def test_every_function_of_the_api_imports_and_is_in_the_manual():
    page = (ROOT / "docs/commands.md").read_text(encoding="utf-8")
    assert [name for name in sorilab.__all__ if callable(getattr(sorilab, name)) and name not in page] in (
        [],
        ["Project"],
    )


def test_the_page_of_records_is_up_to_date():
    script = runpy.run_path(str(ROOT / "docs/scripts/format_records.py"))
    assert script["PAGE"].read_text(encoding="utf-8") == script["page"]()
