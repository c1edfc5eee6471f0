"""Material Design icons, drawn from the font in qtawesome's package.

Importing qtawesome itself, with qtpy and seven other fonts, would be a sixth of the window's start.
"""

import json
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon, QPainter, QPixmap

FONT = "materialdesignicons6-webfont"
# Sharp at the sizes in use on a screen of double density; Qt scales it down for others.
PIXELS = (32, 48, 128)


@cache
def draw_icon(name: str, colour: str, disabled_colour: str, aspect: float = 1) -> QIcon:
    """An `aspect` over 1 leaves room on the right."""
    family, codes = _font()
    icon = QIcon()
    for mode, ink, sizes in (
        (QIcon.Mode.Normal, colour, PIXELS),
        (QIcon.Mode.Disabled, disabled_colour, PIXELS[:2]),
    ):
        for pixels in sizes:
            icon.addPixmap(_glyph(family, chr(int(codes[name], 16)), ink, pixels, aspect), mode)
    return icon


def _glyph(family: str, letter: str, colour: str, pixels: int, aspect: float) -> QPixmap:
    font = QFont(family)
    font.setPixelSize(pixels)
    font.setStyleStrategy(QFont.StyleStrategy.NoSubpixelAntialias | QFont.StyleStrategy.NoFontMerging)
    picture = QPixmap(round(pixels * aspect), pixels)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        painter.setFont(font)
        painter.setPen(QColor(colour))
        painter.drawText(QRect(0, 0, pixels, pixels), Qt.AlignmentFlag.AlignCenter, letter)
    return picture


@cache
def _font() -> tuple[str, dict[str, str]]:
    package = find_spec("qtawesome")
    assert package is not None
    folder = Path(str(package.origin)).with_name("fonts")
    added = QFontDatabase.addApplicationFontFromData(max(folder.glob(f"{FONT}-*.ttf")).read_bytes())
    codes = json.loads(max(folder.glob(f"{FONT}-charmap-*.json")).read_bytes())
    return QFontDatabase.applicationFontFamilies(added)[0], codes
