"""The `sorilab` program's entry point."""

import gc


def main() -> int:
    # Nothing that importing makes is garbage, and searching it for some is a tenth of the start.
    gc.disable()
    from sorilab.cli.dispatch import run_command

    gc.freeze()
    gc.enable()
    return run_command()
