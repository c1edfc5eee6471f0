"""Label files of other tools, read into and written from plain tracks in seconds."""
