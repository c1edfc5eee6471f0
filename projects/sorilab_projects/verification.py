"""Proving that a project is whole: every checksum, and every reference between records."""

from collections.abc import Callable
from pathlib import Path

from sorilab_projects.errors import DamagedFileError
from sorilab_projects.hdf5 import datasets, file_on_disk, reading
from sorilab_projects.layout import id_of
from sorilab_projects.project import Project
from sorilab_projects.records.housekeeping import Excerpt
from sorilab_projects.recovery import DAMAGED_SUFFIX
from sorilab_projects.sound import SLAB_SAMPLES
from sorilab_projects.withdrawal import withdrawn


def verify_file(path: Path) -> None:
    """Reads all of a file, which makes HDF5 test every checksum in it."""
    with reading(path) as root:
        for dataset in (root["fields"], *datasets(root).values()):
            dict(dataset.attrs)
            for start in range(0, len(dataset), SLAB_SAMPLES):
                dataset[start : start + SLAB_SAMPLES]


def problems(project: Project, on_progress: Callable[[float], None]) -> list[str]:
    """A message for each damaged file and each reference that leads nowhere."""
    found = []
    paths = project.files()
    for done, path in enumerate(paths):
        on_progress(done / len(paths))
        try:
            verify_file(path)
        except DamagedFileError as error:
            if file_on_disk(path).exists():  # Else it was a checkpoint, replaced since the listing.
                found.append(str(error))
    known = {id_of(path.name) for path in paths} | withdrawn(project)
    # What is still being written may be pointed at already.
    known |= {id_of(path.name) for path in project.layout.work.glob("*.journal")}
    known |= {absent for excerpt in project.versions(Excerpt) for absent in excerpt.left_out}
    found += [
        f"The {record.KIND} “{record.title}” refers to {missing}, whose file is missing."
        for record in project.everything()
        for missing in sorted(record.references() - known)
    ]
    project.look_for_lost_files()
    found += project.damaged()
    found += [
        f"The journal {path} is damaged. What could be read of it is stored; delete it to give up the rest."
        for path in project.layout.work.glob(f"*{DAMAGED_SUFFIX}")
    ]
    return list(dict.fromkeys(found))
