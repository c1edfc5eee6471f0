"""The light and dark themes. Whatever paints itself takes its colours from `theme()`."""

from dataclasses import asdict, dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path
from string import Template

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QIcon, QPalette
from PySide6.QtWidgets import QApplication

from sorilab.gui.icons import draw_icon


@dataclass(frozen=True)
class Theme:
    """Colours as `#rrggbb`. `series`, for curves and bars, stays distinct to colour-blind eyes."""

    name: str
    window: str
    rail: str
    panel: str
    stripe: str
    raised: str
    line: str
    text: str
    muted: str
    faint: str
    accent: str
    on_accent: str
    selection: str
    good: str
    warning: str
    danger: str
    series: tuple[str, ...]


LIGHT = Theme(
    name="light",
    window="#f4f5f7",
    rail="#eaecf0",
    panel="#ffffff",
    stripe="#f8f9fb",
    raised="#fbfcfd",
    line="#d3d8e0",
    text="#1b2230",
    muted="#5a6475",
    faint="#a6aebb",
    accent="#0b68b5",
    on_accent="#ffffff",
    selection="#d2e5f7",
    good="#087552",
    warning="#9a5b00",
    danger="#bb2d1b",
    series=("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555"),
)
DARK = Theme(
    name="dark",
    window="#1a1d23",
    rail="#14171c",
    panel="#22262e",
    stripe="#262a33",
    raised="#2c313b",
    line="#3a414d",
    text="#e6e9ef",
    muted="#9da7b7",
    faint="#5d6675",
    accent="#5aaef0",
    on_accent="#0c1620",
    selection="#27486a",
    good="#4ccb9b",
    warning="#f0b44c",
    danger="#ff8573",
    series=("#56b4e9", "#f5873c", "#2fc79c", "#e091bd", "#f0e442", "#4f86d9", "#bbbbbb"),
)
THEMES = {"light": LIGHT, "dark": DARK}


class Themes(QObject):
    """Holds the current theme. Connect a widget's own method to `changed`, so that it ends with it."""

    changed = Signal()
    current = LIGHT


@cache
def themes() -> Themes:
    return Themes()


def theme() -> Theme:
    return themes().current


def icon(name: str, colour: str | None = None, aspect: float = 1) -> QIcon:
    """A Material Design icon, such as `play`, in the text's colour unless another is given."""
    return draw_icon(name, colour or theme().text, theme().faint, aspect)


def apply_theme(name: str) -> None:
    """`light`, `dark`, or anything else for the system's choice."""
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    system = DARK if application.styleHints().colorScheme() == Qt.ColorScheme.Dark else LIGHT
    chosen = THEMES.get(name, system)
    if chosen is theme() and application.styleSheet():
        return
    themes().current = chosen
    if application.styleSheet():
        # Replacing a sheet restyles each widget once for each of its ancestors. A first sheet does it once.
        application.setStyleSheet("")
    else:
        application.setStyle("Fusion")
    application.setPalette(_palette(chosen))
    folder = Path(str(files("sorilab_resources") / "themes"))
    sheet = Template((folder / "style.qss").read_text(encoding="utf-8"))
    application.setStyleSheet(sheet.substitute(asdict(chosen), folder=folder.as_posix()))
    themes().changed.emit()


def _palette(colours: Theme) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(colours.raised), QColor(colours.window))
    texts = (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)
    for roles, colour in {
        texts: colours.text,
        (role.Base, role.ToolTipBase): colours.panel,
        (role.AlternateBase,): colours.stripe,
        (role.Highlight, role.Accent, role.Link): colours.accent,
        (role.HighlightedText,): colours.on_accent,
        (role.PlaceholderText,): colours.muted,
    }.items():
        for one in roles:
            palette.setColor(one, QColor(colour))
    for one in texts:
        palette.setColor(QPalette.ColorGroup.Disabled, one, QColor(colours.faint))
    return palette
