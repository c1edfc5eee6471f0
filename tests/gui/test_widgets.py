from typing import Literal
from xml.etree import ElementTree

import numpy as np
import pytest
from pydantic import BaseModel, Field
from PySide6.QtGui import QColor, QImage

from sorilab.gui.widgets.form import SettingsForm
from sorilab.gui.widgets.plot import Plots
from sorilab.gui.widgets.table import Column, Table
from sorilab_projects import SorilabError
from tests.gui.driving import type_into


class Settings(BaseModel):
    learning_rate: float = Field(1e-4, gt=0)
    snrs_db: tuple[float, ...] = (5.0, -2.5)
    cut_off_hz: int | None = None
    activation: Literal["relu", "prelu"] = "prelu"
    causal: bool = Field(True, json_schema_extra={"advanced": True})


def test_a_form_keeps_every_value_and_names_a_wrong_one(qtbot):
    qtbot.addWidget(form := SettingsForm(Settings()))
    assert form.values() == Settings()
    type_into(form.editors["snrs_db"], "0, 1e1 -5")
    type_into(form.editors["cut_off_hz"], "5500")
    assert form.values() == Settings(snrs_db=(0, 10, -5), cut_off_hz=5500)
    type_into(form.editors["learning_rate"], "-1")
    with pytest.raises(SorilabError, match=r"Learning rate: .* greater than 0"):
        form.values()


def test_a_form_reads_a_decimal_comma_unless_it_could_group_thousands(qtbot):
    qtbot.addWidget(form := SettingsForm(Settings()))
    for text in ("0,125", "0.125"):
        type_into(form.editors["learning_rate"], text)
        assert form.values().learning_rate == 0.125
    type_into(form.editors["learning_rate"], "1,250")
    with pytest.raises(SorilabError, match="Learning rate: type a number"):
        form.values()


def test_a_plot_exports_its_curve_as_png_and_svg(qtbot, tmp_path):
    qtbot.addWidget(plots := Plots("A curve"))
    plots.add_plot("Time (s)", "<b>Level</b>").plot(
        np.sin(np.arange(100) / 10), pen={"color": "#ff0000", "width": 2}
    )
    with qtbot.waitExposed(plots):
        plots.show()
    for name in ("curve.png", "curve.svg"):
        plots.export(tmp_path / name)
    image = QImage(tmp_path / "curve.png")
    assert any(image.pixelColor(image.width() // 2, y) == QColor("#ff0000") for y in range(image.height()))
    drawing = ElementTree.parse(tmp_path / "curve.svg").getroot()
    assert any(element.get("stroke") == "#ff0000" for element in drawing.iter())
    assert "<b>Level</b>" in "".join(drawing.itertext())


def test_a_table_exports_values_and_keeps_formulas_as_text(qtbot, tmp_path):
    columns = [Column("Name", lambda row: row[0]), Column("Gain", lambda row: row[1], "{:.0f} dB".format)]
    qtbot.addWidget(table := Table("Gains", columns))
    table.set_rows([("=1+1", -2.25), ("b", None)])
    table.export_csv(tmp_path / "gains.csv")
    assert (tmp_path / "gains.csv").read_text().splitlines() == ["Name,Gain", "'=1+1,-2.25", "b,"]


def test_a_notice_covers_nothing_and_gives_its_room_back(qtbot, window):
    screen = window.screens["project"]
    height = screen.height()
    window.notices.post("Imported 3 recordings.")
    window.notices.post("Imported 4 recordings.")
    qtbot.waitUntil(lambda: screen.height() == height - window.notices.height())
    assert window.notices.height() < 50
    window.notices.dismiss_news()
    qtbot.waitUntil(lambda: screen.height() == height)
