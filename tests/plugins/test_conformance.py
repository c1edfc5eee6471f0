import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from sorilab.training.conformance import check_method
from sorilab.training.contract import Engine, Output, Settings, Trained
from sorilab.training.data import Sound
from sorilab.training.discovery import list_methods
from tests.training.outside_plugin import install_outside_plugins

# What makes each bundled method's training take a moment. Every method needs a line here.
QUICK = {
    "doppler-speech": [
        {"units": 8, "layers": 1, "epochs": 2},
        {"features": "mel", "network": "both", "units": 8, "epochs": 2, "noisy_copies": 1},
    ],
    "bandwidth-extension": [
        {"epochs": 1},
        {"estimator": "baum-welch", "states": 4, "mixtures": 2, "iterations": 2, "jax_iterations": 2},
        {"estimator": "jax", "states": 4, "mixtures": 2, "jax_iterations": 2},
    ],
    "long-term-prediction": [
        {"codebook_bits": 2, "rounds": 3},
        {"predictor": "network", "bound": 3, "codebook_bits": 2, "rounds": 2, "steps": 3, "rewhiten": False},
    ],
    "soft-decision": [
        {"rows": 8000},
        {"rows": 1000, "look_ahead": False, "band_hz": 4000, "solver": "exact"},
        {"decision": "gaussian", "rows": 1000},
    ],
    "speech-detection": [{"steps": 2}],
    "unet-denoise": [
        {
            "epochs": 2,
            "epoch_steps": 1,
            "patches": 1,
            "network": "unet",
            "from_built_in": False,
            "augment": False,
            "channels": 4,
        }
    ],
}


class Careless(Engine):
    @classmethod
    def train(cls, settings, data, run):
        return Trained({"noise": np.random.default_rng().random(3)})

    def apply(self, sound):
        with np.errstate(invalid="ignore"):
            return Output(Sound(sound.samples[1:] / np.abs(sound.samples).max(), sound.rate_hz))


def test_every_bundled_plugin_loads_and_is_checked():
    assert list_methods().problems == []
    assert set(list_methods().methods) == set(QUICK)


@pytest.mark.parametrize(("name", "changes"), [(name, one) for name, cases in QUICK.items() for one in cases])
def test_a_bundled_method_conforms(name, changes):
    assert check_method(name, **changes) == []


def test_a_careless_plugin_is_told_each_fault():
    method = replace(list_methods().methods["soft-decision"], settings=Settings, presets={"best": Settings()})
    problems = " ".join(check_method(replace(method, load=lambda: Careless)))
    for fault in ("no progress", "same seed", "cancelled", "as long as", "silence, the output is not finite"):
        assert fault in problems


def test_descriptions_import_nothing_heavy():
    script = (
        "from sorilab.training.discovery import list_methods; list_methods(); import sys; print(*sys.modules)"
    )
    modules = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout
    assert not {"torch", "sklearn", "numba", "scipy.signal"} & set(modules.split())


def test_the_manuals_plugin_is_found_and_conforms_beside_a_broken_one(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(install_outside_plugins(tmp_path)))
    listed = cli.run("models", "methods")
    assert {"fixed-wiener", "soft-decision"} <= set(listed.stdout.split())
    assert "'broken' did not load" in listed.stderr
    assert "conforms" in cli("models", "check", "fixed-wiener", "mixtures=4")
