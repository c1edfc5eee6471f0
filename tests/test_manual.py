"""The manual's examples run, and what it names exists.

A page's blocks run from top to bottom in a copy of `manual_lab`. Of a shell block, the lines that call
`sorilab` run. A block below `<!-- not run: REASON -->` is only parsed.
"""

import importlib
import pkgutil
import re
import runpy
import shlex
import shutil
from dataclasses import replace

import pytest

import sorilab
import sorilab.cli
from sorilab.cli.app import app
from sorilab.cli.parsing import parse_and_run
from sorilab.listening.sitting import Sitting
from sorilab.training import evaluation, runs, studies
from tests import manual_lab
from tests.conftest import ROOT
from tests.training.outside_plugin import install_outside_plugins

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
BLOCK = re.compile(r"^(<!-- not run: [^\n]+ -->\n)?```(sh|python)\n(.*?)^```", re.DOTALL | re.MULTILINE)
# The most that an example's training gets of each setting that takes time.
SMALL = {
    **dict.fromkeys(("epochs", "epoch_steps", "patches", "layers", "mixtures", "codebook_bits"), 1),
    **dict.fromkeys(("iterations", "jax_iterations", "rounds", "steps", "states"), 2),
    "units": 8,
    "rows": 2000,
}


def blocks(page):
    """Whether each runs, its language and its code."""
    return [(not mark, *block) for mark, *block in BLOCK.findall(page.read_text(encoding="utf-8"))]


def commands(code):
    lines = code.replace("\\\n", "").replace("PROJECT", "lab").splitlines()
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("sorilab ")]


@pytest.fixture(scope="module")
def lab_folder(tmp_path_factory):
    manual_lab.fill(folder := tmp_path_factory.mktemp("manual"))
    return folder


@pytest.fixture
def in_the_lab(lab_folder, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(lab_folder, tmp_path / "folder"))
    monkeypatch.syspath_prepend(site := install_outside_plugins(tmp_path))
    monkeypatch.setenv("PYTHONPATH", str(site))
    sorilab.list_methods.cache_clear()
    yield
    sorilab.list_methods.cache_clear()


@pytest.fixture
def shrunk(monkeypatch):
    """Training and takes are short, a study has two arms, and the listener's window gets simulated votes."""
    checked_settings, study_design, record = runs.checked_settings, studies.study_design, sorilab.record

    def small_settings(method, values):
        settings = dict(checked_settings(method, values))
        return checked_settings(
            method, settings | {key: SMALL[key] for key in SMALL.keys() & settings.keys()}
        )

    def small_study(method, size):
        whole = study_design(method, size)
        return replace(whole, arms=whole.arms[:2], claims=(), published=(), sentences=1, snrs_db=(5,))

    def short_take(project, subject, device, seconds, **options):
        return record(project, subject, device, min(seconds, 0.5), **options)

    def sit(booklet, pilot, device):
        for _ in range(3):
            with Sitting(booklet, pilot=pilot, simulated=True) as sitting:
                while sitting.stage != "done":
                    if sitting.stage == "trial":
                        sitting.answer([3], response_s=4)
                    else:
                        sitting.proceed(sides_passed=True)

    monkeypatch.setattr(runs, "checked_settings", small_settings)
    monkeypatch.setattr(studies, "study_design", small_study)
    monkeypatch.setattr(sorilab, "record", short_take)
    monkeypatch.setattr(evaluation, "USUAL_CASES", 1)
    monkeypatch.setattr("sorilab.gui.listen.standalone.run_listener_mode", sit)


@pytest.mark.usefixtures("in_the_lab", "shrunk")
@pytest.mark.parametrize(
    "page", [page for page in PAGES if any(block[0] for block in blocks(page))], ids=lambda page: page.name
)
def test_the_examples_of_a_page_run(page, capsys):
    names = {"sorilab": sorilab}
    for _, language, code in filter(lambda block: block[0], blocks(page)):
        if language == "sh":
            for command in commands(code):
                if command[0] == "new":
                    shutil.rmtree(command[1], ignore_errors=True)
                assert parse_and_run(command) == 0, (command, capsys.readouterr().err)
        elif not re.match(r"# \S+\.py\n", code):  # Such a block is a file of a plugin.
            exec(compile(code, page.name, "exec"), names := {"project": sorilab.open("lab")} | names)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_names_only_commands_functions_and_files_that_exist(page):
    for module in pkgutil.iter_modules(sorilab.cli.__path__, "sorilab.cli."):
        importlib.import_module(module.name)
    for _, language, code in blocks(page):
        if language == "python":
            compile(code, page.name, "exec")
        for command in commands(code):
            assert command[0] in app, command
            app.parse_args(command, exit_on_error=False, print_error=False)
    text = page.read_text(encoding="utf-8")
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
