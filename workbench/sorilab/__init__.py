"""The Sorilab workbench."""
