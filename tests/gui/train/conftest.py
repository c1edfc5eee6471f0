from tests.training.conftest import trained, trained_folder

__all__ = ["trained", "trained_folder"]
