import json

import numpy as np
import pytest
import soundfile

from sorilab.cli.main import main
from sorilab.dsp.mixing import mix
from tests.training.corpus import TEXTS, VOICES, spoken


@pytest.fixture
def run(capsys, monkeypatch):
    """The command line in this process, which spares each call the imports."""

    def run(*words, code=0):
        monkeypatch.setattr("sys.argv", ["sorilab", *map(str, words)])
        returned = main()
        printed = capsys.readouterr()
        assert returned == code, printed.err
        assert "unexpected" not in printed.err
        return printed.err if code else json.loads(printed.out) if "--json" in words else printed.out

    return run


def test_a_model_is_trained_applied_and_scored(run, trained, tmp_path):
    flags = ["--preset", "paper", "--name", "m", "--rows", 2000, "--snrs-db", -5, 5, "--look-ahead"]
    settings = run("train", trained.root, "soft-decision", *flags, "--json")["settings"]
    assert (settings["band_hz"], settings["snrs_db"], settings["look_ahead"]) == (4000, [-5, 5], True)
    clean = spoken(TEXTS[0], VOICES[0])[0]
    noisy = mix(clean, np.random.default_rng(0).standard_normal(len(clean)), 0, 16000)
    for name, samples in (("clean", clean), ("noisy", noisy)):
        soundfile.write(tmp_path / f"{name}.wav", samples, 16000, "FLOAT")
    run("apply", "m", tmp_path / "noisy.wav", tmp_path / "made.wav", "--project", trained.root)
    before, after = (
        run("score", tmp_path / "clean.wav", tmp_path / name, "--json")["si_sdr_db"]
        for name in ("noisy.wav", "made.wav")
    )
    assert after > before + 2
    assert "STOI" in run("score", tmp_path / "clean.wav", tmp_path / "made.wav")


def test_evaluating_and_comparing_print_tables_and_json(run, trained):
    words = ["evaluate", trained.root, "svm", "baseline", "--noises", "white", "--measures", "snr_db"]
    assert len(run(*words, "--snrs-db", 0, 5, "--json")["rows"]) == 6
    printed = run(*words)
    assert "Changes from svm" in printed
    stored = run("list", trained.root, "results", "--json")[-1]
    assert run("models", "result", trained.root, stored["id"]) == printed
    assert "gaussian" in run("models", "compare", trained.root)


def test_only_what_is_named_and_in_the_trash_is_erased(run, trained):
    run("delete", trained.root, "svm", "baseline")
    assert "--all" in run("erase", trained.root, code=1)
    assert "The trash has nothing" in run("erase", trained.root, "fan", code=1)
    assert "1 model" in run("erase", trained.root, "svm")
    assert [row["name"] for row in run("trash", trained.root, "--json")] == ["baseline"]


def test_prompts_are_imported(run, project, tmp_path):
    (tmp_path / "lines.txt").write_text("\n".join(TEXTS))
    assert "3 prompts" in run("prompts", "import", project.root, tmp_path / "lines.txt")


def test_a_dry_run_stores_nothing(run, trained):
    plan = run("train", trained.root, "soft-decision", "--subjects", "ara", "bom", "--dry-run", "--json")
    assert plan["name"] == "soft-decision"
    assert len(run("list", trained.root, "models", "--json")) == 2


def test_the_help_of_a_method_lists_its_settings(cli):
    assert "--prior-odds" in cli("train", "soft-decision", "--help")


@pytest.mark.parametrize(
    ("words", "code", "message"),
    [
        ("train PROJECT magic", 1, "No method is called"),
        ("train PROJECT soft-decision --preset worst", 1, "no preset"),
        ("train PROJECT soft-decision --minutes 0", 1, "time budget"),
        ("train PROJECT soft-decision --floor-db 9", 1, "floor_db"),
        ("train PROJECT soft-decision --colour red", 2, "--colour"),
        ("train PROJECT", 2, "METHOD"),
        ("apply svm in.wav out.wav", 1, "give its project"),
        ("apply svm in.wav out.wav --project PROJECT", 1, "does not exist"),
        ("apply speech-detector in.wav out.wav", 1, "not sound"),
        ("evaluate PROJECT", 1, "at least one model"),
        ("score a.wav b.wav", 1, "does not exist"),
        ("study PROJECT speech-detection", 1, "no study"),
        ("models resume PROJECT svm", 1, "No unfinished run"),
    ],
)
def test_a_wrong_command_gets_one_clear_message(run, trained_folder, words, code, message):
    assert message in run(
        *(trained_folder if word == "PROJECT" else word for word in words.split()), code=code
    )
