"""Signal processing on plain arrays, shared by every screen and method."""
