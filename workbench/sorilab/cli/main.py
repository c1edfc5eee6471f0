"""The `sorilab` program's entry point."""

import gc
import os

# Nothing that importing makes is garbage, and searching every 700 objects for some is a tenth of the start.
OBJECTS_BETWEEN_COLLECTIONS = 100_000


def main() -> int:
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    # Else pydantic reads the entry points of every installed package.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    # Its threads spin from the start, and for a busy core; see `training.threads`.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from sorilab.cli.dispatch import run_command

    gc.freeze()
    try:
        return run_command()
    finally:
        gc.freeze()  # Or the interpreter searches every module once more as it ends.
