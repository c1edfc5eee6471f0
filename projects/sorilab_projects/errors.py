"""The error that is shown to users."""


class SorilabError(Exception):
    """A problem that the user can act on. Its text is the whole message: the cause, then the fix."""
