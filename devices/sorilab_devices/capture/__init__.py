"""The capture process, which owns the device and the journal of a take, and the handle on it."""
