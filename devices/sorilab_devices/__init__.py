"""Sound in and out: the device contract, the bundled devices, capture and playback."""
