"""The records of a Sorilab project and the HDF5 store that keeps them."""

from sorilab_projects.errors import SorilabError
from sorilab_projects.project import Project

__all__ = ["Project", "SorilabError"]
