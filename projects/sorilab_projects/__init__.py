"""The records of a Sorilab project and the HDF5 store that keeps them."""

from sorilab_projects.errors import SorilabError

__all__ = ["SorilabError"]
