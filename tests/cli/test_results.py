import base64
import csv
import os
import re
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest

from sorilab.listening.analysis.exports import export_results
from sorilab.listening.analysis.importing import import_votes
from sorilab.listening.analysis.results import listen_results
from sorilab_projects import SorilabError
from tests.listening.analysis.tables import LONG, crossed_rows, import_rows, write_rows

AWKWARD = {"A": "<script>alert(1)</script>", "B": "=1+1 & $50%_x$", "C": "[잡음] 제거"}


def votes():
    return np.random.default_rng(0).integers(1, 4, (3, 5, 4)) + np.arange(3)[:, None, None]


def test_import_and_results(cli, project, tmp_path):
    path = write_rows(tmp_path / "votes.csv", crossed_rows(votes()))
    assert "60 votes by 5 listeners on 3 systems" in cli(
        "listen", "import", project.root, path, "--name", "mos"
    )
    found = cli.json("listen", "results", project.root, "mos")
    assert [(one["system"], one["votes"]) for one in found["systems"]] == [("C", 20), ("B", 20), ("A", 20)]
    assert [one["mean"] for one in found["systems"]] == pytest.approx(votes().mean((1, 2))[::-1])
    assert all(one["low"] < one["mean"] < one["high"] for one in found["systems"])
    assert ("C", "A", "better") in [(one["system"], one["versus"], one["verdict"]) for one in found["pairs"]]
    best = found["systems"][0]
    shown = re.escape(f"{best['mean']:.2f}") + " +" + re.escape(f"[{best['low']:.2f}, {best['high']:.2f}]")
    assert re.search(shown, cli("listen", "results", project.root, "mos"))
    message = cli.error("listen", "import", project.root, path, "--name", "again", "--scale", "-4", "4")
    assert re.search(r"votes.csv, row 4\d: the score 5 is outside the scale of -4 to 4", message)


@pytest.fixture
def awkward(project):
    rows = [(who, item, AWKWARD[system], score, 1) for who, item, system, score in crossed_rows(votes())]
    return import_rows(project, rows, (*LONG, "simulated"), name="<b>시험</b>").test


def test_the_export_needs_no_qt_keeps_names_as_text_and_marks_simulated_data(project, awkward, tmp_path):
    script = "import sys; from sorilab.cli.main import main; sys.exit(main() or 'PySide6' in sys.modules)"
    environment = {
        key: value for key, value in os.environ.items() if key not in ("DISPLAY", "QT_QPA_PLATFORM")
    }
    out = tmp_path / "out"
    command = [sys.executable, "-c", script, "listen", "export", project.root, awkward.name, out]
    subprocess.run(command, env=environment, check=True, capture_output=True)
    texts = {
        path.name: path.read_text(encoding="utf-8-sig")
        for path in out.iterdir()
        if path.suffix not in ("", ".pdf")
    }
    assert all("simulated" in text.lower() for text in texts.values())
    assert (out / "means.pdf").read_bytes().startswith(b"%PDF")
    assert set(AWKWARD.values()) <= set(ElementTree.fromstring(texts["means.svg"]).itertext())
    assert r"=1+1 \& \$50\%\_x\$ & " in texts["means.tex"]
    assert "\n{}[잡음] 제거 & " in texts["means.tex"]
    report = texts["report.html"]
    assert "<script" not in report
    assert "&lt;b&gt;시험&lt;/b&gt; (simulated)" in report
    assert texts["methods.txt"][-100:].strip().replace("'", "&#x27;") in report
    sources = re.findall(r'(?:src|href)="([^"]*)"', report)
    assert all(source.startswith("data:image/svg+xml;base64,") for source in sources)
    assert base64.b64decode(sources[0].partition(",")[2]).decode() == texts["means.svg"]
    rows = list(csv.DictReader(texts["votes.csv"].splitlines()))
    assert (len(rows), rows[20]["system"]) == (60, "'=1+1 & $50%_x$")
    again, first = (
        listen_results(project, import_votes(project, out / "votes.csv").test),
        listen_results(project, awkward),
    )
    assert (again.systems, again.pairs, again.simulated) == (first.systems, first.pairs, True)


def test_an_export_replaces_only_an_earlier_export(project, tmp_path):
    folder = tmp_path / "lab"
    folder.mkdir()
    source = write_rows(folder / "votes.csv", [("a", "s", "X", 3)])
    before = source.read_bytes()
    test = import_votes(project, source).test
    with pytest.raises(SorilabError, match="not from an earlier export"):
        export_results(project, test, folder)
    assert (list(folder.iterdir()), source.read_bytes()) == ([source], before)
    for _ in range(2):
        assert export_results(project, test, folder / "one.html").files == [folder / "one.html"]
    assert sorted(path.name for path in folder.iterdir()) == ["one.html", "votes.csv"]
    two_systems = import_rows(project, [("a", "s", "X", 3), ("a", "s", "Y", 4)]).test
    assert tmp_path / "pairs.csv" in export_results(project, two_systems, tmp_path).files
    export_results(project, test, tmp_path)
    assert (source.exists(), (tmp_path / "means.csv").exists(), (tmp_path / "pairs.csv").exists()) == (
        1,
        1,
        0,
    )
