"""The Project screen."""
