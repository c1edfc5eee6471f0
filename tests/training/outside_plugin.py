"""The manual's example plugin as a package of its own, with a broken one beside it."""

import re
from pathlib import Path

MANUAL = Path(__file__).parents[2] / "docs" / "plugins.md"


def install_outside_plugins(parent):
    """Returns the folder to put on the path."""
    folder = parent / "site"
    for name, code in re.findall(r"```python\n# (\S+\.py)\n(.*?)```", MANUAL.read_text("utf-8"), re.DOTALL):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(code, "utf-8")
    (info := folder / "fixed_wiener-1.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: fixed-wiener\nVersion: 1\n")
    points = "fixed-wiener = fixed_wiener.plugin:METHOD\nbroken = fixed_wiener.absent:METHOD\n"
    (info / "entry_points.txt").write_text(f"[sorilab.methods]\n{points}")
    return folder
