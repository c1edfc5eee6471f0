"""The manual's example plugins as an installed package, with a broken method beside them."""

import re
from pathlib import Path

MANUAL = Path(__file__).parents[2] / "docs" / "plugins.md"


def install_outside_plugins(parent):
    """Returns the folder to put on the path."""
    folder = parent / "site"
    page = MANUAL.read_text("utf-8")
    for name, code in re.findall(r"```python\n# (\S+\.py)\n(.*?)```", page, re.DOTALL):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(code, "utf-8")
    (info := folder / "fixed_wiener-1.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: fixed-wiener\nVersion: 1\n")
    methods, devices = (
        block.replace("project.entry-points.", "").replace('"', "")
        for block in re.findall(r"```toml\n(.*?)```", page, re.DOTALL)
    )
    (info / "entry_points.txt").write_text(f"{methods}broken = fixed_wiener.absent:METHOD\n{devices}")
    return folder
