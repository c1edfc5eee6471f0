"""A simulated subject on a simulated rig: one moving mouth makes both the voice and the echoes."""
