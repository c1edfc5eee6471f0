"""The `sorilab` program's entry point."""

import gc
import os


def main() -> int:
    # Nothing that importing makes is garbage, and searching it for some is a tenth of the start.
    gc.disable()
    # Else pydantic reads the entry points of every installed package.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    from sorilab.cli.dispatch import run_command

    gc.freeze()
    gc.enable()
    return run_command()
