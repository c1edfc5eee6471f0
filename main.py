"""Runs Sorilab from a checkout, without installing it: `python main.py [ARGUMENTS]`."""

import sys
from pathlib import Path

SOURCE_FOLDERS = ("workbench", "plugins", "devices", "projects", "resources")

sys.path[:0] = [str(Path(__file__).resolve().parent / folder) for folder in SOURCE_FOLDERS]

if __name__ == "__main__":
    from sorilab.cli.main import main

    sys.exit(main())
