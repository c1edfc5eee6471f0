"""Writing a file so that a failure leaves what was there."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sorilab_projects.errors import writing_to


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """A hidden path beside the target. What the block leaves there replaces the target, if it ends well."""
    partial = target.with_name(f".{target.name}.partial")
    with writing_to(target.parent):
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield partial
            if partial.exists():
                partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
