import pytest

from sorilab.gui.listen import trial_page
from sorilab.listening import presentation


@pytest.fixture
def screen(window, virtual_card, monkeypatch):
    """The Listen screen, with the listener's pauses cut short."""
    monkeypatch.setattr(trial_page, "LEAD_IN_MS", 0)
    monkeypatch.setattr(presentation, "GAP_S", 0.05)
    window.go_to("listen")
    return window.screens["listen"]
