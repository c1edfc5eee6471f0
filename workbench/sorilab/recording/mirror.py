"""Copying each finished take to a second disk."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from sorilab.corpus.copies import log_dispatch
from sorilab.failures import explain
from sorilab_projects import Project, SorilabError, withdrawal
from sorilab_projects.merging import copy_records
from sorilab_projects.records.base import Record
from sorilab_projects.records.housekeeping import Withdrawal
from sorilab_projects.records.recordings import Recording


def open_mirror(project: Project, folder: str | Path) -> Project:
    """The mirror is a project itself, so it opens as it is, and `merge` brings its takes back.

    It is `folder` if that is a project, and otherwise stands in it under the project's name.
    """
    place = Path(folder).expanduser().resolve()
    # Making the folder of a disk that is not plugged in would put the mirror on the first disk.
    if not place.is_dir():
        raise SorilabError(
            f"The mirror's folder {place} does not exist. Plug its disk in, or choose another."
        )
    root = place if Project.exists(place) else place / project.name
    if root.is_relative_to(project.root):
        raise SorilabError(
            "The mirror cannot be the project itself, or inside it. Choose a folder on another disk."
        )
    return Project.open(root) if Project.exists(root) else Project.create(root)


class Mirror:
    """Copies on a thread of its own, so a slow or missing disk delays nothing.

    Attributes:
        failure: Why records are still waiting. They are tried again with the next one.
    """

    def __init__(self, project: Project, target: Project) -> None:
        self.failure = ""
        self._project, self._target = project, target
        self._waiting: list[Record] = []
        self._copier = ThreadPoolExecutor(1, "mirror")
        self._copier.submit(self._copy, project.versions(Withdrawal))

    def add(self, records: Iterable[Record]) -> None:
        """Copies these versions, with their earlier ones and all that they were made from."""
        self._copier.submit(self._copy, list(records))

    def close(self) -> None:
        self._copier.shutdown()
        self._copy([])
        if not self.failure:
            self._target.close()

    def _copy(self, records: list[Record]) -> None:
        self._waiting += records
        try:
            # An unplugged disk's folder must not come to life again on the disk that is left.
            if not Project.exists(self._target.root):
                raise SorilabError(f"{self._target.root} is gone. Plug its disk in.")
            while self._waiting:
                self._copy_with_sources(self._waiting[-1])
                self._waiting.pop()
            withdrawal.finish(self._target, thoroughly=False)
            self.failure = ""
        except Exception as error:
            self.failure = f"Takes are stored, but not mirrored. {explain(error)}"

    def _copy_with_sources(self, record: Record) -> None:
        if not self._target.layout.path(record).exists():
            for source in filter(None, map(self._project.find, {*record.parents, *record.sources()})):
                self._copy_with_sources(source)
            if isinstance(record, Recording):
                log_dispatch(self._project, "mirror", self._target.root, [record])
            copy_records(self._project, self._target, [record])
